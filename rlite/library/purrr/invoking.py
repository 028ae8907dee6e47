"""Superseded ways of calling functions, which older scripts still use."""

from __future__ import annotations

from rlite.engine import (
    Context,
    Dots,
    LazyDots,
    apply_function,
    builtin,
    evaluate,
    invoke,
    match_function,
    provides,
)
from rlite.library.purrr.elements import as_elements, in_step
from rlite.library.purrr.lists import items_of
from rlite.library.purrr.mapping import collected
from rlite.library.rlang.conditions import abort
from rlite.values import Environment, Function, List, Value, is_call_to, unbox

provides(
    "invoke_map invoke_map_lgl invoke_map_int invoke_map_dbl invoke_map_chr invoke_map_raw "
    "invoke_map_df invoke_map_dfr invoke_map_dfc"
)


@builtin("invoke(.f, .x = NULL, ..., .env = NULL)")
def invoke_with(ctx: Context, f: Value, x: Value, dots: LazyDots, env: Environment | None) -> Value:
    """Call `.f` with the arguments in the list `.x`, and then those in `...`."""
    items, home = items_of(x), env or ctx.env
    args, names = [value for _, value in items], [name or None for name, _ in items]
    return apply_function(
        match_function(f, home), [*args, *dots.args], [*names, *dots.names], env=home
    )


def _declare(suffix: str) -> None:
    def invoke_map(
        ctx: Context, f: Value, x: Value, dots: LazyDots, env: Environment | None
    ) -> Value:
        """Call each function in `.f` with the matching list of arguments in `.x`."""
        functions = List([f]) if isinstance(f, Function) else as_elements(f, ".f")
        rows = in_step([functions, as_elements(x)], (".f", ".x"))
        return collected(
            suffix, [invoke_with(ctx, each, args, dots, env) for each, args in rows], functions
        )

    builtin(f"{f'invoke_map_{suffix}'.rstrip('_')}(.f, .x = list(NULL), ..., .env = NULL)")(
        invoke_map
    )


for _suffix in ("", "lgl", "int", "dbl", "chr", "raw", "df", "dfr", "dfc"):
    _declare(_suffix)


@builtin("rerun(.n, ...)")
def rerun(count: int, dots: LazyDots) -> Value:
    """Evaluate the code in `...` afresh `.n` times."""

    def once() -> Value:
        values = [
            arg.value if arg.env is None else evaluate(arg.expr, arg.env) for arg in dots.args
        ]
        return (
            values[0]
            if len(values) == 1 and not dots.names[0]
            else Dots(values, dots.names).as_list()
        )

    return List([once() for _ in range(count)])


@builtin("when(., ...)")
def when(ctx: Context, x: Value, dots: LazyDots) -> Value:
    """The right side of the first `condition ~ action` that holds for `.`. Named arguments are variables."""
    pairs = list(zip(dots.names, dots.args, strict=True))
    scope = Environment(ctx.env, {".": x, **{name: arg for name, arg in pairs if name}})
    cases = [arg.expr for name, arg in pairs if not name]
    if not cases:
        abort("At least one matching condition is needed.")
    for case in cases:
        sides = case.args if is_call_to(case, "~") else (case,)
        if len(sides) == 1 or unbox(evaluate(sides[0], scope)) is True:
            return evaluate(sides[-1], scope)
    return None


@builtin("rbernoulli(n, p = 0.5)")
def rbernoulli(count: Value, p: Value) -> Value:
    """`n` logical values, each TRUE with probability `p`."""
    return invoke(">", invoke("runif", count), invoke("-", 1.0, p))


@builtin("rdunif(n, b, a = 1)")
def rdunif(count: Value, b: float, a: float) -> Value:
    """`n` whole numbers from `a` to `b`, all equally likely."""
    return invoke("+", invoke("sample", abs(b - a) + 1, count, replace=True), min(a, b) - 1)
