"""Quoting, injecting and evaluating, as R code asks for them."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    alias,
    apply_function,
    builtin,
    current,
    evaluate,
    invoke,
    match_function,
)
from rlite.engine.core.promises import find_dots
from rlite.library.rlang import functions, masks, quosures
from rlite.library.rlang.capturing import (
    capture,
    capture_dots,
    capture_variable,
    dynamic_dots,
    glued_name,
    injected,
)
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.quosures import Quosure, as_quosure, is_quosure, squashed
from rlite.syntax import Style, deparse_lines
from rlite.values import (
    DOTS,
    EMPTY_ENV,
    MISSING,
    Call,
    Environment,
    Foreign,
    List,
    Symbol,
    Value,
    as_flag,
    as_string,
    attr,
    character,
    coerce,
    is_character,
    length,
    make_call,
    make_list,
    names_of,
    unsupported,
    with_class,
)

Captured = list[tuple[str | None, Quosure]]
_DATA = Symbol(".data")


def _argument(arg: Promise) -> Quosure:
    if not isinstance(arg.expr, Symbol) or arg.env is None or arg.expr is MISSING:
        abort("`arg` must be a symbol")
    return capture_variable(arg.expr.name, arg.env)


def _arguments(ctx: Context, named: Value, empty: str = "trailing") -> Captured:
    """What the arguments of the calling function that are named here, `...` among them, hold."""
    captured: Captured = []
    for name, expr in zip(ctx.call.names, ctx.call.args, strict=True):
        if expr is DOTS:
            dots = find_dots(ctx.env)
            captured += capture_dots(LazyDots(dots.args, dots.names), ignore_empty=empty)
        elif not (name or "").startswith("."):
            captured.append((name, _argument(Promise(expr, ctx.env))))
        elif name in (".ignore_null", ".homonyms"):
            unsupported(f"the argument '{name}'")
    return _auto_named(captured, named)


def _auto_named(captured: Captured, named: Value) -> Captured:
    if named is None or not as_flag(named):
        return captured
    return [(name or quosure.label, quosure) for name, quosure in captured]


def _formula(quosure: Quosure) -> Call:
    return (
        quosure if isinstance(quosure.expr, Symbol | Call) else Quosure(quosure.expr, EMPTY_ENV)
    ).formula


def _code(quosure: Quosure) -> Value:
    return quosure.expr


def _symbol(x: Any) -> Value:
    x = x.expr if isinstance(x, Quosure) else x
    if isinstance(x, Symbol):
        return x
    if not is_character(x) or length(x) != 1:
        abort(f"Can't convert {described(x)} to a symbol.")
    return Symbol(text) if (text := as_string(x)) else MISSING


def _listed(captured: Captured, form: Any) -> List:
    return make_list(
        [form(quosure) for _, quosure in captured], names=[name or "" for name, _ in captured]
    )


def _quosures(captured: Captured) -> Value:
    return with_class(_listed(captured, _formula), "quosures", "list")


@builtin("quo(expr)")
def quo(expr: Promise) -> Value:
    """The code, with `!!` and `{{ }}` filled in, and the environment that it was written in."""
    return _formula(capture(expr))


@builtin("enquo(arg)")
def enquo(arg: Promise) -> Value:
    """The code that the caller gave for an argument, as a quosure."""
    return _formula(_argument(arg))


@builtin("expr(expr)")
def expr(code: Promise) -> Value:
    """The code, with `!!`, `!!!` and `{{ }}` filled in."""
    return code.value if code.env is None else injected(code.expr, code.env)


@builtin("enexpr(arg)")
def enexpr(arg: Promise) -> Value:
    """The code that the caller gave for an argument."""
    return _argument(arg).expr


@builtin("ensym(arg)")
def ensym(arg: Promise) -> Value:
    """The name or string that the caller gave for an argument, as a symbol."""
    return _symbol(_argument(arg))


@builtin('quos(..., .named = FALSE, .ignore_empty = c("trailing", "none", "all"))')
def quos(dots: LazyDots, named: Value, empty: Choice) -> Value:
    """A list of quosures of the arguments. `.named` names those that have no name."""
    return _quosures(_auto_named(capture_dots(dots, ignore_empty=empty), named))


@builtin('enquos(..., .named = FALSE, .ignore_empty = c("trailing", "none", "all"))')
def enquos(ctx: Context, _dots: Ignored, named: Value, empty: Choice) -> Value:
    """A list of quosures of what the caller gave for these arguments, or for `...`."""
    return _quosures(_arguments(ctx, named, empty))


@builtin('exprs(..., .named = FALSE, .ignore_empty = c("trailing", "none", "all"))')
def exprs(dots: LazyDots, named: Value, empty: Choice) -> Value:
    """A list of the code of the arguments."""
    return _listed(_auto_named(capture_dots(dots, ignore_empty=empty), named), _code)


@builtin('enexprs(..., .named = FALSE, .ignore_empty = c("trailing", "none", "all"))')
def enexprs(ctx: Context, _dots: Ignored, named: Value, empty: Choice) -> Value:
    """A list of the code that the caller gave for these arguments, or for `...`."""
    return _listed(_arguments(ctx, named, empty), _code)


@builtin("ensyms(..., .named = FALSE)")
def ensyms(ctx: Context, _dots: Ignored, named: Value) -> Value:
    """A list of the names or strings that the caller gave for these arguments, as symbols."""
    return _listed(_arguments(ctx, named), _symbol)


@builtin("sym(x)")
def sym(x: Value) -> Value:
    """A string as a symbol."""
    return _symbol(x)


@builtin("syms(x)")
def syms(x: Value) -> Value:
    """Strings as a list of symbols."""
    return make_list(map(_symbol, coerce(x, List).data), names=names_of(x))


@builtin("data_sym(x)")
def data_sym(x: Value) -> Value:
    """The code `.data$name`."""
    return make_call("$", _DATA, _symbol(x))


@builtin("data_syms(x)")
def data_syms(x: Value) -> Value:
    """A list of the code `.data$name` for each string."""
    return make_list(map(data_sym, coerce(x, List).data), names=names_of(x))


@builtin("eval_tidy(expr, data = NULL, env = caller_env())", visible=None)
def eval_tidy(ctx: Context, code: Value, data: Value, env: Environment | None = None) -> Value:
    """Evaluate code or a quosure with the columns of `data` in front of its variables."""
    return masks.eval_tidy(as_quosure(code, env or ctx.env), data)


@builtin("eval_bare(expr, env = parent.frame())", visible=None)
def eval_bare(ctx: Context, code: Value, env: Environment | None = None) -> Value:
    """Evaluate code in an environment."""
    return evaluate(code, env or ctx.env)


@builtin("as_data_mask(data)")
def as_data_mask(data: Value) -> Value:
    """The columns of `data` as a mask that `eval_tidy` can use many times."""
    return Foreign(masks.mask_of(data))


@builtin("inject(expr, env = caller_env())", visible=None)
def inject(ctx: Context, code: Promise, env: Environment | None = None) -> Value:
    """Fill in `!!` and `!!!`, and evaluate the result."""
    return evaluate(expr(code), env or ctx.env)


@builtin("exec(.fn, ..., .env = caller_env())", visible=None)
def exec_(ctx: Context, function: Value, dots: LazyDots, env: Environment | None = None) -> Value:
    """Call a function with arguments that `!!!` may splice in."""
    args, home = dynamic_dots(dots), env or ctx.env
    return apply_function(match_function(function, home), args.values, args.names, env=home)


@builtin("list2(...)")
def list2(dots: LazyDots) -> Value:
    """`list`, with `!!!`, `:=` and a trailing comma."""
    return dynamic_dots(dots).as_list()


@builtin('dots_list(..., .named = FALSE, .ignore_empty = c("trailing", "none", "all"))')
def dots_list(dots: LazyDots, named: bool, empty: Choice) -> Value:
    """Like `list2`, always with names. With `.named`, the code gives those that are lacking."""
    captured = capture_dots(dots, named, empty)
    for number, (_, quosure) in enumerate(captured, 1):
        if quosure.expr is MISSING:
            abort(f"Argument {number} can't be empty.")
    labels = [name or "" for name, _ in captured]
    values = dynamic_dots(dots)
    return make_list(
        values.values,
        names=labels if len(labels) == len(values) else [name or "" for name in values.names],
    )


@builtin("splice(x)")
def splice(x: Value) -> Value:
    """Mark a list for splicing into dynamic dots, as `!!!` does."""
    return with_class(List([x]), "rlang_box_splice", "rlang_box")


@builtin("`:=`(x, y)")
def define(_x: Ignored, _y: Ignored) -> Value:
    """Within dynamic dots, `name := value` gives an argument a computed name."""
    abort("`:=` can only be used within dynamic dots.")


@builtin("englue(x, env = caller_env())")
def englue(ctx: Context, template: str, env: Environment | None = None) -> Value:
    """Text with `{value}` and `{{ argument }}` filled in."""
    return glued_name(template, env or ctx.env)


def _opened(x: Value) -> Quosure:
    return (
        Quosure(x.args[0], attr(x, ".Environment"))
        if isinstance(x, Call) and is_quosure(x)
        else abort("`quo` must be a quosure")
    )


@builtin("new_quosure(expr, env = caller_env())")
def new_quosure(ctx: Context, code: Value, env: Environment | None = None) -> Value:
    """A quosure of this code and environment."""
    return Quosure(code, env or ctx.env).formula


@builtin("as_quosure(x, env = NULL)")
def to_quosure(x: Value, env: Environment | None) -> Value:
    """A formula or code as a quosure."""
    if isinstance(x, Call) and x.head == "~" and attr(x, ".Environment") is not None:
        return Quosure(x.args[-1], attr(x, ".Environment")).formula
    return Quosure(x, env or EMPTY_ENV).formula


@builtin("as_quosures(x, env, named = FALSE)")
def as_quosures(x: List, env: Value = None, named: bool = False) -> Value:
    """A list of formulas or code as a list of quosures."""
    home = env if isinstance(env, Environment) else None
    pairs = zip(names_of(x) or [None] * len(x), x.data, strict=True)
    return _quosures(
        _auto_named([(name, _opened(to_quosure(each, home))) for name, each in pairs], named)
    )


alias("new_quosures", "as_quosures")


@builtin("quo_get_expr(quo)")
def quo_get_expr(x: Value) -> Value:
    """A quosure's code."""
    return _opened(x).expr


