"""The matrix of predictors that a support vector machine works on."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import delete_response
from rlite.library.stats.models.frames import make_frame, predictor_levels
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_integers,
    as_logicals,
    as_strings,
    attr,
    matrix,
    record,
    shaped,
    with_attr,
)


class Coded(NamedTuple):
    x: Value
    y: Value
    scaled: Array
    terms: Value
    levels: Value


def coded(frame: List, scale: Value) -> Coded:
    """A model frame's design without an intercept. Columns that code factors are not scaled."""
    terms = with_attr(attr(frame, "terms"), "intercept", 0)
    design, levels = design_of(frame, None, terms), predictor_levels(terms, frame)
    factors, labels = as_strings(attr(levels, "names")), as_strings(attr(terms, "term.labels"))
    numeric = np.array([labels[at - 1] not in factors for at in as_integers(design.assign)], bool)
    y = frame.data[0] if as_integers(attr(terms, "response"))[0] else None
    return Coded(design.as_matrix(), y, numeric & chosen(scale, len(numeric)), terms, levels)


def coded_anew(terms: Any, levels: Value, newdata: Value, na_action: Value) -> tuple[Value, Value]:
    """The design of new rows, and the record of those left out."""
    frame = make_frame(
        delete_response(terms), invoke("as.data.frame", newdata), na_action=na_action, levels=levels
    )
    return design_of(frame).as_matrix(), attr(frame, "na.action")


def chosen(scale: Value, width: int) -> Array:
    return np.resize(as_logicals(scale) == 1, width)


def standardised(x: Array, scaled: Array, names: Value = None) -> tuple[Array, Value]:
    """`x` with these columns scaled, and the list of their centres and scales."""
    if not scaled.any():
        return x, None
    part = invoke("scale", matrix(x[:, scaled], None, names and invoke("[", names, scaled)))
    x = x.copy()
    x[:, scaled] = shaped(part)
    return x, record({name: attr(part, name) for name in ("scaled:center", "scaled:scale")})


def rescaled(x: Array, scaled: Array, scaling: Any) -> Array:
    """New rows, scaled as the training rows were."""
    if scaling is None:
        return x
    centre, spread = map(as_doubles, scaling.data)
    x = x.copy()
    x[:, scaled] = (x[:, scaled] - centre) / spread
    return x


def unscaled(values: Array, scaling: Any) -> Array:
    """Predictions on the response's own scale."""
    centre, spread = (0, 1) if scaling is None else map(as_doubles, scaling.data)
    return values * spread + centre
