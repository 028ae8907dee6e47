"""Plackett and Burman's (1946) screening designs, and folding a design over."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.FrF2.designs import as_design, named_factors
from rlite.values import (
    List,
    RError,
    Value,
    as_integers,
    as_string,
    character,
    identical,
    integer,
    record,
    shaped,
    unsupported,
)

_FIRST_ROWS = {
    8: "+++-+--",
    12: "++-+++---+-",
    20: "++--++++-+-+----++-",
    24: "+++++-+-++--++--+-+----",
    36: "-+-+++---+++++-+++--+----+-+-++--+-",
}


@builtin(
    """pb(nruns, nfactors = NULL, factor.names = NULL, default.levels = c(-1, 1), replications = 1,
    randomize = TRUE, seed = NULL)"""
)
def screening_design(
    runs: int,
    size: int | None,
    names: Value,
    levels: Value,
    replications: int,
    randomize: bool,
    seed: Value,
) -> Value:
    """Lay out a Plackett-Burman design of 8, 12, 20, 24 or 36 runs, for up to one factor fewer."""
    if runs not in _FIRST_ROWS:
        unsupported("pb() with other than 8, 12, 20, 24 or 36 runs; FrF2() has the powers of 2")
    factors = named_factors(names, size or (runs - 1 if names is None else None), levels)
    if not 0 < len(factors) < runs or replications < 1:
        raise RError(f"{runs} runs allow 1 to {runs - 1} factors, in one replication or more")
    first = np.where(np.array(list(_FIRST_ROWS[runs])) == "+", 1, -1)
    table = np.array([*(np.roll(first, shift) for shift in range(runs - 1)), -np.abs(first)])
    if seed is not None and randomize:
        invoke("set.seed", seed)
    order = np.concatenate(
        [
            as_integers(invoke("sample.int", runs)) - 1 if randomize else np.arange(runs)
            for _ in range(replications)
        ]
    )
    info = {
        "type": "pb",
        "nruns": runs,
        "nfactors": len(factors),
        "factor.names": record(factors),
        "replications": replications,
        "randomize": randomize,
        "seed": seed,
    }
    return as_design(table[order, : len(factors)], factors, order, info)


@builtin("fold.design(design, columns = 'full')", needs="inherits(design, 'design')")
def fold_over(design: List, columns: Value) -> Value:
    """Add the mirror image of each run: with the signs of all factors, or of `columns`, reversed."""
    info, table = invoke("FrF2::design.info", design), shaped(invoke("FrF2::desnum", design))
    factors = dict(info.get("factor.names").items())
    if len(design) != len(factors):
        unsupported("folding a design with blocks or responses")
    chosen = invoke(
        "[",
        integer(np.arange(len(factors)), names=list(factors)),
        True if identical(columns, "full") else columns,
    )
    signs = np.where(np.isin(np.arange(len(factors)), as_integers(chosen)), -1, 1)
    factors["fold"], places = (
        character(["original", "mirror"]),
        as_integers(invoke("FrF2::run.order", design).data[0]) - 1,
    )
    both = np.c_[np.r_[table, table * signs], np.repeat([-1, 1], len(table))]
    notes = {
        "type": f"{as_string(info.get('type'))}.folded",
        "nruns": len(both),
        "nfactors": len(factors),
        "factor.names": record(factors),
    }
    return as_design(both, factors, np.r_[places, places + places.max() + 1], notes)
