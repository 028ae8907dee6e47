"""`map`, `map2`, `pmap` and `imap`, each with its kinds of result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.engine import Context, Invisible, LazyDots, builtin, caller, invoke, provides
from rlite.library.purrr.elements import (
    KINDS,
    as_elements,
    in_step,
    indexed,
    indices_of,
    mapped,
    mapped_pairs,
    named_like,
    simplified,
    typed,
)
from rlite.library.purrr.plucking import mapper
from rlite.library.rlang.conditions import abort, described
from rlite.values import DOTS, Call, Environment, List, Symbol, Value, make_call, names_of

provides(
    "map map_lgl map_int map_dbl map_chr map_raw map_vec map_df map_dfr map_dfc walk "
    "map2 map2_lgl map2_int map2_dbl map2_chr map2_raw map2_vec map2_df map2_dfr map2_dfc walk2 "
    "pmap pmap_lgl pmap_int pmap_dbl pmap_chr pmap_raw pmap_vec pmap_df pmap_dfr pmap_dfc pwalk "
    "imap imap_lgl imap_int imap_dbl imap_chr imap_raw imap_vec imap_df imap_dfr imap_dfc iwalk"
)

Mapped = tuple[list[Any], Value]  # the results, and the vector whose names they take


def _one(
    env: Environment, x: Value, _y: Value, f: Value, dots: LazyDots, progress: Value
) -> Mapped:
    items = as_elements(x)
    return mapped(env, items, f, dots, progress), items


def _two(env: Environment, x: Value, y: Value, f: Value, dots: LazyDots, progress: Value) -> Mapped:
    items = as_elements(x)
    return mapped_pairs(env, items, y, f, dots, progress), items


def _with_index(
    env: Environment, x: Value, _y: Value, f: Value, dots: LazyDots, progress: Value
) -> Mapped:
    return _two(env, x, indices_of(as_elements(x)), f, dots, progress)


def in_parallel(
    env: Environment, lists: Value, _y: Value, f: Value, dots: LazyDots, progress: Value
) -> Mapped:
    if not isinstance(lists, List):
        abort(f"`.l` must be a list, not {described(lists)}.")
    inputs = [as_elements(each, ".l") for each in lists.data]
    if not inputs:
        return [], None
    names = [name or None for name in names_of(lists) or [""] * len(inputs)]
    rows = in_step(
        inputs, [f".l${name}" if name else f".l[[{at}]]" for at, name in enumerate(names, 1)]
    )
    args = [
        make_call("[[", make_call("[[", Symbol(".l"), at + 1), Symbol("i"))
        for at in range(len(inputs))
    ]
    shown = Call(Symbol(".f"), (*args, DOTS), (*names, None))
    return indexed(
        rows, inputs[0], caller(mapper(f, env), shown, env, dots).across, progress
    ), inputs[0]


def collected(suffix: str, results: list[Any], source: Value, option: Value = None) -> Value:
    if suffix in KINDS:
        return named_like(typed(results, KINDS[suffix], source), source)
    items = named_like(results, source)
    if suffix == "vec":
        return simplified(items, True, option, "out")
    if suffix == "dfc":
        return invoke("dplyr::bind_cols", items)
    return invoke("dplyr::bind_rows", items, _id=option) if suffix in ("df", "dfr") else items


_FAMILIES = {
    ("map", "walk"): (".x", _one, "each element of `.x`"),
    ("map2", "walk2"): (".x, .y", _two, "each pair of elements of `.x` and `.y`"),
    ("pmap", "pwalk"): (
        ".l",
        in_parallel,
        "the first elements of the vectors in `.l`, then the second ones, and so on",
    ),
    ("imap", "iwalk"): (".x", _with_index, "each element of `.x` and its name or position"),
}
_RESULTS = {
    "": "a list", "lgl": "a logical vector", "int": "an integer vector", "dbl": "a double vector",
    "chr": "a character vector", "raw": "a raw vector", "vec": "a vector of their common type",
    "df": "the rows of a data frame", "dfr": "the rows of a data frame", "dfc": "the columns of a data frame",
    "walk": "nothing, for it gives its first argument back",
}  # fmt: skip
_OPTIONS = {"vec": ".ptype = NULL", "df": ".id = NULL", "dfr": ".id = NULL"}


def _declare(name: str, inputs: str, run: Callable[..., Mapped], over: str, suffix: str) -> None:
    def pairwise(
        ctx: Context,
        x: Value,
        y: Value,
        f: Value,
        dots: LazyDots,
        option: Value,
        progress: Value,
    ) -> Value:
        results = run(ctx.env, x, y, f, dots, progress)
        return Invisible(x) if suffix == "walk" else collected(suffix, *results, option)  # type: ignore[return-value]

    def single(
        ctx: Context, x: Value, f: Value, dots: LazyDots, option: Value, progress: Value
    ) -> Value:
        return pairwise(ctx, x, None, f, dots, option, progress)

    def plain_pairwise(
        ctx: Context, x: Value, y: Value, f: Value, dots: LazyDots, progress: Value
    ) -> Value:
        return pairwise(ctx, x, y, f, dots, None, progress)

    def plain_single(ctx: Context, x: Value, f: Value, dots: LazyDots, progress: Value) -> Value:
        return pairwise(ctx, x, None, f, dots, None, progress)

    option = _OPTIONS.get(suffix)
    forms: Any = (single, pairwise) if option else (plain_single, plain_pairwise)
    implementation = forms[run is _two]
    implementation.__doc__ = (
        f"Call `.f` on {over}; the results make {_RESULTS[suffix]}.\n\n"
        "`.f` is a function, a formula in `.x` and `.y`, or a path of names and positions to pluck.\n"
        "`.progress`, TRUE or a name, shows a bar once the work has taken two seconds."
    )
    builtin(f"{name}({inputs}, .f, ..., {option + ', ' if option else ''}.progress = FALSE)")(
        implementation
    )


for (_stem, _walker), (_inputs, _run, _over) in _FAMILIES.items():
    for _suffix in _RESULTS:
        _name = _walker if _suffix == "walk" else f"{_stem}_{_suffix}".rstrip("_")
        _declare(_name, _inputs, _run, _over, _suffix)
