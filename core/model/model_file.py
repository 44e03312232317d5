"""Saves and loads a model as JSON. docs/model-format.md describes the format."""

from __future__ import annotations

import json
from pathlib import Path

from ..inputs import FilePath
from ..runtime.errors import ModelError
from ..runtime.translation import tr
from .migrations import VERSION, migrate
from .model import Model
from .reading import check, read_model
from .writing import write_model

FORMAT = "semilabel-model"

_LARGEST_FILE = 2**28


def save_model(model: Model, path: FilePath) -> None:
    """Writes `model` to the JSON file `path`, in the newest version of the format.

    Example:
        save_model(load_model("model.json"), "upgraded.json")
    """
    document = {"format": FORMAT, "version": VERSION, **write_model(model)}
    text = json.dumps(document, ensure_ascii=False, allow_nan=False)
    Path(path).write_text(text + "\n", encoding="utf-8")


def load_model(path: FilePath) -> Model:
    """Reads a model of this or any earlier version. Raises a `ModelError` if it cannot.

    Example:
        load_model("model.json").legend.codes
    """
    try:
        check(Path(path).stat().st_size <= _LARGEST_FILE, "size")
        document = json.loads(Path(path).read_bytes())
        check(document["format"] == FORMAT and type(document["version"]) is int, "format")
        if document["version"] > VERSION:
            raise ModelError(
                tr(
                    "Model “{path}” has the newer format version {found}; this Semilabel reads "
                    "up to {known}. Update the plugin."
                ).format(path=path, found=document["version"], known=VERSION)
            )
        return read_model(migrate(document))
    except OSError as error:
        raise ModelError(
            tr("Cannot read model “{path}”: {reason}. Check the path.").format(
                path=path, reason=error.strerror
            )
        ) from error
    except (
        ValueError,
        LookupError,
        TypeError,
        ArithmeticError,
        AttributeError,
        RecursionError,
    ) as error:
        raise ModelError(
            tr(
                "“{path}” is damaged, or is not a Semilabel model ({reason}). "
                "Restore it from a copy, or train again."
            ).format(path=path, reason=f"{type(error).__name__}: {error}")
        ) from error
