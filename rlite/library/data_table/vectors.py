"""data.table's functions of vectors, for use within `x[i, j, by]`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    invoke,
    provides,
)
from rlite.library.data_table.binding import end_to_end
from rlite.library.data_table.setters import assigned, named_columns
from rlite.library.data_table.tables import (
    as_table,
    become,
    column_from,
    columns_of,
    names_at,
    ordered,
    positions,
    table_of,
)
from rlite.library.vctrs import slices
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.types import is_unspecified
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA,
    NA_INT,
    Array,
    Function,
    Integer,
    List,
    RError,
    Value,
    Vector,
    as_doubles,
    as_flag,
    as_integers,
    as_logicals,
    as_strings,
    attr,
    box,
    character,
    coerce,
    double,
    inherits,
    integer,
    is_call_to,
    is_character,
    is_data_frame,
    is_logical,
    length,
    make_list,
    names_of,
    type_of,
    unbox,
    with_class,
)


def vectors_in(x: Value) -> list[Any]:
    """The columns of a list, or the one vector."""
    found = [box(each) for each in x.data] if isinstance(x, List) else [box(x)]
    if not found or not all(isinstance(each, Vector) for each in found):
        raise RError("x must be an atomic vector, or a list of them")
    return found


def one_or_list(results: list[Any], x: Value) -> Value:
    return results[0] if len(results) == 1 and not isinstance(x, List) else List(results)


def _padded(x: Any, places: Array, fill: Value) -> Any:
    """`x` at these places, and `fill` at -1."""
    found = slices.take(x, places, True)
    if fill is None or is_unspecified(fill):
        return found
    return invoke("[<-", found, places < 0, value=fill if x.attrs else coerce(fill, x.kind))


@builtin(
    'shift(x, n = 1L, fill = NA, type = c("lag", "lead", "shift", "cyclic"), give.names = FALSE)',
    needs="!anyNA(n)",
)
def shift(x: Value, steps: Value, fill: Value, kind: Choice, gives_names: bool) -> Value:
    """A vector moved `n` places later, or with "lead" earlier. Several vectors or `n` give a list.

    > data.table::shift(1:4, fill = 0)
    [1] 0 1 2 3
    """
    results = []
    for vector in vectors_in(x):
        for step in as_integers(steps).tolist():
            places = np.arange(len(vector)) + (step if kind == "lead" else -step)
            places = places % max(len(vector), 1) if kind == "cyclic" else places
            results.append(
                _padded(vector, np.where((places < 0) | (places >= len(vector)), -1, places), fill)
            )
    if not gives_names or (len(results) == 1 and not isinstance(x, List)):
        return one_or_list(results, x)
    columns = (isinstance(x, List) and names_of(x)) or numbered(len(vectors_in(x)), "V")
    opposite = {"lag": "lead", "lead": "lag"}
    labels = [
        f"{opposite[kind]}_{-step}" if step < 0 and kind in opposite else f"{kind}_{step}"
        for step in as_integers(steps).tolist()
    ]
    return make_list(results, names=[f"{name}_{label}" for name in columns for label in labels])


@builtin('nafill(x, type = c("const", "locf", "nocb"), fill = NA)')
def fill_missing(x: Value, kind: Choice, fill: Value) -> Value:
    """Replace NA by `fill`, by the last value before it ("locf") or by the next ("nocb")."""
    results = []
    for vector in vectors_in(x):
        places = np.where(vector.is_na(), -1, np.arange(len(vector)))
        if kind == "locf":
            places = np.maximum.accumulate(places)
        elif kind == "nocb":
            places = np.minimum.accumulate(np.where(places < 0, len(places), places)[::-1])[::-1]
        results.append(_padded(vector, np.where(places < len(places), places, -1), fill))
    return (
        List(results, {"names": attr(x, "names")} if names_of(x) else None)
        if isinstance(x, List)
        else results[0]
    )


def _chosen(tests: list[Array], values: list[Any], size: int) -> Any:
    """For each element, the value of the first test that it passes; the last value is for none."""
    kinds = {type_of(value) for value in values if not is_unspecified(value)}
    if len(kinds) > 1 and not kinds <= {"logical", "integer", "double"}:
        raise RError("Please make sure that all the values have the same type.")
    if any(length(value) not in (1, size) for value in values):
        raise RError(f"Length of each value must be 1 or {size}, the length of the test.")
    starts = np.cumsum([0, *map(length, values)])
    places = [
        start + np.arange(size) % length(value)
        for start, value in zip(starts, values, strict=False)
    ]
    return slices.take(
        end_to_end([column_from(value) for value in values]),
        np.select(tests, places[:-1], places[-1]),
    )


@builtin("fifelse(test, yes, no, na = NA)")
def if_else(test: Value, yes: Value, no: Value, missing: Value) -> Value:
    """Like `ifelse`, but it keeps the class of the values, and gives `na` where the test is NA."""
    if not is_logical(test):
        raise RError("Argument 'test' must be logical.")
    flags = as_logicals(test)
    return _chosen([flags == 1, flags == 0], [yes, no, missing], len(flags))


@builtin("fcase(..., default = NA)")
def cases(dots: LazyDots, default: Promise) -> Value:
    """From pairs of a condition and a value, the value of the first condition that holds.

    Later pairs are evaluated only while some elements have no value.
    """
    if not len(dots.args) or len(dots.args) % 2:
        raise RError("fcase() needs pairs of a logical condition and a value")
    tests: list[Array] = []
    values: list[Value] = []
    for test, value in zip(dots.args[::2], dots.args[1::2], strict=True):
        if not is_logical(test.force()):
            raise RError(f"Argument #{2 * len(tests) + 1} must be logical")
        holds, size = (
            as_logicals(test.force()) == 1,
            len(tests[0]) if tests else length(test.force()),
        )
        if len(holds) not in (1, size):
            raise RError("Please make sure all logical conditions have the same length.")
        tests.append(np.resize(holds, size))
        values.append(value.force())
        if np.any(tests, axis=0).all():
            return _chosen(tests, [*values, NA], size)
    return _chosen(tests, [*values, default.force()], size)


@builtin("fcoalesce(...)")
def coalesce(dots: Dots) -> Value:
    """The first value that is not NA, element by element."""
    values = [each for given in dots.values or [None] for each in vectors_in(given)]
    size = len(values[0])
    return _chosen([np.resize(~value.is_na(), size) for value in values], [*values, NA], size)


@builtin("between(x, lower, upper, incbounds = TRUE)")
def between(x: Value, lower: Value, upper: Value, inclusive: bool = True) -> Value:
    """Whether each value lies between the bounds; a bound of NA is none."""
    above, below = (">=", "<=") if inclusive else (">", "<")
    sides = (
        invoke("|", invoke(sign, x, bound), invoke("is.na", bound))
        for sign, bound in ((above, lower), (below, upper))
    )
    return invoke("&", *sides)


@builtin("`%between%`(x, y)")
def between_pair(x: Value, bounds: Value) -> Value:
    """Whether each value lies between the two bounds in `y`."""
    if length(bounds) != 2:
        raise RError(f"RHS has length() {length(bounds)}; expecting length 2.")
    return between(x, invoke("[[", bounds, 1), invoke("[[", bounds, 2))


@builtin("like(vector, pattern, ignore.case = FALSE, fixed = FALSE, perl = FALSE)")
def like(
    x: Value,
    pattern: Value,
    ignores_case: bool = False,
    is_fixed: bool = False,
    is_perl: bool = False,
) -> Value:
    """Whether each text matches a regular expression."""
    return invoke("grepl", pattern, x, ignore_case=ignores_case, fixed=is_fixed, perl=is_perl)


@builtin("`%like%`(vector, pattern)")
def is_like(x: Value, pattern: Value) -> Value:
    """Whether each text matches a regular expression."""
    return like(x, pattern)


@builtin("`%ilike%`(vector, pattern)")
def is_like_in_any_case(x: Value, pattern: Value) -> Value:
    """Whether each text matches a regular expression, whatever its letter case."""
    return like(x, pattern, True)


@builtin("`%flike%`(vector, pattern)")
def holds_text(x: Value, text: Value) -> Value:
    """Whether each text holds this one, letter for letter."""
    return like(x, text, is_fixed=True)


@builtin("`%plike%`(vector, pattern)")
def is_like_in_perl(x: Value, pattern: Value) -> Value:
    """Whether each text matches a regular expression in Perl's notation."""
    return like(x, pattern, is_perl=True)


