"""Translation by gettext, which unlike Qt's also serves the code that runs without QGIS."""

from __future__ import annotations

import gettext
from pathlib import Path

CATALOGUES = Path(__file__).resolve().parents[2] / "i18n"

_catalogue = gettext.NullTranslations()


def use_language(language: str, folder: Path = CATALOGUES) -> None:
    """Chooses the language of every later message."""
    global _catalogue
    _catalogue = gettext.translation("semilabel", folder, [language], fallback=True)


def tr(text: str) -> str:
    """The text in the user's language."""
    return _catalogue.gettext(text)
