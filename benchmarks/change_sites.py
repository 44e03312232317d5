"""The F1 of “changed” without labels, on small sites of which much has changed, or nothing."""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from osgeo import gdal
from scenes import load, print_table, read
from scipy import ndimage

from semilabel.core import ChangeSettings, Image, SemilabelError, detect_change
from semilabel.core.imagery.pairs.thresholds import otsu_threshold

SIDES, SHARES = (32, 64, 200), (0, 0.4, 0.6, 0.8)
# How far a real window's share of change may lie from the one wanted.
TOLERANCE = 0.07


@dataclass(frozen=True)
class Site:
    """Two dates of (bands, rows, columns), and the truth: 1 is no change, 2 change, 0 unknown."""

    name: str
    before: np.ndarray
    after: np.ndarray
    truth: np.ndarray


def bands_of(path):
    values = read(path)
    return values.reshape(-1, *values.shape[-2:])


def real_sites(folder, rng):
    before, after = bands_of(folder / "before.tif"), bands_of(folder / "after.tif")
    truth = read(folder / "truth.tif")
    for side in SIDES:
        changed, known = (
            ndimage.uniform_filter(each.astype(float), side, mode="constant")
            for each in (truth == 2, truth > 0)
        )
        is_inside = ndimage.minimum_filter(np.ones(truth.shape), side + 2, mode="constant") > 0
        for share in SHARES:
            fits = np.abs(changed / np.maximum(known, 1e-6) - share) < (
                TOLERANCE if share else 1e-6
            )
            centres = np.argwhere(fits & is_inside & (known > 0.4))
            if len(centres):
                row, column = rng.choice(centres) - side // 2
                window = np.s_[..., row : row + side, column : column + side]
                name = f"{folder.name}, {side}, {share:.0%}"
                yield Site(name, before[window], after[window], truth[window])


def pasted_sites(folder, rng):
    """The later date has ground of other classes pasted in, a few percent of gain, and noise."""
    scene = load(folder)
    values = scene.values.T.reshape(-1, *scene.truth.shape)
    for side in SIDES:
        centres = np.argwhere(ndimage.minimum_filter(scene.valid, side + 2, mode="constant"))
        for share in SHARES if len(centres) else ():
            row, column = rng.choice(centres) - side // 2
            before = values[:, row : row + side, column : column + side]
            field = ndimage.gaussian_filter(rng.normal(size=(side, side)), side / 6)
            is_changed = field < np.quantile(field, share)
            # The class that is least like the site, as a flood or a burn is.
            means = [values[:, scene.truth == code].mean(axis=1) for code in scene.codes]
            spreads = values[:, scene.valid].std(axis=1)
            gaps = np.linalg.norm((means - before.mean(axis=(1, 2))) / spreads, axis=1)
            other = values[:, scene.truth == scene.codes[gaps.argmax()]]
            after = before.copy()
            after[:, is_changed] = other[:, np.arange(is_changed.sum()) % other.shape[1]]
            after = after * rng.normal(1, 0.03, (len(after), 1, 1))
            after += rng.normal(0, 0.05, after.shape) * spreads[:, None, None]
            name = f"{folder.name}, {side}, {share:.0%}"
            yield Site(name, before, after.astype(np.float32), 1 + is_changed)


def image_of(values, path):
    raster = gdal.GetDriverByName("GTiff").Create(
        str(path), *values.shape[:0:-1], len(values), gdal.GDT_Float32
    )
    raster.SetGeoTransform((0, 30, 0, 0, 0, -30))
    raster.WriteArray(values.astype(np.float32))
    raster.FlushCache()
    return Image([path], keep_zeros=True)


def ours(site):
    """None if the run stops."""
    with tempfile.TemporaryDirectory() as work:
        before = image_of(site.before, Path(work, "before.tif"))
        after = image_of(site.after, Path(work, "after.tif"))
        path, settings = Path(work, "change.tif"), ChangeSettings(encoder="off")
        try:
            detect_change(before, after, None, path, settings, threads=1)
        except SemilabelError:
            return None
        return read(path) == 2


def blurred_difference(site):
    if len(site.before) != len(site.after):
        return None
    difference = site.after.astype(float) - site.before
    lengths = np.linalg.norm(ndimage.gaussian_filter(difference, (0, 1.5, 1.5)), axis=0)
    return lengths > otsu_threshold(lengths.ravel())


def score(site, found):
    """The F1 or, where nothing changed, the share that is mapped as change."""
    if found is None:
        return np.nan
    found, truth = found[site.truth > 0], site.truth[site.truth > 0] == 2
    if not truth.any():
        return 100 * found.mean()
    return 200 * (found & truth).sum() / (found.sum() + truth.sum())


def trial(site):
    maps = {"Semilabel": ours(site), "Blurred difference": blurred_difference(site)}
    return {name: score(site, found) for name, found in maps.items()}


def summary(rows):
    table = {}
    for method in rows[0]:
        scores = np.array([row[method] for row in rows])
        table[method] = {
            "Sites": len(scores),
            "Stopped": np.isnan(scores).sum(),
            "Mean": np.nanmean(scores),
            "Least": np.nanmin(scores),
            "Greatest": np.nanmax(scores),
        }
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="pairs, or scenes to paste into")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, sites = np.random.default_rng(options.seed), []
    for folder in options.folders:
        sites += (real_sites if (folder / "after.tif").exists() else pasted_sites)(folder, rng)
    with ProcessPoolExecutor() as pool:
        results = dict(zip((site.name for site in sites), pool.map(trial, sites)))
    print_table("Site", results)
    for title, has_change in (("F1", True), ("Mapped where nothing changed, %", False)):
        rows = [results[site.name] for site in sites if (site.truth == 2).any() == has_change]
        print_table(title, summary(rows))


if __name__ == "__main__":
    main()
