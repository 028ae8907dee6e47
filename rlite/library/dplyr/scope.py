"""Where a verb evaluates its arguments: among the columns, within each group."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from rlite.engine import Promise, current, invoke
from rlite.engine.conditions import handling
from rlite.library.dplyr.checks import refuse_by_with_groups
from rlite.library.dplyr.spreads import Spread
from rlite.library.rlang.capturing import capture
from rlite.library.rlang.conditions import abort, bulleted, chained, warning
from rlite.library.rlang.masks import Mask
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyselect.selection import selected_names
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.groups import (
    Grouping,
    group_vars,
    grouping_by,
    grouping_of,
    is_rowwise,
)
from rlite.library.vctrs.slices import checked_vector, chop, is_list, recycle, size, take
from rlite.syntax import deparse
from rlite.toolkit.wording import counted
from rlite.values import (
    Atomic,
    Call,
    Environment,
    List,
    Logical,
    RError,
    Value,
    as_strings,
    attr,
    inherits,
    is_character,
    row_count,
)
from rlite.values.core.environments import Delayed

_SCALARS = (float, int, str, bool)


class Verbs:
    """The scopes of a session's running verbs, innermost last, and the last verb's warnings."""

    def __init__(self) -> None:
        self.running: list[Scope] = []
        self.warnings: list[tuple[list[Any], Value]] = []


def current_scope() -> Scope:
    running = current().state(Verbs).running
    if not running:
        abort(
            "Must only be used inside data-masking verbs like `mutate()`, `filter()`,\n"
            "and `group_by()`."
        )
    return running[-1]


class _Slice(Delayed):
    """A column as the current group sees it."""

    __slots__ = ("name", "parts", "scope", "spread")

    def __init__(self, scope: Scope, name: str, spread: Spread) -> None:
        self.scope, self.name, self.spread = scope, name, spread
        self.parts: list[Any] | None = None

    def force(self) -> Any:
        if self.parts is None:
            self.scope.used.add(self.name)
            self.parts = self.scope.pieces(self.spread, self.scope.is_rowwise)
        return self.parts[self.scope.group]


def by_names(data: List, by: Promise | None, arg: str = ".by") -> list[str]:
    """The columns that a verb's `.by` selects."""
    if by is None or by.expr is None or (selection := capture(by)).is_null or selection.is_missing:
        return []
    refuse_by_with_groups(data, arg)
    return selected_names(selection, data, allow_rename=False)


def _key_text(key: Any, group: int) -> str:
    value = take(key, np.array([group]))
    if isinstance(value, List):
        return "<list>"
    if is_character(value):
        return "NA" if value.is_na()[0] else deparse(value.element(0))
    return as_strings(invoke("format", value))[0]


