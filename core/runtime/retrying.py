"""Asks a busy service again. Only a failure that is known to pass is worth another try."""

from __future__ import annotations

import ssl
import time
from http.client import HTTPException, IncompleteRead
from typing import Callable, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit

from .errors import NetworkError
from .feedback import Progress
from .translation import tr

Result = TypeVar("Result")

WAITS_SECONDS = (0.5, 1.0, 2.0, 4.0, 8.0)
_LONGEST_WAIT_SECONDS = 60
_BROKEN_OFF = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, IncompleteRead)


def host_of(url: str) -> str:
    """The host of `url`, which is all that a message may show: the rest can hold a token."""
    return urlsplit(url).hostname or ""


def with_retries(attempt: Callable[[], Result], url: str, progress: Progress) -> Result:
    """Tries again, with a growing wait, while the service at `url` is busy or breaks off.

    Raises a `NetworkError` where the user's settings are at fault, and else the last failure.
    """
    waits = iter(WAITS_SECONDS)
    while True:
        progress.check()
        try:
            return attempt()
        except (OSError, HTTPException) as error:
            _stop_at_wrong_settings(error, url)
            wait = next(waits, None)
            if wait is None or not may_pass(error):
                raise
            asked = error.headers.get("Retry-After", "") if isinstance(error, HTTPError) else ""
            if asked.isdecimal():
                wait = max(wait, min(int(asked), _LONGEST_WAIT_SECONDS))
        end = time.monotonic() + wait
        while time.monotonic() < end:
            progress.check()
            time.sleep(min(wait, 0.05))


def may_pass(error: Exception) -> bool:
    """Whether the same request may succeed in a moment."""
    if isinstance(error, HTTPError):
        return error.code == 429 or error.code >= 500
    return isinstance(_cause(error), _BROKEN_OFF)


def _stop_at_wrong_settings(error: Exception, url: str) -> None:
    """Stops at a refused proxy login or an untrusted certificate.

    No other request would fare better, and repeated logins can lock an account.
    """
    cause = _cause(error)
    if getattr(error, "code", 0) == 407 or "Tunnel connection failed: 407" in str(cause):
        raise NetworkError(
            tr(
                "The proxy refused the login (HTTP 407). Check its user and password, in QGIS "
                "under Settings > Options > Network."
            )
        ) from None
    if isinstance(cause, ssl.SSLCertVerificationError):
        raise NetworkError(
            tr(
                "The certificate of {host} is not trusted. If your office inspects connections, "
                "add its certificate authority, in QGIS under Settings > Options > Authentication."
            ).format(host=host_of(url))
        ) from None


def _cause(error: Exception) -> object:
    return error.reason if isinstance(error, URLError) else error
