"""Fitting each setting to each resample, and the tables of what comes of it."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import catching, closure, invoke
from rlite.library.caret.control import has_seeds, scheme_of
from rlite.library.caret.learners.common import CLASSIFICATION, REGRESSION, Learner, Setting, Task
from rlite.library.caret.preparation import predict_pre_process
from rlite.toolkit.progress import Progress
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    NA,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_string,
    as_strings,
    character,
    data_frame,
    double,
    inherits,
    integer,
    is_character,
    length,
    names_of,
    replace_member,
    unsupported,
    warn,
)


class Fitted(NamedTuple):
    model: Any
    preparation: Any


class Trial(NamedTuple):
    """One setting's predictions for the rows that one resample holds out."""

    resample: int
    setting: int
    columns: dict[str, Any]


def rows_of(x: Value, rows: Any) -> Any:
    return invoke("[", x, rows, MISSING, drop=False)


def prepared(preparation: Any, x: Value) -> Value:
    return x if preparation is None else predict_pre_process(preparation, x)


def as_outcome(guess: Value, classes: list[str], is_ordered: bool) -> Value:
    if not classes:
        return guess
    labels = invoke("unname", invoke("as.character", guess))
    return invoke("factor", labels, levels=character(classes), ordered=is_ordered)


def chance_table(chances: Value, classes: list[str]) -> Any:
    return invoke("[", invoke("as.data.frame", chances), character(classes))


def _sampler(sampling: Value) -> tuple[Any, bool]:
    """The function that rebalances classes, and whether it comes before pre-processing."""
    if isinstance(sampling, List):
        return sampling.get("func"), as_flag(sampling.get("first"))
    if not is_character(sampling):
        return sampling, True
    if (name := as_string(sampling)) not in ("up", "down"):
        unsupported(f'sampling = "{name}"')
    return closure(f"function(x, y) caret::{name}Sample(x, y, list = TRUE)"), True


