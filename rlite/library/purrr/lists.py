"""Joining, flattening, transposing and updating lists."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    alias,
    builtin,
    invoke,
    library_function,
    provides,
)
from rlite.library.purrr.elements import (
    KINDS,
    as_elements,
    indices_of,
    named_like,
    simplified,
    truth,
)
from rlite.library.purrr.mapping import collected
from rlite.library.purrr.plucking import mapper, node_test, plucked
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, check_dots_empty, described, listed
from rlite.library.vctrs.combining import bind_columns, bind_rows, concatenate
from rlite.library.vctrs.frames import bare_frame, frame_of
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import is_list, recycle, size, take
from rlite.library.vctrs.types import cast
from rlite.values import (
    NA,
    Atomic,
    Environment,
    List,
    Value,
    as_flag,
    as_integers,
    as_string,
    as_strings,
    box,
    dim_of,
    inherits,
    integer,
    is_character,
    is_data_frame,
    length,
    make_list,
    names_of,
    other_attrs,
    row_count,
    type_of,
)

provides("flatten_lgl flatten_int flatten_dbl flatten_chr flatten_raw")
Items = list[tuple[str, Any]]


def _list(x: Value, arg: str = "x") -> List:
    if not isinstance(x, List):
        abort(f"`{arg}` must be a list, not {described(x)}.")
    return x


def items_of(x: Value) -> Items:
    vector = as_elements(x)
    return list(zip(names_of(vector) or [""] * len(vector), vector.elements(), strict=True))


def list_of(items: Items, named: bool = False) -> List:
    names = [name for name, _ in items]
    return make_list([value for _, value in items], names=names if named or any(names) else None)


def _labels(x: List) -> list[str]:
    return [f"x${name}" if name else f"x[[{at}]]" for at, (name, _) in enumerate(items_of(x), 1)]


@builtin("list_c(x, ..., ptype = NULL)")
def list_c(x: Value, dots: LazyDots, ptype: Value) -> Value:
    """The elements of a list end to end, in their common type."""
    check_dots_empty(dots)
    return concatenate(_list(x).data, _labels(_list(x)), ptype)


def _frames(x: Value) -> list[Any]:
    frames = _list(x).data
    if others := [
        str(at) for at, each in enumerate(frames, 1) if each is not None and not is_data_frame(each)
    ]:
        verb = "Elements {} are" if others[1:] else "Element {} is"
        abort(
            "Each element of `x` must be either a data frame or `NULL`.",
            ("i", f"{verb.format(listed(others))} not."),
        )
    return frames


@builtin("list_rbind(x, ..., names_to = rlang::zap(), ptype = NULL)")
def list_rbind(x: Value, dots: LazyDots, names_to: Value = None, ptype: Value = None) -> Value:
    """Stack a list of data frames. `names_to` names a column that says where each row came from."""
    check_dots_empty(dots)
    frames = _frames(x)
    if all(frame is None for frame in frames):
        return ptype or bare_frame({}, 0)
    bound = cast(bind_rows(frames), ptype)
    if not is_character(names_to):
        return bound
    source = take(indices_of(_list(x)), np.repeat(np.arange(len(frames)), list(map(size, frames))))
    others = [pair for pair in bound.items() if pair[0] != as_string(names_to)]
    return frame_of([(as_string(names_to), source), *others], row_count(bound), bound)


@builtin('list_cbind(x, ..., name_repair = c("unique", "universal", "check_unique"), size = NULL)')
def list_cbind(x: Value, dots: LazyDots, repair: Choice, rows: int | None) -> Value:
    """Put a list of data frames side by side. A named one becomes a single column."""
    check_dots_empty(dots)
    _frames(x)
    frames = [
        frame_of({name: each}, size(each), each) if name else each
        for name, each in items_of(x)
        if each is not None
    ]
    bound = bind_columns(frames, repair) if frames else bare_frame({}, 0)
    return bound if rows is None else recycle(bound, rows)


@builtin("list_simplify(x, ..., strict = TRUE, ptype = NULL)")
def list_simplify(x: Value, dots: LazyDots, strict: bool, ptype: Value) -> Value:
    """A list of single values as a vector. If that fails and `strict` is FALSE, the list itself."""
    check_dots_empty(dots)
    return simplified(_list(x), strict, ptype)


@builtin(
    'list_flatten(x, ..., is_node = NULL, name_spec = "{outer}_{inner}", '
    'name_repair = c("minimal", "unique", "check_unique", "universal"))'
)
def list_flatten(
    ctx: Context, x: Value, dots: LazyDots, is_node: Value, spec: str, repair: Choice
) -> Value:
    """Remove one level of nesting. `name_spec` joins an outer and an inner name."""
    check_dots_empty(dots)
    descends, flat = node_test(is_node, ctx.env), []
    for outer, item in items_of(_list(x)):
        if not descends(item):
            flat.append((outer, item))
            continue
        inner_items = items_of(item)
        for at, (inner, value) in enumerate(inner_items, 1):
            if outer and (inner or len(inner_items) > 1):
                inner = as_string(invoke("glue::glue", spec, outer=outer, inner=inner or at))
            flat.append((inner or outer, value))
    names = [name for name, _ in flat]
    values = [value for _, value in flat]
    if is_data_frame(x):
        return frame_of(
            list(zip(repaired(names, repair), values, strict=True)), row_count(x), _list(x)
        )
    return list_of(list(zip(repaired(names, repair), values, strict=True)))


@builtin("flatten(.x)")
def flatten(x: Value) -> Value:
    """Remove one level of nesting."""
    flat: Items = []
    for outer, item in items_of(_list(x, ".x")):
        inner = items_of(item)
        flat += [(outer, inner[0][1])] if len(inner) == 1 and not inner[0][0] else inner
    return list_of(flat)


def _declare_flatten(suffix: str) -> None:
    def flatten_as(x: Value) -> Value:
        """Remove one level of nesting, and give a vector of the type that the name says."""
        flat = _list(flatten(x))
        if suffix == "chr":
            flat = List([invoke("as.character", each) for each in flat.data], flat.attrs)
        return collected(suffix, flat.data, flat)

    builtin(f"flatten_{suffix}(.x)")(flatten_as)


for _suffix in KINDS:
    _declare_flatten(_suffix)


@builtin("flatten_dfr(.x, .id = NULL)")
def flatten_dfr(x: Value, id_name: Value) -> Value:
    """Remove one level of nesting, and stack what is left into a data frame."""
    return invoke("dplyr::bind_rows", flatten(x), _id=id_name)


alias("flatten_df", "flatten_dfr")


@builtin("flatten_dfc(.x)")
def flatten_dfc(x: Value) -> Value:
    """Remove one level of nesting, and put what is left side by side in a data frame."""
    return invoke("dplyr::bind_cols", flatten(x))


@builtin("transpose(.l, .names = NULL)")
def transpose(x: Value, given: Value) -> Value:
    """Turn a list of lists inside out: `transpose(x)$b$a` is `x$a$b`."""
    if not len(rows := _list(x, ".l")):
        return List([])
    names = names_of(rows.data[0]) if given is None else as_strings(given)
    count = length(rows.data[0]) if names is None else len(names)

    def cell(row: Value, at: int) -> Value:
        return plucked(row, [names[at] if names and names[at] and names_of(row) else at + 1])

    return make_list(
        [named_like([cell(row, at) for row in rows.data], rows) for at in range(count)], names=names
    )


@builtin("list_transpose(x, ..., template = NULL, simplify = NA, ptype = NULL, default = NULL)")
def list_transpose(
    x: Value, dots: LazyDots, template: Value, simplify: Value, ptype: Value, default: Value
) -> Value:
    """Turn a list of lists inside out, and make vectors of the inner lists where they allow it.

    `template` has the names or positions to take, and `default` stands in for absent ones.
    """
    check_dots_empty(dots)
    rows = _list(x)
    if template is not None:
        keys = as_strings(template) if is_character(template) else as_integers(template).tolist()
    elif any(map(names_of, rows.data)):
        keys = list(dict.fromkeys(name for row in rows.data for name in names_of(row) or ()))
    else:
        keys = list(range(1, max(map(length, rows.data), default=0) + 1))

    def setting(given: Value, key: Any, usual: Value = None) -> Value:
        return plucked(given, [key], usual) if is_list(given) else given

    columns = []
    for key in keys:
        column = named_like([plucked(row, [key], setting(default, key)) for row in rows.data], rows)
        wanted, kind = setting(simplify, key, NA), setting(ptype, key)
        is_default = as_strings(wanted) == [None]
        if is_default or as_flag(wanted):
            column = simplified(column, not is_default or kind is not None, kind, f"out${key}")
        columns.append(column)
    return make_list(columns, names=keys if keys and type(keys[0]) is str else None)


def _updated(x: Value, changes: Items, combine: Callable[[Any, Any], Any]) -> List:
    """By name if the changes have names, else by position. `zap()` removes an element."""
    items = items_of(_list(x, ".x"))
    if len({bool(name) for name, _ in changes}) > 1:
        abort("`...` arguments must be either all named or all unnamed.")
    for number, (name, value) in enumerate(changes):
        at = (
            next((at for at, (known, _) in enumerate(items) if known == name), len(items))
            if name
            else number
        )
        if at < len(items):
            items[at] = items[at][0], combine(items[at][1], value)
        else:
            items.append((name, value))
    kept = list_of(
        [pair for pair in items if not inherits(pair[1], "rlang_zap")], names_of(x) is not None
    )
    return List(kept.data, {**(kept.attrs or {}), **(other_attrs(x, "names") or {})} or None)


def _changes(dots: LazyDots) -> Items:
    return items_of(dynamic_dots(dots).as_list())


@builtin("list_assign(.x, ..., .is_node = NULL)")
def list_assign(x: Value, dots: LazyDots, _is_node: Ignored) -> Value:
    """Set elements by name or position. `zap()` removes one."""
    return _updated(x, _changes(dots), lambda _old, new: new)


def _recursively(
    env: Environment, x: Value, dots: LazyDots, is_node: Value, at_leaf: Callable[[Any, Any], Any]
) -> Value:
    descends = node_test(is_node, env)

    def combine(old: Any, new: Any) -> Any:
        return (
            _updated(old, items_of(new), combine)
            if descends(old) and descends(new)
            else at_leaf(old, new)
        )

    return _updated(x, _changes(dots), combine)


@builtin("list_modify(.x, ..., .is_node = NULL)")
def list_modify(ctx: Context, x: Value, dots: LazyDots, is_node: Value) -> Value:
    """Like `list_assign`, but a list that meets a list updates it in turn."""
    return _recursively(ctx.env, x, dots, is_node, lambda _old, new: new)


@builtin("list_merge(.x, ..., .is_node = NULL)")
def list_merge(ctx: Context, x: Value, dots: LazyDots, is_node: Value) -> Value:
    """Like `list_modify`, but new values are appended to the old ones."""
    return _recursively(ctx.env, x, dots, is_node, lambda old, new: invoke("c", old, new))


@builtin("list_along(x)")
def list_along(x: Value) -> Value:
    """A list of NULLs as long as `x`."""
    return List([None] * length(x))


@builtin("simplify(.x, .type = NULL)")
def simplify(x: Value, kind: Value) -> Value:
    """A list of atomic vectors of one type as a vector; anything else as it is."""
    if not isinstance(x, List) or not all(isinstance(box(each), Atomic) for each in x.data):
        return x
    types = {type_of(each).replace("integer", "double") for each in x.data}
    if kind is not None:
        wanted = as_string(kind) if is_character(kind) and length(kind) == 1 else type_of(kind)
        types.add(wanted.replace("integer", "double").replace("numeric", "double"))
    fits = all(length(each) == 1 for each in x.data) or kind is not None
    return invoke("unlist", x) if len(types) <= 1 and fits else x


@builtin("as_vector(.x, .type = NULL)")
def as_vector(x: Value, kind: Value) -> Value:
    """A list of atomic vectors of one type as a vector."""
    if isinstance(vector := simplify(x, kind), List):
        abort("Can't coerce `.x` to a vector.")
    return vector


@builtin("simplify_all(.x, .type = NULL)")
def simplify_all(x: Value, kind: Value) -> Value:
    """`simplify` each element."""
    return named_like([simplify(each, kind) for each in as_elements(x).elements()], x)


@builtin("array_branch(array, margin = NULL)")
def array_branch(array: Value, margin: Value) -> Value:
    """The slices of an array along `margin`, as a flat list."""
    if margin is None or len(dim_of(array) or ()) < 2:
        return named_like(list(as_elements(array).elements()), array)
    slices = box(invoke("apply", array, margin, library_function("list")))
    return named_like([each.data[0] for each in slices.data], slices)


@builtin("array_tree(array, margin = NULL)")
def array_tree(array: Value, margin: Value) -> Value:
    """The slices of an array as nested lists, one level for each of `margin`."""
    axes = (
        list(range(1, len(dim_of(array) or [0]) + 1))
        if margin is None
        else as_integers(margin).tolist()
    )
    branches = _list(array_branch(array, integer(axes[:1])))
    rest = integer([axis - (axis > axes[0]) for axis in axes[1:]])
    return (
        named_like([array_tree(each, rest) for each in branches.data], branches)
        if axes[1:]
        else branches
    )


@builtin("cross(.l, .filter = NULL)")
def cross(ctx: Context, lists: Value, unwanted: Value) -> Value:
    """Every combination of one element of each vector in `.l`, but those that `.filter` holds for."""
    columns = [as_elements(each).elements() for each in as_elements(lists).elements()]
    rows = [row[::-1] for row in itertools.product(*columns[::-1])] if columns else []
    if unwanted is not None:
        test = mapper(unwanted, ctx.env)
        rows = [row for row in rows if not truth(invoke(test, *row), ".filter")]
    return List([named_like(list(row), lists) for row in rows])


@builtin("cross2(.x, .y, .filter = NULL)")
def cross2(ctx: Context, x: Value, y: Value, unwanted: Value) -> Value:
    """`cross` of two vectors."""
    return cross(ctx, List([x, y]), unwanted)


@builtin("cross3(.x, .y, .z, .filter = NULL)")
def cross3(ctx: Context, x: Value, y: Value, z: Value, unwanted: Value) -> Value:
    """`cross` of three vectors."""
    return cross(ctx, List([x, y, z]), unwanted)


@builtin("cross_df(.l, .filter = NULL)")
def cross_df(ctx: Context, lists: Value, unwanted: Value) -> Value:
    """`cross`, as a tibble."""
    return invoke(
        "tibble::as_tibble", simplify_all(transpose(cross(ctx, lists, unwanted), None), None)
    )


@builtin("prepend(x, values, before = NULL)")
def prepend(x: Value, values: Value, before: int | None) -> Value:
    """Insert `values` before the position `before`, or at the start."""
    return invoke("append", x, values, after=(before or 1) - 1)


@builtin("splice(...)")
def splice(dots: LazyDots) -> Value:
    """A list of the arguments, with the elements of plain lists in their place."""
    pairs = _changes(dots)
    return list_of(
        [pair for name, x in pairs for pair in (items_of(x) if is_list(x) else [(name, x)])]
    )