class Scope:
    def __init__(self, data: List, verb: str, by: list[str] | None = None) -> None:
        self.data, self.verb, self.is_rowwise = data, verb, is_rowwise(data)
        self.keys = by or group_vars(data)
        self.groups = grouping_by(data, by) if by else grouping_of(data)
        # Without groups, expressions run once on no rows, which gives the types of the results.
        self.grouping = self.groups if self.groups.count else Grouping.whole(0)
        self.rows = row_count(data)
        self.columns = {name: Spread(x, self.grouping) for name, x in columns_of(data).items()}
        if len(self.columns) < len(data):
            abort("Can't transform a data frame with duplicate names.")
        self.used: set[str] = set()
        self.group, self.in_group = 0, False
        self.column: str | None = None  # the one that `across` is at
        self.argument: tuple[str | None, Quosure] | None = None
        self._mask: Mask | None = None

    @cached_property
    def singles(self) -> Grouping:
        """What a value with one observation for each group is spread over."""
        is_same = self.is_rowwise and self.groups.count
        return self.grouping if is_same else Grouping.singles(self.grouping.count)

    @property
    def mask(self) -> Mask:
        if self._mask is None:
            self._mask = Mask({name: _Slice(self, name, x) for name, x in self.columns.items()})
        return self._mask

    def owns(self, env: Environment) -> bool:
        """Whether this is where its mask keeps the columns."""
        return self._mask is not None and env is self._mask.columns

    def set(self, name: str, spread: Spread | None) -> None:
        if spread is not None:
            self.columns[name] = spread
            if self._mask is not None:
                self._mask.columns.set(name, _Slice(self, name, spread))
        elif self.columns.pop(name, None) is not None and self._mask is not None:
            self._mask.columns.remove(name)

    def selectable(self) -> List:
        """The columns but the keys, for a selection to choose from."""
        return frame_of({n: x.value for n, x in self.columns.items() if n not in self.keys}, 0)

    def current(self, name: str) -> Any:
        """A column's part in the current group, always as a vector."""
        spread = self.columns[name]
        if self.is_rowwise and is_list(spread.value):
            self.used.add(name)
            return take(spread.value, self.current_rows)
        return self.mask.columns.get(name)

    @property
    def current_size(self) -> int:
        return int(self.grouping.sizes[self.group])

    @property
    def current_rows(self) -> Any:
        start = self.grouping.starts[self.group]
        return self.grouping.order[start : start + self.current_size]

    def pieces(self, spread: Spread, unwrap: bool = False) -> list[Any]:
        """Its value in each group. With `unwrap`, a list gives its one element."""
        value, over = spread
        if over is None:
            return [value] * self.grouping.count
        if unwrap and is_list(value) and len(value) == self.groups.count:
            kind = attr(value, "ptype")
            return value.data or [Logical.filled(0) if kind is None else kind]
        if over.count == 1:
            return [value]
        if over is self.singles and isinstance(value, Atomic) and not value.attrs:
            return list(value.elements())
        return chop(value, over.sizes, None if over.is_sorted else over.order)

    # Errors and warnings

    def _context(self) -> list[Any]:
        return self._describe(self.argument, self.column, self.group if self.in_group else None)

    def _describe(self, argument: Any, column: str | None, group: int | None) -> list[Any]:
        if argument is None:
            return []
        name, quosure = argument
        bullets: list[Any] = [
            ("i", f"In argument: `{f'{name} = ' if name else ''}{quosure.label}`.")
        ]
        if group is not None and self.groups.count and self.is_rowwise:
            bullets.append(("i", f"In row {group + 1}."))
        elif group is not None and self.groups.count and self.keys:
            keys = self.groups.key_columns.items()
            shown = ", ".join(f"`{name} = {_key_text(key, group)}`" for name, key in keys)
            bullets.append(("i", f"In group {group + 1}: {shown}."))
        if column is not None:
            bullets.append(f"Caused by error in `across()`:\n! Can't compute column `{column}`.")
        return bullets

    @contextmanager
    def running(self) -> Iterator[None]:
        """Errors inside name the argument and the group. Warnings are gathered into one."""
        verbs = current().state(Verbs)
        heard: list[tuple[Any, ...]] = []

        def hear(condition: Value) -> None:
            if inherits(condition, "lifecycle_warning_deprecated") and self.argument is None:
                return
            group = self.group if self.in_group else None
            heard.append((condition, self.argument, None, group))
            invoke("tryInvokeRestart", "muffleWarning")

        verbs.running.append(self)
        try:
            with handling([("warning", hear)]), chained(self._context):
                yield
        finally:
            verbs.running.pop()
        if heard:
            verbs.warnings = [(self._describe(*where), cause) for cause, *where in heard[:50]]
            self._report(len(heard), *verbs.warnings[0])

    def _report(self, count: int, bullets: list[Any], cause: Any) -> None:
        call = cause.get("call")
        source = f" in `{call.head}()`" if isinstance(call, Call) and call.head else ""
        text = as_strings(invoke("conditionMessage", cause))[0]
        lines = [
            f"There {'was' if count == 1 else 'were'} {counted(count, 'warning')} in `{self.verb}()`.",
            *["The first warning was:"] * (count > 1),
            *([bulleted(*bullets)] if bullets else []),
            f"Caused by warning{'' if source == f' in `{self.verb}()`' else source}:\n! {text}",
        ]
        if count > 1:
            rest = counted(count - 1, "remaining warning")
            lines.append(f"ℹ Run `dplyr::last_dplyr_warnings()` to see the {rest}.")
        warning("\n".join(lines))

    def refuse(self, group: int | None, *bullets: Any) -> NoReturn:
        self.group, self.in_group = group or 0, group is not None
        abort(*bullets, call=None)

    # Evaluation

    def each(self, compute: Callable[[], Any]) -> list[Any]:
        """What `compute` gives in each group."""
        results = []
        self.in_group = True
        for self.group in range(self.grouping.count):  # noqa: B020
            results.append(compute())
        self.in_group = False
        return results

    def evaluate(self, quosure: Quosure, name: str) -> Spread | None:
        """The value in all groups; None if it is NULL in all."""
        from rlite.library.dplyr.at_once import evaluated_at_once

        found = evaluated_at_once(self, quosure)
        if found is not None:
            return found
        evaluate = self.mask.evaluate
        return self.gathered(self.each(lambda: evaluate(quosure)), name)

    def gathered(self, results: list[Any], name: str) -> Spread | None:
        """One result for each group, put end to end."""
        if all(type(each) in _SCALARS for each in results):
            return Spread(self._combined(results, name), self.singles)
        nulls = [each is None for each in results]
        if all(nulls):
            return None
        if any(nulls):
            problem = ("x", "Can't combine NULL and non NULL results.")
            header = f"`{name}` must return compatible vectors across groups."
            self.refuse(nulls.index(True), header, problem)
        sizes = np.empty(len(results), np.intp)
        for group, each in enumerate(results):
            try:
                results[group] = checked_vector(each, name)
            except RError as error:
                advice = [("i", f"Did you mean: `{name} = list(...)` ?")] * self.is_rowwise
                self.refuse(group, error.message, *advice)
            sizes[group] = size(results[group])
        value = results[0] if len(results) == 1 else self._combined(results, name)
        if len(results) == 1 and sizes[0] == self.rows != 1:
            return Spread(value, self.grouping)
        return Spread(value, self.singles if (sizes == 1).all() else Grouping.of_runs(sizes))

    def _combined(self, results: list[Any], name: str) -> Any:
        try:
            return concatenate(results)
        except RError as error:
            if "vctrs_error_incompatible_type" not in error.classes:
                raise
            detail = error.message.replace("`..", "`group ")
        self.refuse(None, f"`{name}` must return compatible vectors across groups.", ("x", detail))

    def by_row(self, spread: Spread, wrong_size: Callable[[int, int], list[Any]]) -> Any:
        """A column with an observation for each row. `wrong_size` words the error for a group."""
        value, over = spread
        grouping = self.grouping
        if over is grouping:
            return value
        if over is None or (over is self.singles and grouping.count == 1):
            return recycle(value, self.rows)
        if over is self.singles:
            return take(value, grouping.codes)
        if not self.groups.count:
            return take(value, np.empty(0, np.intp))
        wrong = np.flatnonzero((over.sizes != grouping.sizes) & (over.sizes != 1)).tolist()
        if wrong:
            self.refuse(wrong[0], *wrong_size(grouping.sizes[wrong[0]], over.sizes[wrong[0]]))
        steps = np.where(over.sizes.take(grouping.codes) == 1, 0, grouping.places)
        return take(value, over.order.take(over.starts.take(grouping.codes) + steps))

    def column_for(self, quosure: Quosure, name: str) -> Any:
        """The value as a column of the data; None for NULL."""

        def wrong_size(wanted: int, found: int) -> list[Any]:
            allowed = "1" if wanted == 1 else f"{wanted} or 1"
            advice = [("i", f"Did you mean: `{name} = list({quosure.label})` ?")]
            return [f"`{name}` must be size {allowed}, not {found}.", *advice * self.is_rowwise]

        spread = self.evaluate(quosure, name)
        return None if spread is None else self.by_row(spread, wrong_size)
