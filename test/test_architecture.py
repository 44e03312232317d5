import ast
import re
from importlib.util import resolve_name

from scenery import ROOT

SOURCES = [ROOT / "plugin.py", *ROOT.glob("algorithms/**/*.py"), *ROOT.glob("core/**/*.py")]
# Each layer, what it may import of ours, and which other packages. "core" is core's top level.
LAYERS = {
    "core.learning": ((), ("scipy", "sklearn")),
    "core": (("core.learning",), ()),
    "core.raster": (("core", "core.learning"), ("osgeo",)),
    "core.assessment": (("core", "core.learning"), ("scipy",)),
    "core.reports": (("core", "core.learning", "core.raster", "core.assessment"), ("matplotlib",)),
    "core.jobs": (("core", "core.learning", "core.raster", "core.assessment", "core.reports"), ()),
    "algorithms": (("core", "core.jobs", "core.raster"), ("qgis",)),
    "": (("algorithms", "core"), ("qgis",)),
}
THIRD_PARTY = {"qgis", "osgeo", "scipy", "sklearn", "matplotlib"}
FORBIDDEN = {"PyQt5", "PyQt6", "dask", "pickle", "joblib", "subprocess", "multiprocessing"}


def layer_of(module):
    return max(
        (layer for layer in LAYERS if f"{module}.".startswith(f"{layer}.")), key=len, default=""
    )


def imports(path):
    """(module, whether at the top of the file)."""
    package = ".".join(["semilabel", *path.relative_to(ROOT).parts[:-1]])
    tree = ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package), node in tree.body
        elif isinstance(node, ast.Import):
            yield from ((alias.name, node in tree.body) for alias in node.names)


def test_imports_go_one_way():
    wrong = []
    for path in SOURCES:
        layer = ".".join(path.relative_to(ROOT).parts[:-1])
        ours, packages = LAYERS[layer]
        for module, at_top in imports(path):
            top, _, rest = module.partition(".")
            if top == "semilabel":
                allowed = layer_of(rest) in (layer, *ours) or path == ROOT / "core/__init__.py"
            elif top in THIRD_PARTY:
                # Optional packages load only when a run needs them.
                allowed = top in packages and (top in ("qgis", "osgeo") or not at_top)
            else:
                allowed = top not in FORBIDDEN
            if not allowed:
                wrong.append(f"{path.relative_to(ROOT)} imports {module}")
    assert wrong == []


def test_enums_are_scoped_as_qt6_requires(qgis_app):
    import qgis.core
    from qgis.PyQt import QtCore, QtGui

    unscoped = []
    for path in SOURCES:
        for owner, member in re.findall(
            r"\b(Q[A-Za-z]+)\.([A-Z]\w+)\b(?!\.)", path.read_text("utf-8")
        ):
            holder = next(
                (getattr(m, owner) for m in (qgis.core, QtCore, QtGui) if hasattr(m, owner)), None
            )
            value = getattr(holder, member, None)
            is_member = type(value) is not int and not isinstance(value, (type, type(None)))
            if is_member and owner != "QVariant":  # used before QGIS 3.38 only
                unscoped.append(f"{owner}.{member}")
    assert unscoped == []
