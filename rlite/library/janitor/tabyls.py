"""Tables of counts that are data frames, and their totals, percentages and titles."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    invoke,
)
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.results import with_columns
from rlite.library.janitor.cleaning import round_half_up
from rlite.library.tidyselect.selection import select_one, selected_names
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import bare_frame, columns_of, frame_of
from rlite.library.vctrs.groups import Grouping, grouped, grouping_of, ungrouped
from rlite.library.vctrs.slices import checked_vector, complete, filled, missing, size, take
from rlite.values import (
    NA_REAL,
    Character,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    double,
    inherits,
    integer,
    is_data_frame,
    is_factor,
    is_numeric,
    make_list,
    names_of,
    old_class,
    other_attrs,
    record,
    with_attr,
    with_class,
)


def _as_tabyl(frame: List, kind: str = "two_way", **more: Any) -> List:
    if inherits(frame, "tabyl"):
        return frame
    frame = ungrouped(frame)
    added = {"core": bare_frame(frame.items(), size(frame)), "tabyl_type": box(kind), **more}
    return frame.with_attrs(
        {**attrs_of(frame), **added, "class": character(["tabyl", *old_class(frame)])}
    )


def _kind(frame: List) -> str:
    return "".join(as_strings(attr(frame, "tabyl_type")))


def _values(x: Any, all_levels: bool) -> tuple[Any, Grouping]:
    """Its sorted values, and which of them each element is."""
    grouping = grouping_of(grouped(frame_of({"x": x}), ["x"], not all_levels))
    return grouping.key_columns["x"], grouping


def _labels(values: Any, absent: str | None = "NA_") -> list[Any]:
    texts = as_strings(invoke("as.character", values))
    return [absent if text is None else text for text in texts]


def _one_way(name: str, x: Any, all_levels: bool) -> List:
    values, grouping = _values(x, all_levels)
    counts, absent = grouping.sizes, missing(values)
    columns = {name: values, "n": integer(counts), "percent": double(counts / counts.sum())}
    if absent.any():
        columns["valid_percent"] = double(np.where(absent, NA_REAL, counts / counts[~absent].sum()))
    return _as_tabyl(bare_frame(columns, grouping.count), "one_way")


def _two_way(keys: list[tuple[str, Any]], all_levels: bool, rows: Any = None) -> List:
    """With `rows`, only those are counted; with `all_levels`, the others still give the layout."""
    if rows is not None and not all_levels:
        keys, rows = [(name, take(x, rows)) for name, x in keys], None
    (left, down), (top, across) = (_values(x, all_levels) for _, x in keys)
    cells = across.codes * down.count + down.codes
    counts = np.bincount(
        cells if rows is None else cells[rows], minlength=down.count * across.count
    )
    labels = [label or "emptystring_" for label in _labels(top)]
    columns = zip(labels, map(double, counts.reshape(across.count, down.count)), strict=True)
    names = record({"row": keys[0][0], "col": keys[1][0]})
    return _as_tabyl(bare_frame([(keys[0][0], left), *columns], down.count), var_names=names)


@builtin("tabyl(dat, var1, var2, var3, show_na = TRUE, show_missing_levels = TRUE, ...)")
def tabyl(
    context: Context,
    data: Value,
    first: Promise | None = None,
    second: Promise | None = None,
    third: Promise | None = None,
    show_na: bool = True,
    all_levels: bool = True,
    _dots: Ignored = None,
) -> Value:
    """Counts of a vector or a column (with shares), of two columns, or of two for each of a third.

    `show_na` and `show_missing_levels` keep NA and the unused levels of factors.
    """
    if is_data_frame(data):
        items = checked_frame(data, "tabyl").items()
        keys = [
            items[select_one(each, data)] for each in (first, second, third) if each is not None
        ]
        if not keys:
            raise RError(
                "if calling on a data.frame, specify unquoted column names(s) to tabulate."
            )
    else:
        keys = [(context.label("dat"), checked_vector(data, "dat"))]
    if not show_na:
        known = np.flatnonzero(np.all([complete(x) for _, x in keys], axis=0))
        keys = [(name, take(x, known)) for name, x in keys]
    if len(keys) < 3:
        return (
            _two_way(keys, all_levels) if keys[1:] else _one_way(keys[0][0], keys[0][1], all_levels)
        )
    values, layers = _values(keys[2][1], all_levels)
    return make_list(
        [_two_way(keys[:2], all_levels, rows) for rows in layers.rows()], names=_labels(values)
    )


@builtin("as_tabyl(dat, axes = 2, row_var_name = NULL, col_var_name = NULL)")
def as_tabyl(data: Value, axes: int, row: str | None, column: str | None) -> Value:
    """A data frame of labels and counts as a tabyl of one or two `axes`, which have these names."""
    if axes not in (1, 2):
        raise RError("axes must be either 1 or 2")
    names = {"var_names": record({"row": row, "col": column})} if row or column else {}
    return _as_tabyl(
        checked_frame(data, "as_tabyl"), "one_way" if axes == 1 else "two_way", **names
    )


@builtin("untabyl(dat)")
def untabyl(data: Value) -> Value:
    """A table as the plain data frame that it is."""
    frame = checked_frame(data, "untabyl")
    attrs = other_attrs(frame, "core", "tabyl_type", "var_names", "totals") or {}
    return frame.with_attrs(
        {**attrs, "class": character(x for x in old_class(frame) if x != "tabyl")}
    )


@builtin("print.tabyl(x, ...)")
def print_tabyl(x: List, dots: LazyDots) -> Invisible:
    """Print as a data frame without row names."""
    invoke("print.data.frame", x, dots, row_names=False)
    return Invisible(x)


def _adorned(context: Context, data: Value, adorn: Callable[[List], List]) -> Value:
    """One table, or each of a list."""
    if isinstance(data, List) and not is_data_frame(data):
        return List([_adorned(context, each, adorn) for each in data.data], data.attrs)
    frame = checked_frame(data, context.function.code.name)
    if not len(frame) or len(columns_of(frame)) < len(frame):
        raise RError("the table must have columns, with distinct names")
    return adorn(frame)


def _numeric(frame: List, dots: LazyDots) -> dict[str, Any]:
    """The numbers of the selected columns, by default of all but the first."""
    columns = columns_of(frame)
    names = selected_names(dots, frame) if len(dots) else list(columns)[1:]
    found = {name: columns[name] for name in names if is_numeric(columns[name])}
    if not found:
        raise RError("at least one targeted column must be of class numeric")
    return found


def _cells(columns: dict[str, Any]) -> Any:
    return np.array(list(map(as_doubles, columns.values())))


@builtin('adorn_totals(dat, where = "row", fill = "-", na.rm = TRUE, name = "Total", ...)')
def adorn_totals(
    context: Context,
    data: Value,
    where: Value,
    fill: Value,
    skip: bool,
    name: Value,
    dots: LazyDots,
) -> Value:
    """Add a "row" of totals, a "col", or "both". `fill` stands below columns that are not numbers."""
    sides = ["row", "col"] if "both" in as_strings(where) else as_strings(where)
    labels = as_strings(name)
    if not sides or not set(sides) <= {"row", "col"} or not labels or None in labels:
        raise RError('"where" must be one of "row", "col", or c("row", "col"), and "name" a text')

    def adorn(frame: List) -> List:
        frame = _as_tabyl(frame)
        before = as_strings(attr(frame, "totals"))
        if set(before) & set(sides):
            raise RError("trying to re-add a totals dimension that is already been added")
        columns, summed = columns_of(frame), list(_numeric(frame, dots))
        for at, (label, x) in enumerate(columns.items()) if "row" in sides else ():
            if label in summed:
                last = invoke("sum", x, na_rm=skip)
            elif at and missing(checked_vector(fill, "fill")).all():
                last = filled(x, 1)
            else:
                last = fill if at else labels[0]
                keeps_levels = is_factor(x) and not at
                last = invoke("factor", last) if keeps_levels else last
                x = with_class(x, "factor") if keeps_levels else invoke("as.character", x)
            columns[label] = concatenate([x, last])
        if "col" in sides:
            cells = _cells({label: columns[label] for label in summed})
            columns[labels[-1]] = double((np.nansum if skip else np.sum)(cells, axis=0))
        return with_attr(frame_of(columns, None, frame), "totals", character([*before, *sides]))

    return _adorned(context, data, adorn)


@builtin('adorn_percentages(dat, denominator = "row", na.rm = TRUE, ...)')
def adorn_percentages(
    context: Context, data: Value, over: str, skip: bool, dots: LazyDots
) -> Value:
    """Turn counts into shares of their "row", their "col", or "all"."""
    if over not in ("row", "col", "all"):
        raise RError("'denominator' must be one of 'row', 'col', or 'all'")

    def adorn(frame: List) -> List:
        frame = _as_tabyl(frame)
        columns, totals = _numeric(frame, dots), as_strings(attr(frame, "totals"))
        cells = _cells(columns)
        has_total = "col" in totals and list(columns)[-1] == (names_of(frame) or [""])[-1]
        counted = cells[: -1 if has_total and over != "col" else None]
        counted = counted[:, : -1 if "row" in totals and over != "row" else None]
        axis = {"row": 0, "col": 1, "all": None}[over]
        shares = cells / (np.nansum if skip else np.sum)(counted, axis=axis, keepdims=True)
        return with_columns(
            frame, {**columns_of(frame), **dict(zip(columns, map(double, shares), strict=True))}
        )

    return _adorned(context, data, adorn)


def _rounded(x: Value, digits: int, rounding: str) -> Value:
    if rounding not in ("half to even", "half up"):
        raise RError("'rounding' must be one of 'half to even' or 'half up'")
    return round_half_up(x, digits) if rounding == "half up" else invoke("round", x, digits)


@builtin('adorn_rounding(dat, digits = 1, rounding = "half to even", ...)')
def adorn_rounding(
    context: Context, data: Value, digits: int, rounding: str, dots: LazyDots
) -> Value:
    """Round the numbers, "half to even" or "half up"."""

    def adorn(frame: List) -> List:
        rounded = {
            name: box(_rounded(x, digits, rounding)) for name, x in _numeric(frame, dots).items()
        }
        return with_columns(frame, {**columns_of(frame), **rounded})

    return _adorned(context, data, adorn)


@builtin('adorn_pct_formatting(dat, digits = 1, rounding = "half to even", affix_sign = TRUE, ...)')
def adorn_pct_formatting(
    context: Context, data: Value, digits: int, rounding: str, sign: bool, dots: LazyDots
) -> Value:
    """Write shares as percentages with so many `digits`, and "-" for NA."""

    def written(x: Any) -> Character:
        numbers = as_doubles(_rounded(double(100 * as_doubles(x)), digits, rounding)).tolist()
        places = min(max(digits, 0), 20)
        return character(f"{v:.{places}f}{'%' * sign}" if v == v else "-" for v in numbers)

    def adorn(frame: List) -> List:
        columns = _numeric(frame, dots)
        if _kind(frame) == "one_way" and not len(dots):
            columns.pop((names_of(frame) or [])[1], None)
        return with_columns(
            frame, {**columns_of(frame), **{n: written(x) for n, x in columns.items()}}
        )

    return _adorned(context, data, adorn)


def _right_aligned(texts: list[str]) -> list[str]:
    width = max(map(len, texts), default=0)
    return [text.rjust(width) for text in texts]


@builtin('adorn_ns(dat, position = "rear", ns = NULL, format_func = NULL, ...)')
def adorn_ns(
    context: Context, data: Value, position: str, given: Value, writer: Value, _dots: Unsupported
) -> Value:
    """Put the counts (or those in `ns`) beside the shares: at the "rear" in brackets, or in "front"."""
    if position not in ("rear", "front"):
        raise RError('"position" must be one of "front" or "rear"')

    def adorn(frame: List) -> List:
        counts: Any = checked_frame(attr(frame, "core") if given is None else given, "adorn_ns")
        if (totals := attr(frame, "totals")) is not None and (size(counts), len(counts)) != (
            size(frame),
            len(frame),
        ):
            counts = adorn_totals(context, counts, totals, "-", True, "Total", LazyDots())
        if (size(counts), len(counts)) != (size(frame), len(frame)):
            raise RError(
                "if supplying your own data.frame of Ns to append, its dimensions must match"
            )
        columns = columns_of(frame)
        for (name, x), n in list(zip(columns.items(), counts.data, strict=True))[1:]:
            if is_numeric(n):
                shown = (
                    invoke("format", n, big_mark=",")
                    if writer is None
                    else invoke(invoke("match.fun", writer), n)
                )
                parts = _labels(x, "NA"), [text.strip() for text in _labels(shown, "NA")]
                front, rear = parts if position == "rear" else parts[::-1]
                brackets = _right_aligned([f"({text})" for text in rear])
                columns[name] = character(map(" ".join, zip(front, brackets, strict=True)))
        return with_columns(frame, columns)

    return _adorned(context, data, adorn)


@builtin('adorn_title(dat, placement = "top", row_name = NULL, col_name = NULL)')
def adorn_title(
    context: Context, data: Value, placement: str, row: str | None, column: str | None
) -> Value:
    """Show the name of the column variable: in a row on "top", or "combined" with the first name."""

    def adorn(frame: List) -> List:
        known, (first, *others) = attr(frame, "var_names"), names_of(frame) or [""]
        if placement not in ("top", "combined") or (column is None and known is None):
            raise RError('"placement" must be "top" or "combined", and "col_name" must be known')
        names, title = [row or first, *others], column or as_strings(known.get("col"))[0]
        if placement == "combined":
            return with_attr(frame, "names", character([f"{names[0]}/{title}", *others]))
        texts = [
            character([name, *_labels(x, None)]) for name, x in zip(names, frame.data, strict=True)
        ]
        heads = ["", title, *[""] * len(others)]
        return frame_of(list(zip(heads, texts, strict=False)), None, frame)

    return _adorned(context, data, adorn)
