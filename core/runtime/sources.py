"""What lies behind a GDAL source: the files that it reads."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from osgeo import gdal

from .gdal_errors import gdal_failures
from .vrt_xml import named, text_of, tree_of

_REMOTE = re.compile(r"/vsi(curl|s3|gs|az|adls|oss|swift|webhdfs|hdfs)|(https?|ftp)://")


def files_behind(sources: Iterable[str]) -> set[Path]:
    """The local files that reading `sources` may open, through any depth of virtual datasets."""
    pending = list(sources)
    seen = set()
    while pending:
        source = pending.pop()
        source = os.path.realpath(source) if os.path.exists(source) else source
        if source and source not in seen and not is_remote(source):
            seen.add(source)
            pending += _named_by(source)
    return {Path(source) for source in seen if os.path.isfile(source)}


class FileStamps:
    """Remembers when the files behind some `sources` were written."""

    def __init__(self, sources: Collection[str]) -> None:
        files = files_behind(sources)
        for source in sources:
            # A "folder" in the path that is really a file is the archive that holds the source.
            path = Path(re.sub(r"^/vsi\w+/", "", source))
            files |= {parent for parent in path.parents if parent.is_file()}
        # QGIS adds statistics and overviews to a file that it shows.
        self._files = [each for each in files if not each.name.endswith((".aux.xml", ".ovr"))]
        self._stamps = self._read()

    def have_changed(self) -> bool:
        """Whether any of the files has been replaced, changed or removed since this was made."""
        return self._read() != self._stamps

    def _read(self) -> list[tuple[int, ...]]:
        found = (file.stat() for file in self._files if file.exists())
        return [(each.st_mtime_ns, each.st_size, each.st_ino) for each in found]


def is_remote(source: str) -> bool:
    """Whether GDAL reads `source` over the network."""
    return bool(_REMOTE.search(source))


def same_file(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    """Whether both name one file that exists, whatever their case, slashes or links."""
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def path_near(file: str | os.PathLike[str], other: str | os.PathLike[str]) -> str:
    """The path of a `file` from the folder of `other`, or "" unless it is a file under that."""
    path = Path(os.path.realpath(file))
    folder = Path(os.path.realpath(other)).parent
    is_near = os.path.isfile(path) and path.is_relative_to(folder)
    return path.relative_to(folder).as_posix() if is_near else ""


def _named_by(source: str) -> list[str]:
    names: list[str] = []
    with gdal_failures():
        dataset = gdal.OpenEx(source)
        if dataset is None:
            return []
        names += dataset.GetFileList() or []
        # GDAL's list omits a VRT's sources that are not plain files, such as GPKG:file:table.
        for element in named(tree_of(dataset), "SourceFilename", "SourceDataset"):
            is_relative = "1" in map(text_of, named(element, "relativeToVRT"))
            name = text_of(element)
            folder = os.path.dirname(source) if is_relative else ""
            parts = [] if name.startswith("<") else re.split(r'[":,]', name)
            names += [name, *(os.path.join(folder, part) for part in parts)]
    return names
