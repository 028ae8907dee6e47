"""Maps in Mercator's projection."""

import numpy as np
import pytest

from rlite.library.ggplot2.translation.mercator import MercatorCoordinates


def test_latitude_is_stretched_twofold_at_sixty_degrees():
    latitude = MercatorCoordinates().trans_y
    low, high = latitude.transform(np.array([59.995, 60.005]))
    assert (high - low) / 0.01 == pytest.approx(2)
    assert latitude.inverse(high) == pytest.approx(60.005)


def test_another_projection_is_refused(run):
    code = 'ggplot() + borders("nz") + coord_map("albers")'
    shown = run(f"library(ggplot2); pdf(NULL); tryCatch(print({code}), error = conditionMessage)")
    assert "projection" in shown and "albers" in shown
