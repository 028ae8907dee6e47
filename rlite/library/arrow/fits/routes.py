"""How `lm` and `glm` are told of partitioned data."""

from __future__ import annotations

from rlite.engine import Ignored, builtin
from rlite.library.arrow.fits.generalized import partitioned_glm
from rlite.library.arrow.fits.linear import partitioned_lm
from rlite.values import Foreign, Value


@builtin("fitters.Dataset(x)")
def fitters(_x: Ignored) -> Value:
    """The functions that fit a model partition by partition."""
    return Foreign({"lm": partitioned_lm, "glm": partitioned_glm})
