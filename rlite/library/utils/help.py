"""Help on the library's functions, and finding functions by name."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Callable
from typing import Any

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Promise,
    builtin,
    current,
    invoke,
    library_function,
    special,
)
from rlite.engine.core.dispatch import find_method
from rlite.engine.toplevel import run_script
from rlite.library.base.packages.libraries import HELP_TOPICS, attached_packages, find_installed
from rlite.library.utils.manual import help_text, is_topic, pages
from rlite.syntax import parse
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    Call,
    Environment,
    Expression,
    RError,
    Symbol,
    Value,
    as_flag,
    as_string,
    as_strings,
    attr,
    character,
    integer,
    is_call_to,
    unbox,
    with_attr,
    with_class,
)
from rlite.values.collation import collation_key


def _has_topic(name: str, package: str | None) -> bool:
    return any(is_topic(name, page) and package in (None, page.package) for page in pages(name))


def _documented(name: str, package: str | None) -> Value:
    session = current()
    home = None if package else session.global_env.where(name)
    if home is None and _has_topic(name, package):
        return None
    packages = [
        each
        for each in ([package] if package else CATALOG.packages)
        if home is None and CATALOG.has_package(each) and name in CATALOG.exports(each)
    ]
    return (
        home.get(name) if home else session.namespace(packages[0]).get(name) if packages else None
    )


def _unattached_home(name: str) -> str | None:
    if current().global_env.where(name) or _has_topic(name, None):
        return None
    return next((each for each in CATALOG.packages if name in CATALOG.exports(each)), None)


def _installed_page(
    name: str, package: str | None, location: Value = None
) -> tuple[str, str] | None:
    """The package and the file of a topic's own page: in the named package, or in a loaded one."""
    for each in [package] if package else [*attached_packages(), *current().namespaces]:
        if CATALOG.has_package(each):
            if name in CATALOG.exports(each):
                return None
        elif (found := find_installed(each, location)) and name in found.stored(HELP_TOPICS):
            return each, found.path("help", found.stored(HELP_TOPICS)[name])
    return None


def _converted(converter: str, file: str, **settings: Any) -> str:
    call = Call(library_function(converter), [file, *settings.values()], [None, *settings])
    return "".join(
        f"{x}\n" for x in as_strings(invoke("capture.output", Promise(call, current().base_env)))
    )


def _show(name: str, package: str | None = None) -> Invisible:
    session = current()
    if page := _installed_page(name, package):
        text = _converted("tools::Rd2txt", page[1], package=page[0])
    elif (value := _documented(name, package)) is not None or _has_topic(name, package):
        text = help_text(name, value)
    else:
        text = f"No documentation for \u2018{name}\u2019 in rlite.\n"
    (session.write if session.shows_help else session.write_message)(text)
    return Invisible()


def _topic(topic: Promise) -> str:
    """A name stands for itself, unless it is a variable that holds text."""
    if isinstance(topic.expr, Symbol):
        is_bound = topic.env is None or topic.env.where(topic.expr.name) is not None
        if not (is_bound and isinstance(unbox(topic.force()), str)):
            return topic.expr.name
    return as_string(topic.force())


@builtin("help(topic, package = NULL, ...)")
def help_(
    topic: Promise | None = None, package: Promise | None = None, _dots: Ignored = None
) -> Invisible:
    """Show the help on a function, a data set or a topic. `?name` does the same."""
    if topic is None:
        return (
            _show("help") if package is None else Invisible(invoke("library", help=_topic(package)))
        )
    return _show(_topic(topic), _topic(package) if package else None)


@builtin("help.search(pattern, package = NULL, ignore.case = TRUE, ...)", visible=False)
def search_help(pattern: str, packages: Value, ignore_case: bool, _dots: Ignored) -> None:
    """List the functions and data sets of the built-in packages whose names match a pattern."""
    session, lines = current(), []
    for package in filter(CATALOG.has_package, as_strings(packages) or CATALOG.packages):
        names = character(sorted(CATALOG.exports(package), key=collation_key))
        found = as_strings(invoke("grep", pattern, names, ignore_case=ignore_case, value=True))
        lines += [
            textwrap.fill(f"{package}: {' '.join(found)}", 78, subsequent_indent="  ")
        ] * bool(found)
    text = "\n".join(lines) or f"No names in rlite match \u2018{pattern}\u2019."
    (session.write if session.shows_help else session.write_message)(f"{text}\n")


@builtin("help.start(...)")
def start_help(_dots: Ignored) -> Invisible:
    """Explain how to find help."""
    return _show("help")


@builtin("vignette(topic, ...)", visible=False)
@builtin("browseVignettes(topic, ...)", visible=False)
@builtin("demo(topic, ...)", visible=False)
def absent_guides(context: Context, topic: Promise | None = None, _dots: Ignored = None) -> None:
    """rlite installs no vignettes or demos, so this warns that none was found."""
    kind = "demo" if context.generic == "demo" else "vignette"
    name = "" if topic is None else f" \u2018{_topic(topic)}\u2019"
    current().warn(f"no {kind}{name} found: rlite installs none; see help() and example()")


@special("`?`(e1, e2)")
def question(call: Call, _env: Environment) -> Value:
    """`?name` shows help, and `??word` lists the functions whose names hold the word."""
    topic = call.args[-1]
    if isinstance(topic, Call) and topic.head == "?":
        word: Any = topic.args[0]
        word = word.args[1] if is_call_to(word, "::") else word
        found = invoke("apropos", re.escape(as_string(word)))
        current().write_message(textwrap.fill(" ".join(as_strings(found)), 78) + "\n")
    elif isinstance(topic, Call) and topic.head in ("::", ":::"):
        _show(as_string(topic.args[1]), as_string(topic.args[0]))
    else:
        _show(as_string(topic.fn if isinstance(topic, Call) else topic))
    current().visible = False
    return None


