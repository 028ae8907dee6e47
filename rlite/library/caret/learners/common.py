"""What every method of `train` provides, and the pieces that methods share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rlite.engine import Dots, closure, invoke
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    dim_of,
    double,
    matrix,
    record,
    replace_member,
)

Setting = dict[str, Any]
REGRESSION, CLASSIFICATION = "Regression", "Classification"


class Task(NamedTuple):
    """The data of one fit, and the user's further arguments."""

    x: Value
    y: Value
    weights: Value
    classes: list[str]
    with_chances: bool
    is_final: bool
    dots: Dots

    @property
    def frame(self) -> Value:
        return replace_member(as_frame(self.x), ".outcome", self.y)

    def run(self, call: str, setting: Setting | None = None, **more: Any) -> Any:
        """Evaluate the text of a call, which the model will show as its own."""
        if self.weights is None:
            call = re.sub(r"\w+ = wts, ", "", call)
        call = call if len(self.dots) else call.replace(", ...)", ")")
        known = {"x": self.x, "y": self.y, "wts": self.weights, "param": record(setting or {})}
        if "dat" in call:
            known["dat"] = self.frame
        return invoke(closure(f"function(...) {call}", **known | more), self.dots)

    def without(self, name: str) -> Task:
        kept = [at for at, given in enumerate(self.dots.names) if given != name]
        dots = Dots(
            [self.dots.values[at] for at in kept], tuple(self.dots.names[at] for at in kept)
        )
        return self._replace(dots=dots)


class Learner:
    """A method of `train`."""

    label: ClassVar[str]
    package: ClassVar[str | None] = None
    types: ClassVar[tuple[str, ...]] = (REGRESSION, CLASSIFICATION)
    parameters: ClassVar[dict[str, str]] = {"parameter": "parameter"}
    # The parameters that make a model complex, the weightiest first; "-" marks one that simplifies.
    complexity: ClassVar[tuple[str, ...]] = ()
    # A parameter of which one fit, at its most complex value, answers for the others.
    staged: ClassVar[str | None] = None
    call: ClassVar[str]

    def grid(self, task: Task, size: int) -> Value:
        return crossed(parameter="none")

    def random_grid(self, task: Task, size: int) -> Value:
        return self.grid(task, size)

    def fit(self, task: Task, setting: Setting) -> Value:
        return task.run(self.call, setting)

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, x)

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", model, x, type="prob")

    def importance(self, model: Any, setting: Setting) -> Value:
        """A table by predictor, or None if the model has no measure of its own."""
        return None

    def out_of_bag(self, model: Any) -> Value:
        return None

    def simplest_first(self, results: List) -> Array:
        keys = [
            as_doubles(invoke("xtfrm", results.get(name.lstrip("-")))) * (-1 if "-" in name else 1)
            for name in self.complexity
        ]
        return np.lexsort([np.arange(len(results.data[0])), *keys[::-1]])

    def groups(self, settings: list[Setting]) -> list[list[int]]:
        """The settings that one fit, made with the first of them, can answer."""
        if (name := self.staged) is None:
            return [[at] for at in range(len(settings))]
        sign = -1 if f"-{name}" in self.complexity else 1
        return [sorted(range(len(settings)), key=lambda at: -sign * settings[at][name])]

    def columns(self, given: list[str]) -> list[str]:
        """The order of the parameters in the results."""
        return given


def groups_by(settings: list[Setting], names: Sequence[str], staged: str) -> list[list[int]]:
    """The settings that agree in `names`, each group led by its largest value of `staged`."""
    found: dict[tuple[Any, ...], list[int]] = {}
    for at, setting in enumerate(settings):
        found.setdefault(tuple(setting[name] for name in names), []).append(at)
    leaders = [max(group, key=lambda at: settings[at][staged]) for group in found.values()]
    return [
        [leader, *(at for at in group if at != leader)]
        for leader, group in zip(leaders, found.values(), strict=True)
    ]


def as_frame(x: Value) -> Any:
    return invoke("as.data.frame", x, stringsAsFactors=True)


def width_of(x: Value) -> int:
    return int(as_doubles(invoke("ncol", x))[0])


def crossed(**columns: Any) -> Value:
    return invoke("expand.grid", **columns, stringsAsFactors=False, KEEP_OUT_ATTRS=False)


def paired(**columns: Any) -> Value:
    return invoke("data.frame", **columns)


def uniform(size: int, low: float, high: float) -> Array:
    return as_doubles(invoke("runif", size, low, high))


def drawn(choices: Any, size: int) -> Value:
    return invoke("sample", choices, size, replace=True)


def steps(first: int, last: int) -> Value:
    return invoke(":", first, last)


def two_columns(second: Value, classes: list[str]) -> Value:
    """The probabilities of two classes, from those of the second."""
    chance = as_doubles(second)
    rows = invoke("rownames" if dim_of(second) else "names", second)
    return matrix(np.column_stack([1 - chance, chance]), rows, classes)


def likeliest(chances: Value) -> Value:
    table = invoke("as.matrix", chances)
    return invoke("[", invoke("colnames", table), invoke("max.col", table, "first"))


def overall(names: Value, sizes: Value) -> Value:
    return data_frame({"Overall": double(as_doubles(sizes))}, character(as_strings(names)))
