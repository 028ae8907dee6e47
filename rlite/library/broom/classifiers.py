"""Tables of partitions around medoids, and of confusion matrices."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, builtin, invoke
from rlite.library.broom.observations import augmented
from rlite.library.broom.tables import bare, field, grid_of, tabled
from rlite.values import NA_REAL, Value, as_doubles, as_strings, character, is_matrix


@builtin('tidy.pam(x, col.names = paste0("x", 1:ncol(x$medoids)), ...)')
def tidy_medoids(x: Value, names: Value, _dots: Ignored) -> Value:
    """The size, spread, silhouette and medoid of each cluster."""
    figures, medoids = grid_of(field(x, "clusinfo")).T.copy(), field(x, "medoids")
    columns = dict(
        zip(("size", "max.diss", "avg.diss", "diameter", "separation"), figures, strict=True)
    )
    columns["avg.width"] = field(x, "silinfo", "clus.avg.widths")
    columns["cluster"] = invoke("factor", np.arange(1, len(figures[0]) + 1))
    labels = as_strings(invoke("colnames", medoids) or names)
    return tabled(columns | dict(zip(labels, grid_of(medoids).T.copy(), strict=True)))


@builtin("glance.pam(x, ...)")
def glance_medoids(x: Value, _dots: Ignored) -> Value:
    """The mean silhouette width."""
    return tabled({"avg.silhouette.width": field(x, "silinfo", "avg.width")})


@builtin("augment.pam(x, data = x$data, ...)")
def augment_medoids(x: Value, data: Value, _dots: Ignored) -> Value:
    """Add each row's `.cluster`."""
    return augmented(data, {".cluster": invoke("factor", bare(field(x, "clustering")))})


@builtin("tidy.confusionMatrix(x, by_class = TRUE, ...)")
def tidy_confusion(x: Value, with_classes: bool, _dots: Ignored) -> Value:
    """Accuracy, kappa and McNemar's test, and with `by_class` the statistics of each class."""
    accuracy, kappa, low, high, _, better, symmetric = as_doubles(field(x, "overall"))
    terms, classes, estimates = (
        ["accuracy", "kappa", "mcnemar"],
        [None] * 3,
        [accuracy, kappa, NA_REAL],
    )
    if with_classes:
        table = field(x, "byClass")
        labels = as_strings(
            invoke("rownames", field(x, "table")) if is_matrix(table) else field(x, "positive")
        )
        table = invoke("rbind", table)
        terms += [
            name.lower().replace(" ", "_") for name in as_strings(invoke("colnames", table))
        ] * len(labels)
        classes += np.repeat(np.array(labels, object), grid_of(table).shape[1]).tolist()
        estimates += grid_of(table).ravel().tolist()

    def padded(*first: float) -> Value:
        return invoke("c", np.r_[first, np.full(len(terms) - len(first), NA_REAL)])

    return tabled(
        {
            "term": character(terms),
            "class": character(classes) if with_classes else None,
            "estimate": np.array(estimates),
            "conf.low": padded(low),
            "conf.high": padded(high),
            "p.value": padded(better, NA_REAL, symmetric),
        }
    )
