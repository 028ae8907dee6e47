"""rlang's errors, warnings and messages, written with inline markup."""

from __future__ import annotations

from rlite.engine import Context, LazyDots, builtin, invoke, provides
from rlite.library.cli.layout import filled_bullets, paragraphs
from rlite.library.rlang.signalling import blamed_call
from rlite.values import MISSING, Environment, Value

provides("format_error format_warning format_message")


def _formatted(message: Value, env: Environment, heading: str) -> str:
    return paragraphs(filled_bullets(message, env), heading)


@builtin("cli_abort(message, ..., call = .envir, .envir = parent.frame(), .frame = .envir)")
def cli_abort(
    ctx: Context,
    message: Value,
    dots: LazyDots,
    call: Value = MISSING,
    env: Environment | None = None,
    frame: Value = MISSING,
) -> Value:
    """Signal an error whose lines have inline markup. `...` goes to `rlang::abort`."""
    env = env or ctx.env
    blamed = next(each for each in (call, frame, env) if each is not MISSING)
    return invoke(
        "rlang::abort", _formatted(message, env, "Error: "), dots, call=blamed_call(ctx, blamed)
    )


@builtin("cli_warn(message, ..., .envir = parent.frame())", visible=False)
def cli_warn(ctx: Context, message: Value, dots: LazyDots, env: Environment | None = None) -> Value:
    """Signal a warning whose lines have inline markup. `...` goes to `rlang::warn`."""
    return invoke("rlang::warn", _formatted(message, env or ctx.env, ""), dots)


@builtin("cli_inform(message, ..., .envir = parent.frame())", visible=False)
def cli_inform(
    ctx: Context, message: Value, dots: LazyDots, env: Environment | None = None
) -> Value:
    """Signal a message whose lines have inline markup. `...` goes to `rlang::inform`."""
    return invoke("rlang::inform", _formatted(message, env or ctx.env, ""), dots)


def _declare_format(kind: str, heading: str) -> None:
    def format_condition(ctx: Context, message: Value, env: Environment | None = None) -> Value:
        return _formatted(message, env or ctx.env, heading)

    format_condition.__doc__ = (
        f"The text for `{kind}` conditions, with markup and bullets filled in."
    )
    builtin(f"format_{kind}(message, .envir = parent.frame())")(format_condition)


for _kind, _heading in {"error": "Error: ", "warning": "", "message": ""}.items():
    _declare_format(_kind, _heading)
