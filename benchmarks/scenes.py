"""Benchmark scenes, draws of labels from their truth, and scoring."""

import argparse
import copy
import logging
import re
import struct
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr
from scipy import ndimage
from scipy.optimize import linear_sum_assignment

from semilabel.core import Image, LabelFeature, Labels, MapFiles

gdal.UseExceptions()
logging.getLogger("semilabel").setLevel(logging.ERROR)


@dataclass(frozen=True)
class Draw:
    """Training labels, and the same as flat pixel indices and classes."""

    labels: Labels
    pixels: np.ndarray
    classes: np.ndarray


class Scene:
    def __init__(self, folder, file="scene.tif"):
        self.name, self.image = folder.name, Image([folder / file])
        dataset = gdal.Open(str(folder / file))
        self.geotransform = dataset.GetGeoTransform()
        values = dataset.ReadAsArray().astype(np.float32)
        values = values.reshape(-1, *values.shape[-2:])
        nodata = dataset.GetRasterBand(1).GetNoDataValue()
        known = np.isfinite(values) & (values != nodata)
        self.is_series = folder.name.endswith("_series")
        self.valid = known.any(axis=0) if self.is_series else known.all(axis=0)
        if self.is_series:
            names = [dataset.GetRasterBand(n + 1).GetDescription() for n in range(len(values))]
            values = interpolated_in_time(values, known, names)
        self.values = np.where(self.valid, values, 0).reshape(len(values), -1).T
        self.truth = read(folder / "truth.tif").astype(int) * self.valid
        self.codes = np.unique(self.truth[self.truth > 0])

    def with_values(self, values, image):
        """The same truth under other (pixels, bands) values, which `image` holds."""
        changed = copy.copy(self)
        changed.values, changed.image = values, image
        return changed

    def points(self, pixels, classes=None):
        classes = self.truth.flat[pixels] if classes is None else classes
        features = []
        for pixel, code in zip(pixels, classes):
            row, column = divmod(int(pixel), self.truth.shape[1])
            point = gdal.ApplyGeoTransform(self.geotransform, column + 0.5, row + 0.5)
            features.append(LabelFeature(int(pixel), struct.pack("<BIdd", 1, 1, *point), int(code)))
        return Draw(Labels(features), np.asarray(pixels), np.asarray(classes))

    def clicked(self, batch, clicks, first_step=1):
        """Labels of the pixels of a `batch`, and then of the `clicks`, a step for each."""
        later = self.points(np.array(clicks, int)).labels.features
        steps = [replace(each, step=step) for step, each in enumerate(later, first_step)]
        return Labels([*self.points(np.array(batch, int)).labels.features, *steps])

    def per_class(self, counts, rng):
        """`counts` pixels of each class, and at most half of a class."""
        chosen = []
        for code, count in zip(self.codes, np.broadcast_to(counts, self.codes.shape)):
            pixels = np.flatnonzero(self.truth == code)
            chosen.extend(rng.choice(pixels, min(count, len(pixels) // 2), replace=False))
        return self.points(chosen)

    def close_together(self, count, rng):
        """As `per_class`, from the fifth of each class that is nearest to one of its pixels."""
        chosen = []
        for code in self.codes:
            own = np.argwhere(self.truth == code)
            nearest_first = own[
                np.argsort(np.square(own - rng.choice(own)).sum(axis=1), kind="stable")
            ]
            near = nearest_first[: max(len(own) // 5, 2 * count)]
            chosen.extend(rng.choice(near, min(count, len(own) // 2), replace=False))
        return self.points(np.ravel_multi_index(np.transpose(chosen), self.truth.shape))

    def in_proportion(self, total, rng):
        """At least one pixel a class, as Chi and Bruzzone drew theirs."""
        sizes = np.array([(self.truth == code).sum() for code in self.codes])
        counts = np.ones(len(sizes), int)
        while counts.sum() < total:
            counts[np.argmax(total * sizes / sizes.sum() - counts)] += 1
        return self.per_class(counts, rng)

    def with_mistakes(self, draw, share, rng):
        classes = draw.classes.copy()
        for wrong in rng.choice(len(classes), round(share * len(classes)), replace=False):
            classes[wrong] = rng.choice(self.codes[self.codes != classes[wrong]])
        return self.points(draw.pixels, classes)

    def strokes(self, count, rng):
        """As people paint on fine imagery: polygons of up to 31 × 31 pixels."""
        return self.polygons(count, rng, reach=15, depth=3)

    def polygons(self, count, rng, reach=4, depth=1):
        """As people draw them: the class's connected pixels around one `depth` inside a patch."""
        chosen = np.zeros_like(self.truth)
        for code in self.codes:
            own = self.truth == code
            inside = ndimage.binary_erosion(own, np.ones((3, 3)), depth)
            room, drawn = own.sum() // 2, 0
            for centre in rng.permutation(np.argwhere(inside if inside.sum() >= 20 else own)):
                window = tuple(slice(max(at - reach, 0), at + reach + 1) for at in centre)
                patches = ndimage.label(own[window])[0]
                polygon = patches == patches[tuple(np.minimum(centre, reach))]
                if polygon.sum() <= room and not chosen[window][polygon].any():
                    chosen[window][polygon] = code + 1000 * drawn
                    room, drawn = room - polygon.sum(), drawn + 1
                if drawn == count:
                    break
            if not drawn:  # a class of one small patch
                chosen.flat[np.flatnonzero(own)[: max(room, 1)]] = code
        pixels = np.flatnonzero(chosen)
        return Draw(self._outlines(chosen), pixels, self.truth.flat[pixels])

    def tested(self, pixels):
        """The labelled pixels more than 2 rows or columns from every one of `pixels`."""
        return (self.truth > 0) & ~ndimage.maximum_filter(self._marked(pixels), 5)

    def new_ground(self, pixels):
        """The tested pixels, less those within 35 of `pixels` in a patch that holds one."""
        trained = self._marked(pixels)
        is_near = ndimage.maximum_filter(trained, 71)
        return self.tested(pixels) & ~(is_near & np.isin(self.patches, self.patches[trained]))

    @cached_property
    def patches(self):
        """A number for each connected patch of the truth."""
        numbers = np.zeros_like(self.truth)
        for code in self.codes:
            found = ndimage.label(self.truth == code)[0]
            numbers += np.where(found, found + numbers.max(), 0)
        return numbers

    def accuracy(self, classes, pixels, where=None):
        where = self.tested(pixels) if where is None else where
        return 100 * (classes == self.truth)[where].mean() if where.any() else np.nan

    def class_f1(self, classes, where):
        """The mean over the classes that `where` holds."""
        truth, found = self.truth[where], classes[where]
        scores = [
            2 * ((truth == c) & (found == c)).sum() / ((truth == c).sum() + (found == c).sum())
            for c in np.unique(truth)
        ]
        return 100 * np.mean(scores)

    def _marked(self, pixels):
        marked = np.zeros(self.truth.shape, bool)
        marked.flat[pixels] = True
        return marked

    def cluster_accuracy(self, clusters):
        """After the best one-to-one match of clusters to classes, on all labelled pixels."""
        counts = np.zeros((clusters.max() + 1, self.truth.max() + 1))
        np.add.at(counts, (clusters[self.truth > 0], self.truth[self.truth > 0]), 1)
        return 100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / counts.sum()

    def classify(self, method, labels, settings=None):
        """The map and its confidence, through the same job that QGIS runs."""
        with tempfile.TemporaryDirectory() as folder:
            files = MapFiles(Path(folder, "map.tif"), Path(folder, "confidence.tif"))
            method(self.image, labels, files, settings, threads=1)
            return read(files.map), read(files.confidence)

    def _outlines(self, classes):
        raster = gdal.GetDriverByName("MEM").Create("", *classes.shape[::-1], 1, gdal.GDT_Int32)
        raster.SetGeoTransform(self.geotransform)
        band = raster.GetRasterBand(1)
        band.WriteArray(classes)
        source = (ogr.GetDriverByName("MEM") or ogr.GetDriverByName("Memory")).CreateDataSource("")
        layer = source.CreateLayer("patches")
        layer.CreateField(ogr.FieldDefn("code", ogr.OFTInteger))
        gdal.Polygonize(band, band, layer, 0)
        return Labels(
            [
                LabelFeature(f.GetFID(), bytes(f.geometry().ExportToWkb()), f["code"] % 1000)
                for f in layer
            ]
        )


def interpolated_in_time(values, known, names):
    """For the peers: each kind of band, told by its name without the date, filled linearly."""
    dates = [re.search(r"(\d{4})-?(\d\d)-?(\d\d)", name) for name in names]
    days = np.array([np.datetime64("-".join(date.groups())) for date in dates]).astype(float)
    kinds = np.array([name[: date.start()] for name, date in zip(names, dates)])
    filled, known = values.reshape(len(values), -1).copy(), known.reshape(len(values), -1)
    for bands in (np.flatnonzero(kinds == kind) for kind in set(kinds)):
        for pixel in np.flatnonzero(known[bands].any(axis=0) & ~known[bands].all(axis=0)):
            seen = bands[known[bands, pixel]]
            filled[bands, pixel] = np.interp(days[bands], days[seen], filled[seen, pixel])
    return filled.reshape(values.shape)


def calibration_error(confidence, right):
    """The mean gap, in points, between confidence and accuracy, over ten bins."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return 100 * np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


@cache
def load(folder):
    return Scene(folder)


def read(path):
    return gdal.Open(str(path)).ReadAsArray()


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scenes", type=Path, help="a folder of folders with scene.tif, truth.tif")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first-draw", type=int, default=0, help="other seeds, for tuning")
    return parser


def scene_folders(options):
    return sorted(path.parent for path in options.scenes.glob("*/truth.tif"))


def over_draws(trial, folders, options, summary=np.nanmean):
    """{scene: {figure: mean}} of `trial(folder, seed)`, which returns {figure: value}."""
    seeds = range(options.first_draw, options.first_draw + options.draws)
    with ProcessPoolExecutor() as pool:
        runs = {f.name: [pool.submit(trial, f, seed) for seed in seeds] for f in folders}
        results = {name: [run.result() for run in each] for name, each in runs.items()}
    return {
        name: {figure: summary([draw[figure] for draw in draws]) for figure in draws[0]}
        for name, draws in results.items()
    }


def means(by_scene):
    figures = next(iter(by_scene.values()))
    return {figure: np.nanmean([row[figure] for row in by_scene.values()]) for figure in figures}


def print_table(title, rows, digits=1):
    """Markdown, from {row name: {column name: number}}."""
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} | {' | '.join(map(str, columns))} |\n|---|{'---:|' * len(columns)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{row[c]:.{digits}f}' for c in columns)} |", flush=True)
