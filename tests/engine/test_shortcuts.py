"""A shortcut gives what the library's function of the same name gives, or leaves the call to it."""

import itertools
import random

import pytest

import rlite.library.stats.distributions  # noqa: F401 (it declares its shortcuts)
from rlite.engine import apply_function, evaluate, invoke
from rlite.engine.builtins import BuiltinCode
from rlite.engine.core.shortcuts import SHORTCUTS
from rlite.syntax import parse_one
from rlite.values import RError, as_strings
from rlite.values.core.objects import Builtin

INPUTS = [
    "NULL", "NA", "TRUE", "0", "1", "2L", "3", "-2.5", "NaN", "Inf", "NA_integer_", "'a'", "''", "'b,a é'",
    "NA_character_", "1:4", "c(3, 1, 2, 1)", "c(2L, NA, -1L)", "c(0.5, NA, -Inf, NaN)", "c(TRUE, FALSE, NA)",
    "c(a = 1, b = 2.5)", "c('b', 'A', NA, 'b')", "c(x = 'p', y = 'q')", "numeric(0)", "character(0)",
    "list(1, 2L)", "list(a = 1, b = 'z', c = NULL)", "list()", "matrix(c(2, 1, 1, 3), 2)",
    "matrix(1:6, 2, dimnames = list(c('r', 's'), NULL))", "factor(c('u', 'v', 'u'))", "2 + 1i",
    "structure(c(2, 1), unit = 'm')", "quote(x)", "quote(f(x))",
    "array(1:3, 3, list(k = c('a', 'b', 'c')))", "cbind(c(2, 1), 1:2)",
]  # fmt: skip
# These make what cannot be compared, or read the frames, which differ between the two calls.
INCOMPARABLE = {
    "new.env",
    "environment",
    "parent.frame",
    "sys.call",
    "nargs",
    "proc.time",
    "Sys.time",
}


def outcome(run, function, codes):
    env = run.session.global_env
    run.session.pending_warnings.clear()
    invoke("set.seed", 1)
    printed = run.session.stdout.tell()
    try:
        value = apply_function(function, [evaluate(parse_one(code), env) for code in codes])
        shown = as_strings(invoke("deparse", invoke("list", value), control="exact"))
    except RError as error:
        shown = error.message
    return shown, len(run.session.pending_warnings), run.session.stdout.tell() - printed


@pytest.mark.parametrize("name", sorted(set(SHORTCUTS) - INCOMPARABLE))
def test_shortcut_agrees_with_the_library(run, name):
    rng = random.Random(name)
    pairs = rng.sample(list(itertools.product(INPUTS, repeat=2)), 60)
    triples = [rng.choices(INPUTS, k=3) for _ in range(30)]
    inputs = INPUTS + ["c(.Machine$integer.max, 1L)"] * (name in ("sum", "cumsum", "mean"))
    with run.session.running():
        function = run.session.global_env.lookup(name)
        code = function.code
        if code.implementation is None:
            code = run.session.global_env.lookup(f"{name}.default").code
        slow = Builtin(
            BuiltinCode(
                code.signature.replace(".default", ""), code.implementation, "no shortcuts", code.group or function.code.dispatches,
                code.visible, code.primitive, code.needs,
            )
        )  # fmt: skip
        for codes in [*zip(inputs), *pairs, *triples]:
            assert outcome(run, function, codes) == outcome(run, slow, codes), codes
