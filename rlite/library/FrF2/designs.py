"""`FrF2`: choosing a two-level design and laying out its runs."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.FrF2.confounding import (
    LETTERS,
    alias_chains,
    block_information,
    factor_codes,
    generator_texts,
)
from rlite.numerics import fractions
from rlite.numerics.fractions import Columns
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_strings,
    character,
    data_frame,
    double,
    is_character,
    length,
    make_factor,
    matrix,
    names_of,
    record,
    with_attr,
)

_RUN_COUNTS = (4, 8, 16, 32, 64)


def named_factors(names: Value, size: int | None, default: Value) -> dict[str, Value]:
    """Each factor's name and its two levels."""
    if names is None:
        return dict.fromkeys(factor_codes(size or 0), default)
    if isinstance(names, List):
        labels = names_of(names) or factor_codes(len(names))
        given = [default if as_strings(levels) in ([], [""]) else levels for levels in names.data]
    else:
        labels, given = as_strings(names), [default] * length(names)
    if size not in (None, len(labels)):
        raise RError(f"there must be {size} factor names, one for each factor")
    if len(set(labels)) < len(labels):
        raise RError("the factor names must all differ")
    return dict(
        zip(as_strings(invoke("make.names", character(labels), unique=True)), given, strict=True)
    )


def _words(words: Value, columns: Columns, runs: int) -> list[int]:
    """Columns from words such as "ABC" or lists of factor numbers, or else from Yates numbers.

    A minus sign is kept.
    """
    if isinstance(words, List):
        members = [
            (as_integers(word).min() < 0, np.abs(as_integers(word)) - 1) for word in words.data
        ]
    elif is_character(words):
        members = [
            (word[:1] == "-", np.array([LETTERS.find(c) for c in word.lstrip("+-")]))
            for word in as_strings(words)
        ]
    else:
        numbers = as_integers(words).tolist()
        if not all(0 < abs(number) < runs for number in numbers):
            raise RError(f"column numbers must be from 1 to {runs - 1}")
        return numbers
    if any(not len(at) or at.min() < 0 or at.max() >= len(columns) for _, at in members):
        raise RError(
            f"generators must be products of the factors {LETTERS[0]} to {LETTERS[len(columns) - 1]}"
        )
    return [
        (-1 if minus else 1) * functools.reduce(operator.xor, (columns[j] for j in at))
        for minus, at in members
    ]


def _generated(runs: int, size: int, generators: Value) -> tuple[Columns, list[int]]:
    basic = fractions.basic_columns(runs)
    signed = [*basic, *_words(generators, basic, runs)]
    if len(signed) != size:
        raise RError(f"{size} factors in {runs} runs need {size - len(basic)} generators")
    columns = tuple(map(abs, signed))
    if len({0, *columns}) <= size:
        raise RError("these generators make two main effects the same column")
    return columns, np.sign(signed).tolist()


def _blocked(
    runs: int, designs: list[Columns], blocks: Value, spare_pairs: bool
) -> tuple[Columns, Columns] | None:
    """The first design that can be split into the blocks, and the columns that split it."""
    if is_character(blocks) or isinstance(blocks, List) or length(blocks) > 1:
        generators = tuple(map(abs, _words(blocks, designs[0], runs)))
        lost = fractions.span(generators)
        if len(set(lost)) < len(lost) or set(lost) & set(designs[0]):
            raise RError("the block generators must be independent, and confound no main effect")
        if spare_pairs and any(a ^ b in lost[1:] for a in designs[0] for b in designs[0]):
            return None
        return designs[0], generators
    count = int(as_integers(blocks)[0])
    if count < 1 or count.bit_count() != 1:
        raise RError("the number of blocks must be a power of 2")
    for design in designs:
        found = fractions.block_generators(runs, design, count.bit_length() - 1, spare_pairs)
        if found is not None:
            return design, found
    return None


def _choose(
    runs: int | None,
    size: int,
    least: float,
    fixed: Columns | None,
    blocks: Value,
    spare_pairs: bool,
) -> tuple[int, Columns, Columns]:
    unblockable = False
    for count in _RUN_COUNTS if runs is None else [runs]:
        if not math.log2(count) <= size < count:
            continue
        designs = [fixed] if fixed else fractions.catalogue(count, size)
        designs = [design for design in designs if fractions.resolution(count, design) >= least]
        if designs and (found := _blocked(count, designs, blocks, spare_pairs)):
            return count, *found
        unblockable = unblockable or bool(designs)
    within = f"{size} factors in {runs or 'up to 64'} runs"
    if not unblockable:
        raise RError(f"no regular design of {within} has resolution {least:g}")
    advice = "use more runs, fewer blocks" + " or alias.block.2fis = TRUE" * spare_pairs
    clear = "main effects" + " and two-factor interactions" * spare_pairs
    raise RError(f"no design of {within} keeps these blocks clear of the {clear}: {advice}")


def _factor(signs: Array, levels: Value) -> Value:
    labels = as_strings(levels)
    if len(labels) != 2 or labels[0] == labels[1]:
        raise RError("each factor must have two different levels")
    return with_attr(
        make_factor((signs > 0) + 1, labels), "contrasts", matrix(np.array([[-1.0], [1.0]]), labels)
    )


