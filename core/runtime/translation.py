"""Translation by gettext, which unlike Qt's also serves the code that runs without QGIS."""

from __future__ import annotations

import gettext
from pathlib import Path

CATALOGUES = Path(__file__).resolve().parents[2] / "i18n"

_catalogue = gettext.NullTranslations()


def use_language(language: str, folder: Path = CATALOGUES) -> None:
    global _catalogue
    _catalogue = gettext.translation("semilabel", folder, [language], fallback=True)


def tr(text: str) -> str:
    return _catalogue.gettext(text)
