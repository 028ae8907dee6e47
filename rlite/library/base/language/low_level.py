"""The low-level forms of common functions, which packages call for speed or to avoid dispatch."""

from __future__ import annotations

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Promise,
    Subscripts,
    Unsupported,
    apply_function,
    builtin,
    current,
    generic,
    invoke,
    variable,
)
from rlite.library.base.language.environments import to_environment
from rlite.values import (
    Environment,
    Function,
    List,
    RError,
    Value,
    Vector,
    as_string,
    as_strings,
    attr,
    character,
    inherits,
    is_character,
    is_object,
    length,
    record,
    with_attr,
)


def _without_class(x: Value) -> Value:
    return with_attr(x, "class", None) if isinstance(x, Vector) and is_object(x) else x


@builtin(".subset(x, ...)", primitive=True)
def plain_subset(x: Value, subscripts: Subscripts) -> Value:
    """`x[...]`, whatever methods the class of `x` has."""
    plain = _without_class(x)
    if not isinstance(plain, Vector | None):
        raise RError(f"object of type '{invoke('typeof', x)}' is not subsettable")
    return apply_function("[", [plain, *subscripts.values], [None, *subscripts.names])


@builtin(".subset2(x, ...)", primitive=True)
def plain_element(x: Value, subscripts: Subscripts) -> Value:
    """`x[[...]]`, whatever methods the class of `x` has.

    > .subset2(women, "height")[1]
    [1] 58
    """
    if isinstance(x, Environment):
        if len(subscripts) != 1 or not is_character(subscripts.values[0]):
            raise RError("wrong arguments for subsetting an environment")
        return x.get(as_string(subscripts.values[0]))
    return apply_function("[[", [_without_class(x), *subscripts.values], [None, *subscripts.names])


@builtin(".mapply(FUN, dots, MoreArgs)")
def plain_mapply(function: Function, lists: List, more: Value) -> Value:
    """`mapply` over the elements of the list `dots`, with neither names nor simplifying."""
    spread = Dots(list(lists.data), tuple(name or None for name, _ in lists.items()))
    return invoke("mapply", spread, FUN=function, MoreArgs=more, SIMPLIFY=False, USE_NAMES=False)


@builtin(".makeMessage(..., domain = NULL, appendLF = FALSE)")
def make_message(dots: Dots, _domain: Ignored, newline: bool) -> str:
    """The text that `message` would make of these pieces."""
    pieces = [text for each in dots.values for text in as_strings(invoke("as.character", each))]
    return "".join("NA" if text is None else text for text in pieces) + "\n" * newline


@builtin("`.rowNamesDF<-`(x, make.names = FALSE, value)")
def set_row_names(x: Value, make_names: Value, value: Value) -> Value:
    """Set a data frame's row names. If they are not valid, `make.names` = TRUE mends them, NA drops them."""
    if make_names is not False and value is not None:
        is_valid = not (invoke("anyNA", value) or invoke("anyDuplicated", value))
        if not is_valid:
            value = invoke("make.names", value, unique=True) if make_names is True else None
    return invoke("row.names<-", x, value=value)


@builtin("pos.to.env(x)", primitive=True)
def position_to_environment(ctx: Context, position: int) -> Value:
    """The environment at this place on the search path; -1 is the caller's."""
    return to_environment(position, ctx.env)


@builtin(
    "sys.source(file, envir = baseenv(), chdir = FALSE, keep.source = FALSE, "
    "keep.parse.data = FALSE, toplevel.env = as.environment(envir))"
)
def source_into(
    file: str, env: Environment, chdir: bool, keep: bool, _data: Ignored, _top: Ignored
) -> Invisible:
    """Run the R code of a file in an environment, printing nothing."""
    invoke("source", file, local=env, chdir=chdir, keep_source=keep)
    return Invisible()


@builtin("dontCheck(x)", visible=None)
@builtin("allowInterrupts(expr)", visible=None)
def evaluated(expr: Promise) -> Value:
    """The value of the argument."""
    current().visible = True
    return expr.force()


@builtin("declare(...)", primitive=True)
def declare(_dots: Ignored) -> Invisible:
    """Do nothing: a place for hints to tools that read code."""
    return Invisible()


