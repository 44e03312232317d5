"""Downloads from the toolbox, which go through QGIS's own network stack."""

import base64
import json
import ssl
import subprocess
from pathlib import Path

import pytest
from qgis.core import QgsNetworkAccessManager, QgsSettings
from qgis.PyQt.QtNetwork import QSslCertificate
from scenery import read
from stac_service import EXTENT, SITE
from test_catalogue import is_true

from semilabel.core import SemilabelError, fetch_imagery

pytestmark = pytest.mark.usefixtures("short_waits")
LOGIN = "Basic " + base64.b64encode(b"me:p@ss/word").decode()


@pytest.fixture
def fetch(toolbox, stac):
    def run(catalog=None):
        period = {"START": "2024-01-01", "END": "2024-12-31"}
        parameters = {"EXTENT": EXTENT, "CATALOG": catalog or stac.url, **period}
        return read(
            toolbox.run("fetchimagery", **parameters, OUTPUT=toolbox.path("a.vrt"))["OUTPUT"]
        )

    return run


@pytest.fixture
def proxy(qgis_app, server, monkeypatch):
    """Makes the server QGIS's proxy too."""
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.delenv("NO_PROXY", raising=False)
    chosen = {"Enabled": True, "Host": "127.0.0.1", "Port": server.server_port, "Type": "HttpProxy"}
    for name, value in (chosen | {"User": "me", "Password": "p@ss/word"}).items():
        QgsSettings().setValue(f"proxy/proxy{name}", value)
    QgsNetworkAccessManager.instance().setupDefaultProxyAndCache()
    yield
    QgsSettings().remove("proxy")
    QgsNetworkAccessManager.instance().setupDefaultProxyAndCache()
    QgsNetworkAccessManager.instance().clearAccessCache()


def ask_for_a_login(request):
    request.send(status=407, headers={"Proxy-Authenticate": 'Basic realm="office"'})
    return True


def logins(server):
    return sum("Proxy-Authorization" in each.headers for each in server.requests)


def saved_items(stac, folder):
    (folder / "items.json").write_text(
        json.dumps({"type": "FeatureCollection", "features": stac.items})
    )
    return str(folder / "items.json")


def test_the_search_and_gdal_both_log_in_at_the_proxy(stac, fetch, proxy):
    stac.sentinel("2024-05-01")
    stac.fault = lambda r: r.headers["Proxy-Authorization"] != LOGIN and ask_for_a_login(r)
    assert is_true(fetch())
    assert all(each.path.startswith(stac.url) for each in stac.server.requests)


@pytest.mark.parametrize("start", ["search", "https", "saved items"])
def test_a_refused_password_is_sent_once(toolbox, stac, fetch, proxy, tmp_path, start):
    for month in range(1, 5):
        stac.sentinel(f"2024-0{month}-01")
    stac.fault = ask_for_a_login
    catalogs = {
        "https": stac.url.replace("http", "https"),
        "saved items": saved_items(stac, tmp_path),
    }
    assert "refused the login" in toolbox.refusal(fetch, catalog=catalogs.get(start))
    assert logins(stac.server) == 1


def test_without_qgis_a_refused_password_is_sent_once(stac, pythons_network, tmp_path, monkeypatch):
    monkeypatch.setenv("https_proxy", stac.url.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "")
    stac.fault, catalog = ask_for_a_login, stac.url.replace("http", "https")
    with pytest.raises(SemilabelError, match="refused the login"):
        fetch_imagery(SITE, "2024-01-01", "2024-12-31", tmp_path / "a.vrt", catalog=catalog)
    assert logins(stac.server) == 1


def test_a_certificate_counts_once_qgis_trusts_it(qgis_app, toolbox, stac, fetch, tmp_path_factory):
    certificate, key = (
        str(tmp_path_factory.mktemp("tls") / name) for name in ("ca.pem", "key.pem")
    )
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=office -addext"
    names = "subjectAltName=IP:127.0.0.1"
    arguments = [*command.split(), names, "-out", certificate, "-keyout", key]
    subprocess.run(arguments, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    stac.server.socket = context.wrap_socket(stac.server.socket, server_side=True)
    stac.url = stac.url.replace("http", "https")
    stac.sentinel("2024-05-01")
    assert "certificate of 127.0.0.1 is not trusted" in toolbox.refusal(fetch)

    manager, authority = qgis_app.authManager(), QSslCertificate(Path(certificate).read_bytes())
    assert manager.storeCertAuthority(authority)
    manager.rebuildCaCertsCache()
    manager.rebuildTrustedCaCertsCache()
    assert is_true(fetch())


def test_a_busy_service_and_a_dead_link(stac, fetch):
    stac.sentinel("2024-05-01")
    stac.sentinel("2024-06-01")
    (stac.folder / "item1/B04.tif").unlink()
    stac.fault = lambda r: len(stac.server.requests) < 3 and not r.send(status=503)
    assert is_true(fetch())


def test_the_encoder_comes_through_a_redirect_after_a_broken_transfer(
    toolbox, hub, weights, encoder_folder
):
    content = weights.read_bytes()
    answers = [
        lambda r: r.send(content[:100_000], 200, {"Content-Length": len(content)}),
        lambda r: r.send(b"moved", 302, {"Location": "/cdn"}),
        lambda r: r.send(content),
    ]
    hub.answer = lambda request: answers.pop(0)(request)
    assert Path(toolbox.run("downloadencoder")["WEIGHTS"]).read_bytes() == content
