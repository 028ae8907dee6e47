"""Between code and its text: `parse`, `deparse`, `dput` and `source`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Promise,
    Unsupported,
    builtin,
    current,
    invoke,
    labelled,
    library_function,
)
from rlite.engine.core.closures import evaluate_in
from rlite.engine.locations import note_statement
from rlite.engine.toplevel import print_value
from rlite.syntax import Style, deparse, deparse_lines, parse, quote_name, statements
from rlite.syntax.sources import Source, source_lines
from rlite.values import (
    MISSING,
    Call,
    Environment,
    Expression,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    is_character,
    option,
    partial_match,
    record,
    unsupported,
)

_CONTROLS = (
    "all",
    "exact",
    "keepInteger",
    "quoteExpressions",
    "showAttributes",
    "useSource",
    "warnIncomplete",
    "delayPromises",
    "keepNA",
    "S_compatible",
    "hexNumeric",
    "niceNames",
    "digits17",
)
_ALL = {"keepInteger", "quoteExpressions", "showAttributes", "keepNA", "niceNames", "digits17"}
_USUAL = 'c("keepNA", "keepInteger", "niceNames", "showAttributes")'


def _style(control: Value, cutoff: int, backtick: bool = True) -> Style:
    chosen = set()
    for text in as_strings(control):
        at = partial_match(text, _CONTROLS)
        if at is None:
            raise RError(f"deparse option \u2018{text}\u2019 is not recognized")
        chosen |= _ALL if _CONTROLS[at] in ("all", "exact") else {_CONTROLS[at]}
        chosen |= {"hexNumeric"} if _CONTROLS[at] == "exact" else set()
    for name in chosen & {"S_compatible"}:
        unsupported(f'control = "{name}"')
    return Style(
        cutoff=cutoff,
        backtick=backtick,
        keep_integer="keepInteger" in chosen,
        keep_na="keepNA" in chosen,
        nice_names="niceNames" in chosen,
        show_attributes="showAttributes" in chosen,
        quote_expressions="quoteExpressions" in chosen,
        digits=17 if "digits17" in chosen else 15,
        hexadecimal="hexNumeric" in chosen,
    )


@builtin(
    'deparse(expr, width.cutoff = 60L, backtick = mode(expr) %in% c("call", "expression", "(", '
    f'"function"), control = {_USUAL}, nlines = -1L)'
)
def deparse_(
    expr: Value,
    cutoff: int,
    backtick: bool | None = None,
    control: Value = MISSING,
    nlines: int = -1,
) -> Value:
    """The text of an expression or value, one element for each line.

    > deparse(quote(x[1] + 2))
    [1] "x[1] + 2"
    """
    if type(expr) is Symbol and not backtick and control is MISSING:
        return expr.name
    if backtick is None:
        backtick = isinstance(expr, Call | Expression | Function)
    cutoff = cutoff if 20 <= cutoff <= 500 else 60
    style = Style(cutoff, backtick) if control is MISSING else _style(control, cutoff, backtick)
    lines = deparse_lines(expr, style)
    return character(lines[:nlines] if nlines > 0 else lines)


@builtin('deparse1(expr, collapse = " ", width.cutoff = 500L, ...)')
def deparse1(expr: Value, collapse: str, cutoff: int, dots: Dots) -> Value:
    """The text of an expression or value, as one string."""
    return collapse.join(as_strings(invoke("deparse", expr, cutoff, dots)))


def _write(lines: Sequence[str], file: Value, *, append: bool = False) -> None:
    invoke("cat", "".join(f"{line}\n" for line in lines), file=file, append=append)


@builtin(f'dput(x, file = "", control = {_USUAL})')
def dput(x: Value, file: Value, control: Value) -> Invisible:
    """Write code that recreates a value.

    > dput(c(a = 1, b = 2))
    c(a = 1, b = 2)
    """
    _write(deparse_lines(x, _style(control, 60)), file)
    return Invisible(x)


@builtin(
    'dump(list, file = "dumpdata.R", append = FALSE, control = "all", '
    "envir = parent.frame(), evaluate = TRUE)"
)
def dump(
    ctx: Context,
    names: Value,
    file: Value,
    append: bool,
    control: Value,
    envir: Environment | None = None,
    _evaluate: Unsupported = None,
) -> Invisible:
    """Write assignments that recreate these variables."""
    lines = []
    for name in as_strings(names):
        lines += [
            f"{quote_name(name)} <-",
            *deparse_lines((envir or ctx.env).lookup(name), _style(control, 60)),
        ]
    _write(lines, file, append=append)
    return Invisible(names)


def _read(file: Value, encoding: str = "unknown") -> tuple[str, str]:
    """The text of a file or connection, and its name for messages."""
    if is_character(file) and "://" not in as_string(file):
        name = as_string(file)
        codec = "utf-8-sig" if encoding.lower() in ("unknown", "native.enc", "utf-8") else encoding
        try:
            with open(current().path(name), encoding=codec, errors="surrogateescape") as source:
                return source.read(), name
        except OSError as error:
            current().warn(f"cannot open file '{name}': {error.strerror}")
            raise RError("cannot open the connection") from None
    return "\n".join(as_strings(invoke("readLines", file, warn=False))), "<connection>"


def _parsed(
    code: str, name: str, keep_source: bool, most: int | None = None, owner: Value = None
) -> Expression:
    kept = Source(code, name) if keep_source or isinstance(owner, Environment) else None
    if kept is not None and isinstance(owner, Environment):
        kept.file = owner
    found = list(statements(code, name, source=kept))[: None if most is None or most < 0 else most]
    attrs = None
    if kept is not None:
        references = List([kept.reference(each.start, each.end) for each in found])
        attrs = {"srcref": references, "srcfile": kept.file}
    return Expression([each.expr for each in found], attrs)


@builtin(
    'parse(file = "", n = NULL, text = NULL, prompt = "?", keep.source = getOption("keep.source"), '
    'srcfile = NULL, encoding = "unknown")'
)
def parse_(
    file: Value,
    n: int | None,
    text: Value,
    _prompt: Ignored,
    keep_source: bool,
    owner: Value,
    encoding: str,
) -> Value:
    """The expressions in a text or file, unevaluated.

    > eval(parse(text = "1 + 2"))
    [1] 3
    """
    if text is None:
        code, name = _read(invoke("stdin") if file == "" else file, encoding)
    else:
        code, name = (
            "\n".join("NA" if line is None else line for line in as_strings(text)),
            "<text>",
        )
    return _parsed(code, name, keep_source, n, owner)


@builtin("str2expression(text)", needs="is.character(text), !anyNA(text)")
def str2expression(text: Value) -> Value:
    """The expressions in a text."""
    return Expression(parse("\n".join(as_strings(text))))


@builtin("str2lang(s)")
def str2lang(text: str) -> Value:
    """The one expression in a string."""
    parsed = parse(text)
    if len(parsed) != 1:
        raise RError(f"parsing result not of length one, but {len(parsed)}")
    return parsed[0]


@builtin("dget(file, keep.source = FALSE)")
def dget(file: Value, keep_source: bool) -> Value:
    """Read back what `dput` wrote. This evaluates the file's code."""
    return evaluate_in(_parsed(*_read(file), keep_source), Environment(current().global_env))


