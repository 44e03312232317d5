"""Labels that the user brings to the panel are only read."""

from pathlib import Path

import numpy as np
import pytest
from panel_user import CTRL, answer_the_stop, previewed, saved
from qgis.core import QgsVectorLayer
from scenery import PLACES, TRUTH, point, points, read, write_vector, xy


@pytest.fixture(params=["gpkg", "shp", "geojson"])
def survey(request, user, project, image_layer, tmp_path):
    """The panel at work on a survey with one wrong label. The survey must come out unchanged."""
    (tmp_path / "survey").mkdir()
    rows = [*points(), (point(50, 15), "urban")]
    path = write_vector(tmp_path / f"survey/plots.{request.param}", rows, fields=("cover",))
    files = {file: file.read_bytes() for file in (tmp_path / "survey").iterdir()}
    layer = project.addMapLayer(QgsVectorLayer(path, "plots"))
    user.dock.start_page.labels.setLayer(layer)
    user.dock.start_page.field.setField("cover")
    user.start(image_layer, "")
    user.settle()
    yield layer
    assert layer.renderer().type() == "singleSymbol"
    project.clear()
    assert {file: file.read_bytes() for file in files} == files


def counts(user):
    """Of each class's labels, as the panel shows them."""
    user.settle()
    assert user.dock.error.text() == ""
    figures = (int(each.text()) for each in user.page.classes.counts)
    return dict(zip((each.name for each in user.session.document.classes), figures))


def test_labelling_erasing_renaming_and_undoing(user, survey, project):
    user.key("3")
    user.click(xy(44, 44))
    assert saved(user) == ["water"]
    user.key("x")
    for _ in range(2):
        user.click(xy(50, 15))
    assert saved(user, "revisions") == [None]
    user.choose(0, "Rename", text="woods")
    assert counts(user) == {"woods": 5, "urban": 5, "water": 6}
    shown = previewed(user)
    assert np.mean(shown == TRUTH) > 0.99
    user.make_map()
    user.settle()
    assert np.array_equal(read(project.mapLayer(user.session.state.map).source()), shown)
    for _ in range(3):
        user.key("z", CTRL)
    assert counts(user) == {"forest": 5, "urban": 6, "water": 5}


@pytest.mark.parametrize("survey", ["gpkg"], indirect=True)
def test_reclassing_merging_and_deleting_last_when_the_work_is_opened_again(
    user, survey, image_layer
):
    user.press(user.page.check)
    answer_the_stop(user)
    assert counts(user) == {"forest": 5, "urban": 5, "water": 6}
    user.choose(2, "Rename", text="lake")
    user.type_next("water")
    user.press(user.page.classes.add)
    user.choose(1, "Merge", "forest")
    user.press(user.page.restart)
    user.dock.start_page.labels.setLayer(None)
    user.start(image_layer, "")
    assert counts(user) == {"forest": 10, "lake": 6, "water": 0}
    user.choose(1, "Delete")
    assert counts(user) == {"forest": 10, "water": 0}


def test_what_changes_in_the_survey_itself_counts(user, project, image_layer, tmp_path):
    layer = project.addMapLayer(QgsVectorLayer(write_vector(tmp_path / "own.gpkg", points())))
    user.dock.start_page.labels.setLayer(layer)
    user.start(image_layer, "")
    user.key("x")
    user.click(xy(*PLACES[0]))
    assert Path(user.session.document.recipe.labels_path).name == "image-labels.gpkg"
    layer.startEditing()
    layer.changeAttributeValue(1, layer.fields().lookupField("class"), "water")
    layer.commitChanges()
    assert counts(user) == {"forest": 4, "urban": 5, "water": 6}
    assert "have since changed in their own layer" in user.page.status.text()
