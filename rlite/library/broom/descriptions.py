"""`tidy` for what is no regression or test: clusters, components, curves and series."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.broom.tables import bare, field, fields, grid_of, labels_of, tabled
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attr,
    character,
    is_matrix,
    is_numeric,
    length,
    match_choice,
    names_attr,
    names_of,
    unsupported,
)


def _counted(count: int) -> Array:
    return np.arange(1, count + 1, dtype=np.int32)


@builtin("tidy.kmeans(x, col.names = colnames(x$centers), ...)")
def tidy_kmeans(x: Value, names: Value, _dots: Ignored) -> Value:
    """The centre, size and spread of each cluster."""
    centres = grid_of(field(x, "centers"))
    labels = as_strings(names) or [f"x{at + 1}" for at in range(centres.shape[1])]
    columns = dict(zip(labels, centres.T.copy(), strict=True)) | fields(x, "size withinss")
    return tabled(columns | {"cluster": invoke("factor", _counted(len(centres)))})


@builtin('tidy.prcomp(x, matrix = "u", ...)')
def tidy_components(x: Value, part: str, _dots: Ignored) -> Value:
    """The "scores", "loadings" or "eigenvalues" of principal components, in long form."""
    if part in ("d", "pcs", "eigenvalues"):
        table = grid_of(field(invoke("summary", x), "importance"))
        shares = dict(zip(("std.dev", "percent", "cumulative"), table.copy(), strict=True))
        return tabled({"PC": _counted(table.shape[1]) * 1.0, **shares})
    if part not in ("u", "samples", "scores", "x", "v", "rotation", "loadings", "variables"):
        raise RError('`matrix` must be "scores", "loadings" or "eigenvalues".')
    scores = part in ("u", "samples", "scores", "x")
    values = field(x, "x" if scores else "rotation")
    grid = grid_of(values)
    labels = invoke("rownames", values) or _counted(len(grid))
    columns = {"row" if scores else "column": invoke("rep", labels, each=grid.shape[1])}
    return tabled(
        columns | {"PC": np.tile(_counted(grid.shape[1]) * 1.0, len(grid)), "value": grid.ravel()}
    )


@builtin("tidy.factanal(x, ...)")
def tidy_factors(x: Value, _dots: Ignored) -> Value:
    """The uniqueness and loadings of each variable."""
    loadings = field(x, "loadings")
    columns = {"variable": character(labels_of(loadings, 0))} | fields(x, "uniqueness=uniquenesses")
    return tabled(
        columns | {f"fl{at}": each for at, each in enumerate(grid_of(loadings).T.copy(), 1)}
    )


@builtin("tidy.survfit(x, ...)")
def tidy_curve(x: List, _dots: Ignored) -> Value:
    """The survival at each time, with its interval."""
    if is_matrix(x.get("surv")):
        unsupported("tidying curves for several rows of new data")
    names = "time n.risk n.event n.censor estimate=surv std.error=std.err conf.high=upper conf.low=lower"
    strata = x.get("strata")
    labels = strata and invoke("rep", invoke("names", strata), strata)
    if (states := x.get("states")) is None:
        return tabled(fields(x, names) | {"strata": labels})
    rows = invoke("rep", states, each=length(x.get("time")))
    columns = fields(x, names.replace("=surv", "=pstate")) | {"state": rows, "strata": labels}
    return tabled(
        {name: invoke("rep", each, length_out=length(rows)) for name, each in columns.items()}
    )


@builtin(
    'tidy.boot(x, conf.int = FALSE, conf.level = 0.95, conf.method = "perc", exponentiate = FALSE, ...)',
    needs="is.matrix(x$t)",
)
def tidy_boot(
    x: Value, conf_int: bool, level: float, method: str, _exponentiate: Unsupported, _dots: Ignored
) -> Value:
    """Each statistic with its bias and standard error."""
    original, copies = as_doubles(field(x, "t0")), field(x, "t")
    columns = {
        "term": invoke("names", field(x, "t0")),
        "statistic": original,
        "bias": as_doubles(invoke("colMeans", copies, na_rm=True)) - original,
        "std.error": invoke("apply", copies, 2, "sd", na_rm=True),
    }
    if conf_int:
        found = [invoke("boot::boot.ci", x, level, method, at + 1) for at in range(len(original))]
        bounds = np.array([as_doubles(each.data[3])[-2:] for each in found])
        columns |= dict(zip(("conf.low", "conf.high"), bounds.T.copy(), strict=True))
    return tabled(columns)


@builtin("tidy.density(x, ...)")
def tidy_density(x: Value, _dots: Ignored) -> Value:
    """The points of a density."""
    return tabled(fields(x, "x y"))


@builtin("tidy.spec(x, ...)")
def tidy_spectrum(x: Value, _dots: Ignored) -> Value:
    """The spectral density at each frequency."""
    return tabled(fields(x, "freq spec"))


@builtin("tidy.data.frame(x, na.rm = TRUE, trim = 0.1, ...)")
def tidy_frame(x: List, drop: bool, trim: float, _dots: Ignored) -> Value:
    """Describe each column, all of which must be numbers."""
    if not len(x) or not all(map(is_numeric, x.data)):
        unsupported("tidy() of a data frame that is not all numbers; use summary()")
    rows = []
    for column in x.data:
        values = as_doubles(invoke("na.omit", column) if drop else column)
        mean, sd, median, low, high = (
            as_number(invoke(name, values)) for name in ("mean", "sd", "median", "min", "max")
        )
        scores = (values - mean) / values.std()
        rows.append(
            [
                len(values),
                mean,
                sd,
                median,
                as_number(invoke("mean", values, trim)),
                np.median(np.abs(values - median)),
                low,
                high,
                high - low,
                np.mean(scores**3),
                np.mean(scores**4),
                sd / np.sqrt(len(values)),
            ]
        )
    names = "n mean sd median trimmed mad min max range skew kurtosis se"
    return tabled(
        {"column": names_attr(x), **dict(zip(names.split(), np.array(rows).T.copy(), strict=True))}
    )


@builtin("tidy.ftable(x, ...)")
def tidy_flat_table(x: Value, _dots: Ignored) -> Value:
    """The count in each cell."""
    return invoke("tibble::as_tibble", invoke("as.data.frame", x))


@builtin("tidy.zoo(x, ...)")
def tidy_indexed(x: Value, _dots: Ignored) -> Value:
    """The index and value of each point."""
    index, values = attr(x, "index"), invoke("unclass", x)
    if not is_matrix(x):
        return tabled({"index": index, "value": bare(values)})
    names = labels_of(x, 1)
    return tabled(
        {
            "index": invoke("rep", index, each=len(names)),
            "series": character(names * length(index)),
            "value": bare(invoke("t", values)),
        }
    )


@builtin("tidy.acf(x, ...)")
def tidy_acf(x: Value, _dots: Ignored) -> Value:
    """The correlation at each lag."""
    return tabled(fields(x, "lag acf"))


@builtin("tidy.ts(x, ...)")
def tidy_series(x: Value, _dots: Ignored) -> Value:
    """The time and value of each point."""
    times = as_doubles(invoke("time", x))
    if not is_matrix(x):
        return tabled({"index": times, "value": bare(x)})
    names = labels_of(x, 1)
    series = character(names * len(times))
    return tabled(
        {"index": times.repeat(len(names)), "series": series, "value": grid_of(x).ravel()}
    )


@builtin("tidy.dist(x, diagonal = isTRUE(attr(x, 'Diag')), upper = isTRUE(attr(x, 'Upper')), ...)")
def tidy_distances(x: Value, diagonal: bool, upper: bool, _dots: Ignored) -> Value:
    """The distance of each pair."""
    count = as_int(attr(x, "Size"))
    labels = attr(x, "Labels") or _counted(count)
    first, second = np.indices((count, count))
    kept = (first < second) | (diagonal & (first == second)) | (upper & (first > second))
    items = {
        f"item{side}": invoke("factor", at + 1.0, levels=_counted(count), labels=labels)
        for side, at in enumerate(np.nonzero(kept), 1)
    }
    return tabled(items | {"distance": grid_of(invoke("as.matrix", x))[kept]})


@builtin("tidy.table(x, ...)")
def tidy_table(x: Value, _dots: Ignored) -> Value:
    """The count in each cell."""
    return invoke("tibble::as_tibble", x)


@builtin("tidy.numeric(x, ...)")
@builtin("tidy.character(x, ...)")
@builtin("tidy.logical(x, ...)")
def tidy_vector(x: Value, _dots: Ignored) -> Value:
    """A vector, and its names if it has any."""
    return tabled({"names": invoke("names", x), "x": x if is_matrix(x) else bare(x)})


@builtin("tidy.summaryDefault(x, ...)")
@builtin("glance.summaryDefault(x, ...)")
def tidy_quartiles(x: Value, _dots: Ignored) -> Value:
    """The summary of a numeric vector, in one row."""
    names = ("minimum", "q1", "median", "mean", "q3", "maximum", "na")
    return tabled(dict(zip(names, map(float, as_doubles(x)), strict=False)))


def _optimum(x: List) -> List:
    if not {"par", "value", "counts", "convergence"} <= set(names_of(x) or ()):
        raise RError("No tidy method recognized for this list.")
    return x


def _tidy_singular(x: List, part: str) -> Value:
    if part == "d":
        values = as_doubles(x.get("d"))
        shares = values**2 / (values @ values)
        return tabled(
            {
                "PC": _counted(len(values)),
                "std.dev": values,
                "percent": shares,
                "cumulative": shares.cumsum(),
            }
        )
    grid = grid_of(x.get(match_choice(part, ("u", "v"))))
    rows, columns = np.meshgrid(*map(_counted, grid.shape))
    return tabled(
        {
            "row" if part == "u" else "column": rows.ravel(),
            "PC": columns.ravel() * 1.0,
            "value": grid.ravel("F"),
        }
    )


@builtin("tidy.list(x, matrix = 'u', ...)")
def tidy_list(x: List, part: str, _dots: Ignored) -> Value:
    """The parameters that `optim` found, the points of a surface, or a matrix of `svd`."""
    if {"d", "u", "v"} <= set(names_of(x) or ()):
        return _tidy_singular(x, part)
    if {"x", "y", "z"} <= set(names_of(x) or ()):
        points = invoke("expand.grid", x=x.get("x"), y=x.get("y"))
        return tabled(dict(points.items()) | {"z": as_doubles(x.get("z"))})
    best, hessian = _optimum(x).get("par"), x.get("hessian")
    names = names_of(best) or [f"parameter{at + 1}" for at in range(length(best))]
    errors = hessian and np.sqrt(np.diag(grid_of(invoke("solve", hessian))))
    return tabled({"parameter": character(names), "value": bare(best), "std.error": errors})


@builtin("glance.list(x, ...)")
def glance_optimum(x: List, _dots: Ignored) -> Value:
    """The value that `optim` reached, and its effort."""
    counts = bare(_optimum(x).get("counts"))
    effort = {"function.count": invoke("[", counts, 1), "gradient.count": invoke("[", counts, 2)}
    return tabled(fields(x, "value") | effort | fields(x, "convergence"))
