"""One pass over a data set: a function of each partition, and a tree that merges the results."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from rlite.engine import catching
from rlite.engine.conditions import condition_message
from rlite.engine.toplevel import take_warnings
from rlite.library.arrow.datasets import plan_of, source_of
from rlite.library.arrow.partitions import kind_of, table_of
from rlite.library.arrow.plans import Plan
from rlite.library.arrow.tables import frame_of
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.parallel.nodes import Setting, passing_session
from rlite.library.parallel.schedulers import require_dask, schedulers
from rlite.values import List, RError, Value, class_of, is_factor, row_count, warn

_T = TypeVar("_T")

_BRANCHES = 8


class _Result(NamedTuple):
    value: Any  # None from a partition that has nothing to add
    warnings: list[str]


def _visit(
    work: Callable[[List], Any],
    setting: Setting,
    schema: Any,
    columns: Sequence[str],
    plan: bytes | None,
    piece: Any,
    subject: str,
) -> _Result:
    with passing_session(setting):
        table = table_of(piece, subject, schema, columns)
        if not len(table):
            return _Result(None, [])

        def planned_work() -> Any:
            data = frame_of(table)
            data = data if plan is None else Plan.of(from_bytes(plan)).applied(data)
            return work(data) if row_count(data) else None

        caught, value = catching(planned_work, "error")
        if caught is not None:
            error = RError(condition_message(value), None, classes=tuple(class_of(value)[:-2]))
            error.hint = f"It arose in {subject}."
            raise error
        return _Result(value, list(map(condition_message, take_warnings()[0])))


def _merged(merge: Callable[[list[Any]], Any], *results: _Result) -> _Result:
    values = [each.value for each in results if each.value is not None]
    warnings = dict.fromkeys(text for each in results for text in each.warnings)
    return _Result(merge(values) if values else None, list(warnings)[:50])


def joined(lists: list[list[_T]]) -> list[_T]:
    """The merge for work that gives a list."""
    return [item for each in lists for item in each]


class Partitions:
    def __init__(self, dataset: Value) -> None:
        require_dask()
        self.dataset, self.source = dataset, source_of(dataset)
        self.plan = plan_of(dataset)
        self.names: list[str] = list(self.plan.columns) if self.plan else self.source.schema.names
        self._warned: set[str] = set()

    def is_factor(self, name: str) -> bool:
        if self.plan is None:
            return kind_of(self.source.schema.field(name).type) == "factor"
        return is_factor(self.source.prototype(self.plan.narrowed([name])).get(name))

    def reduce(
        self,
        label: str,
        columns: Sequence[str],
        work: Callable[[List], _T | None],
        merge: Callable[[list[_T]], _T],
        *,
        first_only: bool = False,
    ) -> _T | None:
        """Run `work` on these columns of each partition, as a data frame.

        Results merge in the order of the partitions, so the last bit of the answer does not depend
        on which worker had which, or on whether one died and Dask ran its tasks again.
        """
        from dask import delayed

        schema, pieces, subjects = self.source
        plan = self.plan and self.plan.narrowed(columns)
        reading = (plan.inputs(), to_bytes(plan.as_value())) if plan else (list(columns), None)
        visit = delayed(functools.partial(_visit, work, Setting.here(), schema, *reading))
        combine = delayed(functools.partial(_merged, merge))
        level = list(map(visit, pieces[:1] if first_only else pieces, subjects))
        marks = list(map(delayed(bool), level))  # they show progress without holding results
        while len(level) > 1:
            level = [combine(*level[at : at + _BRANCHES]) for at in range(0, len(level), _BRANCHES)]
        scheduler = schedulers().for_data()
        result = scheduler.results(
            label, lambda client: client.compute([*marks, *level]), subjects=subjects[: len(marks)]
        )[-1]
        for text in result.warnings:
            if text not in self._warned:
                self._warned.add(text)
                warn(text)
        return result.value
