"""From a place and dates to one layer, whose pixels are saved beside it."""

from __future__ import annotations

import datetime
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..catalogue.days import Day, choose_days, day_of
from ..catalogue.median import write_median
from ..catalogue.search import Catalogue, Query, search
from ..catalogue.signing import Signer
from ..catalogue.site import Site
from ..catalogue.store import Store, folder_name
from ..imagery.products.stac import Item
from ..imagery.reading.readers import Readers
from ..imagery.reading.stack import open_stack
from ..imagery.table.band_table import grouped
from ..imagery.table.inspection import inspect
from ..inputs import Extent, FilePath, Image
from ..output.publishing import Outputs
from ..runtime.errors import CatalogueError, SettingError
from ..runtime.feedback import Feedback, Progress
from ..runtime.running import running
from ..runtime.translation import tr
from ..runtime.wording import first_few
from ..settings import check_settings, check_type
from .open_imagery import write_layer

DEFAULT_CATALOG = "Earth Search"
DEFAULT_COLLECTION = "sentinel-2-l2a"
DEFAULT_MAX_DATES = 6
MOST_MEGABYTES = 5000
_BYTES_PER_VALUE = 2
_LISTED_DATES = 6


def fetch_imagery(
    extent: Extent,
    start: datetime.date | str,
    end: datetime.date | str,
    output: FilePath,
    *,
    catalog: FilePath = DEFAULT_CATALOG,
    collection: str = "",
    max_dates: int = DEFAULT_MAX_DATES,
    composite: str = "none",
    feedback: Feedback | None = None,
) -> list[datetime.date]:
    """Writes the virtual raster `output`, with its pixels in a folder beside it.

    `catalog` is a preset's name, a STAC API's address or a file of saved items. `collection` is
    by default Sentinel-2 L2A, or all that is in the file. Returns the dates that were taken.

    Example:
        extent = Extent(20.75, 41.08, 20.83, 41.14, "EPSG:4326")
        fetch_imagery(extent, "2024-06-01", "2024-08-31", "summer.vrt", max_dates=3)
    """
    check_type("extent", extent, Extent)
    check_settings(max_dates=max_dates, composite=composite)
    catalogue = Catalogue.named(os.fspath(catalog))
    collection = collection.strip() or ("" if catalogue.saved else DEFAULT_COLLECTION)
    query = Query(Site.of(extent), _date(start), _date(end), collection)
    if query.start > query.end:
        raise SettingError(tr("The period ends before it starts. Swap the two dates."))
    with running(feedback) as progress, Outputs([], progress) as outputs:
        staged = outputs.stage(output, (".vrt",))
        target = Path(os.path.realpath(output))
        searching, judging, fetching, joining, writing = progress.split(1, 4, 12, 2, 1)
        items = _find_items(catalogue, query, searching)
        _check_size(items, query.site, max_dates, progress)
        folder = target.with_name(f"{target.stem}-files")
        store = Store(folder, query.site, Signer(catalogue.root, progress))
        days = _fetch_days(items, query.site, store, max_dates, (judging, fetching))
        files = [store.path(i, asset) for day in days for i in day.items for asset in i.assets]
        _describe_days(days, files, store, progress)
        if composite == "median":
            files = _median(files, folder, joining)
        write_layer(Image(files), staged, output, writing)
    return [day.date for day in days]


def _date(value: datetime.date | str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(value).strip()[:10])
    except ValueError:
        text = tr("“{value}” is not a date. Write it as 2024-06-30.")
        raise SettingError(text.format(value=value)) from None


def _find_items(catalogue: Catalogue, query: Query, progress: Progress) -> list[Item]:
    words = {"name": catalogue.title, **vars(query)}
    progress.info(tr("Searching {name}, from {start} to {end}.").format(**words))
    found = search(catalogue, query, progress)
    has_quality = any(item.quality for item in found)
    banded = [item for item in found if item.bands and (item.quality or not has_quality)]
    items = [item for item in banded if not any(each.needs_account for each in item.assets)]
    if not found:
        problem = tr(
            "{name} has no scene of “{collection}” here from {start} to {end}. "
            "Choose a longer period, and check the extent and the collection."
        )
    elif not banded:
        problem = tr(
            "The scenes in {name} have no file for each optical band. "
            "Choose a collection such as sentinel-2-l2a or landsat-c2-l2."
        )
    elif not items:
        problem = tr(
            "These files in {name} need an account, and Semilabel signs in nowhere. "
            "Choose Earth Search for Sentinel-2, or Planetary Computer for Landsat."
        )
    else:
        if len(items) < len(found):
            text = tr("Scenes left out, as they need an account or lack bands: {count}.")
            progress.warn(text.format(count=len(found) - len(items)))
        return items
    raise CatalogueError(problem.format(**words))


