"""The one way to the network. Only a job that the user started as a download comes here."""

from __future__ import annotations

import urllib.request
from collections.abc import Mapping
from http.client import HTTPResponse
from typing import Callable
from urllib.parse import quote, urlencode, urlsplit

from .version import version

_TIMEOUT_SECONDS = 30

# Each gives the address of the proxy for a URL, or "". QGIS adds its own while the plugin is on.
proxy_finders: list[Callable[[str], str]] = []


class _Proxies(urllib.request.BaseHandler):
    """Chooses anew for each redirect, since a proxy may not serve every host."""

    handler_order = urllib.request.ProxyHandler.handler_order - 1

    def default_open(self, request: urllib.request.Request) -> HTTPResponse | None:
        if request.has_proxy() or not (proxy := proxy_for(request.full_url)):
            return None
        handler = urllib.request.ProxyHandler({})
        handler.add_parent(self.parent)
        return handler.proxy_open(request, proxy, request.type)


def proxy_for(url: str) -> str:
    """The proxy that QGIS has for `url`, or else the system's, or ""."""
    parts = urlsplit(url)
    bypassed = urllib.request.proxy_bypass(parts.netloc)
    system = "" if bypassed else urllib.request.getproxies().get(parts.scheme, "")
    return next(filter(None, (find(url) for find in proxy_finders)), system)


def gdal_source(url: str) -> str:
    """For GDAL to read parts of `url`, with a time-out and the proxy, and no side files."""
    options = {
        "empty_dir": "yes",
        "connecttimeout": _TIMEOUT_SECONDS,
        "low_speed_time": _TIMEOUT_SECONDS,
        "low_speed_limit": 1,
        "proxy": proxy_for(url),
        "url": url,
    }
    return "/vsicurl?" + urlencode({k: v for k, v in options.items() if v}, quote_via=quote)


def open_url(
    url: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
) -> HTTPResponse:
    """GETs `url`, or POSTs a `body`. Only http and https are spoken, even after a redirect."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        _Proxies,
        urllib.request.HTTPHandler,
        urllib.request.HTTPSHandler,
        urllib.request.HTTPRedirectHandler,
        urllib.request.HTTPErrorProcessor,
        urllib.request.HTTPDefaultErrorHandler,
        urllib.request.UnknownHandler,
    ):
        opener.add_handler(handler())
    named = {"User-Agent": f"Semilabel/{version()}", **(headers or {})}
    response: HTTPResponse = opener.open(
        urllib.request.Request(url, body, named), timeout=_TIMEOUT_SECONDS
    )
    return response