@builtin("quo_get_env(quo)")
def quo_get_env(x: Value) -> Value:
    """A quosure's environment."""
    return _opened(x).env


@builtin("quo_set_expr(quo, expr)")
def quo_set_expr(x: Value, code: Value) -> Value:
    """A quosure with other code."""
    return Quosure(code, _opened(x).env).formula


@builtin("quo_set_env(quo, env)")
def quo_set_env(x: Value, env: Environment) -> Value:
    """A quosure with another environment."""
    return Quosure(_opened(x).expr, env).formula


@builtin("get_expr(x, default = x)")
def get_expr(x: Value, default: Value = MISSING) -> Value:
    """The code of a quosure or one-sided formula; else `default`."""
    return (
        x.args[0]
        if isinstance(x, Call) and x.head == "~" and len(x.args) == 1
        else x
        if default is MISSING
        else default
    )


@builtin("quo_squash(quo, warn = FALSE)")
def quo_squash(x: Value, _warn: Unsupported) -> Value:
    """The code of a quosure, and of those within it, without their environments."""
    return squashed(x)


@builtin("quo_is_missing(quo)")
def quo_is_missing(x: Value) -> Value:
    """Whether the quosure is of an argument that was left out."""
    return _opened(x).is_missing


@builtin("quo_is_null(quo)")
def quo_is_null(x: Value) -> Value:
    """Whether the quosure's code is NULL."""
    return _opened(x).is_null