@dataclass
class Search:
    """A method, its data and its grid of settings."""

    name: str
    learner: Learner
    task: Task
    control: List
    steps: Value
    grid: Any = None
    settings: list[Setting] = field(default_factory=list)

    def learnt(self, x: Value, y: Value) -> Value:
        if self.steps is None:
            return None
        given = invoke("as.list", self.control.get("preProcOptions"))
        options = (
            {name: value for name, value in given.items() if name != "ICAcomp"}
            if len(given)
            else {}
        )
        return invoke("caret::preProcess", x, method=self.steps, outcome=y, **options)

    def fit(self, rows: Any, setting: Setting, is_final: bool = False) -> Fitted:
        x, y, weights = self.task[:3]
        if rows is not None:
            x, y, weights = rows_of(x, rows), invoke("[", y, rows), invoke("[", weights, rows)
        if is_final and (names := invoke("rownames", x)) is not None:
            x = invoke("rownames<-", x, invoke("make.names", names, unique=True))
        sampler, is_first = _sampler(self.control.get("sampling"))
        if sampler is not None and is_first:
            x, y = map(invoke(sampler, x, y).get, "xy")
        x = prepared(preparation := self.learnt(x, y), x)
        if sampler is not None and not is_first:
            x, y = map(invoke(sampler, x, y).get, "xy")
        task = self.task._replace(x=x, y=y, weights=weights, is_final=is_final)
        model = self.learner.fit(task, setting)
        if isinstance(model, List):
            notes = {
                "xNames": invoke("colnames", x),
                "problemType": CLASSIFICATION if task.classes else REGRESSION,
                "tuneValue": data_frame(setting),
                "obsLevels": character(task.classes) if task.classes else NA,
                "param": task.dots.as_list(),
            }
            for name, value in notes.items():
                model = replace_member(model, name, value)
        return Fitted(model, preparation)

    def _predictions(self, seen: Value, held: Value, group: list[int]) -> list[tuple[Value, Any]]:
        model, preparation = self.fit(seen, self.settings[group[0]])
        x, classes = prepared(preparation, rows_of(self.task.x, held)), self.task.classes
        guesses = [self.learner.predict(model, x, self.settings[at], classes) for at in group]
        if not classes:
            return [(invoke("c", guess), None) for guess in guesses]
        return [
            (
                as_outcome(guess, classes, inherits(self.task.y, "ordered")),
                chance_table(self.learner.chances(model, x, self.settings[at], classes), classes)
                if self.task.with_chances
                else None,
            )
            for guess, at in zip(guesses, group, strict=True)
        ]

    def _blank(self, size: int) -> tuple[Value, Any]:
        gaps, classes = double(np.full(size, NA_REAL)), self.task.classes
        chances = data_frame(dict.fromkeys(classes, gaps)) if self.task.with_chances else None
        return as_outcome(gaps, classes, inherits(self.task.y, "ordered")), chances

    @functools.cached_property
    def _labels(self) -> list[str]:
        """Each setting in words, for messages."""
        cells = {
            name: as_strings(invoke("format", column, digits=4))
            for name, column in self.grid.items()
        }
        return [
            ", ".join(f"{name}={cells[name][at]}" for name in cells)
            for at in range(len(self.settings))
        ]

    def _announce(self, sign: str, resample: str, setting: int) -> None:
        if as_flag(self.control.get("verboseIter")):
            write(f"{sign} {resample}: {self._labels[setting]} \n")

    def _seed(self, resample: int, turn: int) -> None:
        if has_seeds(self.control):
            invoke("set.seed", int(as_doubles(self.control.get("seeds").data[resample])[turn]))

    def trials(self, groups: list[list[int]]) -> list[Trial]:
        index, found = self.control.get("index"), []
        with Progress("train", len(index) * len(groups)) as bar:
            for resample, (name, seen) in enumerate(index.items()):
                held = self.control.get("indexOut").data[resample]
                known = {"obs": invoke("unname", invoke("[", self.task.y, held))}
                if self.task.weights is not None:
                    known["weights"] = invoke("[", self.task.weights, held)
                for turn, group in enumerate(groups):
                    self._seed(resample, turn)
                    self._announce("+", name, group[0])
                    failed, results = catching(
                        functools.partial(self._predictions, seen, held, group), "error"
                    )
                    if failed is not None:
                        _report_failure(results, f"{name}: {self._labels[group[0]]}")
                        results = [self._blank(length(held))] * len(group)
                    for at, (guess, chances) in zip(group, results, strict=True):
                        place = {"rowIndex": integer(as_integers(held))}
                        shares = {} if chances is None else dict(chances.items())
                        rest = place | shares if self.learner.staged else shares | place
                        found.append(Trial(resample, at, {"pred": guess} | known | rest))
                    self._announce("-", name, group[0])
                    bar.advance()
        return found

    def score(self, data: Value) -> Value:
        classes = character(self.task.classes) if self.task.classes else NA
        return invoke(self.control.get("summaryFunction"), data, lev=classes, model=self.name)

    def out_of_bag(self) -> Value:
        scores = []
        for at, setting in enumerate(self.settings):
            self._seed(0, at)
            scores.append(self.learner.out_of_bag(self.fit(None, setting).model))
            if scores[-1] is None:
                raise RError("Out of bag estimates are not implemented for this model")
        return data_frame(score_columns(scores) | dict(self.grid.items()))

    def tagged(self, columns: dict[str, Any], trials: list[Trial], sizes: Any = 1) -> List:
        """These columns, with those that say which setting and resample each row belongs to."""
        settings, resamples = (
            np.repeat(each, sizes) + 1 for each in list(zip(*trials, strict=True))[1::-1]
        )
        tags = {name: invoke("[", column, settings) for name, column in self.grid.items()}
        if scheme_of(self.control) != "LOOCV":
            tags["Resample"] = invoke("[", invoke("names", self.control.get("index")), resamples)
        return data_frame({name: invoke("unname", each) for name, each in columns.items()} | tags)


def _report_failure(error: Any, where: str) -> None:
    if inherits(error, "rliteFault") or "rlite does not support" in as_string(error.get("message")):
        invoke("stop", error)
    warn(f"model fit failed for {where} {as_string(invoke('as.character', error))}")


def score_columns(scores: list[Value]) -> dict[str, Array]:
    if not (names := names_of(scores[0])) or any(length(each) != len(names) for each in scores):
        raise RError("the summary function must give a named vector of numbers")
    return dict(zip(names, np.array([as_doubles(each) for each in scores]).T.copy(), strict=True))


def joined(trials: list[Trial]) -> dict[str, Any]:
    return {
        name: invoke("c", *(each.columns[name] for each in trials)) for name in trials[0].columns
    }


def summarised(scores: dict[str, Array], owners: Array) -> dict[str, Array]:
    """The mean and the standard deviation of each score, over the rows of each owner."""
    groups = [np.flatnonzero(owners == at) for at in np.unique(owners)]
    return {
        name + suffix: np.array(
            [as_doubles(invoke(summary, values[rows], na_rm=True))[0] for rows in groups]
        )
        for suffix, summary in (("", "mean"), ("SD", "sd"))
        for name, values in scores.items()
    }


def cell_counts(trials: list[Trial]) -> dict[str, Array]:
    """Each trial's table of predicted by true classes, as a row."""
    counts = [
        as_doubles(invoke("table", each.columns["pred"], each.columns["obs"])) for each in trials
    ]
    return {f"cell{at}": column for at, column in enumerate(np.array(counts).T.copy(), 1)}
