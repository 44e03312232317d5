import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from osgeo import osr

from semilabel.core.geometry.grid import Grid
from semilabel.core.geometry.ground_area import GroundArea

RADIUS = 6_371_000
DEGREES = 0.2


@given(st.integers(1, 300), st.integers(1, 300))
@example(1, 1)
@example(300, 2)
@example(2, 300)
def test_a_grid_of_any_shape_has_the_areas_of_its_pixels_on_a_sphere(rows, columns):
    sphere = osr.SpatialReference()
    sphere.ImportFromProj4(f"+proj=longlat +R={RADIUS}")
    grid = Grid((10, DEGREES, 0, 70, 0, -DEGREES), rows, columns, sphere.ExportToWkt())
    edges = np.radians(70 - DEGREES * np.arange(rows + 1))
    of_each_row = RADIUS**2 * np.radians(DEGREES) * -np.diff(np.sin(edges))
    expected = np.repeat(of_each_row[:, None], columns, axis=1)
    ground = GroundArea(grid)
    assert np.allclose(ground.of(grid.window), expected, rtol=1e-4)
    assert np.allclose(ground.at(*np.nonzero(expected)), expected.ravel(), rtol=1e-4)
