"""Every failure that a user can put right. Messages name the cause and the remedy."""

from .redaction import without_secrets


class SemilabelError(Exception):
    """The base of all errors. GDAL's messages quote sources, so passwords are taken out here."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class ImageError(SemilabelError):
    """A raster cannot be read, or holds nothing to classify."""


class LabelError(SemilabelError):
    """The training or reference labels cannot be used."""


class SettingError(SemilabelError):
    """A setting is out of range, or does not suit the data."""


class ModelError(SemilabelError):
    """A saved model is damaged, too new, or made for another kind of image."""


class EncoderError(SemilabelError):
    """The encoder's weights are missing or damaged, or cannot be fetched."""


class CatalogueError(SemilabelError):
    """A catalogue cannot be reached, or has no imagery that can be fetched."""


class NetworkError(SemilabelError):
    """The proxy or the certificates keep every request from succeeding."""


class OutputError(SemilabelError):
    """A result cannot be written where it was asked for."""


class MissingPackageError(SemilabelError):
    """A Python package that this run needs cannot be imported."""


class CanceledError(SemilabelError):
    """The user stopped the run."""
