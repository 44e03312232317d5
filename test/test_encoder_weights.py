import os

import numpy as np
import pytest
from scenery import Listener

from semilabel.core import CanceledError, SemilabelError, download_encoder
from semilabel.core.features.encoder import token_cache
from semilabel.core.features.encoder.token_cache import TokenCache
from semilabel.core.features.encoder.weights import FILE_ON_HUB, load_network

pytestmark = pytest.mark.usefixtures("pythons_network", "short_waits")


def test_they_are_fetched_once_through_a_redirect(hub, weights, encoder_folder):
    serve = hub.answer
    hub.answer = lambda r: serve(r) if r.path == "/cdn" else r.send(b"", 302, {"Location": "/cdn"})
    listener = Listener()
    assert download_encoder(feedback=listener).read_bytes() == weights.read_bytes()
    assert len(set(listener.fractions)) > 100
    assert [*encoder_folder.iterdir()] == [download_encoder()]
    assert [request.path for request in hub.requests] == [f"/{FILE_ON_HUB}", "/cdn"]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda r, data: r.send(data[:5_000_000], 200, {"Content-Length": len(data)}), "5.0 MB"),
        (lambda r, data: r.send(data[:-1] + b"?"), "SHA-256 differs"),
        (lambda r, data: r.send(data + data[:1_000_000]), "SHA-256 differs"),
        (lambda r, data: r.send(status=403), "403.*as FILE"),
        (lambda r, data: r.send(b"", 302, {"Location": "ftp://127.0.0.1/"}), "unknown url type"),
        (lambda r, data: None, "Cannot copy"),
    ],
)
def test_a_bad_download_leaves_nothing(hub, weights, encoder_folder, answer, message):
    hub.answer = lambda request: answer(request, weights.read_bytes())
    with pytest.raises(SemilabelError, match=message):
        download_encoder()
    assert not [*encoder_folder.iterdir()]


def test_a_cancel_leaves_nothing(hub, encoder_folder):
    with pytest.raises(CanceledError):
        download_encoder(feedback=Listener(cancel_at=0.3))
    assert not [*encoder_folder.iterdir()]


def test_a_wrong_file_does_not_replace_the_right_one(weights, encoder_folder):
    installed = download_encoder(weights)
    for file, message in ((__file__, "not the encoder's file"), ("absent", "No such file")):
        with pytest.raises(SemilabelError, match=message):
            download_encoder(file)
    assert installed.read_bytes() == weights.read_bytes()


def test_damaged_weights_are_refused_and_fetched_again(hub, weights, encoder_folder):
    os.truncate(download_encoder(weights), 1000)
    with pytest.raises(SemilabelError, match=r"damaged.*Download the encoder"):
        load_network()
    download_encoder()
    assert len(load_network().blocks) == 12


def test_a_busy_hub_is_asked_again(hub, weights, encoder_folder):
    serve = hub.answer
    hub.answer = lambda r: r.send(status=503) if len(hub.requests) < 3 else serve(r)
    assert download_encoder().read_bytes() == weights.read_bytes()


def test_the_token_cache_drops_what_was_unused_for_longest(tmp_path, monkeypatch):
    monkeypatch.setattr(token_cache, "MOST_BYTES", 312)
    monkeypatch.setattr(token_cache, "_WRITES_PER_TRIM", 1)
    cache, values = TokenCache(tmp_path), np.ones(100, np.int8)
    for age, name in enumerate("abc"):
        cache.put(name, values)
        os.utime(tmp_path / name, (age, age))
    assert cache.get("a", 100).tolist() == values.tolist()
    cache.put("d", values)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "c", "d"]
    os.truncate(tmp_path / "d", 50)
    assert cache.get("d", 100) is None


def test_a_token_file_of_zeros_is_not_trusted(tmp_path):
    cache = TokenCache(tmp_path)
    cache.put("a", np.ones(100, np.int8))
    (tmp_path / "a").write_bytes(bytes((tmp_path / "a").stat().st_size))
    assert cache.get("a", 100) is None