@builtin("quo_is_symbol(quo, name = NULL)")
def quo_is_symbol(x: Value, name: Value) -> Value:
    """Whether the quosure's code is a name, or this name."""
    return invoke("rlang::is_symbol", _opened(x).expr, name) if not _opened(x).is_missing else True


@builtin("quo_is_call(quo, name = NULL, n = NULL, ns = NULL)")
def quo_is_call(x: Value, name: Value, count: Value, package: Value) -> Value:
    """Whether the quosure's code is a call, as `is_call` tests it."""
    return not _opened(x).is_missing and invoke(
        "rlang::is_call", _opened(x).expr, name, count, package
    )


@builtin("as_label(x)")
def as_label(x: Value = MISSING) -> Value:
    """A short text that names some code or a value."""
    return quosures.as_label(x)


alias("quo_name", "as_label")
alias("expr_name", "as_label")


@builtin("as_name(x)")
def as_name(x: Value) -> Value:
    """A symbol, or a quosure of one, as a string."""
    x = squashed(x)
    if not isinstance(x, Symbol) and not (is_character(x) and length(x) == 1):
        abort(f"Can't convert {described(x)} to a string.")
    return as_string(x)


alias("as_string", "as_name")


@builtin("expr_text(expr, width = 60L, nlines = Inf)")
def expr_text(x: Value, width: int, most: float) -> Value:
    """Code as one text, of `nlines` lines at most."""
    lines = deparse_lines(squashed(x), Style(cutoff=width))
    return "\n".join([*lines[: max(int(most) - 1, 0)], "..."] if len(lines) > most else lines)


