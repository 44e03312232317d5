"""The plugin's version, which only metadata.txt states."""

from __future__ import annotations

from configparser import ConfigParser
from pathlib import Path


def version() -> str:
    metadata = ConfigParser()
    metadata.read(Path(__file__).resolve().parents[2] / "metadata.txt", encoding="utf-8")
    return metadata["general"]["version"]
