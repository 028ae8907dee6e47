"""Printing and plotting a fit from `ksvm`."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, builtin, invoke
from rlite.library.e1071.machine_reports import shade
from rlite.library.e1071.predictors import coded_anew, rescaled
from rlite.library.kernlab.machines import TYPES, parts_of, slot_of, values_at
from rlite.library.kernlab.similarities import print_kernel, similarity_of
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    List,
    RError,
    Value,
    as_number,
    as_string,
    as_strings,
    length,
    make_call,
    matrix,
)


@builtin("print.ksvm(x, ...)")
def print_fit(fit: Value, _dots: Ignored) -> Invisible:
    """Print the settings, the number of support vectors and the errors."""
    name = as_string(slot_of(fit, "type"))
    settings = "  ".join(
        f"{'cost C' if setting == 'C' else setting} = {formatted(value, 15)}"
        for setting, value in slot_of(fit, "param").items()
    )
    write(
        f'Support Vector Machine object of class "ksvm" \n\n'
        f"SV type: {name}  ({TYPES[name][0]}) \n parameter : {settings} \n\n"
    )
    print_kernel(slot_of(fit, "kernelf"))
    invoke("cat", "\nNumber of Support Vectors :", slot_of(fit, "nSV"), "\n")
    invoke("cat", "\nObjective Function Value :", invoke("round", slot_of(fit, "obj"), 4), "\n")
    for title, slot in (("Training", "error"), ("Cross validation", "cross")):
        if slot_of(fit, slot) is not None and as_number(slot_of(fit, slot)) >= 0:
            invoke("cat", f"{title} error :", invoke("round", slot_of(fit, slot), 6), "\n")
    if slot_of(fit, "prob.model").data[0] is not None:
        write("Probability model included. \n")
    return Invisible(fit)


@builtin("plot.ksvm(x, data = NULL, grid = 50, ...)")
def plot_fit(fit: Value, data: Value, count: int, dots: Dots) -> Invisible:
    """Shade the decision values of two classes over two scaled predictors; support vectors are solid."""
    parts, scaling = parts_of(fit), slot_of(fit, "scaling") or List([])
    if length(slot_of(fit, "classes")) != 2 or parts[0].vectors.shape[1] != 2:
        raise RError("plot function only supports binary classification, with two predictors")
    vectors, _, names = labelled_matrix(slot_of(fit, "xmatrix").data[0])
    marks = [
        make_call(
            "points", matrix(vectors[:, ::-1]), pch=invoke("c", 16.0 + (parts[0].weights > 0))
        )
    ]
    x = vectors
    if data is not None:
        if (terms := slot_of(fit, "terms")) is not None:
            data = coded_anew(terms, slot_of(fit, "xlevels"), data, "na.omit")[0]
        x = rescaled(
            labelled_matrix(data)[0], numbers(scaling, "scaled") == 1, scaling.get("x.scale")
        )
        marks.append(
            make_call(
                "points",
                matrix(x[:, ::-1]),
                pch=invoke("xtfrm", invoke("factor", slot_of(fit, "ymatrix"))),
            )
        )
    up, across = (np.linspace(each.min(), each.max(), count) for each in x.T)
    places = np.c_[np.repeat(up, count), np.tile(across, count)]
    heights = values_at(similarity_of(slot_of(fit, "kernelf")), parts, places).reshape(count, -1).T
    labels = as_strings(names) or ["X1", "X2"]
    shade(across, up, heights, marks, dots, (labels[1], labels[0]))
    return Invisible(None)