_NO_DOTS = Dots([], ())


def _tried(expr: Value) -> Call:
    return Call(library_function("try"), [expr])


@builtin(
    "source(file, local = FALSE, echo = verbose, print.eval = echo, exprs, spaced = missing(exprs), "
    'verbose = FALSE, prompt.echo = getOption("prompt"), max.deparse.length = 150, '
    'width.cutoff = getOption("width"), chdir = FALSE, encoding = "unknown", '
    'continue.echo = getOption("continue"), keep.source = getOption("keep.source"), '
    "catch.aborts = FALSE)"
)
def source(
    ctx: Context,
    file: Value = MISSING,
    local: Value = False,
    echo: bool | None = None,
    print_results: bool | None = None,
    exprs: Value = MISSING,
    spaced: bool | None = None,
    verbose: bool = False,
    prompt: str | None = None,
    longest: float = 150,
    cutoff: int | None = None,
    chdir: bool = False,
    encoding: str = "unknown",
    continuation: str | None = None,
    keep_source: bool | None = None,
    goes_on: bool = False,
) -> Invisible:
    """Run the R code in a file. Results are printed only with `print.eval` or `echo`.

    `verbose` reports each step, and `catch.aborts` goes on after an error.
    """
    session, echo = ctx.session, verbose if echo is None else echo
    env = (
        local
        if isinstance(local, Environment)
        else ctx.env
        if as_flag(local)
        else session.global_env
    )
    if exprs is MISSING:
        text, name = _read(file, encoding)
        kept = (
            Source(text, name)
            if as_flag(option("keep.source") if keep_source is None else keep_source)
            else None
        )
        text, steps = text.replace("\r\n", "\n"), []
        for expr, line, start, end in statements(text, name, source=kept):
            note_statement(expr, text[start:end], name, line)
            steps.append((expr, f"{name}:{line}"))
    else:
        steps = [(expr, "") for expr in (exprs.data if isinstance(exprs, Expression) else [exprs])]
    if verbose:
        session.write("'envir' chosen:")
        print_value(env)
        if exprs is MISSING:
            session.write(f"--> parsed {len(steps)} expressions; now eval(.)ing them:\n")
    folder, value, visible = session.folder, None, False
    if chdir and is_character(file):
        session.folder = as_string(invoke("dirname", session.path(as_string(file))))
    try:
        for number, (expr, location) in enumerate(steps, 1):
            if verbose:
                session.write(f"\n>>>> eval(expression_nr. {number} )\n\t\t =================\n")
            if echo:
                lines = deparse_lines(Expression([expr]), Style(cutoff or option("width")))
                lines = "\n".join(lines).removeprefix("expression(")[:-1].split("\n")
                shown = (
                    prompt or option("prompt")
                ) + f"\n{continuation or option('continue')}".join(lines)
                shown = (
                    shown[: int(longest)] + " .... [TRUNCATED] " if len(shown) > longest else shown
                )
                session.write(
                    "\n" * (exprs is MISSING if spaced is None else spaced) + shown + "\n"
                )
            try:
                value = evaluate_in(_tried(expr) if goes_on else expr, env)
            except RError as error:
                error.location = error.location or location
                raise
            visible = session.visible
            if verbose and not isinstance(expr, Symbol):
                session.write("curr.fun:")
                invoke("str", labelled(expr.fn if isinstance(expr, Call) else expr, "curr.fun"))
            if visible and (echo if print_results is None else print_results):
                print_value(value)
            if verbose:
                session.write(f" .. after \u2018{deparse(Expression([expr]))}\u2019\n")
    finally:
        if chdir:
            session.folder = folder
    return Invisible(record({"value": value, "visible": visible}) if steps else None)


