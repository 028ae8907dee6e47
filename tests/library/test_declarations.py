"""What holds for every built-in: declared once, no argument skipped, no Python exception shown."""

import collections
import contextlib
import dis
import itertools
import warnings

import pytest

from rlite.engine import apply_function, evaluate
from rlite.engine.builtins import BuiltinCode
from rlite.engine.jumps import Jump
from rlite.library.base.language.formulas import names_in
from rlite.library.grDevices.devices import Devices
from rlite.syntax import deparse, parse_one
from rlite.toolkit.catalog import CATALOG, declared_names
from rlite.values import RError

PACKAGES = [package for package in CATALOG.packages if any(declared_names(package))]
AWKWARD = [
    "NULL",
    "numeric(0)",
    "NA",
    "'a'",
    "-1",
    "c(2.5, NA, 1)",
    "list(1, 'b')",
    "sum",
    "diag(2)",
    "women",
]
# These act on the world outside the session, wait for it, or change how later calls behave.
OUTSIDE = {
    "system", "system2", "download.file", "url", "Sys.sleep", "getPE", "repeat", "while", "setwd", "unlink",
    "file.remove", "sink", "detach", "readline", "scan", "parse", "readLines", "options", "makeCluster",
    "makePSOCKcluster", "makeForkCluster", "mclapply", "mcmapply", "mcMap", "pvec", "lockEnvironment", "parent.env<-",
    "available.packages", "download.packages", "old.packages", "update.packages", ".libPaths",
    "install.packages", "package_dependencies", "pipe", "browseURL",
}  # fmt: skip
MODEL_FRAME = {"data", "subset", "weights", "na.action", "offset", "etastart", "mustart", "groups"}


def builtins(run, package):
    with run.session.running():
        values = {
            name: CATALOG.exports(package)[name].force() for name, _ in declared_names(package)
        }
    return {
        name: f for name, f in values.items() if isinstance(getattr(f, "code", None), BuiltinCode)
    }


def test_each_name_is_declared_once():
    homes = collections.defaultdict(set)
    for package in CATALOG.packages:
        for name, module in declared_names(package):
            homes[name, package in CATALOG.default_packages or package].add(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def unread_arguments(code):
    python = code.implementation.__code__
    steps = [
        step
        for step in dis.get_instructions(python)
        if step.opname.startswith("LOAD_FAST") or step.opname == "STORE_FAST_LOAD_FAST"
    ]
    read = {
        name
        for step in steps
        for name in ([step.argval] if isinstance(step.argval, str) else step.argval)
    }
    names = python.co_varnames[code.wants_context : python.co_argcount]
    in_defaults = {name for each in code.python_parameters for name in names_in(each.default)}
    return [
        parameter.name
        for name, parameter in zip(names, code.python_parameters, strict=True)
        if name not in read | set(python.co_cellvars)
        and parameter.kind not in ("Ignored", "Unsupported")
        and not (code.wants_context and is_read_from_the_call(parameter, code))
        and parameter.name not in in_defaults
    ]


def is_read_from_the_call(parameter, code):
    """By name, as the code of a model frame's column, or by handing the whole call on."""
    python = code.implementation.__code__
    return (
        parameter.name in python.co_consts
        or any(isinstance(each, tuple) and parameter.name in each for each in python.co_consts)
        or (parameter.kind == "Promise" and parameter.name in MODEL_FRAME)
        or "next_method" in python.co_names
        or code.name == "cv.glmnet"  # it matches its arguments to those of `glmnet`
    )


@pytest.mark.parametrize("package", PACKAGES)
def test_every_argument_is_read_refused_or_marked_as_having_no_effect(run, package):
    unread = {
        name: unread_arguments(function.code) for name, function in builtins(run, package).items()
    }
    assert {name: arguments for name, arguments in unread.items() if arguments} == {}


@pytest.mark.parametrize("package", PACKAGES)
def test_no_argument_that_chooses_or_weighs_rows_is_ignored(run, package):
    ignored = [
        (name, parameter.name)
        for name, function in builtins(run, package).items()
        for parameter in function.code.python_parameters
        if parameter.kind == "Ignored" and parameter.name in MODEL_FRAME
    ]
    assert ignored == []


@pytest.mark.parametrize("package", PACKAGES)
def test_awkward_arguments_give_only_r_errors(run, package):
    session, functions = run.session, builtins(run, package)
    leaks = {}
    with session.running(), warnings.catch_warnings(record=True) as escaped:
        warnings.simplefilter("always")
        values = [evaluate(parse_one(code), session.global_env) for code in AWKWARD]
        lists = [[value] for value in values] + [
            list(pair) for pair in itertools.pairwise([*values, values[0]])
        ]
        for name, function in functions.items():
            for args in lists if name not in OUTSIDE else ():
                with contextlib.suppress(RError, Jump):
                    apply_function(function, args)
                if escaped:
                    leaks[name] = f"{escaped[0].message} for {[deparse(arg)[:20] for arg in args]}"
                escaped.clear()
        session.state(Devices).open.clear()  # the pages are not worth rendering
    assert leaks == {}