@builtin("chmatch(x, table, nomatch = NA_integer_)")
def text_places(x: Value, table: Value, no_match: Value) -> Value:
    """The same as `match`."""
    return invoke("match", x, table, no_match)


@builtin("fsort(x, decreasing = FALSE, na.last = FALSE)")
def sort(x: Value, is_decreasing: bool, na_last: Value) -> Value:
    """Like `sort`, but missing values come first."""
    return invoke("sort", x, is_decreasing, na_last=na_last, method="radix")


@builtin("frev(x)")
def reverse(x: Value) -> Value:
    """The same as `rev`."""
    return invoke("rev", x)


@builtin("fdroplevels(x, ...)")
def drop_levels(x: Value, dots: Dots) -> Value:
    """The same as `droplevels`."""
    return invoke("droplevels", x, dots)


@builtin("fctr(x, levels = unique(x), ..., sort = FALSE, rev = FALSE)")
def factor_as_seen(
    x: Value, levels: Value, dots: Dots, is_sorted: bool, is_reversed: bool
) -> Value:
    """A factor whose levels are in the order of their first appearance."""
    levels = invoke("sort", levels) if is_sorted else levels
    return invoke("factor", x, dots, levels=reverse(levels) if is_reversed else levels)


@builtin("`%chin%`(x, table)")
def is_among(x: Value, table: Value) -> Value:
    """The same as `%in%`."""
    return invoke("%in%", x, table)


