"""Results are written in a hidden folder, and take their names only when all are complete."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import TracebackType

from ..inputs import FilePath
from ..runtime.errors import OutputError
from ..runtime.feedback import Progress
from ..runtime.translation import tr

RASTER_SUFFIXES = (".tif", ".tiff")
# These would lay an earlier file's legend, overviews, index or edits over the new one.
_STALE_ENDINGS = (".aux.xml", ".ovr", ".msk", ".vat.dbf", ".vat.cpg", "-wal", "-shm")
_STALE_SHAPEFILE_SUFFIXES = (".prj", ".cpg", ".qix", ".sbn", ".sbx")


class Outputs:
    """A context manager. If its block raises, no file is created or replaced."""

    def __init__(self, inputs: Iterable[FilePath], progress: Progress) -> None:
        self._inputs = [Path(os.path.realpath(path)) for path in inputs if os.path.exists(path)]
        self._progress = progress
        self._staged: dict[Path, Path] = {}

    def __enter__(self) -> Outputs:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self._progress.check()
                for target, staged in self._staged.items():
                    self._publish(staged, target)
        except OSError as failure:
            error = failure
        finally:
            for staged in self._staged.values():
                shutil.rmtree(staged.parent, ignore_errors=True)
        if isinstance(error, OSError):
            raise unwritable(", ".join(map(str, self._staged)), error.strerror) from error

    def stage(self, path: FilePath, suffixes: Sequence[str]) -> Path:
        """Checks `path`, and returns where to write it meanwhile. Sidecars go beside that."""
        target = Path(os.path.realpath(path))
        if target.suffix.lower() not in suffixes:
            raise OutputError(
                tr("“{path}” is not a format that is written here. End it in {suffixes}.").format(
                    path=path, suffixes=", ".join(suffixes)
                )
            )
        if target.exists() and any(target.samefile(each) for each in self._inputs):
            raise also_an_input(path)
        if target in self._staged:
            raise OutputError(
                tr("Two outputs are named “{path}”. Give each its own name.").format(path=path)
            )
        if target.is_dir() or (target.exists() and not os.access(target, os.W_OK)):
            raise unwritable(path, tr("it is a folder or is read-only"))
        try:
            folder = tempfile.mkdtemp(prefix=".semilabel-unfinished-", dir=target.parent)
        except OSError as error:
            raise unwritable(path, error.strerror) from error
        self._staged[target] = Path(folder, target.name)
        return self._staged[target]

    def stage_if(self, path: FilePath | None, suffixes: Sequence[str]) -> Path | None:
        return self.stage(path, suffixes) if path else None

    def _publish(self, staged: Path, target: Path) -> None:
        # The main file goes first: if it is locked, its sidecars have not been touched.
        os.replace(staged, target)
        for ending in _STALE_ENDINGS:
            Path(f"{target}{ending}").unlink(missing_ok=True)
        if target.suffix.lower() == ".shp":
            for suffix in _STALE_SHAPEFILE_SUFFIXES:
                target.with_suffix(suffix).unlink(missing_ok=True)
        for sidecar in filter(Path.is_file, staged.parent.iterdir()):
            destination = target.with_name(sidecar.name)
            if sidecar.suffix == ".qml" and self._styles_another_layer(destination):
                self._progress.warn(
                    tr(
                        "“{style}” belongs to another layer of the same name and was left alone. "
                        "Give the output a name of its own to save its style too."
                    ).format(style=destination.name)
                )
            else:
                os.replace(sidecar, destination)

    def _styles_another_layer(self, style: Path) -> bool:
        if style.exists() and b"<rasterrenderer" not in style.read_bytes():
            return True
        return any(
            each.with_suffix(".qml") == style and each.suffix != ".json" for each in self._inputs
        )


def unwritable(path: FilePath, reason: str | None) -> OutputError:
    return OutputError(
        tr(
            "Cannot write “{path}”: {reason}. Choose a folder that exists and has room, "
            "and close the file wherever it is open."
        ).format(path=path, reason=reason)
    )


def also_an_input(path: FilePath) -> OutputError:
    return OutputError(
        tr("“{path}” is also an input. Choose another name for the output.").format(path=path)
    )