def _check_size(items: Sequence[Item], site: Site, max_dates: int, progress: Progress) -> None:
    dates = len({item.date for item in items})
    values = max(sum(1 / band.metres**2 for band in item.bands) for item in items)  # per m²
    size = values * site.square_kilometres * _BYTES_PER_VALUE * min(dates, max_dates)
    if size > MOST_MEGABYTES:
        raise SettingError(
            tr(
                "That is about {size:,.0f} MB of pixels, and the limit is {most:,} MB. "
                "Choose a smaller extent, or fewer dates."
            ).format(size=size, most=MOST_MEGABYTES)
        )
    progress.info(
        tr("Scenes: {scenes}. Days: {dates}. Up to about {size:,.1f} MB will be saved.").format(
            scenes=len(items), dates=dates, size=size
        )
    )


def _fetch_days(
    items: Sequence[Item], site: Site, store: Store, most: int, steps: tuple[Progress, Progress]
) -> list[Day]:
    """Fetches and returns the best days. A day that fails is replaced by the next best."""
    judging, fetching = steps
    failures = store.fetch([(item, item.assets[0]) for item in items], judging)
    by_date = grouped([item for item in items if item not in failures], lambda item: item.date)
    while True:
        days = []
        for own in by_date.values():
            day = day_of([item for item in own if item not in failures], site, store)
            if day:
                days.append(day)
        chosen = choose_days(days, most)
        wanted = [(i, asset) for day in chosen for i in day.items for asset in i.assets[1:]]
        failed = store.fetch(wanted, fetching)
        if not failed:
            break
        failures |= failed
    for reason, own in grouped(failures, lambda item: failures[item]).items():
        lost = sorted({str(item.date) for item in own})
        dates = first_few(lost, _LISTED_DATES)
        text = tr("Could not fetch the scene of {dates}. {reason}").format(
            dates=dates, reason=reason
        )
        if not days:
            raise CatalogueError(text)
        fetching.warn(text)
    if not chosen:
        raise CatalogueError(
            tr("No day in this period shows clear ground in the extent. Choose a longer period.")
        )
    return chosen


def _describe_days(
    days: Sequence[Day], files: Sequence[Path], store: Store, progress: Progress
) -> None:
    for day in days:
        text = tr("{date}: {share:.0%} of the extent is clear.")
        progress.info(text.format(date=day.date, share=day.clear.mean()))
    if not all(item.quality for day in days for item in day.items):
        progress.warn(tr("This collection has no known quality band, so clouds count as clear."))
    hidden = 1 - np.any([day.clear for day in days], axis=0).mean()
    if hidden >= 0.005:
        text = tr(
            "{share:.0%} of the extent is clear on none of these days. "
            "Choose more dates, or a longer period."
        )
        progress.warn(text.format(share=hidden))
    progress.info(
        tr("Files fetched: {new}. Already there: {old}. They are in “{folder}”.").format(
            new=len(store.fetched), old=len({*files} - {*store.fetched}), folder=store.folder
        )
    )


def _median(files: Sequence[Path], folder: Path, progress: Progress) -> list[Path]:
    inspecting, writing = progress.split(1, 4)
    readers = Readers()
    try:
        table = inspect(Image(list(files)), readers, inspecting)
        if doubt := next((row.doubt for row in table.rows if row.doubt), ""):
            remedy = tr(
                "No median can be made of that. Set COMPOSITE to none, or choose other dates."
            )
            raise CatalogueError(f"{doubt} {remedy}")
        names = [each.relative_to(folder).as_posix() for each in files]
        return write_median(
            open_stack(table, readers, progress), folder / folder_name(*names), writing
        )
    finally:
        readers.close()
