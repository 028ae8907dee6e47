import numpy as np
import pytest

from rlite.library.grDevices.devices import Devices
from rlite.library.grDevices.display import Label, Marks, Paths


class Drawing:
    """What is on a page, in the coordinates of its plots."""

    def __init__(self, page):
        self.page = page

    def shapes(self, kind):
        return [each for each in self.page.operations if isinstance(each.shape, kind)]

    @property
    def texts(self):
        return [each.shape.text for each in self.shapes(Label)]

    @property
    def points(self):
        return np.vstack(
            [panel.user_points(shape.points) for shape, _, panel in self.shapes(Marks)]
        )

    def _parts(self, filled):
        """Those inside the plot; axes and boxes are not clipped."""
        return [
            panel.user_points(part).round(8).tolist()
            for shape, clip, panel in self.shapes(Paths)
            if clip is not None and (shape.fill is not None) == filled
            for part in shape.parts
        ]

    @property
    def lines(self):
        return self._parts(filled=False)

    @property
    def polygons(self):
        return self._parts(filled=True)


@pytest.fixture
def devices(run):
    kept = run.session.state(Devices)
    kept.keep_default()
    return kept


@pytest.fixture
def draw(run, devices):
    def draw_page(code):
        run(code)
        return Drawing(devices.take_pages()[-1])

    return draw_page
