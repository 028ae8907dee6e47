"""Many variables in one ggplot: correlations, parallel coordinates and coefficients."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.ggplot2.plots import add
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    is_data_frame,
    is_numeric,
    make_factor,
    replace_member,
    warn,
)


def _part(name: str, /, *args: Any, **more: Any) -> Value:
    return invoke(f"ggplot2::{name}", *args, **more)


def _looks(**columns: str | None) -> Value:
    return _part("aes_string", **without_nulls(dict(columns)))


def _correlations(data: Value, method: list[str]) -> Value:
    frame = invoke("as.data.frame", data)
    kept = [name for name, column in frame.items() if is_numeric(column)]
    if others := [f"'{name}'" for name, _ in frame.items() if name not in kept]:
        warn(f"data in column(s) {', '.join(others)} are not numeric and were ignored")
    return invoke(
        "cor", invoke("[", frame, character(kept)), use=method[0], method=[*method, "pearson"][1]
    )


@builtin(
    """ggcorr(data, method = c("pairwise", "pearson"), cor_matrix = NULL, nbreaks = NULL,
    digits = 2, name = "", low = "#3B9AB2", mid = "#EEEEEE", high = "#F21A00", midpoint = 0,
    palette = NULL, geom = c("tile", "circle", "text", "blank"), min_size = 2, max_size = 6,
    label = FALSE, label_alpha = FALSE, label_color = "black", label_round = 1, label_size = 4,
    limits = c(-1, 1), layout.exp = 0, legend.position = "right", legend.size = 9, ...)""",
    needs="length(method) > 0",
)
def correlation_plot(
    data: Value,
    method: Value,
    given: Value,
    classes: int | None,
    digits: int,
    title: Value,
    low: Value,
    mid: Value,
    high: Value,
    midpoint: float,
    palette: Value,
    geom: Choice,
    smallest: float,
    largest: float,
    label: bool,
    fading: Value,
    ink: Value,
    places: int,
    label_size: float,
    limits: Value,
    room: float,
    legend: Value,
    legend_size: float,
    dots: Dots,
) -> Value:
    """The correlations of the numeric columns, as a triangle of colours.

    `method` is `use` and `method` for `cor`, and `nbreaks` puts the colours in classes. Further
    arguments, such as `hjust` and `size`, set the look of the variables' names.
    """
    table, _, names = labelled_matrix(given or _correlations(data, as_strings(method)))
    if len(table) < 2 or len(table) != table.shape[1]:
        raise RError("ggcorr() needs at least two numeric columns")
    words = names or character(numbered(len(table)))
    across, up = np.tril_indices(len(table), -1)
    r, paint = table[across, up], "fill" if geom == "tile" else "colour"
    shown: Any = r
    if classes:
        ends = np.linspace(-1, 1, classes + 1)
        shown = invoke("cut", r, ends, include_lowest=True, dig_lab=digits)
        steps = invoke(invoke("colorRampPalette", invoke("c", low, mid, high)), classes)
        scale = (
            _part(f"scale_{paint}_brewer", title, palette=palette, drop=False)
            if palette
            else _part(f"scale_{paint}_manual", title, values=steps, drop=False)
        )
    else:
        reach = (
            {False: None, True: np.array([-1.0, 1])}[limits] if isinstance(limits, bool) else limits
        )
        scale = _part(
            f"scale_{paint}_gradient2",
            title,
            low=low,
            mid=mid,
            high=high,
            midpoint=midpoint,
            limits=reach,
        )
    cells = {
        "x": words.take(across),
        "y": words.take(up),
        "across": across + 1,
        "up": up + 1,
        "coefficient": shown,
        "label": r.round(places),
        "strength": abs(r),
    }
    parts = {
        "tile": [_part("geom_tile", _looks(fill="coefficient"), colour="white"), scale],
        "circle": [
            _part("geom_point", _looks(colour="coefficient", size="strength")),
            scale,
            _part("scale_size", range=np.array([smallest, largest]), guide="none"),
        ],
        "text": [
            _part("geom_text", _looks(label="label", colour="coefficient"), size=label_size),
            scale,
        ],
        "blank": [],
    }[geom]
    if label:
        opacity = {"alpha": fading} if is_numeric(fading) else {}
        looks = _looks(label="label", alpha="strength" if fading is True else None)
        parts.append(
            _part("geom_text", looks, colour=ink, size=label_size, show_legend=False, **opacity)
        )
    diagonal = np.arange(len(table)) + 1
    titles = data_frame({"across": diagonal, "up": diagonal, "name": words})
    parts += [
        _part("geom_text", _looks(label="name"), titles, dots),
        _part("expand_limits", x=np.array([0.4 - room, len(table) + 0.6])),
        _part("coord_equal"),
        _part("theme_void"),
        _part("theme", legend_position=legend, legend_text=_part("element_text", size=legend_size)),
    ]
    return add(_part("ggplot", data_frame(cells), _looks(x="across", y="up")), List(parts))


def _scaled(values: Array, how: str) -> Array:
    if how == "std":
        return (values - values.mean(0)) / values.std(0, ddof=1)
    if how == "robust":
        centred = values - np.median(values, 0)
        return centred / (1.4826 * np.median(abs(centred), 0))
    if how == "globalminmax":
        return values
    shares = (values - values.min(0)) / np.ptp(values, 0)
    return shares - shares.mean(0) * (how == "center")


@builtin(
    """ggparcoord(data, columns = seq_along(data), groupColumn = NULL,
    scale = c("std", "robust", "uniminmax", "globalminmax", "center"), order = columns,
    showPoints = FALSE, alphaLines = 1, boxplot = FALSE, mapping = NULL, title = "")""",
    needs="is.data.frame(data)",
)
def parallel_plot(
    data: List,
    columns: Value,
    group: Value,
    how: Choice,
    order: Value,
    points: bool,
    alpha: Value,
    boxes: bool,
    mapping: Value,
    title: Value,
) -> Value:
    """A line for each complete row, through its scaled values in `columns`.

    `order` lists the columns from left to right, or is "anyClass" or "allClass" to put first those
    that best separate one group from the rest, or all groups.
    """
    rule = "".join(as_strings(order))
    chosen = invoke("[", data, columns if rule in ("anyClass", "allClass") else order)
    rows = invoke("which", invoke("complete.cases", chosen))
    values, _, names = labelled_matrix(
        invoke("data.matrix", invoke("[", chosen, rows, True, drop=False))
    )
    values, labels = _scaled(values, how), as_strings(names)
    kept = invoke("[", data, invoke("rep", rows, len(labels)), True, drop=False)
    key = None if group is None else as_strings(invoke("names", invoke("[", data, group)))[0]
    ranks = np.arange(len(labels))
    if rule in ("anyClass", "allClass"):
        if key is None:
            raise RError(
                "can't use the 'order' methods anyClass or allClass without specifying groupColumn"
            )
        codes = as_doubles(invoke("as.factor", kept.get(key)))[: len(values)]
        splits = [codes] if rule == "allClass" else [codes == each for each in np.unique(codes)]
        ranks = np.argsort(
            -np.max([_separation(values, each) for each in splits], 0), kind="stable"
        )
    added = {
        ".ID": np.tile(np.arange(len(values)) + 1, len(labels)),
        "variable": make_factor(
            ranks.argsort().repeat(len(values)) + 1, [labels[at] for at in ranks]
        ),
        "value": values.ravel("F"),
    }
    looks = _looks(x="variable", y="value", group=".ID", colour=key and f"`{key}`")
    opacity = (
        {"alpha": alpha} if is_numeric(alpha) else {"mapping": _part("aes_string", alpha=alpha)}
    )
    parts = [
        mapping,
        _part("geom_boxplot", _looks(group="variable"), colour="grey20", alpha=0.8)
        if boxes
        else None,
        _part("geom_line", **opacity),
        _part("geom_point") if points else None,
        _part("ggtitle", title) if any(as_strings(title)) else None,
    ]
    return add(_part("ggplot", data_frame(dict(kept.items()) | added), looks), List(parts))


def _separation(values: Array, groups: Array) -> Array:
    """For each column, the share of its variance that lies between the groups."""
    parts = [values[groups == each] for each in np.unique(groups)]
    return sum(len(part) * (part.mean(0) - values.mean(0)) ** 2 for part in parts) / values.var(0)


@builtin(
    """ggcoef(x, mapping = NULL, conf.int = TRUE, conf.level = 0.95, exponentiate = FALSE,
    exclude_intercept = FALSE, vline = TRUE, vline_color = "gray50", vline_linetype = "dotted",
    errorbar_color = "gray25", errorbar_height = 0, sort = c("none", "ascending", "descending"), ...)"""
)
def coefficient_plot(
    fit: List,
    mapping: Value,
    with_intervals: bool,
    level: float,
    exponentiate: bool,
    slopes_only: bool,
    with_line: bool,
    line_colour: Value,
    line_kind: Value,
    bar_colour: Value,
    bar_height: float,
    order: Choice,
    dots: Dots,
) -> Value:
    """Plot each coefficient of a fit, or of its `tidy` table, with its interval."""
    table = (
        fit
        if is_data_frame(fit)
        else invoke(
            "broom::tidy", fit, conf_int=with_intervals, conf_level=level, exponentiate=exponentiate
        )
    )
    if table.get("term") is None or table.get("estimate") is None:
        raise RError("x doesn't contain the columns 'term' and 'estimate'")
    if slopes_only:
        table = invoke("[", table, invoke("!=", table.get("term"), "(Intercept)"), True)
    if order != "none":
        ranks = numbers(table, "estimate") * (1 if order == "ascending" else -1)
        table = replace_member(table, "term", invoke("reorder", table.get("term"), ranks))
    parts = [_part("scale_x_log10")] if exponentiate else []
    if with_line:
        parts.append(
            _part(
                "geom_vline", xintercept=float(exponentiate), colour=line_colour, linetype=line_kind
            )
        )
    if with_intervals and table.get("conf.low") is not None:
        ends = _looks(xmin="conf.low", xmax="conf.high")
        parts.append(_part("geom_errorbar", ends, colour=bar_colour, width=bar_height))
    plot = _part("ggplot", table, mapping or _looks(x="estimate", y="term"))
    return invoke("+", plot, List([*parts, _part("geom_point", dots)]))
