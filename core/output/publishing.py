"""Results are written in a hidden folder, and take their names all together or not at all."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Callable

from ..imagery.table.listing import is_read_through
from ..inputs import FilePath
from ..runtime.errors import OutputError
from ..runtime.feedback import Progress
from ..runtime.sources import files_behind
from ..runtime.translation import tr

RASTER_SUFFIXES = (".tif", ".tiff")
HTML_SUFFIXES = (".html", ".htm")
# Left from an earlier file, these would lay its legend, overviews, index or edits over the new one.
_SIDE_FILE_ENDINGS = (".aux.xml", ".ovr", ".msk", ".vat.dbf", ".vat.cpg", "-wal", "-shm")
_SIDE_FILE_SUFFIXES = {
    ".shp": (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx"),
    ".gml": (".xsd", ".gfs"),
    ".csv": (".csvt",),
}
_UNFINISHED = ".semilabel-unfinished-"
_KEPT = "semilabel-results-"


class Outputs:
    """A context manager around one run. If its block raises, no file is created or replaced.

    `inputs` are the GDAL sources that the run reads. No file behind them can be an output.
    """

    def __init__(self, inputs: Iterable[FilePath], progress: Progress) -> None:
        self._inputs = [os.fspath(source) for source in inputs]
        self.progress = progress
        self._staged: dict[Path, Path] = {}
        self._insertions: dict[Path, Callable[[], None]] = {}

    def __enter__(self) -> Outputs:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is None:
                self.progress.check()
                replaced = [p for p in self._staged if p.exists() and p not in self._insertions]
                with self.progress.feedback.released(replaced):
                    self._publish()
        finally:
            for staged in self._staged.values():
                shutil.rmtree(staged.parent, ignore_errors=True)
        if isinstance(error, OSError):
            raise unwritable(", ".join(map(str, self._staged)), error.strerror) from error

    def stage(self, path: FilePath, suffixes: Sequence[str]) -> Path:
        """Checks that `path` can be written, and returns where to write it meanwhile.

        Side files go beside the returned path, and are published with it.
        """
        target = _target(path, suffixes)
        existing = [*filter(Path.exists, [target, *_side_files(target)])]
        for old in existing:
            if self.is_input(old) or (old == target and is_read_through(self._inputs, old)):
                raise _also_an_input(old)
            if old.is_dir() or not os.access(old, os.W_OK):
                raise unwritable(old, tr("it is a folder or is read-only"))
        with self.progress.feedback.released(existing):
            for old in existing:
                try:
                    os.replace(old, old)  # fails on Windows if another program has it open
                except OSError as error:
                    raise unwritable(old, error.strerror) from error
        return self._new_place(target)

    def stage_if(self, path: FilePath | None, suffixes: Sequence[str]) -> Path | None:
        """Stages `path` if that output was asked for, and otherwise returns None."""
        return self.stage(path, suffixes) if path else None

    def stage_insertion(
        self, path: FilePath, suffixes: Sequence[str], insert: Callable[[], None]
    ) -> Path:
        """Stages a result that joins an existing database file, which is never replaced.

        `insert` runs after all files have their names, and changes nothing if it fails. The copy
        at the returned path is only kept in that case.
        """
        target = _target(path, suffixes)
        staged = self._new_place(target)
        self._insertions[target] = insert
        return staged

    def is_input(self, path: Path) -> bool:
        """Whether the run reads this existing file, under any name."""
        return any(path.samefile(each) for each in self._input_files)

    @cached_property
    def _input_files(self) -> set[Path]:
        return files_behind(self._inputs)

    def _new_place(self, target: Path) -> Path:
        if target in self._staged:
            raise OutputError(
                tr("Two outputs are named “{path}”. Give each its own name.").format(path=target)
            )
        # Not tempfile.mkdtemp: on Windows it hangs in a protected folder, and is owner-only.
        folder = target.with_name(_UNFINISHED + secrets.token_hex(4))
        try:
            folder.mkdir()
        except OSError as error:
            raise unwritable(target, error.strerror) from error
        self._staged[target] = folder / target.name
        return self._staged[target]

    def _publish(self) -> None:
        try:
            with ExitStack() as undo:
                for target, staged in self._staged.items():
                    if target not in self._insertions:
                        self._swap(staged, target, undo)
                for insert in self._insertions.values():
                    insert()
                undo.pop_all()
        except (OSError, OutputError) as error:
            raise OutputError(
                tr(
                    "The run finished, but its results could not take their names ({reason}). "
                    "Nothing was replaced. The results are kept as: {paths}"
                ).format(reason=error, paths=", ".join(map(str, self._keep_results())))
            ) from error

    def _swap(self, staged: Path, target: Path, undo: ExitStack) -> None:
        def move(source: Path, destination: Path) -> None:
            os.replace(source, destination)
            undo.callback(os.replace, destination, source)

        new = {target.with_name(f.name): f for f in staged.parent.iterdir() if f.is_file()}
        style = target.with_suffix(".qml")
        if style in new and self._styles_another_layer(style):
            del new[style]
            self.progress.warn(
                tr(
                    "“{style}” belongs to another layer of the same name and was left alone. "
                    "Give the output a name of its own to save its style too."
                ).format(style=style.name)
            )
        earlier = staged.parent / "earlier"
        earlier.mkdir()
        for old in filter(Path.exists, dict.fromkeys([target, *new, *_side_files(target)])):
            move(old, earlier / old.name)
        for destination, source in new.items():
            move(source, destination)

    def _keep_results(self) -> list[Path]:
        staged = self._staged.values()
        self._staged = {}
        kept = []
        for path in staged:
            folder = path.parent.with_name(path.parent.name.replace(_UNFINISHED, _KEPT))
            try:
                path.parent.rename(folder)
            except OSError:
                folder = path.parent
            kept.append(folder / path.name)
        return kept

    def _styles_another_layer(self, style: Path) -> bool:
        if style.exists() and b"<rasterrenderer" not in style.read_bytes():
            return True
        layers = [Path(os.path.realpath(each)) for each in self._inputs if os.path.isfile(each)]
        return any(each.with_suffix(".qml") == style and each.suffix != ".json" for each in layers)


def unwritable(path: FilePath, reason: str | None) -> OutputError:
    """The error for an output that the system refuses."""
    return OutputError(
        tr(
            "Cannot write “{path}”: {reason}. Choose a folder that exists and has room. "
            "If the file is open in QGIS or another program, close it or choose another name."
        ).format(path=path, reason=reason)
    )


def _also_an_input(path: FilePath) -> OutputError:
    """The error for an output that would replace what the run reads."""
    return OutputError(
        tr("“{path}” is also an input. Choose another name for the output.").format(path=path)
    )


def _target(path: FilePath, suffixes: Sequence[str]) -> Path:
    target = Path(os.path.realpath(path))
    if target.suffix.lower() not in suffixes:
        raise OutputError(
            tr("“{path}” is not a format that is written here. End it in {suffixes}.").format(
                path=path, suffixes=", ".join(suffixes)
            )
        )
    return target


def _side_files(target: Path) -> list[Path]:
    suffixes = _SIDE_FILE_SUFFIXES.get(target.suffix.lower(), ())
    return [*(Path(f"{target}{e}") for e in _SIDE_FILE_ENDINGS), *map(target.with_suffix, suffixes)]
