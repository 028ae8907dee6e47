"""The growth of a forest, tree by tree, and what is measured meanwhile."""

from __future__ import annotations

import dataclasses
import math
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.base.numbers.random import stream
from rlite.library.randomForest.stored import verdicts, vote_table
from rlite.numerics.trees.forest_votes import Proximity, Tally, Trees, descend, joined
from rlite.numerics.trees.forests import Bagging, Grower, Settings, Shuffler
from rlite.numerics.trees.splits import Predictors
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import write
from rlite.values import Array, RError, Value, as_number, double, matrix


@dataclasses.dataclass
class Wishes:
    """What to measure and keep."""

    shuffles: int  # of each predictor in each tree
    by_row: bool
    near_rows: int  # how many of the first rows get proximities
    near_out_of_bag: bool
    trace: int
    correct_bias: bool
    keep_trees: bool
    keep_bags: bool
    against_noise: bool  # the second half of the rows is drawn anew for each tree


class Sample:
    """Rows that the forest judges as it grows. Numbers are held less the training mean."""

    def __init__(self, x: Predictors, y: Array, cutoff: Array, count: int, grower: Grower) -> None:
        tree, self._trained = grower.tree, len(grower.times)
        self.tally, self.rows = Tally(y, cutoff, count, stream().state), np.arange(len(y))
        self._descend = descend.bound(*tree[:3], x.values.ravel(), x.levels)
        self._values = tree.value
        self._line = np.array([0.0, 1.0])
        self.corrected: list[float] = []  # the error after each tree, if bias is corrected

    def add(self, number: int, rows: Array, placed: Array) -> None:
        """Find the leaves of the `placed` rows, and count the votes of `rows`."""
        self._descend(placed, self.tally.leaves)
        self.tally.add(number, self._values, rows)

    def correct(self, line: Array) -> None:
        misses = self.tally.y - line[0] - line[1] * self.tally.verdict
        self._line = line
        self.corrected.append(float(np.mean(misses[~np.isnan(self.tally.verdict)] ** 2)))

    def errors(self) -> Array:
        return np.array(self.corrected)[:, None] if self.corrected else self.tally.errors()

    def trace(self, number: int) -> str:
        errors = self.corrected[-1:] or self.tally.errors(number).tolist()
        if len(errors) == 1:
            return f" {errors[0]:8.4g} {100 * errors[0] / self.tally.y.var():8.2f} "
        return " " + "".join("  -nan%" if math.isnan(e) else f"{100 * e:6.2f}%" for e in errors)

    def outcome(
        self, classes: list[str], rows: Value, centre: float, heading: str, shares: bool
    ) -> dict[str, Any]:
        tally, errors = self.tally, self.errors()
        values = self._line[0] + self._line[1] * tally.verdict + centre
        fields = {"predicted": verdicts(values, classes, rows)}
        if not classes:
            mse, spread = (
                errors[:, 0],
                tally.y.var(ddof=min(len(tally.y) - 1, 1)) * (1 - 1 / self._trained),
            )
            return fields | {"mse": double(mse), "rsq": double(1 - mse / spread)}
        known, counts = ~np.isnan(tally.verdict + tally.y), np.zeros((len(classes),) * 2)
        np.add.at(counts, (tally.y[known].astype(int), tally.verdict[known].astype(int)), 1)
        confusion = np.column_stack([counts, 1 - np.diag(counts) / counts.sum(1)])
        return fields | {
            "err.rate": matrix(errors, None, [heading, *classes]),
            "confusion": matrix(confusion, classes, [*classes, "class.error"]),
            "votes": vote_table(tally.votes, classes, rows, shares),
        }


