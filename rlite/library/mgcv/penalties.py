"""The penalties of an additive model, in place among all its coefficients."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.library.mgcv.smooths import penalty_axes
from rlite.library.stats.models.design import ModelDesign
from rlite.library.stats.models.formulas import (
    term_labels,
)
from rlite.numerics.triangular import cholesky_skipping
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    box,
    length,
    make_list,
    record,
    shaped,
)


class Penalties:
    """Each penalty in place, and axes in which what they leave alone is exactly zero.

    `plain` has one for each smoothing parameter; `owners` says which that is, for each block.
    """

    def __init__(self, smooths: list[List], x: Array) -> None:
        width = x.shape[1]
        self.blocks, self.labels, axes, touched = [], [], np.eye(width), np.zeros(width, bool)
        owners: list[int] = []
        given: list[float] = []
        first: dict[Any, int] = {}
        for smooth in smooths:
            span, blocks = span_of(smooth), [shaped(each) for each in smooth.get("S").data]
            axes[span, span], touched[span] = penalty_axes(blocks, span.stop - span.start)
            label = as_string(smooth.get("label"))
            self.labels += [label] if len(blocks) == 1 else numbered(len(blocks), label)
            chosen = np.resize(
                as_doubles(-1.0 if smooth.get("sp") is None else smooth.get("sp")), len(blocks)
            )
            for at, block in enumerate(blocks):
                key = len(owners) if smooth.get("id") is None else (as_string(smooth.get("id")), at)
                owners.append(first.setdefault(key, len(first)))
                given += [chosen[at]] * (len(given) < len(first))
                self.blocks.append(np.zeros((width, width)))
                self.blocks[-1][span, span] = block
        self.owners, self.least = np.array(owners, int), np.zeros(len(owners))
        self.names = [self.labels[owners.index(at)] for at in range(len(first))]
        self.plain = [
            sum(itertools.compress(self.blocks, self.owners == at)) for at in range(len(first))
        ]
        gram = axes.T @ (x.T @ x) @ axes
        gram += np.diag(touched * (np.diag(gram) + 1))
        kept = cholesky_skipping(gram, 1e-12 * np.diag(gram))[1]
        self.axes, self.given = axes[:, kept], np.array(given)
        self._penalised_axes = self.axes * touched[kept]

    def set(self, sp: Value, least: Value) -> None:
        """Fix the parameters where `sp` is not negative. The `least` ones are one more fixed penalty."""
        if sp is not None:
            if length(sp) != len(self.given):
                raise RError("incorrect number of smoothing parameters supplied")
            self.given = np.where(self.given < 0, as_doubles(sp), self.given)
        if least is not None:
            self.least = as_doubles(least)
            if len(self.least) != len(self.blocks) or not (self.least >= 0).all():
                raise RError("min.sp needs a value that is not negative for each penalty")
            if self.least.any():
                self.plain.append(np.tensordot(self.least, self.blocks, 1))
                self.given = np.append(self.given, 1)

    def rotated(self) -> list[Array]:
        return [self._penalised_axes.T @ each @ self._penalised_axes for each in self.plain]


def span_of(smooth: List) -> slice:
    return slice(as_int(smooth.get("first.para")) - 1, as_int(smooth.get("last.para")))


def parametric_penalties(given: List | None, parametric: Call, design: ModelDesign) -> list[List]:
    """`paraPen`, in the form of smooths."""
    found = []
    for label, parts in given.items() if given else ():
        if label not in term_labels(parametric) or not isinstance(parts, List):
            raise RError("paraPen must be a list of lists, named by parametric terms")
        at = np.flatnonzero(design.assign.data == term_labels(parametric).index(label) + 1)
        blocks = [each for name, each in parts.items() if not name]
        if parts.get("L") is not None or any(
            shaped(box(each)).shape != (len(at),) * 2 for each in blocks
        ):
            raise RError("a parametric penalty has wrong dimension")
        span = {"first.para": int(at[0]) + 1, "last.para": int(at[-1]) + 1}
        found.append(record({"label": label, "S": make_list(blocks), "sp": parts.get("sp")} | span))
    return found
