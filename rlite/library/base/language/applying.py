"""Calling a function on each element: `lapply` and its kin, and the functional tools."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    LazyDots,
    Promise,
    builtin,
    caller,
    closure,
    evaluate,
    invoke,
)
from rlite.engine.calling import parse_cached
from rlite.engine.core.control import truth
from rlite.engine.core.state import StandIns
from rlite.engine.hot_spots import mapped
from rlite.engine.primitives.applying import SAPPLY_FRAMES, flattened
from rlite.library.base.vectors.attributes import shape_of, size_of
from rlite.library.base.vectors.combining import combine, concatenate, unlist
from rlite.values import (
    MISSING,
    Call,
    Character,
    Double,
    Function,
    Integer,
    List,
    Logical,
    Pairlist,
    RError,
    Symbol,
    Value,
    Vector,
    array_attrs,
    as_count,
    as_flag,
    as_logicals,
    as_strings,
    attr,
    box,
    character,
    class_of,
    coerce,
    dim_of,
    dimnames_of,
    is_character,
    is_data_frame,
    is_object,
    length,
    make_list,
    names_attr,
    names_of,
    type_of,
    warn,
)
from rlite.values.core.constructors import compact_range
from rlite.values.core.vectors import SCALAR_KINDS

_PLAIN_VECTORS = frozenset({Double, Character})  # never factors
_SCALARS = frozenset(SCALAR_KINDS)
_REPLICATE_FRAMES = (
    parse_cached(
        "sapply(integer(n), eval.parent(substitute(function(...) expr)), simplify = simplify)"
    ),
    *SAPPLY_FRAMES,
)
_MAP_FRAMES = (parse_cached("mapply(FUN = f, ..., SIMPLIFY = FALSE)"),)
_DOTS_ONLY = Pairlist([MISSING], {"names": character(["..."])})


def items_of(x: Value) -> tuple[Sequence[Any], Character | None]:
    """The elements and the names that `as.list(x)` has."""
    if type(x) is List and not is_object(x):
        return x.data, names_attr(x)
    span = compact_range(x)
    if span is not None:
        return span, names_attr(x)
    x = box(x)
    if not isinstance(x, Vector) or (is_object(x) and not is_data_frame(x)):
        x = invoke("as.list", x)
    return (tuple(x.data) if isinstance(x, List) else x.elements()), names_attr(x)


def _result_names(x: Value, names: Character | None, use_names: bool) -> Character | None:
    if use_names and names is None and is_character(x):
        return coerce(x, Character).with_attrs(None)
    return names


@builtin("lapply(X, FUN, ...)")
def lapply(context: Context, x: Value, function: Function, dots: LazyDots) -> List:
    """A list of the results of calling `FUN` on each element."""
    items, names = items_of(x)
    apply = caller(function, "FUN(X[[i]], ...)", context.env, dots)
    results = apply.each(items) if dots else mapped(function, apply, items)
    return List(results, None if names is None else {"names": names})


def simplified(results: List, *, higher: bool = False) -> Any:
    """Results of one length as a vector, a matrix or (if `higher`) an array; else the list."""
    items = results.data
    if not items:
        return results
    if _SCALARS.issuperset(map(type, items)):
        return combine(items, names_of(results))
    plain = _PLAIN_VECTORS.issuperset(map(type, items))
    sizes = {len(item.data) for item in items} if plain else set(map(length, items))
    if len(sizes) > 1 or 0 in sizes:
        return results
    (size,) = sizes
    if size == 1:
        flat = unlist(results, recursive=False)
        return flat if length(flat) == len(items) else results
    flat = concatenate(items) if plain else unlist(List(items), recursive=False, use_names=False)
    if length(flat) != size * len(items):
        return results
    if attr(flat, "levels"):
        flat = invoke("as.vector", flat)
    first, outer = items[0], names_attr(results)
    shape = shape_of(first) if higher else None
    if shape is not None and all(shape_of(item) == shape for item in items):
        labels = invoke("dimnames", first) or List.filled(len(shape))
        axes = names_of(labels)
        inner = [box(names) for names in labels.data]
        return flat.with_attrs(
            array_attrs((*shape, len(items)), [*inner, outer], axes and [*axes, ""])
        )
    return flat.with_attrs(array_attrs((size, len(items)), (names_attr(first), outer)))


def _simplify_as_asked(results: List, how: Value) -> Value:
    if is_character(how):
        return simplified(results, higher=as_strings(how) == ["array"])
    return simplified(results) if as_flag(how, "simplify") else results


@builtin("simplify2array(x, higher = TRUE)")
def simplify_to_array(x: Value, higher: bool) -> Value:
    """Turn a list of results of one length into a vector, a matrix or an array."""
    return simplified(x, higher=higher) if isinstance(x, List) else x


@builtin("sapply(X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE)")
def sapply(
    context: Context, x: Value, function: Function, dots: LazyDots, simplify: Value, use_names: bool
) -> Value:
    """Call `FUN` on each element, and gather the results in a vector or matrix if they fit one.

    > sapply(1:3, function(i) i^2)
    [1] 1 4 9
    """
    with StandIns(SAPPLY_FRAMES):
        results = lapply(context, x, function, dots)
    if (names := _result_names(x, names_attr(results), use_names)) is not None:
        results.attrs = {"names": names}
    return _simplify_as_asked(results, simplify)


def _check_results(results: list[Any], template: Vector) -> None:
    widening = [Logical, Integer, Double]
    kinds = (
        widening[: widening.index(template.kind) + 1]
        if template.kind in widening
        else [template.kind]
    )
    if len(template) == 1 and all(SCALAR_KINDS.get(t) in kinds for t in set(map(type, results))):
        return
    for at, result in enumerate(map(box, results), 1):
        if length(result) != len(template):
            raise RError(
                f"values must be length {len(template)},\n"
                f" but FUN(X[[{at}]]) result is length {length(result)}"
            )
        if getattr(result, "kind", None) not in kinds:
            raise RError(
                f"values must be type '{template.type_name}',\n"
                f" but FUN(X[[{at}]]) result is type '{type_of(result)}'"
            )


@builtin("vapply(X, FUN, FUN.VALUE, ..., USE.NAMES = TRUE)")
def vapply(
    context: Context,
    x: Value,
    function: Function,
    template: Vector,
    dots: LazyDots,
    use_names: bool,
) -> Value:
    """Like `sapply`, but every result must have the type and length of `FUN.VALUE`."""
    results = lapply(context, x, function, dots)
    is_bare = len(template) == 1 and results.attrs is None and not is_character(x)
    if is_bare and type(found := box(flattened(results))) is template.kind is not Character:
        return found
    _check_results(results.data, template)
    flat = coerce(concatenate(results.data), template.kind)
    names = _result_names(x, names_attr(results), True) if use_names else None
    if len(template) == 1:
        return flat.with_attrs(None if names is None else {"names": names})
    shape = dim_of(template)
    labelled = template if template.attrs and (not shape or attr(template, "dimnames")) else None
    model = labelled or (results.data[0] if results.data else None)
    inner = (dimnames_of(model) or [None] * len(shape)) if shape else [names_attr(model)]
    labels = [*inner, names] if use_names else None
    return flat.with_attrs(array_attrs((*(shape or (len(template),)), len(results)), labels))


@builtin('replicate(n, expr, simplify = "array")')
def replicate(count: Value, expr: Promise, simplify: Value) -> Value:
    """Evaluate an expression `n` times, as in a simulation, and gather the results."""
    env = expr.env
    if env is None:
        return _simplify_as_asked(List([expr.force()] * as_count(count)), simplify)
    source = Call(Symbol("function"), (_DOTS_ONLY, expr.expr))
    function: Any = evaluate(source, env)
    with StandIns(_REPLICATE_FRAMES):
        run = caller(function, "FUN(X[[i]], ...)", env)
        # As in R, a `...` inside the expression holds one zero.
        results = mapped(function, run, [0] * as_count(count))
    return _simplify_as_asked(List(results), simplify)


def _elements_by_index(x: Value) -> Sequence[Any]:
    if is_object(x) and not is_data_frame(x):
        return [invoke("[[", x, at) for at in range(1, size_of(x) + 1)]
    return items_of(x)[0]


@builtin("mapply(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE)")
def mapply(
    context: Context, function: Function, dots: Dots, more: Value, simplify: Value, use_names: bool
) -> Value:
    """Call `FUN` on the first elements of several vectors, then on the second ones, and so on.

    > mapply(function(a, b) a + b, 1:3, c(10, 20, 30))
    [1] 11 22 33
    """
    if more is not None and not isinstance(more, List):
        raise RError("argument 'MoreArgs' of 'mapply' is not a list")
    columns = [_elements_by_index(x) for x in dots.values]
    size = max(map(len, columns)) if columns and all(columns) else 0
    if size and any(size % len(column) for column in columns):
        warn("longer argument not a multiple of length of shorter")
    fixed = (
        None if more is None else Dots(more.data, tuple(name or None for name, _ in more.items()))
    )
    shown = [parse_cached(f"dots[[{at + 1}L]][[1L]]") for at in range(len(columns))]
    apply = caller(function, Call(function, shown, dots.names), context.env, fixed)
    rows = itertools.islice(zip(*map(itertools.cycle, columns), strict=False), size)
    results = apply.across(rows)
    names = None
    if use_names and columns and (size or not columns[0]):
        first = dots.values[0]
        names = _result_names(first, box(invoke("names", first)), True)
    if names is not None and len(names) < size:
        names = invoke("length<-", names, value=size)
    return _simplify_as_asked(make_list(results, names=names), simplify)


@builtin("Map(f, ..., MoreArgs = NULL, USE.NAMES = TRUE)")
def map_lists(
    context: Context, function: Function, dots: Dots, more: Value, use_names: bool
) -> Value:
    """Like `mapply`, but the result is always a list."""
    with StandIns(_MAP_FRAMES):
        return mapply(context, function, dots, more, False, use_names)


@builtin("Reduce(f, x, init, right = FALSE, accumulate = FALSE, simplify = TRUE)")
def reduce(
    context: Context,
    function: Function,
    x: Value,
    initial: Value = MISSING,
    right: bool = False,
    accumulate: bool = False,
    simplify: bool = True,
) -> Value:
    """Combine the elements one by one with a function of two arguments.

    > Reduce(`+`, 1:4, accumulate = TRUE)
    [1]  1  3  6 10
    """
    items = list(items_of(x)[0])[:: -1 if right else 1]
    if initial is not MISSING:
        items.insert(0, initial)
    if not items:
        return None
    apply = caller(function, "f(x[[i]], init)" if right else "f(init, x[[i]])", context.env)
    step = (lambda done, item: apply(item, done)) if right else apply
    if not accumulate:
        return apply.fold(items[0], items[1:], right)
    results = list(itertools.accumulate(items, step))[:: -1 if right else 1]
    if simplify and (flat := flattened(List(results))) is not None:
        return flat
    if simplify and all(length(result) == 1 for result in results):
        return unlist(List(results), recursive=False)
    return List(results)


@builtin("Filter(f, x)")
def keep_matching(context: Context, function: Function, x: Value) -> Value:
    """The elements for which `f` gives TRUE."""
    flags = as_logicals(unlist(lapply(context, x, function, LazyDots()), use_names=False))
    return invoke("[", x, np.flatnonzero(flags == 1) + 1)


def _first_match(
    context: Context, function: Function, items: Sequence[Any], right: bool
) -> int | None:
    test = caller(function, "f(x[[i]])", context.env)
    positions = range(len(items))[:: -1 if right else 1]
    return next((at for at in positions if truth(test(items[at]), context.call)), None)


@builtin("Position(f, x, right = FALSE, nomatch = NA_integer_)")
def position(context: Context, function: Function, x: Value, right: bool, nomatch: Value) -> Value:
    """The position of the first (or last) element for which `f` gives TRUE."""
    at = _first_match(context, function, items_of(x)[0], right)
    return nomatch if at is None else at + 1


@builtin("Find(f, x, right = FALSE, nomatch = NULL)")
def find(context: Context, function: Function, x: Value, right: bool, nomatch: Value) -> Value:
    """The first (or last) element for which `f` gives TRUE."""
    items = items_of(x)[0]
    at = _first_match(context, function, items, right)
    return nomatch if at is None else items[at]


@builtin("Negate(f)")
def negate(function: Function) -> Value:
    """A function that gives the logical opposite of what `f` gives."""
    return closure("function(...) !f(...)", f=function)


@builtin("Vectorize(FUN, vectorize.args = arg.names, SIMPLIFY = TRUE, USE.NAMES = TRUE)")
def vectorize(
    function: Function, chosen: Value = MISSING, simplify: Value = True, use_names: Value = True
) -> Value:
    """A version of a function for single values that takes vectors, by way of `mapply`."""
    formals = invoke("formals", function)
    known = [name for name in names_of(formals) or () if name != "..."]
    over = known if chosen is MISSING else as_strings(chosen)
    if not over:
        return function
    if not set(over) <= set(known):
        raise RError("must specify names of formal arguments for 'vectorize'")
    wrapper = closure(
        """function() {
            .given <- mget(intersect(names(match.call()), .known), environment())
            if (.dotted) .given <- c(.given, list(...))
            .varies <- seq_along(.given) %in% which(names(.given) %in% .over)
            do.call(mapply, c(list(FUN = .function), .given[.varies],
                list(MoreArgs = .given[!.varies], SIMPLIFY = .simplify, USE.NAMES = .named)))
        }""",
        _function=function,
        _known=character(known),
        _dotted="..." in (names_of(formals) or ()),
        _over=character(over),
        _simplify=simplify,
        _named=use_names,
    )
    return invoke("formals<-", wrapper, wrapper.env, value=formals)


@builtin(
    'rapply(object, f, classes = "ANY", deflt = NULL, how = c("unlist", "replace", "list"), ...)'
)
def rapply(
    context: Context,
    x: Value,
    function: Function,
    classes: Value,
    default: Value,
    how: Choice,
    dots: LazyDots,
) -> Value:
    """Call `f` on each leaf of a nested list that has one of these classes."""
    if not isinstance(x, List):
        raise RError("'object' must be a list or expression")
    apply, wanted = caller(function, "f(X, ...)", context.env, dots), set(as_strings(classes))

    def visit(node: Value) -> Value:
        if isinstance(node, List):
            results = [visit(item) for item in node.data]
            if how == "replace":
                return node.kind(results, node.attrs)
            return make_list(results, names=names_attr(node))
        if "ANY" in wanted or wanted.intersection(class_of(node)):
            return apply(node)
        return node if how == "replace" else default

    return unlist(visit(x)) if how == "unlist" else visit(x)
