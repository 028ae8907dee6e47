"""Environments, and the variables in them."""

from __future__ import annotations

import collections
import functools

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    alias,
    apply_function,
    builtin,
    caller,
    current,
    invoke,
)
from rlite.engine.core.promises import DotsBinding
from rlite.engine.core.signals import missing_argument
from rlite.engine.packages import SearchEnvironment
from rlite.library.base.language.call_stack import frame_at
from rlite.values import (
    EMPTY_ENV,
    MISSING,
    Closure,
    Environment,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_int,
    as_string,
    as_strings,
    attr,
    character,
    coerce,
    integer,
    is_character,
    is_numeric,
    length,
    make_list,
    names_of,
    record,
    type_of,
    unbox,
    warn,
    with_attr,
)
from rlite.values.collation import collation_key
from rlite.values.formal import unwrapped


@builtin("globalenv()", primitive=True)
def globalenv() -> Value:
    """The workspace."""
    return current().global_env


@builtin("emptyenv()", primitive=True)
def emptyenv() -> Value:
    """The environment at the end of every chain of enclosures."""
    return EMPTY_ENV


@builtin("baseenv()", primitive=True)
def baseenv() -> Value:
    """The environment of the base package."""
    return current().base_env


@builtin("new.env(hash = TRUE, parent = parent.frame(), size = 29L)")
def new_env(
    ctx: Context, hashed: bool, parent: Environment | None = None, size: float = 29
) -> Value:
    """A new, empty environment. Unlike other values, it is changed in place."""
    return _new_environment(parent or ctx.env, hashed, size)


def _new_environment(parent: Environment, hashed: bool, size: float) -> Environment:
    env = Environment(parent)
    env.table_size = (int(size) if 0 < size < 2**31 else 0) if hashed else -1
    return env


@builtin("env.profile(env)")
def environment_profile(env: Environment) -> Value:
    """How an environment is stored. Here each variable has a slot to itself."""
    size = len(env.vars)
    return record({"size": size, "nchains": size, "counts": integer([1] * size)})


@builtin("environment(fun = NULL)")
def environment(ctx: Context, fun: Value) -> Value:
    """The enclosure of a function or formula; with no argument, the current environment."""
    if fun is None:
        return ctx.env
    if isinstance(fun, Closure):
        return fun.env
    if type_of(fun) == "closure" and isinstance(fun, Function):
        package = fun.code.module.split(".")[2:3]
        known = package and ctx.session.library.has_package(package[0])
        return ctx.session.namespace(package[0]) if known else ctx.session.library_env
    return attr(fun, ".Environment")


@builtin("`environment<-`(fun, value)", primitive=True)
def set_environment(fun: Value, value: Environment | None) -> Value:
    """The function or formula with another enclosure."""
    if isinstance(fun, Closure) and value is not None:
        return Closure(fun.code, value, fun.attrs)
    if isinstance(fun, Function):
        if value is None:
            raise RError("use of NULL environment is defunct")
        return fun
    return with_attr(fun, ".Environment", value)


@builtin("parent.env(env)")
def parent_env(env: Environment) -> Value:
    """The enclosure of an environment."""
    if env.parent is None:
        raise RError("the empty environment has no parent")
    return env.parent


@builtin("`parent.env<-`(env, value)")
def set_parent_env(env: Environment, value: Environment) -> Value:
    """Change the enclosure of an environment."""
    if env is EMPTY_ENV or env in value.chain():
        raise RError("can not set parent of the empty environment, or make a cycle of parents")
    env.parent = value
    if env.is_watched:
        current().forget_lookups()
    return env


@builtin("environmentName(env)")
def environment_name(env: Value) -> Value:
    """The name of a package's or a special environment; otherwise ""."""
    if not isinstance(env, Environment):
        return character([])
    if isinstance(env, SearchEnvironment):
        return env.name.removeprefix("namespace:").removeprefix(
            "package:" * (env is current().base_env)
        )
    names = {current().global_env: "R_GlobalEnv", EMPTY_ENV: "R_EmptyEnv"}
    return names.get(env) or attr(env, "name") or ""


@builtin('topenv(envir = parent.frame(), matchThisEnv = getOption("topLevelEnvironment"))')
def topenv(ctx: Context, envir: Environment | None = None, wanted: Value = None) -> Value:
    """The first enclosing environment that is the workspace or a package."""
    stops = (wanted, ctx.session.global_env)
    chain = (envir or ctx.env).chain()
    return next((e for e in chain if e in stops or isinstance(e, SearchEnvironment)), stops[1])


def to_environment(x: Value, here: Environment) -> Environment:
    """R's `as.environment`: a position or name on the search path, a list, or an environment."""
    session, x = current(), unwrapped(x)
    if isinstance(x, Environment):
        return x
    if isinstance(x, List):
        return _filled(_new_environment(EMPTY_ENV, len(x) > 100, len(x)), x)
    path = [session.global_env, *session.search_path()]
    if is_numeric(x):
        position = as_int(x)
        if position == -1:
            return here
        if not 1 <= position <= len(path):
            raise RError("invalid 'pos' argument")
        return path[position - 1]
    if not is_character(x):
        raise RError(
            "using 'as.environment(NULL)' is defunct"
            if x is None
            else "invalid object for 'as.environment'"
        )
    for env in path:
        if getattr(env, "name", ".GlobalEnv") == as_string(x):
            return env
    raise RError(f'no item called "{as_string(x)}" on the search list')


