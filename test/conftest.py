import gc
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("QGIS_CUSTOM_CONFIG_PATH", tempfile.mkdtemp())
# scripts/run must still find its environments once the home folder has changed.
os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
# The panel proposes files in the home folder, where runs side by side would take the same name.
os.environ["HOME"] = os.environ["USERPROFILE"] = tempfile.mkdtemp()
# Whatever this user has installed, a test has the encoder only if it asks for it.
WEIGHTS = Path(os.environ.get("SEMILABEL_ENCODER", ""), "dinov2-small.safetensors")
os.environ["SEMILABEL_ENCODER"] = tempfile.mkdtemp()
os.environ["HF_ENDPOINT"] = "file:///no-hub"
# The package has its name whatever the checkout is called.
spec = importlib.util.spec_from_file_location("semilabel", ROOT / "__init__.py")
sys.modules["semilabel"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["semilabel"])

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=20,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

WITHOUT_QGIS = os.environ.get("SEMILABEL_QGIS") == "oldest"
if WITHOUT_QGIS:
    collect_ignore = ["test_desktop.py", "test_docs.py", "test_package.py"]
    for module in (ROOT / "test").glob("test_*.py"):
        if re.search(r"(?m)^from (qgis|harness|panel_user)", module.read_text(encoding="utf-8")):
            collect_ignore.append(module.name)


def pytest_collection_modifyitems(items):
    if WITHOUT_QGIS:
        items[:] = [item for item in items if "qgis_app" not in item.fixturenames]


def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = int(exitstatus)


@pytest.hookimpl(tryfirst=True)
def pytest_unconfigure(config):
    """Python would free the tests' last objects after QGIS has gone, which can crash."""
    if "qgis.core" in sys.modules and hasattr(config, "exit_status"):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(config.exit_status)


@pytest.fixture(scope="session")
def qgis_app():
    from qgis.core import QgsApplication

    application = QgsApplication([], True)
    application.initQgis()
    sys.path.append(os.path.join(QgsApplication.pkgDataPath(), "python", "plugins"))
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = sys.modules["semilabel"].classFactory(None)
    plugin.initProcessing()
    yield application
    plugin.unload()
    application.exitQgis()


@pytest.fixture
def project(qgis_app):
    from qgis.core import QgsProject

    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def beside_an_image_and_a_map(tmp_path, monkeypatch):
    from scenery import TRUTH, write_raster

    monkeypatch.chdir(tmp_path)
    write_raster("image.tif")
    write_raster("classes.tif", TRUTH.astype("uint8"))


@pytest.fixture(scope="session")
def weights():
    """The encoder's real file, which scripts/test has fetched."""
    return WEIGHTS


@pytest.fixture(scope="session")
def shared_encoder_folder(weights, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    shutil.copy(weights, folder)
    return folder


@pytest.fixture
def with_encoder(shared_encoder_folder, monkeypatch):
    monkeypatch.setenv("SEMILABEL_ENCODER", str(shared_encoder_folder))


@pytest.fixture
def encoder_folder(tmp_path_factory, monkeypatch):
    """An empty one, for this test alone."""
    folder = tmp_path_factory.mktemp("encoder")
    monkeypatch.setenv("SEMILABEL_ENCODER", str(folder))
    return folder


@pytest.fixture
def server():
    from loopback import Server

    with Server() as running:
        yield running


@pytest.fixture
def short_waits(monkeypatch):
    monkeypatch.setattr("semilabel.core.runtime.retrying.WAITS_SECONDS", (0.01, 0.02, 0.04))


@pytest.fixture
def pythons_network(monkeypatch):
    """As without QGIS, even after another test has started it."""
    from semilabel.core.runtime import network

    monkeypatch.setattr(network, "_network", network.Network())


@pytest.fixture
def stac(server, tmp_path):
    from stac_service import Service

    return Service(server, tmp_path / "service")


@pytest.fixture
def hub(server, weights, monkeypatch):
    """Serves the weights in place of the Hugging Face hub."""
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    server.answer = lambda request: request.send(weights.read_bytes())
    return server


@pytest.fixture
def toolbox(project, tmp_path):
    from harness import Toolbox

    return Toolbox(tmp_path)


@pytest.fixture(scope="session")
def clean(qgis_app, tmp_path_factory):
    """The run on tidy inputs, which the same data in any other form must reproduce."""
    from harness import Toolbox

    return Toolbox(tmp_path_factory.mktemp("clean")).bagging()


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """A clean repository of the working tree, under a name that is no Python identifier."""
    folder = tmp_path_factory.mktemp("clone") / "semi-label.main"
    left_out = shutil.ignore_patterns(".git", ".hypothesis", "*_cache", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=left_out)
    identity = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def plugin_zip(clone):
    subprocess.run([sys.executable, "-I", "-S", "scripts/package"], cwd=clone, check=True)
    (archive,) = (clone / "dist").glob("*.zip")
    return archive


@pytest.fixture(scope="session")
def installed(plugin_zip, tmp_path_factory):
    """The environment of a new QGIS profile that has only the zip, and cannot see the checkout."""
    config = tmp_path_factory.mktemp("config")
    shutil.unpack_archive(plugin_zip, config / "profiles/default/python/plugins")
    (config / "profiles/default/QGIS").mkdir()
    (config / "profiles/default/QGIS/QGIS3.ini").write_text(
        "[PythonPlugins]\nsemilabel=true\nprocessing=true\n"
        "[core]\nNewsFeed\\httpsfeedqgisorg\\disabled=true\n"
        "[app]\naskToSaveMemoryLayers=false\nnews-feed\\items\\httpsfeedqgisorg\\disabled=true\n"
        "[fonts]\ndownloadMissingFonts=false\n"
        "[plugins]\nautomatically-check-for-updates=false\n"
    )
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    others = os.pathsep.join(path for path in paths if not Path(path, "semilabel").exists())
    changes = {"QGIS_CUSTOM_CONFIG_PATH": str(config), "QGIS_PLUGINPATH": "", "PYTHONPATH": others}
    return os.environ | changes


@pytest.fixture
def image_layer(project, tmp_path):
    from qgis.core import QgsRasterLayer
    from scenery import write_raster

    return project.addMapLayer(QgsRasterLayer(write_raster(tmp_path / "image.tif"), "image"))


@pytest.fixture
def user(project, image_layer, monkeypatch):
    from panel_user import User, new_window, wait
    from qgis.core import QgsApplication
    from qgis.PyQt import sip
    from qgis.PyQt.QtCore import QEvent, QThreadPool

    raised = []
    monkeypatch.setattr("sys.excepthook", lambda *error: raised.append(error[1]))
    window, canvas, dock = new_window(project)
    user = User(canvas, dock)
    user.look_at(image_layer)
    yield user
    dock.shut_down()
    wait(lambda: not QgsApplication.taskManager().countActiveTasks())
    canvas.freeze()
    canvas.stopRendering()
    # A render that was stopped holds its files until it has ended, and its signal has arrived.
    QThreadPool.globalInstance().waitForDone()
    QgsApplication.processEvents()
    QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    sip.delete(window)  # or it would outlive QGIS, and crash as Python ends
    gc.collect()
    assert raised == []


@pytest.fixture
def labelled(user, image_layer):
    from scenery import PLACES, TRUTH, xy

    user.start(image_layer, "forest, urban;water")
    for place in PLACES:
        user.key(str(TRUTH[place]))
        user.click(xy(*place))
    user.settle()
    return user
