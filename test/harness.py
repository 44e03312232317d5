"""Runs toolbox entries in this process's QGIS, and through qgis_process."""

import subprocess
from itertools import count

import numpy as np
import processing
import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsRasterLayer
from scenery import points, read, write_raster, write_vector


class Recorder(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, message):
        self.lines.append(message)

    def pushWarning(self, message):
        self.lines.append(f"WARNING: {message}")


class Run(dict):
    log = ""

    @property
    def map(self):
        return read(self["OUTPUT"])

    @property
    def legend(self):
        """(code, name, colour) as QGIS shows them when the file is opened later."""
        return shown_classes(QgsRasterLayer(self["OUTPUT"]))

    def same_as(self, other):
        """The confidence too, which shows any change in what was learned."""
        return all(np.array_equal(read(self[k]), read(other[k])) for k in ("OUTPUT", "CONFIDENCE"))


class Toolbox:
    def __init__(self, folder):
        self.folder, self._runs = folder, count()
        self.image = write_raster(folder / "image.tif")
        self.labels = write_vector(folder / "labels.gpkg", points())

    def path(self, name):
        return str(self.folder / name)

    def run(self, entry, **parameters):
        feedback = Recorder()
        run = Run(processing.run(f"semilabel:{entry}", parameters, feedback=feedback))
        run.log = "\n".join(feedback.lines)
        return run

    def classify(self, entry, **parameters):
        number = next(self._runs)
        outputs = {name: self.path(f"{name}{number}.tif") for name in ("OUTPUT", "CONFIDENCE")}
        return self.run(entry, **{"INPUT": [self.image], **outputs, **parameters})

    def bagging(self, **parameters):
        defaults = {"TRAINING": self.labels, "CLASS_FIELD": "class", "MEMBERS": 3}
        return self.classify("bagging", **defaults | parameters)

    def bkmsvm(self, **parameters):
        return self.classify("bkmsvm", **{"SAMPLE_COUNT": 12, **parameters})

    def refusal(self, method, **parameters):
        """The message of a run that must fail, and leave the folder as it was."""
        before = self._contents()
        with pytest.raises(QgsProcessingException) as failure:
            method(**parameters)
        assert "Traceback" not in str(failure.value)
        assert self._contents() == before
        return str(failure.value)

    def _contents(self):
        by_qgis = (".aux.xml", "-wal", "-shm")
        kept = (path for path in self.folder.rglob("*") if not path.name.endswith(by_qgis))
        return {p: p.suffix != ".gpkg" and p.is_file() and p.read_bytes() for p in kept}


def shown_classes(layer):
    return [(int(c.value), c.label, c.color.name()) for c in layer.renderer().classes()]


def qgis_process(entry, env=None, **parameters):
    name = entry if entry.endswith(".model3") else f"semilabel:{entry}"
    values = [f"{key}={value}" for key, value in parameters.items()]
    command = ["qgis_process", "run", name, "--json", "--", *values]
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=300)