@builtin(
    "withAutoprint(exprs, evaluated = FALSE, local = parent.frame(), print. = TRUE, echo = TRUE, "
    'max.deparse.length = Inf, width.cutoff = max(20, getOption("width")), spaced = FALSE, ...)'
)
def with_autoprint(
    ctx: Context,
    exprs: Promise,
    evaluated: bool,
    local: Value = True,
    print_results: bool = True,
    echo: bool = True,
    longest: float = math.inf,
    cutoff: int | None = None,
    spaced: bool = False,
    dots: Dots = _NO_DOTS,
) -> Invisible:
    """Run a block as if its expressions were typed one by one, printing each result."""
    if others := set(dots.names) - {"verbose", "catch.aborts"}:
        unsupported(f"the argument '{others.pop()}' of withAutoprint")
    block = exprs.force() if evaluated else exprs.expr
    parts = block.args if isinstance(block, Call) and block.head == "{" else [block]
    return source(
        ctx,
        local=local,
        echo=echo,
        print_results=print_results,
        exprs=block if isinstance(block, Expression) else Expression(list(parts)),
        spaced=spaced,
        longest=longest,
        cutoff=cutoff,
        verbose=as_flag(dots.get("verbose", False)),
        goes_on=as_flag(dots.get("catch.aborts", False)),
    )


@builtin("as.character.srcref(x, useSource = TRUE, ...)")
def reference_text(x: Value, use_source: bool, _dots: Ignored) -> Value:
    """The source text that a reference points at, or else where it points."""
    lines = source_lines(x) if use_source else None
    if lines is not None:
        return character(lines)
    places, file = as_integers(x), attr(x, "srcfile")
    name = as_string(file.get("filename")) if isinstance(file, Environment) else ""
    return f'<srcref: file "{name}" chars {places[0]}:{places[4]} to {places[2]}:{places[5]}>'


@builtin("print.srcref(x, useSource = TRUE, ...)", visible=False)
def print_reference(x: Value, use_source: bool, _dots: Ignored) -> Value:
    """Print the source text that a reference points at."""
    current().write(
        "".join(f"{line}\n" for line in as_strings(reference_text(x, use_source, None)))
    )
    return x
