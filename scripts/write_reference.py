"""Rewrites docs/reference.md from the toolbox entries themselves."""

from pathlib import Path

from qgis.core import QgsApplication

from semilabel.algorithms.compat import ADVANCED
from semilabel.algorithms.provider import ENTRIES

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
HEAD = """# Toolbox entries and their parameters

<!-- Written by scripts/write_reference.py from the help in algorithms/. -->

Models and `qgis_process` use the names in the first column. `[NAME]` is optional, and † marks a
rare setting, which the dialog keeps under Advanced if it is an input.
"""


def values(parameter) -> str:
    default = parameter.defaultValue()
    if parameter.type() == "enum":
        return ", ".join(f"**{o}**" if o == default else o for o in parameter.options())
    if parameter.type() == "number":
        limits = f"{parameter.minimum():.10g} to {parameter.maximum():.10g}"
        return limits if default is None else f"**{default:g}**; {limits}"
    if parameter.type() == "boolean":
        return f"**{str(default).lower()}**"
    return "output" if parameter.isDestination() else ""


def describe(entry) -> str:
    lines = [f"## `semilabel:{entry.name()}`: {entry.displayName()}\n"]
    lines += [f"{paragraph}\n" for paragraph in entry.help_paragraphs()]
    lines += ["| Name | In the dialog | Values (**default**) | Meaning |", "|---|---|---|---|"]
    for each in entry.parameterDefinitions():
        optional = each.defaultValue() is None and each.checkValueIsAcceptable(None)
        name = f"`[{each.name()}]`" if optional else f"`{each.name()}`"
        mark = " †" if each.flags() & ADVANCED else ""
        lines.append(f"| {name}{mark} | {each.description()} | {values(each)} | {each.help()} |")
    for each in entry.outputDefinitions():
        if not entry.parameterDefinition(each.name()):
            lines.append(f"| `{each.name()}` | | result | {each.description()}. |")
    return "\n".join(lines) + "\n"


def reference() -> str:
    return "\n".join([HEAD, *(describe(entry().create()) for entry in ENTRIES)])


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    PAGE.write_text(reference(), encoding="utf-8")
    application.exitQgis()
