"""Blocks, branches, loops, assignment and `function`, as functions. Their rules are in the core."""

from __future__ import annotations

from rlite.engine import Promise, builtin, provides, special
from rlite.engine.core.building import run_control_word
from rlite.values import Call, Environment, Value

provides("{ if for while repeat break next return function <- = <<- && || switch quote missing")

_ASSIGNS = "Bind a name, or replace a part of what it holds. `<<-` looks in enclosing environments."
_WORDS = {
    "`{`(...)": "Evaluate each expression in turn; the value is that of the last.",
    "`if`(cond, cons.expr, alt.expr)": "Evaluate one of two branches.",
    "`for`(var, seq, expr)": "Evaluate `expr` with `var` set to each element of `seq`.",
    "`while`(cond, expr)": "Evaluate `expr` for as long as `cond` holds.",
    "`repeat`(expr)": "Evaluate `expr` until it breaks.",
    "`break`()": "Leave the innermost loop.",
    "`next`()": "Go on to the next round of the innermost loop.",
    "return(value)": "Leave the function with this value.",
    "`function`(arglist, expr)": "Make a function that is enclosed by the current environment.",
    "`<-`(x, value)": _ASSIGNS,
    "`=`(x, value)": _ASSIGNS,
    "`<<-`(x, value)": _ASSIGNS,
    "`&&`(x, y)": "Whether both hold; `y` is evaluated only if it matters.",
    "`||`(x, y)": "Whether either holds; `y` is evaluated only if it matters.",
    "missing(x)": "Whether the running function was called without this argument.",
    "quote(expr)": """The argument itself, unevaluated.

    > quote(x + 1)
    x + 1
    """,
    "switch(EXPR, ...)": """Evaluate the alternative with this name or number.

    An empty one falls through to the next.

    > switch("b", a = , b = "early", "late")
    [1] "early"
    """,
}


def _declare(signature: str, doc: str) -> None:
    name = signature.partition("(")[0].strip("`")

    def run(call: Call, env: Environment) -> Value:
        return run_control_word(name, call, env)

    run.__doc__ = doc
    special(signature)(run)


for _signature, _doc in _WORDS.items():
    _declare(_signature, _doc)


@builtin("`(`(x)", primitive=True)
def parentheses(x: Value) -> Value:
    """The value of `x`, made visible."""
    return x


@builtin("invisible(x = NULL)", visible=False, primitive=True)
def invisible(x: Value) -> Value:
    """Return `x` without having it printed."""
    return x


@builtin("`%||%`(x, y)")
def or_else(x: Value, fallback: Promise) -> Value:
    """`x`, unless it is NULL; then `y`."""
    return fallback.force() if x is None else x
