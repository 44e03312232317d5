"""The numpy encoder's numbers and speed, beside the transformers library's. Needs no GDAL.

pip install torch transformers threadpoolctl
"""

import sys
from pathlib import Path
from timeit import repeat

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from transformers import Dinov2Model

sys.path.append(str(Path(__file__).resolve().parents[1] / "core/features/encoder"))
from dinov2 import PATCH, Dinov2

MEAN, SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


def waves(side):
    """The picture whose tokens test/test_dinov2.py holds."""
    colour, row, column = np.mgrid[:3, :side, :side]
    return (0.5 + 0.5 * np.sin(row / (3 + colour) + np.square(column / 23))).astype(np.float32)


def compare(model, network, patches):
    picture, valid = waves(patches * PATCH), np.ones((patches, patches), bool)
    batch = torch.tensor((picture - MEAN) / SPREAD, dtype=torch.float32)[None]
    layers = model(batch, output_hidden_states=True).hidden_states
    normalised = [torch.layer_norm(layers[at][0, 1:], (384,), eps=1e-6) for at in (9, 12)]
    expected = (sum(normalised) / 2).numpy()
    ours, theirs = (
        min(repeat(run, number=1, repeat=7))
        for run in (lambda: network.encode(picture, valid), lambda: model(batch))
    )
    print(
        f"{patches} × {patches} patches: {ours:.3f} s, PyTorch {theirs:.3f} s, {ours / theirs:.2f}"
    )
    print(f"  largest difference {np.abs(network.encode(picture, valid) - expected).max():.4f}")
    print(f"  tokens[::97, ::95] = {expected[::97, ::95].astype(float).round(3).tolist()}")


def main():
    torch.set_num_threads(1)
    model = Dinov2Model.from_pretrained("facebook/dinov2-small")
    network = Dinov2.of(load_file(hf_hub_download("facebook/dinov2-small", "model.safetensors")))
    with threadpool_limits(1), torch.inference_mode(), np.errstate(all="ignore"):
        for patches in (20, 32):
            compare(model, network, patches)


if __name__ == "__main__":
    main()