alias("quo_text", "expr_text")


def _shown(x: Any) -> str:
    quoted: list[str] = []

    def hidden(node: Any) -> Any:
        if is_quosure(node):
            inner = _shown(node.args[0])
            is_operation = (
                isinstance(node.args[0], Call) and not (node.args[0].head or "a")[0].isalpha()
            )
            quoted.append(f"(^{inner})" if is_operation and node is not x else f"^{inner}")
            return Symbol(f".quosure{len(quoted)}.")
        return (
            Call(node.fn, list(map(hidden, node.args)), node.names)
            if isinstance(node, Call)
            else node
        )

    text = "\n".join(deparse_lines(hidden(x), Style(cutoff=500)))
    for number, inner in enumerate(quoted, 1):
        text = text.replace(f".quosure{number}.", inner)
    return text


@builtin('expr_deparse(x, ..., width = peek_option("width"))')
def expr_deparse(x: Value, _dots: Ignored, _width: Unsupported = None) -> Value:
    """Code as lines of text, with `^` before each quosure."""
    return character(_shown(x).split("\n"))


@builtin("expr_print(x, ...)")
def expr_print(x: Value, _dots: Ignored) -> Invisible:
    """Print code, with `^` before each quosure."""
    current().write(_shown(x) + "\n")
    return Invisible(x)


@builtin("qq_show(expr)")
def qq_show(code: Promise) -> Invisible:
    """Print code with `!!`, `!!!` and `{{ }}` filled in."""
    return expr_print(expr(code), None)


@builtin("print.quosure(x, ...)")
def print_quosure(x: Value, _dots: Ignored) -> Invisible:
    """Show the code and the environment."""
    env = _opened(x).env
    where = (
        "global"
        if env is current().global_env
        else "empty"
        if env is EMPTY_ENV
        else env.label[14:-1]
    )
    current().write(f"<quosure>\nexpr: {_shown(x)}\nenv:  {where}\n")
    return Invisible(x)


@builtin("print.quosures(x, ...)")
def print_quosures(x: List, _dots: Ignored) -> Invisible:
    """Show each quosure."""
    current().write("<list_of<quosure>>\n\n")
    invoke("print", with_class(x))
    return Invisible(x)


@builtin("`[.quosures`(x, i)")
def subset_quosures(x: List, index: Value) -> Value:
    """Some of the quosures."""
    return with_class(invoke("[", with_class(x), index), "quosures", "list")


@builtin("parse_exprs(x)")
def parse_exprs(x: Value) -> Value:
    """The code in some texts, as a list."""
    return invoke("as.list", invoke("parse", text=x, keep_source=False))


@builtin("parse_expr(x)")
def parse_expr(x: Value) -> Value:
    """The one piece of code in a text."""
    found = coerce(parse_exprs(x), List).data
    return (
        found[0]
        if len(found) == 1
        else abort(f"`x` must contain exactly 1 expression, not {len(found)}.")
    )


@builtin("parse_quo(x, env)")
def parse_quo(x: Value, env: Environment) -> Value:
    """The one piece of code in a text, as a quosure."""
    return Quosure(parse_expr(x), env).formula


@builtin("as_function(x, env = global_env(), ..., arg = caller_arg(x), call = caller_env())")
def as_function(
    x: Value,
    env: Environment | None = None,
    _dots: Ignored = None,
    _arg: Ignored = None,
    _call: Ignored = None,
) -> Value:
    """A function, from a function, its name, or a formula in `.x` and `.y`."""
    return functions.as_function(x, env)


alias("as_closure", "as_function")
