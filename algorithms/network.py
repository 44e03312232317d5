"""The proxy of QGIS's network settings."""

from __future__ import annotations

from urllib.parse import quote

from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtNetwork import QNetworkProxy, QNetworkProxyQuery

from ..core.runtime.errors import SettingError
from ..core.runtime.translation import tr


def qgis_proxy(url: str) -> str:
    """The address of the proxy that QGIS would use for `url`, with its account, or ""."""
    factory = QgsNetworkAccessManager.instance().proxyFactory()
    proxy = factory.queryProxy(QNetworkProxyQuery(QUrl(url)))[0]
    if not proxy.hostName():
        return ""
    if proxy.type() == QNetworkProxy.ProxyType.Socks5Proxy:
        raise SettingError(
            tr("Semilabel cannot use a SOCKS proxy. Set an HTTP proxy in QGIS's options.")
        )
    account = f"{quote(proxy.user(), '')}:{quote(proxy.password(), '')}@" if proxy.user() else ""
    return f"http://{account}{proxy.hostName()}:{proxy.port()}"
