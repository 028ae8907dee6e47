"""Which effects a design cannot tell apart."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence

import numpy as np

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.numerics import fractions
from rlite.numerics.fractions import Columns
from rlite.toolkit.wording import numbered
from rlite.values import (
    List,
    RError,
    Value,
    as_strings,
    attr,
    character,
    dimnames_of,
    inherits,
    length,
    make_list,
    names_of,
    record,
    shaped,
)

LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZabcdefghjklmnopqrstuvwxyz"  # I stands for the identity


def factor_codes(size: int) -> list[str]:
    return list(LETTERS[:size]) if size <= len(LETTERS) else numbered(size, "F")


def _word(members: Sequence[int], size: int) -> str:
    codes = factor_codes(size)
    return ("" if size <= len(LETTERS) else ":").join(codes[at] for at in members)


def _basic_word(column: int, size: int) -> str:
    return _word([bit for bit in range(column.bit_length()) if column >> bit & 1], size)


def _effects(columns: Columns, order: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    """The column and the factors of each effect, shortest first."""
    for count in range(1, order + 1):
        for members in itertools.combinations(range(len(columns)), count):
            yield functools.reduce(operator.xor, (columns[at] for at in members)), members


def generator_texts(runs: int, columns: Columns, signs: Sequence[int]) -> Value:
    added = list(zip(factor_codes(len(columns)), signs, columns, strict=True))[
        runs.bit_length() - 1 :
    ]
    return character(
        [
            f"{code}={'-' * (sign < 0)}{_basic_word(column, len(columns))}"
            for code, sign, column in added
        ]
    )


def alias_chains(columns: Columns, signs: Sequence[int], names: list[str], order: int) -> Value:
    """Chains such as "A=BD=CE", among interactions of up to `order` factors."""
    if order not in (2, 3):
        raise RError("alias.info must be 2 or 3")
    groups: dict[int, list[tuple[int, ...]]] = {}
    for column, members in _effects(columns, order):
        groups.setdefault(column, []).append(members)
    chains: list[list[str]] = [[] for _ in range(order)]
    for column, group in groups.items():
        if column and len(group) > 1:
            flips = [sum(signs[at] < 0 for at in (*group[0], *members)) % 2 for members in group]
            words = (
                "-" * flip + _word(members, len(names))
                for flip, members in zip(flips, group, strict=True)
            )
            chains[len(group[0]) - 1].append("=".join(words))
    legend = [f"{code}={name}" for code, name in zip(factor_codes(len(names)), names, strict=True)]
    return record(
        dict(zip(("legend", "main", "fi2", "fi3"), map(character, (legend, *chains)), strict=False))
    )


def block_information(
    runs: int, columns: Columns, generators: Columns, count: int
) -> dict[str, Value]:
    if not generators:
        return {}
    lost, size = fractions.span(generators)[1:], len(columns)
    return {
        "nblocks": count,
        "blocksize": runs >> len(generators),
        "block.gen": character([_basic_word(column, size) for column in generators]),
        "aliased.with.blocks": character(
            [_word(members, size) for column, members in _effects(columns, 2) if column in lost]
        ),
    }


@builtin("aliases(fit, code = FALSE, condense = FALSE)")
def aliases(fit: Value, coded: bool, _condense: Unsupported) -> Value:
    """Group the terms of a linear model that are the same column of a two-level design, up to sign.

    Given a design, it does so for all main effects and two-factor interactions.
    """
    if inherits(fit, "design"):
        info = attr(fit, "design.info")
        names = names_of(info.get("factor.names")) or []
        main = shaped(attr(fit, "desnum")).T
        effects = [members for _, members in _effects((0,) * len(names), 2)]
        labels = [":".join(names[at] for at in members) for members in effects]
        columns = np.array([main[list(members)].prod(0) for members in effects])
    elif inherits(fit, "lm"):
        x, terms = (
            invoke("model.matrix", fit),
            as_strings(attr(invoke("terms", fit), "term.labels")),
        )
        assign, columns = attr(x, "assign").data.tolist(), shaped(x).T
        own = as_strings(dimnames_of(x)[1])
        labels = [
            terms[term - 1] if term and assign.count(term) == 1 else name
            for term, name in zip(assign, own, strict=True)
        ]
        names = [term for term in terms if ":" not in term]
    else:
        raise RError("aliases needs a linear model or a design")
    if coded:
        codes = dict(zip(names, factor_codes(len(names)), strict=True))
        labels = [":".join(codes.get(part, part) for part in label.split(":")) for label in labels]
    groups: dict[bytes, list[tuple[str, float]]] = {}
    for label, column in zip(labels, columns, strict=True):
        sign = np.sign(column[np.argmax(column != 0)])
        groups.setdefault((column * sign + 0.0).tobytes(), []).append((label, sign))
    chains = [
        character(["-" * int(sign != group[0][1]) + label for label, sign in group])
        for group in groups.values()
        if len(group) > 1
    ]
    legend = character([f"{code}={name}" for name, code in codes.items()]) if coded else None
    return record({"legend": legend, "aliases": make_list(chains)}, "aliases")


@builtin("print.aliases(x, ...)")
def print_aliases(x: List, _dots: Ignored) -> Invisible:
    """Print a line for each group of aliased effects."""
    lines = [" = ".join(as_strings(chain)) for chain in x.get("aliases").data] or [
        "no aliasing in the model"
    ]
    legend = [f"Legend: {' '.join(as_strings(x.get('legend')))}"] * bool(length(x.get("legend")))
    current().write("".join(f"{line}\n" for line in legend + lines))
    return Invisible(x)