@builtin("`%notin%`(x, table)")
def is_not_among(x: Value, table: Value) -> Value:
    """The opposite of `%in%`."""
    return invoke("!", is_among(x, table))


def _end(function: str, x: Value, count: Value) -> Value:
    if isinstance(x, List) and len(x) and not is_data_frame(x) and count is None:
        return x.data[0 if function == "head" else -1]
    return invoke(function, x, 1 if count is None else count)


@builtin("first(x, n = NULL)")
def first(x: Value, count: Value) -> Value:
    """The first element or row, or the first `n`."""
    return _end("head", x, count)


@builtin("last(x, n = NULL)")
def last(x: Value, count: Value) -> Value:
    """The last element or row, or the last `n`."""
    return _end("tail", x, count)


def _same_length(dots: Dots) -> list[Any]:
    vectors = vectors_in(dots.values[0] if len(dots) == 1 else dots.as_list())
    if len({len(vector) for vector in vectors}) > 1:
        raise RError("All elements in argument 'x' to 'setDT' must be of same length")
    return vectors


def _counted(numbers: Array, prefix: str | None) -> Value:
    return integer(numbers) if prefix is None else invoke("paste0", prefix, integer(numbers))


@builtin("rleid(..., prefix = NULL)")
def run_numbers(dots: Dots, prefix: str | None) -> Value:
    """The number of the run of equal values that each element is in."""
    return _counted(np.cumsum(np.diff(group_ids(_same_length(dots))[0], prepend=-1) != 0), prefix)


@builtin("rowid(..., prefix = NULL)")
def places_in_groups(dots: Dots, prefix: str | None) -> Value:
    """How many times each value has been seen so far."""
    codes, firsts = group_ids(_same_length(dots))
    return _counted(Grouping(codes, len(firsts), {}).places + 1, prefix)


def _columns(x: Value, chosen: Value) -> Dots:
    is_whole = chosen is None or not isinstance(x, List)
    return Dots(
        [x if is_whole else List([as_table(x).data[at] for at in positions(as_table(x), chosen)])],
        (None,),
    )


@builtin("rleidv(x, cols = NULL, prefix = NULL)")
def run_numbers_by(x: Value, chosen: Value, prefix: str | None) -> Value:
    """Like `rleid`, for the columns `cols` of a table."""
    return run_numbers(_columns(x, chosen), prefix)


@builtin("rowidv(x, cols = NULL, prefix = NULL)")
def places_in_groups_by(x: Value, chosen: Value, prefix: str | None) -> Value:
    """Like `rowid`, for the columns `cols` of a table."""
    return places_in_groups(_columns(x, chosen), prefix)


@builtin(
    """frank(x, ..., na.last = TRUE,
    ties.method = c("average", "first", "last", "random", "max", "min", "dense"))"""
)
def rank(x: Value, dots: LazyDots, na_last: Value, ties: Choice) -> Value:
    """Ranks of a vector, or of a table's rows by these columns; a minus sign ranks downwards.

    "dense" leaves no gaps after ties.
    """
    if not isinstance(x, List) or not dots.exprs:
        return rank_by(x, None, 1, na_last, ties)
    signs = double([-1 if is_call_to(expr, "-") else 1 for expr in dots.exprs])
    return rank_by(x, character(named_columns(x, dots)), signs, na_last, ties)