@builtin("as.environment(x)", dispatch=True, primitive=True)
def as_environment(ctx: Context, x: Value) -> Value:
    """The environment that a list, a position or a name on the search path stands for."""
    return to_environment(x, ctx.env)


def _place(ctx: Context, position: Value, envir: Value) -> Environment:
    if envir is MISSING:
        return to_environment(position, ctx.env)
    if is_numeric(envir):
        return frame_at(as_int(envir), ctx.env)
    if not isinstance(envir := unwrapped(envir), Environment):
        raise RError("invalid 'envir' argument")
    return envir


def _has_mode(value: Value, mode: str) -> bool:
    if mode in ("numeric", "double", "integer"):
        return type_of(value) in ("double", "integer")
    return (
        isinstance(value, Function)
        if mode == "function"
        else mode in (type_of(value), invoke("mode", value))
    )


def _home(
    name: Value, env: Environment, mode: str, inherits: bool
) -> tuple[str, Environment | None]:
    if not isinstance(name, Symbol) and (
        not is_character(name) or not length(name) or not as_string(name)
    ):
        raise RError("invalid first argument")
    if length(name) > 1:
        raise RError("first argument has length > 1")
    text = as_string(name)
    for scope in env.chain() if inherits else (env,):
        if text in scope.vars and (mode == "any" or _has_mode(scope.get(text), mode)):
            return text, scope
    return text, None


@builtin('get(x, pos = -1L, envir = as.environment(pos), mode = "any", inherits = TRUE)')
def get(
    ctx: Context,
    x: Value,
    pos: Value,
    envir: Value = MISSING,
    mode: str = "any",
    inherits: bool = True,
) -> Value:
    """The value of the variable with this name."""
    name, home = _home(x, _place(ctx, pos, envir), mode, inherits)
    if home is None:
        raise RError(
            f"object '{name}' "
            + ("not found" if mode == "any" else f"of mode '{mode}' was not found")
        )
    if home.vars[name] is MISSING:
        raise missing_argument(name)
    return home.get(name)


@builtin('get0(x, envir = pos.to.env(-1L), mode = "any", inherits = TRUE, ifnotfound = NULL)')
def get0(
    ctx: Context,
    x: Value,
    envir: Value = MISSING,
    mode: str = "any",
    inherits: bool = True,
    fallback: Value = None,
) -> Value:
    """The value of the variable with this name, or `ifnotfound`."""
    name, home = _home(x, _place(ctx, -1, envir), mode, inherits)
    return fallback if home is None else home.get(name)


@builtin('mget(x, envir = as.environment(-1L), mode = "any", ifnotfound, inherits = FALSE)')
def mget(
    ctx: Context,
    x: Value,
    envir: Value = MISSING,
    mode: str = "any",
    fallback: Value = MISSING,
    inherits: bool = False,
) -> Value:
    """A list of the variables with these names."""
    env, values = _place(ctx, -1, envir), []
    for at, wanted in enumerate(as_strings(x)):
        name, home = _home(wanted, env, mode, inherits)
        if home is not None:
            values.append(home.get(name))
        elif fallback is MISSING:
            raise RError(f"value for \u2018{name}\u2019 not found", None)
        else:
            stand_in = coerce(fallback, List).data[at % length(fallback)]
            values.append(
                apply_function(stand_in, [name]) if isinstance(stand_in, Function) else stand_in
            )
    return make_list(values, names=as_strings(x))


@builtin(
    'exists(x, where = -1, envir = as.environment(where), frame, mode = "any", inherits = TRUE)'
)
def exists(
    ctx: Context,
    x: Value,
    where: Value,
    envir: Value = MISSING,
    frame: int | None = None,
    mode: str = "any",
    inherits: bool = True,
) -> Value:
    """Whether there is a variable with this name."""
    env = _place(ctx, where, envir) if frame is None else frame_at(frame, ctx.env)
    return _home(x, env, mode, inherits)[1] is not None


@builtin(
    "assign(x, value, pos = -1, envir = as.environment(pos), inherits = FALSE, immediate = TRUE)",
    visible=False,
)
def assign(
    ctx: Context,
    x: Value,
    value: Value,
    pos: Value,
    envir: Value = MISSING,
    inherits: bool = False,
    _immediate: Ignored = None,
) -> Value:
    """Bind the variable with this name."""
    if not is_character(x) or not length(x):
        raise RError("invalid first argument")
    if length(x) > 1:
        warn("only the first element is used as variable name")
    env, name = _place(ctx, pos, envir), as_string(x)
    ((env.where(name) or ctx.session.global_env) if inherits else env).set(name, value)
    return value


