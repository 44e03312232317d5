"""The encoder's published weights: where they are kept, and how they get there."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import sys
import threading
from functools import lru_cache
from http.client import HTTPException
from pathlib import Path
from typing import BinaryIO, Callable

import numpy as np

from ...inputs import FilePath
from ...runtime.errors import EncoderError
from ...runtime.feedback import Progress
from ...runtime.network import open_url
from ...runtime.redaction import without_secrets
from ...runtime.retrying import with_retries
from ...runtime.translation import tr
from .dinov2 import Dinov2

NAME = "facebook/dinov2-small"
SHA256 = (
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"  # pragma: allowlist secret
)
SIZE = 88_249_960
_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"  # pragma: allowlist secret
HUB = "https://huggingface.co"
FILE_ON_HUB = f"{NAME}/resolve/{_REVISION}/model.safetensors"
_CHUNK_BYTES = 2**18

_loading = threading.Lock()


def encoder_folder() -> Path:
    """The user's own cache, unless SEMILABEL_ENCODER names another folder."""
    if chosen := os.environ.get("SEMILABEL_ENCODER"):
        return Path(chosen)
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    cache = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(cache or Path.home() / usual, "semilabel", "encoder")


def weights_path() -> Path:
    """The path of the weights file, once it is installed."""
    return encoder_folder() / "dinov2-small.safetensors"


def weights_url() -> str:
    """The weights' address on the Hugging Face hub, or on the mirror that HF_ENDPOINT names."""
    hub = os.environ.get("HF_ENDPOINT") or HUB
    return f"{hub.rstrip('/')}/{FILE_ON_HUB}"


def is_installed() -> bool:
    """Whether the weights file exists. `load_network` checks every byte of it."""
    return weights_path().is_file()


def is_intact() -> bool:
    """Whether the weights are installed, and every byte is as published."""
    return is_installed() and hashlib.sha256(weights_path().read_bytes()).hexdigest() == SHA256


def install_weights(file: FilePath | None, progress: Progress) -> None:
    """Copies the weights from `file`, or downloads them. They are kept only if they are intact."""
    source = os.fspath(file) if file else weights_url()
    unfinished = encoder_folder() / f"{secrets.token_hex(8)}.part"
    progress.info(
        tr("Fetching the encoder's {size:.0f} MB from {source}.").format(
            size=SIZE / 1e6, source=without_secrets(source)
        )
    )

    def attempt() -> tuple[int, str]:
        with open(file, "rb") if file else open_url(source) as data, unfinished.open("wb") as copy:
            return _copy(data.read, copy, progress)

    try:
        encoder_folder().mkdir(parents=True, exist_ok=True)
        size, digest = with_retries(attempt, source, progress)
        if digest != SHA256:
            problem = (
                tr("it ends after {size:.1f} MB") if size < SIZE else tr("its SHA-256 differs")
            )
            raise EncoderError(
                tr("“{source}” is not the encoder's file: {problem}. {remedy}").format(
                    source=source, problem=problem.format(size=size / 1e6), remedy=_by_hand()
                )
            )
        unfinished.replace(weights_path())
    except (OSError, HTTPException, ValueError) as error:
        raise EncoderError(
            tr(
                "Cannot copy “{source}” into “{folder}” ({reason}). Check both, and the proxy in "
                "QGIS's network settings. {remedy}"
            ).format(source=source, folder=encoder_folder(), reason=error, remedy=_by_hand())
        ) from error
    finally:
        if unfinished.exists():
            unfinished.unlink()


def require_weights() -> None:
    """Raises an error that says how to get the weights, unless they are installed."""
    if not is_installed():
        raise EncoderError(
            tr(
                "This needs the encoder {name}, which is not installed. Run “Download the "
                "encoder” (semilabel:downloadencoder) once."
            ).format(name=NAME)
        )


def load_network() -> Dinov2:
    """The network, read once from the installed weights."""
    require_weights()
    with _loading:
        return _network(weights_path(), weights_path().stat().st_mtime_ns)


def read_tensors(data: bytes) -> dict[str, np.ndarray]:
    """The arrays of a safetensors file that holds only float32."""
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header.pop("__metadata__", None)
    body = memoryview(data)[start:]
    return {
        name: np.frombuffer(body[slice(*entry["data_offsets"])], "<f4").reshape(entry["shape"])
        for name, entry in header.items()
    }


@lru_cache(maxsize=1)
def _network(path: Path, modified: int) -> Dinov2:
    """Reads the network. The time when it was `modified` is only part of the cache's key."""
    data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != SHA256:
        raise EncoderError(
            tr("The encoder in “{path}” is damaged. Run “Download the encoder” again.").format(
                path=path
            )
        )
    return Dinov2.of(read_tensors(data))


def _copy(read: Callable[[int], bytes], target: BinaryIO, progress: Progress) -> tuple[int, str]:
    size = 0
    digest = hashlib.sha256()
    while size <= SIZE and (chunk := read(_CHUNK_BYTES)):
        size += target.write(chunk)
        digest.update(chunk)
        progress.advance(size / SIZE)
    return size, digest.hexdigest()


def _by_hand() -> str:
    return tr(
        "Try again, or save {url} with a browser, and give it to “Download the encoder” as FILE."
    ).format(url=weights_url())
