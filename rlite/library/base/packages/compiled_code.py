"""A package's C and Fortran. rlite has no compiler: a routine without a stand-in fails by name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rlite.engine import Context, Ignored, Invisible, LazyDots, Promise, builtin, current
from rlite.engine.core.signals import make_condition
from rlite.syntax import deparse
from rlite.values import List, RError, Symbol, Value, as_string, box, is_character

COMPILED_CODE_ERROR = "compiledCodeError"


class _Reported(set[str]):
    is_muted = False


@contextmanager
def unreported() -> Iterator[None]:
    """For a caller that deals with the error of a compiled routine itself."""
    reported = current().state(_Reported)
    before, reported.is_muted = reported.is_muted, True
    try:
        yield
    finally:
        reported.is_muted = before


@builtin(".Call(.NAME, ...)", primitive=True)
@builtin(".Call.graphics(.NAME, ...)", primitive=True)
@builtin(".External(.NAME, ...)", primitive=True)
@builtin(".External2(.NAME, ...)", primitive=True)
@builtin(".External.graphics(.NAME, ...)", primitive=True)
@builtin(".C(.NAME, ...)", primitive=True)
@builtin(".Fortran(.NAME, ...)", primitive=True)
def call_routine(ctx: Context, routine: Promise, dots: LazyDots) -> Value:
    """Run rlite's stand-in for a package's compiled routine, or stop with an error that names it."""
    from rlite.library.base.packages.routines import ROUTINES  # it loads several solvers

    is_unbound = isinstance(routine.expr, Symbol) and not ctx.env.where(routine.expr.name)
    value = None if is_unbound else routine.force()
    name = as_string(value) if is_character(value) else deparse(routine.expr)
    home = ctx.env.where(".packageName")
    package = as_string(home.get(".packageName")) if home else ""
    if stand_in := ROUTINES.get(package, {}).get(name.strip("`")):
        return stand_in(*[box(arg.force()) for arg in dots.without("PACKAGE", "NAOK").args])
    owner = f" of package ‘{package}’" if home else ""
    message, session = f"rlite cannot run the compiled routine '{name}'{owner}", ctx.session
    # A package may catch the error and go on with NA, so the user is told in any case, once.
    reported = session.state(_Reported)
    if session.handlers and not reported.is_muted and message not in reported:
        reported.add(message)
        session.pending_warnings.append(make_condition(message, None, "simpleWarning", "warning"))
        session.warning_count += 1
    raise RError(message, classes=(COMPILED_CODE_ERROR,))


@builtin("getNativeSymbolInfo(name, PACKAGE, unlist = TRUE, withRegistrationInfo = FALSE)")
@builtin("dyn.load(x, local = TRUE, now = TRUE, ...)")
def load_shared_object(name: str, _a: Ignored, _b: Ignored, _c: Ignored) -> Value:
    """Stop with an error: rlite cannot load C or Fortran."""
    raise RError(f"rlite cannot load the compiled code '{name}'", classes=(COMPILED_CODE_ERROR,))


@builtin("library.dynam(chname, ...)")
@builtin("library.dynam.unload(chname, ...)")
@builtin("dyn.unload(x, ...)")
def leave_unloaded(_name: Ignored, _dots: Ignored) -> Invisible:
    """Do nothing: a package's compiled routines fail when they are called, and no sooner."""
    return Invisible()


@builtin("getLoadedDLLs()")
def loaded_libraries() -> Value:
    """An empty list, since rlite loads no compiled code of packages."""
    return List([])


@builtin('is.loaded(symbol, PACKAGE = "", type = "")')
def is_loaded(_symbol: Ignored, _package: Ignored, _kind: Ignored) -> bool:
    """FALSE, since rlite loads no compiled routines."""
    return False
