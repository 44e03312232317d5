"""Asks a service as patiently as it needs, and says in plain words why it failed."""

from __future__ import annotations

import json
from http.client import HTTPException
from typing import Any, Callable, TypeVar
from urllib.error import HTTPError

from ..runtime.errors import CatalogueError
from ..runtime.feedback import Progress
from ..runtime.network import open_url
from ..runtime.retrying import host_of, may_pass, with_retries
from ..runtime.translation import tr

Result = TypeVar("Result")

_LONGEST_REPLY = 64 * 2**20
FORBIDDEN = (401, 403, 409)  # Azure answers 409 to a link that is not signed


class RequestError(CatalogueError):
    """A request that failed for good. `status` is HTTP's, or 0.

    `is_outage` tells a service that is down from a link that is bad.
    """

    def __init__(self, message: str, status: int = 0, is_outage: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.is_outage = is_outage


def patiently(attempt: Callable[[], Result], url: str, progress: Progress) -> Result:
    """Runs `attempt` with retries, and raises its last failure as a `RequestError`."""
    try:
        return with_retries(attempt, url, progress)
    except (OSError, HTTPException) as error:
        raise _failure(error, host_of(url)) from None


def ask(url: str, body: object, progress: Progress) -> Any:
    """The JSON that answers a GET or, with a `body`, a POST."""
    sent = None if body is None else json.dumps(body).encode()

    def attempt() -> bytes:
        with open_url(url, sent, {"Content-Type": "application/json"} if sent else {}) as reply:
            content = reply.read(_LONGEST_REPLY)
            if reply.length and len(content) < _LONGEST_REPLY:
                raise ConnectionResetError(tr("the reply was cut off"))
            return content

    return json.loads(patiently(attempt, url, progress))


def _failure(error: Exception, host: str) -> RequestError:
    status = error.code if isinstance(error, HTTPError) else 0
    is_outage = not status or may_pass(error)
    if status in FORBIDDEN:
        text = tr(
            "{host} wants an account (HTTP {status}), and Semilabel signs in nowhere. "
            "Choose Earth Search for Sentinel-2, or Planetary Computer for Landsat."
        )
    elif status and is_outage:
        text = tr("{host} is busy or failing (HTTP {status}). Try again later.")
    elif status:
        text = tr(
            "{host} does not have what was asked for (HTTP {status}). "
            "Check the catalogue's address and the collection."
        )
    else:
        text = tr(
            "Cannot reach {host} ({reason}). Check the network, and the proxy in QGIS's options."
        )
    # The text of a refused address would quote its token.
    reason = getattr(error, "reason", error) if isinstance(error, OSError) else type(error).__name__
    return RequestError(text.format(host=host, status=status, reason=reason), status, is_outage)
