"""QGIS's network stack, with the proxy and the certificates that the user has set in it."""

from __future__ import annotations

import socket
import ssl
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from email.message import Message
from pathlib import Path
from urllib.error import HTTPError, URLError

from qgis.core import QgsApplication, QgsNetworkAccessManager
from qgis.PyQt.QtCore import QEventLoop, QUrl
from qgis.PyQt.QtNetwork import QNetworkProxy, QNetworkProxyQuery, QNetworkReply, QNetworkRequest

from ..core.runtime.network import Network, Reply

_ATTRIBUTES = QNetworkRequest.Attribute
_ERRORS = QNetworkReply.NetworkError
_BUFFER_BYTES = 2**20
# Which of these wins depends on GDAL's version, and the user's environment may hold any.
_BUNDLE_SETTINGS = ("GDAL_CURL_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
# Python's exception for each of Qt's errors. QGIS cancels a request that times out.
_EXCEPTIONS = {
    _ERRORS.RemoteHostClosedError: ConnectionResetError,
    _ERRORS.TemporaryNetworkFailureError: ConnectionResetError,
    _ERRORS.SslHandshakeFailedError: ssl.SSLCertVerificationError,
    _ERRORS.TimeoutError: socket.timeout,
    _ERRORS.OperationCanceledError: socket.timeout,
}


class QgisNetwork(Network):
    """The core's way to the network while the plugin is on."""

    @contextmanager
    def open(self, url: str, body: bytes | None, headers: Mapping[str, str]) -> Iterator[Reply]:
        request = QNetworkRequest(QUrl(url))
        if request.url().scheme() not in ("http", "https"):
            raise URLError("unknown url type")
        for name, value in headers.items():
            request.setRawHeader(name.encode(), value.encode())
        redirects = QNetworkRequest.RedirectPolicy.NoLessSafeRedirectPolicy
        request.setAttribute(_ATTRIBUTES.RedirectPolicyAttribute, redirects)
        # A token must reach no cache, and never come from one.
        request.setAttribute(_ATTRIBUTES.CacheSaveControlAttribute, False)
        afresh = QNetworkRequest.CacheLoadControl.AlwaysNetwork
        request.setAttribute(_ATTRIBUTES.CacheLoadControlAttribute, afresh)
        manager = QgsNetworkAccessManager.instance()
        reply = manager.get(request) if body is None else manager.post(request, body)
        try:
            yield _Reply(reply)
        finally:
            if reply.error() == _ERRORS.SslHandshakeFailedError:
                manager.clearConnectionCache()  # or it would outlive the adding of an authority
            reply.abort()
            reply.deleteLater()

    @contextmanager
    def gdal_settings(self, url: str) -> Iterator[Mapping[str, str]]:
        settings = {}
        factory = QgsNetworkAccessManager.instance().proxyFactory()
        proxy = factory.queryProxy(QNetworkProxyQuery(QUrl(url)))[0]
        if proxy.hostName():
            scheme = "socks5h" if proxy.type() == QNetworkProxy.ProxyType.Socks5Proxy else "http"
            settings["GDAL_HTTP_PROXY"] = f"{scheme}://{proxy.hostName()}:{proxy.port()}"
            if proxy.user():
                settings["GDAL_HTTP_PROXYUSERPWD"] = f"{proxy.user()}:{proxy.password()}"
                settings["GDAL_PROXY_AUTH"] = "ANY"
        with tempfile.TemporaryDirectory() as folder:
            if authorities := bytes(QgsApplication.authManager().trustedCaCertsPemText()):
                bundle = Path(folder, "authorities.pem")
                bundle.write_bytes(authorities)
                settings |= dict.fromkeys(_BUNDLE_SETTINGS, str(bundle))
            yield settings


class _Reply:
    """Reads a `QNetworkReply` as a file. One that is cut off raises, so it needs no `length`."""

    length: int | None = None

    def __init__(self, reply: QNetworkReply) -> None:
        self._reply = reply
        self._loop = QEventLoop()
        reply.setReadBufferSize(_BUFFER_BYTES)
        reply.readyRead.connect(self._loop.quit)
        reply.finished.connect(self._loop.quit)
        self._wait()
        self.status = int(reply.attribute(_ATTRIBUTES.HttpStatusCodeAttribute) or 0)
        if reply.error() == _ERRORS.ProxyAuthenticationRequiredError:
            self.status = 407
        if self.status >= 400:
            headers = Message()
            headers["Retry-After"] = bytes(reply.rawHeader(b"Retry-After")).decode("latin-1")
            raise HTTPError("", self.status, "", headers, None)

    def read(self, size: int) -> bytes:
        content = bytearray()
        while len(content) < size and self._wait():
            content += self._reply.read(min(size - len(content), _BUFFER_BYTES))
        if len(content) < size and (error := self._reply.error()) != _ERRORS.NoError:
            exception = _EXCEPTIONS.get(error, OSError)
            reason = "timed out" if exception is socket.timeout else self._reply.errorString()
            raise URLError(exception(reason))
        return bytes(content)

    def _wait(self) -> bool:
        """Returns whether there is more to read."""
        while not (self._reply.bytesAvailable() or self._reply.isFinished()):
            self._loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        return bool(self._reply.bytesAvailable())