@builtin(
    """FrF2(nruns = NULL, nfactors = NULL, factor.names = NULL, default.levels = c(-1, 1),
    ncenter = 0, center.distribute = NULL, generators = NULL, design = NULL, resolution = NULL,
    select.catlg = NULL, estimable = NULL, clear = TRUE, method = "VF2", sort = "natural",
    res3 = FALSE, max.time = 60, perm.start = NULL, perms = NULL, MaxC2 = FALSE, replications = 1,
    repeat.only = FALSE, randomize = TRUE, seed = NULL, alias.info = 2, blocks = 1,
    block.name = "Blocks", alias.block.2fis = FALSE)"""
)
def design(
    runs: int | None,
    size: int | None,
    names: Value,
    default_levels: Value,
    _centre_points: Unsupported,
    _distribute: Unsupported,
    generators: Value,
    _name: Unsupported,
    least: float | None,
    _catalogue: Unsupported,
    _estimable: Unsupported,
    _clear: Ignored,
    _method: Ignored,
    _sort: Ignored,
    _res3: Ignored,
    _max_time: Ignored,
    _start: Ignored,
    _permutations: Ignored,
    _most_clear: Unsupported,
    replications: int,
    repeat_only: bool,
    randomize: bool,
    seed: Value,
    alias_order: int,
    blocks: Value,
    block_name: str,
    lose_pairs: bool,
) -> Value:
    """Lay out a full or regular fractional two-level design of up to 64 runs.

    Give `nruns`, or the `resolution` that the smallest design must reach. The fraction has minimum
    aberration unless `generators` such as c("ABC", "ABD") fix it. `blocks` is a power of 2, or the
    words that define the blocks; runs are randomised within them. `summary` shows the aliases.
    """
    if runs is None and least is None:
        raise RError("give nruns or resolution")
    if runs is not None and runs not in _RUN_COUNTS:
        raise RError("nruns must be 4, 8, 16, 32 or 64")
    if generators is not None and runs is None:
        raise RError("generators need nruns")
    if size is None and names is None:
        if runs is None or generators is None:
            raise RError("give nfactors, factor.names or generators")
        size = runs.bit_length() - 1 + length(generators)
    if (size or length(names)) >= (runs or 64):
        raise RError(f"{runs or 64} runs allow at most {(runs or 64) - 1} factors")
    factors = named_factors(names, size, default_levels)
    size = len(factors)
    if size < 2 or replications < 1:
        raise RError("there must be at least two factors and one replication")
    if runs is not None and runs > 2**size:
        runs, replications = 2**size, replications * runs // 2**size
    fixed, signs = (
        (None, [1] * size) if generators is None else _generated(runs or 0, size, generators)
    )
    runs, columns, splitters = _choose(runs, size, least or 3, fixed, blocks, not lose_pairs)

    block = (fractions.levels(runs, splitters) > 0) @ (1 << np.arange(len(splitters)))
    members = [np.flatnonzero(block == code) for code in dict.fromkeys(block.tolist())]
    members *= 1 if repeat_only else replications
    if randomize:
        if seed is not None:
            invoke("set.seed", seed)
        members = [rows[as_integers(invoke("sample.int", len(rows))) - 1] for rows in members]
    members = [rows.repeat(replications if repeat_only else 1) for rows in members]
    order = np.concatenate(members)
    table = (fractions.levels(runs, columns) * signs)[order]
    leading = {}
    if splitters:
        numbers = np.arange(1, len(members) + 1)
        leading[block_name] = make_factor(numbers.repeat(len(members[0])), list(map(str, numbers)))
    resolution = fractions.resolution(runs, columns)
    kind = (
        "full factorial"
        if resolution == math.inf
        else "FrF2"
        if generators is None
        else "FrF2.generators"
    )
    info = {
        "type": "FrF2.blocked" if splitters else kind,
        "nruns": runs,
        "nfactors": size,
        "factor.names": record(factors),
        "resolution": float(resolution),
        "WLP": double(fractions.word_lengths(runs, columns), names=numbered(size)),
        "generators": generator_texts(runs, columns, signs),
        "aliased": alias_chains(columns, signs, list(factors), alias_order),
        **block_information(runs, columns, splitters, len(members)),
        "replications": replications,
        "randomize": randomize,
        "seed": seed,
    }
    return as_design(table, factors, order, info, leading)


def as_design(
    table: Array, factors: dict[str, Value], order: Array, info: dict[str, Any], leading: Any = ()
) -> Value:
    """`table` has the signs of the runs, and `order` their places in standard order."""
    variables = dict(leading) | {
        name: _factor(column, levels)
        for (name, levels), column in zip(factors.items(), table.T, strict=True)
    }
    frame = with_attr(
        data_frame(variables, classes=("design", "data.frame")),
        "desnum",
        matrix(table.astype(float), None, list(factors)),
    )
    run_order = data_frame(
        {"run.no.in.std.order": order + 1, "run.no": np.arange(1, len(order) + 1)}
    )
    return with_attr(with_attr(frame, "run.order", run_order), "design.info", record(info))
