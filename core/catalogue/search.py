"""Finds a site's items in a STAC API, or in a saved item collection."""

from __future__ import annotations

import datetime
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlencode, urljoin, urlsplit

from ..imagery.products.product import Json
from ..imagery.products.stac import MALFORMED, Item, is_web_address, item_of, saved_features
from ..runtime.errors import CatalogueError, SettingError
from ..runtime.feedback import Progress
from ..runtime.retrying import host_of
from ..runtime.translation import tr
from .client import ask
from .site import Site

PRESETS = {
    "Earth Search": "https://earth-search.aws.element84.com/v1",
    "Planetary Computer": "https://planetarycomputer.microsoft.com/api/stac/v1",
}
MOST_ITEMS = 2000
# Earth Search fails on pages that are much longer.
_PAGE_ITEMS = 50


@dataclass(frozen=True)
class Catalogue:
    """An API's `root`, or the `saved` items of a file and the root that they came from."""

    title: str
    root: str
    saved: tuple[Json, ...] = ()

    @classmethod
    def named(cls, text: str) -> Catalogue:
        """The catalogue that `text` names: a preset in any spelling, an address or a path."""
        text = text.strip()
        for name, root in PRESETS.items():
            if re.sub(r"[\W_]", "", text).lower() == name.replace(" ", "").lower():
                return cls(f"{name} ({host_of(root)})", root)
        if is_web_address(text):
            return cls(host_of(text), text)
        if features := saved_features(text):
            roots = [link["href"] for link in _links(features[0], "root")]
            root = next(filter(is_web_address, roots), "")
            return cls(os.path.basename(text), root, tuple(features))
        raise SettingError(
            tr(
                "“{text}” is not a catalogue. Give Earth Search, Planetary Computer, the http(s) "
                "address of a STAC API without a password, or a file of saved items."
            ).format(text=text)
        )


@dataclass(frozen=True)
class Query:
    """A search of one `collection` at a `site`. Both `start` and `end` are included."""

    site: Site
    start: datetime.date
    end: datetime.date
    collection: str

    def matches(self, item: Item) -> bool:
        """Whether `item` fits the query. A service may ignore any part of a search."""
        is_ours = item.collection.lower() in ("", self.collection.lower()) or not self.collection
        return is_ours and self.start <= item.date <= self.end and self.site.meets(item.bbox)


def search(catalogue: Catalogue, query: Query, progress: Progress) -> list[Item]:
    """Each item that matches, once."""
    items = {}
    malformed = 0
    try:
        for feature in catalogue.saved or _features(catalogue, query, progress):
            try:
                item = item_of(feature)
            except MALFORMED:
                malformed += 1
                continue
            if query.matches(item):
                items[item.id] = item
    except MALFORMED:
        raise CatalogueError(
            tr("{name} did not answer as a STAC API does. Give the address of its root.").format(
                name=catalogue.title
            )
        ) from None
    if malformed:
        progress.warn(tr("Items left out as not valid STAC: {count}.").format(count=malformed))
    return list(items.values())


def _features(catalogue: Catalogue, query: Query, progress: Progress) -> Iterator[Json]:
    url = _first_page(catalogue.root, query)
    body = None
    seen: set[str] = set()
    while True:
        page = ask(url, body, progress)
        new = {json.dumps(each.get("id")): each for each in page["features"]}
        if new.keys() <= seen:  # an empty page, or a loop
            return
        seen |= new.keys()
        if len(seen) > MOST_ITEMS:
            raise CatalogueError(
                tr("{name} has over {most:,} scenes for this. Choose a shorter period.").format(
                    name=catalogue.title, most=MOST_ITEMS
                )
            )
        yield from new.values()
        if not (links := _links(page, "next")):
            return
        link = links[0]
        url = urljoin(url, link["href"])
        if not is_web_address(url):
            raise ValueError
        earlier = (body or _terms(query)) if link.get("merge") else {}
        is_post = link.get("method", "").upper() == "POST"
        body = {**earlier, **link.get("body", {})} if is_post else None


def _terms(query: Query) -> dict[str, object]:
    west, south, east, north = query.site.bbox
    if west < -180:
        west += 360
    if east > 180:
        east -= 360
    return {
        "collections": [query.collection],
        "bbox": [west, south, east, north],
        "datetime": f"{query.start}T00:00:00Z/{query.end}T23:59:59Z",
        "limit": _PAGE_ITEMS,
    }


def _first_page(root: str, query: Query) -> str:
    """The address of the search's first page. It uses GET, since not every API has POST."""
    terms = {
        name: ",".join(map(str, value)) if isinstance(value, list) else value
        for name, value in _terms(query).items()
    }
    parts = urlsplit(root)
    path = parts.path.rstrip("/").removesuffix("/search") + "/search"
    return parts._replace(path=path, query=f"{parts.query}&{urlencode(terms)}".lstrip("&")).geturl()


def _links(content: Json, relation: str) -> list[Json]:
    return [link for link in content.get("links") or () if link.get("rel") == relation]