class Growth:
    def __init__(
        self, x: Predictors, y: Array, test: tuple[Predictors, Array] | None, cutoff: Array,
        count: int, bagging: Bagging, settings: Settings, wishes: Wishes,
    ) -> None:  # fmt: skip
        state, classes = stream().state, settings.classes
        self.count, self.classes, self.wishes = count, classes, wishes
        self.centre = 0.0 if classes else float(as_number(invoke("mean", y)))
        y = y - self.centre
        self.grower = Grower(x, y, bagging, settings, state)
        tree, near = self.grower.tree, wishes.near_rows
        self.own = Sample(x, y, cutoff, count, self.grower)
        self.test = test and Sample(test[0], test[1] - self.centre, cutoff, count, self.grower)
        self.shuffler = None
        if wishes.shuffles:
            leaves, repeats = self.own.tally.leaves, 1 if classes else wishes.shuffles
            self.shuffler = Shuffler(tree, x, y, leaves, classes, repeats, wishes.by_row, state)
        self._near = Proximity(near, near, settings.most_nodes)
        tested = len(test[1]) if test and near else 0
        self._test_near = Proximity(tested, tested + near, settings.most_nodes)
        self.line = np.zeros(2)
        self._trees: list[Trees] = []
        self.bags: list[Array] = []
        for number in tracked(range(count), "randomForest"):
            self._add_tree(number)

    def _add_tree(self, number: int) -> None:
        grower, own, test, wishes = self.grower, self.own, self.test, self.wishes
        if wishes.against_noise:
            grower.scramble()
        if not (nodes := grower.grow()):
            raise RError(
                "Still have fewer than two classes in the in-bag sample after 30 attempts."
            )
        outside = (grower.times == 0).nonzero()[0]
        if test:
            test.add(number, test.rows, test.rows)
        own.add(number, outside, own.rows if wishes.near_rows else outside)
        if wishes.correct_bias:
            self._correct_bias()
        if wishes.trace:
            self._trace(number)
        if wishes.near_rows:
            self._note_neighbours(outside)
        if self.shuffler:
            self.shuffler.add(nodes, outside)
        if wishes.keep_trees:
            self._trees.append(Trees._make([part[None, :nodes].copy() for part in grower.tree]))
        if wishes.keep_bags or wishes.near_rows:
            self.bags.append(grower.times.copy())

    def _correct_bias(self) -> None:
        tally = self.own.tally
        x, y = tally.verdict[tally.times > 0], tally.y[tally.times > 0]
        slope = (x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) ** 2).sum()
        self.line = np.array([y.mean() - slope * x.mean(), slope])
        for sample in filter(None, (self.own, self.test)):
            sample.correct(self.line)

    def _trace(self, number: int) -> None:
        samples = [self.own] + [self.test] * bool(
            self.test and np.isfinite(self.test.tally.y).all()
        )
        if number == 0 and self.classes:
            labels = "".join(f"{group + 1:7d}" for group in range(self.classes))
            write(f"ntree      OOB{labels}" + f"|    Test{labels}" * (len(samples) - 1) + "\n")
        elif number == 0:
            write("     |      Out-of-bag   |" + "       Test set    |" * (len(samples) - 1) + "\n")
            write("Tree |" + "      MSE  %Var(y) |" * len(samples) + "\n")
        if (number + 1) % self.wishes.trace == 0:
            cells = "|".join(sample.trace(number) for sample in samples if sample)
            write(f"{number + 1:5d}:{cells}\n" if self.classes else f"{number + 1:4d} |{cells}|\n")

    def _note_neighbours(self, outside: Array) -> None:
        size = self.wishes.near_rows
        leaves = self.own.tally.leaves[:size]
        rows = outside[outside < size] if self.wishes.near_out_of_bag else self.own.rows[:size]
        self._near.add(rows, leaves, rows, leaves)
        if self.test:
            both = np.concatenate([self.test.tally.leaves, leaves])
            self._test_near.add(self.test.rows, both, np.arange(len(both)), both)

    def proximities(self) -> tuple[Array, Array]:
        """Among the training rows, and of the test rows to themselves and to those."""
        chances: Any = self.count
        if self.wishes.near_rows and self.wishes.near_out_of_bag:
            outside = (np.array(self.bags)[:, : self.wishes.near_rows] == 0).astype(np.float32)
            chances = np.maximum(outside.T @ outside, 1)
        near = self._near.counts / chances
        np.fill_diagonal(near, 1)
        return near, self._test_near.counts / self.count

    def trees(self) -> Trees:
        trees = joined(self._trees)
        trees.value[np.arange(trees.cut.shape[1]) <= trees.left.max(1)[:, None]] += self.centre
        return trees
