import ast
import re
from importlib.util import resolve_name

from scenery import ROOT

SOURCES = [
    ROOT / "plugin.py",
    *ROOT.glob("algorithms/**/*.py"),
    *ROOT.glob("core/**/*.py"),
    *ROOT.glob("panel/*.py"),
]
# A folder imports only from itself and from those before it. "core" is core's top level.
ORDER = [
    "core.runtime",
    "core",
    "core.geometry",
    "core.imagery",
    "core.labels",
    "core.features",
    "core.model",
    "core.methods",
    "core.mapping",
    "core.assessment",
    "core.output",
    "core.outlines",
    "core.catalogue",
    "core.jobs",
    "algorithms",
    "panel",
    "",
]
# A failed import at load time would remove every entry, so these load when a run needs them.
OPTIONAL = {"scipy", "sklearn"}
FORBIDDEN = {
    "matplotlib",
    "PyQt5",
    "PyQt6",
    "dask",
    "pickle",
    "joblib",
    "subprocess",
    "multiprocessing",
}


def layer_of(module):
    return max((each for each in ORDER if f"{module}.".startswith(f"{each}.")), key=len, default="")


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
        layer = layer_of(".".join(path.relative_to(ROOT).parts[:-1]))
        for module, at_top in imports(path):
            top, _, rest = module.partition(".")
            if top == "semilabel":
                is_below = ORDER.index(layer_of(rest)) <= ORDER.index(layer)
                allowed = is_below or path.name in ("api.py", "estimators.py")
            elif top == "qgis":
                allowed = not layer.startswith("core")
            elif top == "osgeo":
                allowed = layer.startswith("core") and layer not in (
                    "core.features",
                    "core.model",
                    "core.methods",
                )
            else:
                is_loaded_early = at_top and path.name != "estimators.py"
                allowed = top not in FORBIDDEN and not (top in OPTIONAL and is_loaded_early)
            if not allowed:
                wrong.append(f"{path.relative_to(ROOT)} imports {module}")
    assert wrong == []


def test_enums_are_scoped_as_qt6_requires(qgis_app):
    import qgis.core
    import qgis.gui
    from qgis.PyQt import QtCore, QtGui, QtWidgets

    unscoped = []
    for path in SOURCES:
        for owner, member in re.findall(
            r"\b(Q[A-Za-z]+)\.([A-Z]\w+)\b(?!\.)", path.read_text("utf-8")
        ):
            holder = next(
                (
                    getattr(m, owner)
                    for m in (qgis.core, qgis.gui, QtCore, QtGui, QtWidgets)
                    if hasattr(m, owner)
                ),
                None,
            )
            value = getattr(holder, member, None)
            is_member = type(value) is not int and not isinstance(value, (type, type(None)))
            if is_member and owner != "QVariant":  # used before QGIS 3.38 only
                unscoped.append(f"{owner}.{member}")
    assert unscoped == []
