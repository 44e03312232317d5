"""Planetary Computer's files are free, but each link needs a token that soon expires."""

from __future__ import annotations

from urllib.parse import quote, urlsplit

from ..imagery.products.stac import MALFORMED
from ..runtime.feedback import Progress
from .client import RequestError, ask

_STAC_PATH = "/api/stac/v1"
_SIGNING_PATH = "/api/sas/v1/token/"


class Signer:
    """Signs Planetary Computer's links, and no others. Tokens are kept only in memory."""

    def __init__(self, root: str, progress: Progress) -> None:
        parts = urlsplit(root)
        base, found, _ = parts.path.partition(_STAC_PATH)
        self._service = f"{parts.scheme}://{parts.netloc}{base}{_SIGNING_PATH}" if found else ""
        self._progress = progress
        self._tokens: dict[str, str] = {}

    def signed(self, url: str, collection: str, refused: str = "") -> str:
        """`url` with its collection's token, which is renewed if it gave the `refused` address."""
        if not self._service:
            return url
        token = self._tokens.get(collection)
        if token is None or _with_token(url, token) == refused:
            self._tokens[collection] = self._new_token(collection)
        return _with_token(url, self._tokens[collection])

    def _new_token(self, collection: str) -> str:
        try:
            return str(ask(self._service + quote(collection, ""), None, self._progress)["token"])
        except MALFORMED:
            return ""
        except RequestError as error:
            if error.status == 404:  # another service, with the same path
                return ""
            raise


def _with_token(url: str, token: str) -> str:
    return f"{url.partition('?')[0]}?{token}" if token else url
