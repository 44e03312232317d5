"""Lists and reads files on disk, in archives and on servers alike. Paths use forward slashes."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
from collections.abc import Sequence
from urllib.parse import parse_qs, unquote

from osgeo import gdal

from ...runtime.gdal_errors import gdal_failures
from ...runtime.sources import is_remote

_ARCHIVES = {".zip": "/vsizip/", ".tar": "/vsitar/", ".tar.gz": "/vsitar/", ".tgz": "/vsitar/"}
_LONGEST_TEXT = 2**20
# A host, or a bucket of one of GDAL's cloud stores.
_REMOTE_ROOT = re.compile(r".*?(://|/vsi(s3|gs|az|adls|oss|swift)(_streaming)?/)[^/?]+")
_CHECKED_BYTES = 2**16
# Extensions such as ".tif", but not the band in "HLS.v2.0.B04".
_EXTENSION = re.compile(r"(?i)\.(?!b\d|[sv][az]a$|scl$|ndvi$|fmask$)[a-z][a-z0-9]{1,4}$")


def is_archive(path: str) -> bool:
    """Whether `path` is an archive on disk."""
    return path.lower().endswith((*_ARCHIVES,)) and os.path.isfile(path)


def is_picture(path: str) -> bool:
    """Whether it has a format in which previews come."""
    return path.lower().endswith((".jpg", ".jpeg", ".png"))


def files_under(folder: str) -> list[str]:
    """Every file in a folder and its subfolders that is not hidden, with B2 before B10."""
    files = [f"{folder}/{name}" for name in gdal.ReadDirRecursive(folder) or []]
    return sorted(
        (path for path in files if not re.search(r"/$|/\.|/__MACOSX/", path[len(folder) :])),
        key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path),
    )


def files_in_archive(path: str) -> list[str]:
    """Every file in an archive that is not hidden. Empty if the archive is damaged."""
    prefix = next(_ARCHIVES[suffix] for suffix in _ARCHIVES if path.lower().endswith(suffix))
    with gdal_failures():
        return files_under(prefix + path)
    return []


def files_in(folder: str) -> list[str]:
    """The entries of one folder. Nothing if there is no such folder."""
    with gdal_failures():
        return [posixpath.join(folder, name) for name in sorted(gdal.ReadDir(folder) or [])]
    return []


def folders_above(path: str) -> list[str]:
    """The folders that hold `path`, from the nearest to its drive, its host or its bucket."""
    address = _without_query(path)
    root = _REMOTE_ROOT.match(address)
    ends = [at for at in range(root.end() if root else 1, len(address)) if address[at] == "/"]
    return [address[:end] for end in reversed(ends)]


def name_parts(path: str) -> list[str]:
    """The names of the folders above `path`, and then its own without the extension."""
    *folders, name = _without_query(path).replace("\\", "/").split("/")
    return [*folders, stem_of(unquote(name) if "://" in path else name)]


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    """How many parts two paths have in common before they first differ."""
    count = 0
    for one, other in zip(first, second):
        if one != other:
            break
        count += 1
    return count


def stem_of(name: str) -> str:
    """A file's name without its extension."""
    return _EXTENSION.sub("", name)


def read_text(path: str, most_bytes: int = _LONGEST_TEXT) -> str:
    """The start of a text file, or "" if it cannot be read."""
    with gdal_failures():
        if file := gdal.VSIFOpenL(path, "rb"):
            text = gdal.VSIFReadL(1, most_bytes, file) or b""
            gdal.VSIFCloseL(file)
            return bytes(text).decode("utf-8", "replace")
    return ""


def normalised(path: str) -> str:
    """A local `path` in full, with forward slashes. Any other source stays as it is."""
    return os.path.abspath(path).replace(os.sep, "/") if os.path.exists(path) else path


def _without_query(path: str) -> str:
    if path.startswith("/vsicurl?"):  # GDAL's options, with the address among them
        path = "/vsicurl/" + parse_qs(path.partition("?")[2]).get("url", [""])[0]
    return path.partition("?")[0] if "://" in path else path


def checksum_of(path: str) -> str:
    """A quick digest of a local file's size, start and middle, or "" if `path` is no such file."""
    if is_remote(path):
        return ""
    with gdal_failures():
        status = gdal.VSIStatL(path)
        if status and not status.IsDirectory() and (file := gdal.VSIFOpenL(path, "rb")):
            digest = hashlib.sha256(str(status.size).encode())
            for start in (0, status.size // 2):
                gdal.VSIFSeekL(file, start, 0)
                digest.update(gdal.VSIFReadL(1, _CHECKED_BYTES, file) or b"")
            gdal.VSIFCloseL(file)
            return f"x{digest.hexdigest()[:10]}"  # the letter keeps a spreadsheet from rounding it
    return ""
