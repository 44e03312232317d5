"""The one way to the network. Only a job that the user started as a download comes here."""

from __future__ import annotations

import urllib.request
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol
from urllib.parse import quote, urlencode

from .version import version

_TIMEOUT_SECONDS = 30


class Reply(Protocol):
    """An HTTP reply. `length` is how many of the bytes that it announced are still to be read."""

    status: int
    length: int | None

    def read(self, size: int, /) -> bytes:
        """Reads `size` bytes of the body, or the rest if that is less."""


class Network:
    """Python's network stack, with the system's proxy and certificates. QGIS swaps in its own."""

    def open(
        self, url: str, body: bytes | None, headers: Mapping[str, str]
    ) -> AbstractContextManager[Reply]:
        """Sends a request, and fails as urllib does. Speaks only http(s), even after a redirect."""
        opener = urllib.request.OpenerDirector()
        for handler in (
            urllib.request.ProxyHandler,
            urllib.request.HTTPHandler,
            urllib.request.HTTPSHandler,
            urllib.request.HTTPRedirectHandler,
            urllib.request.HTTPErrorProcessor,
            urllib.request.HTTPDefaultErrorHandler,
            urllib.request.UnknownHandler,
        ):
            opener.add_handler(handler())
        request = urllib.request.Request(url, body, dict(headers))
        reply: AbstractContextManager[Reply] = opener.open(request, timeout=_TIMEOUT_SECONDS)
        return reply

    def gdal_settings(self, url: str) -> AbstractContextManager[Mapping[str, str]]:
        """The configuration options with which GDAL reaches `url` in the same way."""
        return nullcontext({})


_network = Network()


def use_network(network: Network) -> None:
    """Sends every later request through `network`."""
    global _network
    _network = network


def open_url(
    url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
) -> AbstractContextManager[Reply]:
    """GETs `url`, or POSTs a `body`. Call it on the job's own thread."""
    return _network.open(url, body, {"User-Agent": f"Semilabel/{version()}", **(headers or {})})


def gdal_settings(url: str) -> AbstractContextManager[Mapping[str, str]]:
    """The proxy and the certificates that GDAL needs for `url`."""
    return _network.gdal_settings(url)


def gdal_source(url: str) -> str:
    """The source by which GDAL reads parts of `url`, with a time-out and no side files."""
    options = {
        "empty_dir": "yes",
        "connecttimeout": _TIMEOUT_SECONDS,
        "low_speed_time": _TIMEOUT_SECONDS,
        "low_speed_limit": 1,
        "url": url,
    }
    return "/vsicurl?" + urlencode(options, quote_via=quote)