@builtin("isRestart(x)")
def is_restart(x: Value) -> bool:
    """Whether this is a restart."""
    return inherits(x, "restart")


@builtin("importIntoEnv(impenv, impnames, expenv, expnames)")
def copy_bindings(target: Environment, new: Value, source: Environment, old: Value) -> Invisible:
    """Bind variables of one environment in another, under the names `impnames`."""
    if length(new) != length(old):
        raise RError("length of import and export names must match")
    for local, name in zip(as_strings(new), as_strings(old), strict=True):
        target.set(local, source.lookup(name))
    return Invisible()


@builtin("conflicts(where = search(), detail = FALSE)")
def conflicts(places: Value, detail: bool) -> Value:
    """The names that are bound more than once on the search path; with `detail`, place by place."""
    here = current().global_env
    listed = {x: as_strings(invoke("ls", to_environment(x, here))) for x in as_strings(places)}
    everything = character([name for names in listed.values() for name in names])
    repeated = invoke("[", everything, invoke("duplicated", everything))
    if not detail:
        return repeated
    twice = set(as_strings(repeated))
    found = {place: [name for name in names if name in twice] for place, names in listed.items()}
    return record({place: character(names) for place, names in found.items() if names})


@builtin("builtins(internal = FALSE)")
def base_names(_internal: Unsupported) -> Value:
    """The names in the base package."""
    return character(sorted(current().base_env.vars, reverse=True))


generic("nameOfClass(x)", "The name of the class that an object stands for.")
generic("mtfrm(x)", "The form of an object in which `match` compares it.")


@builtin("nameOfClass.default(x)")
def name_of_class(x: Value) -> Value:
    """The `className` attribute."""
    return attr(x, "className")


@builtin("mtfrm.default(x)")
def matching_form(x: Value) -> Value:
    """The object as text."""
    return invoke("as.character", x)


@builtin("as.single(x, ...)", dispatch=True)
def as_single(x: Value, _dots: Ignored) -> Value:
    """Numbers, marked for passing to compiled code in single precision."""
    return with_attr(invoke("as.double", x), "Csingle", True)


@builtin("single(length = 0L)")
def single(size: Value) -> Value:
    """Zeros, marked as `as.single` marks them."""
    return as_single(invoke("numeric", size), None)


@variable(".S3PrimitiveGenerics")
def primitive_generics() -> Value:
    """The primitive functions that dispatch by themselves, apart from operators and groups."""
    return character(
        "anyNA as.character as.complex as.double as.environment as.integer as.logical as.call "  # noqa: SIM905
        "as.numeric as.raw c dim dim<- dimnames dimnames<- is.array is.finite is.infinite is.matrix "
        "is.na is.nan is.numeric length length<- levels<- log2 log10 names names<- rep seq.int "
        "xtfrm".split()
    )


@variable(".knownS3Generics")
def known_generics() -> Value:
    """The package of each of the commonest S3 generics, by its name."""
    homes = {
        "base": "Math Ops Summary Complex matrixOps as.character as.data.frame as.environment "
        "as.matrix as.vector cbind labels plot print rbind rep seq seq.int sequence solve summary t",
        "utils": "edit str",
        "graphics": "contour hist identify image lines pairs points text",
        "stats": "add1 AIC anova biplot coef confint deviance df.residual drop1 extractAIC fitted "
        "formula logLik model.frame model.matrix predict profile qqnorm residuals se.contrast "
        "terms update vcov",
    }
    pairs = {name: package for package, names in homes.items() for name in names.split()}
    return character(pairs.values(), names=list(pairs))


@builtin(".standard_regexps()")
def standard_patterns() -> Value:
    """Regular expressions for the names of packages and for versions."""
    return record(
        {
            "valid_package_name": "[[:alpha:]][[:alnum:].]*[[:alnum:]]",
            "valid_package_version": "([[:digit:]]+[.-]){1,}[[:digit:]]+",
            "valid_R_system_version": r"[[:digit:]]+\.[[:digit:]]+\.[[:digit:]]+",
            "valid_numeric_version": "([[:digit:]]+[.-])*[[:digit:]]+",
        }
    )