@functools.lru_cache(1 << 14)
def _pjw_hash(name: str) -> int:
    """Weinberger's hash, from Aho, Sethi and Ullman's "Compilers"."""
    value = 0
    for byte in name.encode(errors="surrogateescape"):
        value = (value << 4) + byte & 0xFFFFFFFF
        high = value & 0xF0000000
        value = (value ^ high >> 24) & ~high
    return value


def _in_hash_order(names: list[str], size: int) -> list[str]:
    """The order in which GNU R lists variables made in this order, so that scripts print alike."""
    chains = collections.defaultdict[int, list[str]](list)

    def listed() -> list[str]:
        return [name for slot in sorted(chains) for name in reversed(chains[slot])]

    load = 0
    for name in names:
        if load >= int(0.85 * size):
            earlier, size = listed(), int(size * 1.2) + 1
            chains.clear()
            for each in earlier:
                chains[_pjw_hash(each) % size].append(each)
            load = len(chains)
        load += 1
        chains[_pjw_hash(name) % size].append(name)
    return listed()


def variable_names(env: Environment, *, everything: bool, ordered: bool = True) -> list[str]:
    names = [name for name in env.vars if everything or not name.startswith(".")]
    if ordered:
        return sorted(names, key=collation_key)
    if not env.layout.is_frame:
        return names[::-1] if env.table_size < 0 else _in_hash_order(names, env.table_size or 29)
    formals = list(env.layout.places)[: env.layout.formal_count]
    return [name for name in reversed(names) if name not in formals] + [
        name for name in names if name in formals
    ]


@builtin(
    "ls(name, pos = -1L, envir = as.environment(pos), all.names = FALSE, pattern, sorted = TRUE)"
)
def ls(
    ctx: Context,
    name: Value = MISSING,
    pos: Value = -1,
    envir: Value = MISSING,
    everything: bool = False,
    pattern: str | None = None,
    ordered: bool = True,
) -> Value:
    """The names of the variables in an environment.

    > b <- 1; a <- 2
    > ls()
    [1] "a" "b"
    """
    env = _place(ctx, pos if name is MISSING else name, envir)
    names = character(variable_names(env, everything=everything, ordered=ordered))
    return names if pattern is None else invoke("grep", pattern, names, value=True)


alias("objects", "ls")


@builtin("rm(..., list = character(), pos = -1, envir = as.environment(pos), inherits = FALSE)")
def rm(
    ctx: Context,
    dots: LazyDots,
    listed: Value = None,
    pos: Value = -1,
    envir: Value = MISSING,
    inherits: bool = False,
) -> Invisible:
    """Remove variables."""
    if not all(isinstance(expr, Symbol | str) for expr in dots.exprs):
        raise RError("... must contain names or character strings")
    if listed is not None and not is_character(listed):
        raise RError("invalid first argument")
    env = _place(ctx, pos, envir)
    for name in filter(None, [*as_strings(listed), *map(as_string, dots.exprs)]):
        home = _home(name, env, "any", inherits)[1]
        if home is None:
            warn(f"object '{name}' not found")
        else:
            home.remove(name)
    return Invisible()


alias("remove", "rm")


@builtin(
    "list2env(x, envir = NULL, parent = parent.frame(), hash = (length(x) > 100), size = max(29L, length(x)))"
)
def list2env(
    ctx: Context,
    x: List,
    envir: Environment | None,
    parent: Environment | None = None,
    hashed: bool | None = None,
    size: float | None = None,
) -> Environment:
    """Bind the elements of a list in an environment, by default a new one."""
    hashed = len(x) > 100 if hashed is None else hashed
    return _filled(envir or _new_environment(parent or ctx.env, hashed, size or max(29, len(x))), x)


def _filled(env: Environment, items: List) -> Environment:
    if len(items) and names_of(items) is None:
        raise RError("names(x) must be a character vector of the same length as x")
    for name, value in items.items():
        if not name:
            raise RError("attempt to use zero-length variable name")
        env.set(name, unbox(value))
    return env


@builtin("as.list.environment(x, all.names = FALSE, sorted = FALSE, ...)")
def environment_as_list(
    x: Environment, everything: bool, ordered: bool, _dots: Ignored = None
) -> List:
    """The variables of an environment, as a list."""
    names = variable_names(x, everything=everything, ordered=ordered)
    names = [name for name in names if not isinstance(x.vars[name], DotsBinding)]
    return make_list([x.get(name) for name in names], names=names or None)


@builtin("eapply(env, FUN, ..., all.names = FALSE, USE.NAMES = TRUE)")
def eapply(
    ctx: Context,
    env: Environment,
    function: Function,
    dots: LazyDots,
    everything: bool,
    use_names: bool,
) -> Value:
    """Apply a function to each variable of an environment."""
    items, apply = (
        environment_as_list(env, everything, False),
        caller(function, "FUN(X[[i]], ...)", ctx.env, dots),
    )
    return List([apply(value) for value in items.data], items.attrs if use_names else None)
