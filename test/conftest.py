import importlib.util
import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("QGIS_CUSTOM_CONFIG_PATH", tempfile.mkdtemp())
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
def toolbox(project, tmp_path):
    from harness import Toolbox

    return Toolbox(tmp_path)


@pytest.fixture(scope="session")
def clean(qgis_app, tmp_path_factory):
    """The run on tidy inputs, which the same data in any other form must reproduce."""
    from harness import Toolbox

    return Toolbox(tmp_path_factory.mktemp("clean")).bagging()