@builtin("transpose(l, fill = NA, keep.names = NULL, make.names = NULL)")
def transpose(x: List, fill: Value, label: str | None = None, heading: Value = None) -> Value:
    """The first elements of a list's vectors, then their second ones, and so on.

    In a table, `make.names` picks the column that names the new ones, and `keep.names` adds a
    column of the old names.
    """
    taken = positions(x, heading)
    pairs = [pair for at, pair in enumerate(columns_of(x)) if at not in taken]
    parts = (
        [
            box(invoke("as.vector", column))
            for column in vectors_in(List([column for _, column in pairs]))
        ]
        if pairs
        else []
    )
    sizes, values = np.array([len(part) for part in parts], int), end_to_end(parts)
    starts = np.cumsum(sizes) - sizes
    made = [
        _padded(values, np.where(at < sizes, starts + at, -1), fill)
        for at in range(sizes.max(initial=0))
    ]
    if not is_data_frame(x):
        return List(made)
    titles = (
        as_strings(invoke("as.character", x.data[taken[0]])) if taken else numbered(len(made), "V")
    )
    old = [] if label is None else [(label, character([name for name, _ in pairs]))]
    return table_of(old + list(zip(titles, made, strict=True)))


@builtin("tstrsplit(x, ..., fill = NA, type.convert = FALSE, keep = NULL, names = FALSE)")
def split_into_columns(
    x: Value, dots: Dots, fill: Value, converts: Value, kept: Value, names: Value
) -> Value:
    """Split texts as `strsplit` does, into a list of their first parts, their second parts and so on."""
    parts = transpose(invoke("strsplit", invoke("as.character", x), dots), fill)
    parts = parts if kept is None else invoke("[", parts, kept)
    if isinstance(converts, Function):
        parts = invoke("lapply", parts, converts)
    elif as_flag(converts, "type.convert"):
        parts = invoke("type.convert", parts, as_is=True)
    if unbox(names) is False:
        return parts
    return invoke(
        "setNames", parts, names if is_character(names) else character(numbered(length(parts), "V"))
    )


@builtin("as.IDate(x, ...)")
def as_integer_date(x: Value, dots: Dots = Dots([], ())) -> Value:  # noqa: B008
    """Dates that are stored as whole numbers."""
    return with_class(
        coerce(invoke("unclass", invoke("as.Date", x, dots)), Integer), "IDate", "Date"
    )


def _part_of_time(name: str, field: str, offset: int, span: int = 1) -> None:
    def part(x: Value) -> Value:
        numbers = as_doubles(invoke("unclass", invoke("as.POSIXlt", x)).get(field))
        return coerce(double(numbers // span + offset), Integer)

    part.__doc__ = f"The {name} of each date or time, as a whole number."
    builtin(f"{name}(x)")(part)


provides("year quarter month week mday yday wday hour minute second")
for _part in (
    ("year", "year", 1900), ("quarter", "mon", 1, 3), ("month", "mon", 1), ("week", "yday", 1, 7),
    ("mday", "mday", 0), ("yday", "yday", 1), ("wday", "wday", 1), ("hour", "hour", 0),
    ("minute", "min", 0), ("second", "sec", 0),
):  # fmt: skip
    _part_of_time(*_part)


@builtin("setDTthreads(threads = NULL, ...)", visible=False)
@builtin("getDTthreads(verbose = FALSE, ...)")
def threads(_count: Ignored, _dots: Ignored) -> int:
    """The number of threads that tables use. rlite chooses that for each task, and reports 1."""
    return 1


@builtin(
    """frankv(x, cols = NULL, order = 1L, na.last = TRUE,
    ties.method = c("average", "first", "last", "random", "max", "min", "dense"))"""
)
def rank_by(x: Value, chosen: Value, signs: Value, na_last: Value, ties: Choice) -> Value:
    """Ranks of a vector, or of a table's rows by its columns `cols`; an `order` of -1 ranks downwards."""
    vectors = _same_length(_columns(x, chosen))
    codes, firsts = group_ids(vectors)
    downwards = (np.resize(as_doubles(signs), len(vectors)) < 0).tolist()
    order = ordered(
        [slices.take(each, firsts) for each in vectors], downwards, unbox(na_last) is not False
    )
    dense = np.argsort(order)[codes] + 1
    if not isinstance(unbox(na_last), bool):
        dense = np.where(np.any([vector.is_na() for vector in vectors], axis=0), NA_INT, dense)
    return integer(dense) if ties == "dense" else invoke("rank", integer(dense), na_last, ties)


@builtin('setnafill(x, type = c("const", "locf", "nocb"), fill = NA, cols = seq_along(x))')
def set_missing(x: List, kind: Choice, fill: Value, chosen: Value) -> Invisible:
    """Like `nafill` on the columns `cols` of a table, in place."""
    if not inherits(x, "data.table"):
        raise RError("x is not a data.table")
    names = names_at(x, chosen)
    return become(
        x, assigned(x, None, names, [fill_missing(x.get(name), kind, fill) for name in names])
    )
