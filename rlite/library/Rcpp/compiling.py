"""The functions that would compile C++."""

from __future__ import annotations

from rlite.engine import Context, Ignored, builtin
from rlite.values import Value, unsupported


@builtin("cppFunction(code, ...)")
@builtin("evalCpp(code, ...)")
@builtin('sourceCpp(file = "", ...)')
def compile_code(ctx: Context, _code: Ignored, _dots: Ignored) -> Value:
    """Stop with an error: rlite cannot compile C++."""
    unsupported(f"compiling C++ with {ctx.function.code.name}()")
