"""Draws docs/context.png: part of the sample, and its map without and with context."""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from osgeo import gdal

from semilabel.core import BaggingSettings, Image, classify_by_bagging, read_labels

ROOT = Path(__file__).resolve().parents[1]
IMAGE, PART = ROOT / "samples/landsat.tif", np.s_[130:290, 60:260]


def main() -> None:
    labels = read_labels(ROOT / "samples/training.gpkg", "class", color_field="color")
    bands = np.moveaxis(gdal.Open(str(IMAGE)).ReadAsArray()[[4, 3, 2]], 0, -1)[PART]
    low, high = np.percentile(bands, [1, 99], axis=(0, 1))
    pictures = {"The image": ((bands - low) / (high - low)).clip(0, 1)}
    with tempfile.TemporaryDirectory() as folder:
        for context in ("off", "auto"):
            path, colors = f"{folder}/{context}.tif", np.zeros((256, 3))
            found = classify_by_bagging(
                Image([IMAGE]), labels, path, BaggingSettings(context=context)
            )
            for each in found.model.legend:
                colors[each.code] = np.array(each.rgb) / 255
            pictures[f"CONTEXT={context}"] = colors[gdal.Open(path).ReadAsArray()[PART]]
    figure, panels = plt.subplots(1, 3, figsize=(12, 3.6), layout="constrained")
    for panel, (title, picture) in zip(panels, pictures.items()):
        panel.imshow(picture, interpolation="nearest")
        panel.set_title(title)
        panel.set_axis_off()
    figure.savefig(ROOT / "docs/context.png", dpi=100)


if __name__ == "__main__":
    main()
