"""Draws docs/context.png and docs/encoder.png: the samples, mapped with one setting off and on."""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from osgeo import gdal

from semilabel.core import BaggingSettings, Image, classify_by_bagging, read_labels

ROOT = Path(__file__).resolve().parents[1]


def draw(setting: str, on: str, files: tuple[str, str], bands: list[int], part: tuple) -> None:
    image, training = (ROOT / "samples" / file for file in files)
    labels = read_labels(training, "class", color_field="color")
    shown = np.moveaxis(gdal.Open(str(image)).ReadAsArray()[bands], 0, -1)[part]
    low, high = np.percentile(shown, [1, 99], axis=(0, 1))
    pictures = {"The image": ((shown - low) / (high - low)).clip(0, 1)}
    with tempfile.TemporaryDirectory() as folder:
        for value in ("off", on):
            path, colors = f"{folder}/{value}.tif", np.zeros((256, 3))
            settings = BaggingSettings(**{setting: value})
            for each in classify_by_bagging(Image([image]), labels, path, settings).model.legend:
                colors[each.code] = np.array(each.rgb) / 255
            pictures[f"{setting.upper()}={value}"] = colors[gdal.Open(path).ReadAsArray()[part]]
    figure, panels = plt.subplots(1, 3, figsize=(12, 3.6), layout="constrained")
    for panel, (title, picture) in zip(panels, pictures.items()):
        panel.imshow(picture, interpolation="nearest")
        panel.set_title(title)
        panel.set_axis_off()
    figure.savefig(ROOT / f"docs/{setting}.png", dpi=100)


if __name__ == "__main__":
    draw("context", "auto", ("landsat.tif", "training.gpkg"), [4, 3, 2], np.s_[130:290, 60:260])
    draw("encoder", "on", ("aerial.tif", "aerial-training.gpkg"), [0, 1, 2], np.s_[:, :])