def example_code(doc: str) -> str:
    """The lines of a transcript that follow a prompt."""
    return "\n".join(re.findall(r"^\s*[>+] (.*)$", doc, re.MULTILINE))


@builtin(
    "example(topic, package = NULL, lib.loc = NULL, character.only = FALSE, give.lines = FALSE, "
    "local = FALSE, echo = TRUE, ask = FALSE, run.dontrun = FALSE, run.donttest = interactive())"
)
def example(
    topic: Promise,
    package: str | None,
    location: Value,
    character_only: bool,
    give_lines: bool,
    local: bool,
    echo: bool,
    _ask: Ignored,
    all_code: bool,
    untested: bool,
) -> Value | Invisible:
    """Run the examples in a topic's help, or with `give.lines` give their code.

    With `local`, their variables stay out of the workspace. `run.dontrun` and `run.donttest` add
    the parts that an installed package's page sets aside.
    """
    name = as_string(topic.force()) if character_only else _topic(topic)
    if page := _installed_page(name, package, location):
        code = _converted(
            "tools::Rd2ex", page[1], commentDontrun=not all_code, commentDonttest=not untested
        )
    else:
        text = help_text(name, _documented(name, package))
        code = example_code("".join(text.partition("\n> ")[1:]))
        if code and (home := package or _unattached_home(name)):
            invoke("library", home)
    if not code:
        current().warn(f"\u2018{name}\u2019 has no example")
    elif give_lines:
        return character(code.splitlines())
    elif page or local or not echo:
        if page:
            invoke("library", page[0], lib_loc=location)
        prompt = as_string(invoke("abbreviate", name, 6))
        invoke(
            "source",
            exprs=Expression(parse(code, name)),
            local=Environment(current().global_env) if local else False,
            echo=echo,
            spaced=True,
            prompt_echo=f"{prompt}> ",
            continue_echo=f"{prompt}+ ",
            max_deparse_length=math.inf,
        )
    else:
        run_script(code, name, echo=True)
    return Invisible()


def _visible_names() -> set[str]:
    return {name for env in current().global_env.chain() for name in env.vars}


def _bound(matching: Callable[[list[str]], list[str]], mode: str) -> list[tuple[int, str]]:
    """The place on the search path, and the name, of each matching variable of this mode."""
    return [
        (at, name)
        for at, env in enumerate(current().global_env.chain(), 1)
        for name in matching(list(env.vars))
        if mode == "any" or as_flag(invoke("exists", name, envir=env, mode=mode, inherits=False))
    ]


def _like(pattern: str, ignore_case: bool) -> Callable[[list[str]], list[str]]:
    return lambda names: as_strings(
        invoke("grep", pattern, character(names), ignore_case=ignore_case, value=True)
    )


@builtin('apropos(what, where = FALSE, ignore.case = TRUE, mode = "any")')
def apropos(pattern: str, where: bool, ignore_case: bool, mode: str) -> Value:
    """The names on the search path that match a regular expression; `where` adds their places."""
    found = sorted(_bound(_like(pattern, ignore_case), mode), key=lambda one: collation_key(one[1]))
    places = [str(at) for at, _ in found] if where else None
    return character([name for _, name in found], names=places)


@builtin('find(what, mode = "any", numeric = FALSE, simple.words = TRUE)')
def find(name: str, mode: str, numeric: bool, is_whole_name: bool) -> Value:
    """Where on the search path a name is bound: the entries, or with `numeric` their numbers."""
    found = _bound(
        (lambda names: [name] * (name in names)) if is_whole_name else _like(name, False), mode
    )
    places, path = sorted({at for at, _ in found}), as_strings(invoke("search"))
    entries = [path[at - 1] for at in places]
    return integer(places, names=entries) if numeric else character(entries)


@builtin("methods(generic.function, class)")
def methods(generic: Promise | None = None, kind: Promise | None = None) -> Value:
    """The S3 methods of a generic, or for a class."""
    if generic is None and kind is None:
        raise RError("must supply 'generic.function' or 'class'")
    session = current()
    names = _visible_names().union(
        session.registered_methods,
        *(each.vars for each in session.namespaces.values() if each.shows_methods),
    )
    start, end = f"{_topic(generic)}." if generic else "", f".{_topic(kind)}" if kind else ""
    found = [
        name
        for name in names
        if name.startswith(start) and name.endswith(end) and find_method(name, session.global_env)
    ]
    listed = with_class(character(sorted(found, key=collation_key)), "MethodsFunction")
    return with_attr(listed, "byclass", end[1:] if generic is None else None)


@builtin("print.MethodsFunction(x, byclass = TRUE, ...)")
def print_methods(x: Value, by_class: bool, _dots: Ignored) -> Invisible:
    """List methods."""
    names = as_strings(x)
    if by_class and (kind := attr(x, "byclass")):
        names = [name.removesuffix(f".{as_string(kind)}") for name in names]
    if names:
        invoke("print", character(names), quote=False)
        current().write("see '?methods' for accessing help and source code\n")
    else:
        current().write("no methods found\n")
    return Invisible(x)


@builtin("getS3method(f, class, optional = FALSE, envir = parent.frame())")
def get_method(
    ctx: Context, generic: str, kind: str, optional: bool, envir: Environment | None = None
) -> Value:
    """The method of a generic for a class."""
    method = find_method(f"{generic}.{kind}", envir or ctx.env)
    if method is None and not optional:
        raise RError(f"S3 method '{generic}.{kind}' not found")
    return method
