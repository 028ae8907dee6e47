"""Tests of independence that know a tabyl's first column to hold labels, not counts."""

from __future__ import annotations

from rlite.engine import LazyDots, Promise, builtin, invoke
from rlite.library.janitor.tabyls import as_tabyl
from rlite.library.vctrs.frames import bare_frame
from rlite.values import (
    List,
    RError,
    Value,
    as_strings,
    attr,
    box,
    character,
    inherits,
    names_of,
    row_count,
    warn,
)


def _counts(table: List) -> List:
    """A two-way tabyl without its totals."""
    if as_strings(attr(table, "tabyl_type")) != ["two_way"]:
        raise RError("the test must be applied to a two-way tabyl object")
    if not (totals := as_strings(attr(table, "totals"))):
        return table
    warn("a totals row or column was detected, and removed before the test")
    rows, columns = row_count(table) - ("row" in totals), len(table) - ("col" in totals)
    return invoke("[", table, invoke("seq_len", rows), invoke("seq_len", columns))


def _table_in(x: Promise) -> List | None:
    value = x.force()
    return _counts(value) if isinstance(value, List) and inherits(value, "tabyl") else None


def _tested(test: str, x: Promise, table: List | None, dots: LazyDots) -> Value:
    if table is not None:
        labels = List(
            [invoke("as.character", table.data[0]), character((names_of(table) or [])[1:])]
        )
        cells = invoke("dimnames<-", invoke("cbind", *table.data[1:]), value=labels)
        x = Promise(x.expr, None, cells)
    return invoke(test, LazyDots([x, *dots.args], (None, *dots.names)))


def _laid_out(cells: Value, table: List) -> Value:
    first, *others = table.items()
    columns = [
        (name, box(invoke("unname", invoke("[", cells, True, at))))
        for at, (name, _) in enumerate(others, 1)
    ]
    return as_tabyl(bare_frame([first, *columns], row_count(table)), 2, None, None)


@builtin("chisq.test(x, ..., tabyl_results = TRUE)")
def chisq_test(x: Promise, dots: LazyDots, as_tabyls: bool) -> Value:
    """`stats::chisq.test`, also for a two-way tabyl. `tabyl_results` makes its tables tabyls too."""
    table = _table_in(x)
    result = _tested("stats::chisq.test", x, table, dots)
    if table is not None and as_tabyls:
        for part in ("observed", "expected", "residuals", "stdres"):
            result = invoke(
                "[[<-", result, part, value=_laid_out(invoke("[[", result, part), table)
            )
    return result


@builtin("fisher.test(x, ...)")
def fisher_test(x: Promise, dots: LazyDots) -> Value:
    """`stats::fisher.test`, also for a two-way tabyl."""
    return _tested("stats::fisher.test", x, _table_in(x), dots)
