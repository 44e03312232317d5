"""Stops a run at once when a package is missing, and says how to install it."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import MissingPackageError
from .translation import tr

_MODULES = {"scipy": "scipy.linalg", "scikit-learn": "sklearn.svm"}


def require(*packages: str) -> None:
    """Raises a `MissingPackageError` for the first of `packages` that cannot be imported."""
    for package in packages:
        try:
            importlib.import_module(_MODULES[package])
        # A package built against another numpy fails with ValueError.
        except (ImportError, ValueError) as error:
            raise _missing(package, error) from error


@contextmanager
def explaining_failed_imports() -> Iterator[None]:
    """Turns an import that fails in the block into a `MissingPackageError`.

    One part of a package can be broken while the rest works, and is only loaded in mid-run.
    """
    try:
        yield
    except (ImportError, ValueError, OSError) as error:
        frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
        loading = [f.f_globals["__name__"] for f in frames if f.f_code.co_name == "<module>"]
        if not (loading or isinstance(error, ImportError)):
            raise
        failed = loading[-1] if loading else str(error)
        raise _missing("scikit-learn" if "sklearn" in failed else "scipy", error) from error


def _missing(package: str, error: Exception) -> MissingPackageError:
    return MissingPackageError(
        tr(
            "This run needs {package}, which cannot be imported ({error}). "
            "Install it, then restart QGIS: {command}"
        ).format(package=package, error=error, command=install_command(package))
    )


def install_command(package: str) -> str:
    """How to install `package` into this QGIS's Python."""
    if Path(sys.prefix, "conda-meta").is_dir():
        return f"conda install -c conda-forge {package}"
    if sys.platform == "win32":
        return tr("in the OSGeo4W Shell, run: python -m pip install {package}").format(
            package=package
        )
    if sys.platform == "darwin":
        # The bundle has many names, such as QGIS-LTR.app, and older ones keep Python in bin.
        folder = Path(sys.executable).parent
        python = folder / "bin/python3" if (folder / "bin/python3").exists() else folder / "python"
        return f'"{python}" -m pip install --user {package}'
    if Path("/.flatpak-info").exists():
        return f"flatpak run --command=pip3 org.qgis.qgis install --user {package}"
    debian_name = package.replace("scikit-learn", "sklearn")
    return (
        f"sudo apt install python3-{debian_name} (Debian, Ubuntu); "
        f"sudo dnf install python3-{package} (Fedora); pip install {package} (venv)"
    )
