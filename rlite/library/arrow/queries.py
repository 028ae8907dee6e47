"""dplyr's verbs on data sets. They only note what is wanted; `collect` or a fit reads the data."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    evaluate,
    provides,
)
from rlite.library.arrow.datasets import plan_of, source_of
from rlite.library.arrow.fits.passes import Partitions, joined
from rlite.library.arrow.fits.rowwise import Rewriter
from rlite.library.arrow.plans import Plan
from rlite.library.arrow.tables import frame_of
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.dplyr.across import batches
from rlite.library.dplyr.columns import renamed, with_keys
from rlite.library.dplyr.rows import refuse_named_conditions
from rlite.library.dplyr.scope import Scope
from rlite.library.rlang.capturing import capture_dots
from rlite.library.rlang.quosures import Quosure, as_quosure, is_quosure, pronoun_column
from rlite.library.tidyselect.selection import eval_rename, eval_select, select_one
from rlite.library.vctrs.combining import bind_rows
from rlite.library.vctrs.groups import group_vars, grouped
from rlite.library.vctrs.slices import take
from rlite.syntax import deparse
from rlite.toolkit.wording import write
from rlite.values import (
    MAX_INT,
    Call,
    Closure,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_strings,
    character,
    double,
    inherits,
    integer,
    is_call_to,
    record,
    row_count,
)
from rlite.values.core.objects import Builtin

_ABOUT_GROUPS = frozenset(
    ("n", "row_number", "cur_group_id", "cur_group_rows", "pick", "if_any", "if_all", "c_across")
)


def _called(expr: Any) -> Iterator[str]:
    if isinstance(expr, Call):
        yield deparse(expr.fn).rpartition(":")[2]
        for arg in expr.args:
            yield from _called(arg)


class Query:
    """A data set, its plan and its keys. The verbs change a fresh one, and store it again."""

    def __init__(self, dataset: List) -> None:
        self.dataset, self.source = dataset, source_of(dataset)
        self.plan = plan_of(dataset) or Plan([], {x: Symbol(x) for x in self.source.schema.names})
        self.keys: list[str] = as_strings(dataset.get("keys"))

    def as_value(self) -> List:
        fields = {
            **dict(self.dataset.items()),
            "plan": self.plan.as_value(),
            "keys": character(self.keys),
        }
        return record(fields, ["Dataset_query", "Dataset"])

    def prototype(self) -> List:
        return grouped(self.source.prototype(self.plan), self.keys)

    def opened(self, expr: Any, env: Environment) -> Any:
        """An expression without pronouns, quosures or the anonymous functions of `across`."""
        if is_quosure(expr):
            return self.rewritten(as_quosure(expr, env))
        if (column := pronoun_column(expr)) is not None:
            return Symbol(column)
        if is_call_to(expr, "$") and expr.args[0] is Symbol(".env"):
            return evaluate(expr.args[1], env)
        if not isinstance(expr, Call):
            return expr
        args = [self.opened(arg, env) for arg in expr.args]
        if isinstance(expr.fn, Closure) and len(args) == 1 and expr.fn.code.parameters:
            code = expr.fn.code
            formals = (
                (".", ".x") if inherits(expr.fn, "rlang_lambda_function") else code.parameters[:1]
            )
            return self.opened(Plan([], dict.fromkeys(formals, args[0])).resolved(code.body), env)
        head = Symbol(expr.fn.code.name) if isinstance(expr.fn, Builtin) else expr.fn
        return Call(head, args, expr.names)

    def rewritten(self, quosure: Quosure) -> Any:
        """An expression in the query's columns that gives the same in any partition."""
        rewriter = Rewriter(Partitions(self.as_value()), quosure.env, bool(self.keys))
        expr = self.opened(*quosure)
        if name := next(filter(_ABOUT_GROUPS.__contains__, _called(expr)), None):
            raise RError(
                f"cannot compute '{deparse(expr)}' on partitioned data: {name}() needs whole groups"
            )
        return rewriter.computed(expr)

    def steps(self, dots: LazyDots) -> Any:
        """For each argument, the names and expressions that it stands for."""
        for argument in capture_dots(dots):
            for steps in batches(Scope(self.prototype(), "across"), [argument]):
                yield [(name or quosure.label, quosure) for name, quosure, _ in steps]

    def mutate(self, dots: LazyDots) -> list[str]:
        made: dict[str, None] = {}
        for steps in self.steps(dots):
            new = {name: self.plan.resolved(self.rewritten(quosure)) for name, quosure in steps}
            columns = {name: x for name, x in {**self.plan.columns, **new}.items() if x is not None}
            self.plan = Plan(self.plan.conditions, columns)
            made.update(dict.fromkeys(new))
        self.prototype()  # what is wrong with the types shows now
        return [name for name in made if name in self.plan.columns]

    def group(self, dots: LazyDots, add: bool) -> None:
        kept, self.keys = self.keys if add else [], []
        self.keys = list(dict.fromkeys([*kept, *self.mutate(dots)]))

    def follow(self, change: Any) -> List:
        """Choose and rename columns as `change` does with those of the prototype."""
        prototype = self.prototype()
        # As objects of their own, the columns can be told apart under any names.
        before = List([x.with_attrs(x.attrs) for x in prototype.data], prototype.attrs)
        marks = dict(zip(map(id, before.data), self.plan.columns.values(), strict=True))
        after = change(before)
        self.plan = Plan(self.plan.conditions, {name: marks[id(x)] for name, x in after.items()})
        self.keys = group_vars(after)
        return self.as_value()


@builtin("filter.Dataset(.data, ..., .by = NULL, .preserve = FALSE)")
def filter_(dataset: List, dots: LazyDots, _by: Unsupported, _preserve: Unsupported) -> Value:
    """Keep the rows of a data set for which all conditions are TRUE."""
    query, arguments = Query(dataset), capture_dots(dots)
    refuse_named_conditions(arguments)
    conditions = [query.plan.resolved(query.rewritten(quosure)) for _, quosure in arguments]
    query.plan = Plan([*query.plan.conditions, *conditions], query.plan.columns)
    query.prototype()
    return query.as_value()


@builtin("mutate.Dataset(.data, ...)")
@builtin("transmute.Dataset(.data, ...)")
def mutate(context: Context, dataset: List, dots: LazyDots) -> Value:
    """Compute columns of a data set, row by row."""
    verb = context.function.code.name.partition(".")[0]
    for name in {".by", ".keep", ".before", ".after"}.intersection(dots.names):
        raise RError(f"{verb}() does not take '{name}' for partitioned data")
    query = Query(dataset)
    made = query.mutate(dots)
    if verb == "transmute":
        query.plan = query.plan.narrowed([*query.keys, *made])
    return query.as_value()


@builtin("select.Dataset(.data, ...)")
def select(dataset: List, dots: LazyDots) -> Value:
    """Choose columns of a data set. The others are then never read."""
    return Query(dataset).follow(lambda frame: with_keys(frame, eval_select(dots, frame)))


@builtin("rename.Dataset(.data, ...)")
def rename(dataset: List, dots: LazyDots) -> Value:
    """Rename columns of a data set, as `new = old`."""
    return Query(dataset).follow(
        lambda frame: renamed(frame, {at: name for name, at in eval_rename(dots, frame).items()})
    )


@builtin("group_by.Dataset(.data, ..., .add = FALSE, .drop = TRUE)")
def group_by(dataset: List, dots: LazyDots, add: bool, _drop: Unsupported) -> Value:
    """Group a data set, for `summarise` or `count`."""
    query = Query(dataset)
    query.group(dots, add)
    return query.as_value()


@builtin("ungroup.Dataset(x, ...)")
def ungroup(dataset: List, _dots: Unsupported) -> Value:
    """Remove the grouping of a data set."""
    return group_by(dataset, LazyDots(), False, None)


@builtin("group_vars.Dataset(x)")
def dataset_group_vars(dataset: List) -> Value:
    """The names of the columns that a data set is grouped by."""
    return character(as_strings(dataset.get("keys")))


def packed(frame: List) -> list[bytes]:
    return [to_bytes(frame)]


def _rows(query: Query) -> List:
    found = Partitions(query.as_value()).reduce("collect", list(query.plan.columns), packed, joined)
    return bind_rows(list(map(from_bytes, found))) if found else query.source.prototype(query.plan)


@builtin("collect.Dataset(x, ...)")
def collect(dataset: List, _dots: Ignored) -> Value:
    """Read a data set, or the result of the verbs on one, into a tibble."""
    query = Query(dataset)
    return grouped(_rows(query), query.keys)


@builtin("as.data.frame.Dataset_query(x, ...)")
def query_as_frame(dataset: List, _dots: Ignored) -> Value:
    """Read the result of the verbs on a data set into a data frame."""
    return _rows(Query(dataset))


@builtin("pull.Dataset(.data, var = -1)")
def pull(dataset: List, column: Promise) -> Value:
    """Read one column of a data set."""
    query = Query(dataset)
    query.plan = query.plan.narrowed(
        [list(query.plan.columns)[select_one(column, query.prototype())]]
    )
    return _rows(query).data[0]


@builtin("head.Dataset_query(x, n = 6L, ...)")
def head(dataset: List, count: int, _dots: Ignored) -> Value:
    """Read the first rows of the result of the verbs on a data set."""
    if count < 0:
        raise RError("'n' must not be negative for a data set")
    query, frames = Query(dataset), []
    for table in query.source.tables(query.plan.inputs()):
        frames.append(query.plan.applied(frame_of(table)))
        if sum(map(row_count, frames)) >= count:
            break
    rows = bind_rows(frames)
    return grouped(take(rows, np.arange(min(count, row_count(rows)))), query.keys)


@builtin("names.Dataset_query(x)")
def query_names(dataset: List) -> Value:
    """The names of the result's columns."""
    return character(Query(dataset).plan.columns)


@builtin("dimnames.Dataset_query(x)")
def query_dimnames(dataset: List) -> Value:
    """No row names, and the names of the result's columns."""
    return List([None, query_names(dataset)])


@builtin("dim.Dataset_query(x)")
def query_dim(dataset: List) -> Value:
    """Count the result's rows and columns."""
    partitions = Partitions(dataset)
    merge: Any = sum
    rows = partitions.reduce("count", [], row_count, merge) or 0
    return (integer if rows <= MAX_INT else double)([rows, len(partitions.names)])


@builtin("print.Dataset_query(x, ...)")
def print_query(dataset: List, _dots: Ignored) -> Invisible:
    """Show what the verbs have asked of a data set."""
    query = Query(dataset)
    lines = [
        name if expr is Symbol(name) else f"{name} = {deparse(expr)}"
        for name, expr in query.plan.columns.items()
    ]
    lines += [f"* Filter: {deparse(each)}" for each in query.plan.conditions]
    lines += [f"* Grouped by {', '.join(query.keys)}"] * bool(query.keys)
    write("Dataset (query)\n" + "".join(f"{line}\n" for line in lines) + "collect() reads it.\n")
    return Invisible(dataset)


def _refused(context: Context, _dots: Ignored) -> Value:
    """Refuse a verb that cannot be done a partition at a time."""
    verb = context.function.code.name.removesuffix(".Dataset")
    raise RError(f"{verb}() cannot be done on partitioned data; call collect() first")


_REFUSED = """add_count anti_join arrange cross_join distinct filter_out full_join inner_join
left_join reframe relocate rename_with right_join rowwise sample_n semi_join slice slice_head
slice_max slice_min slice_sample slice_tail"""
provides(
    "add_count.Dataset anti_join.Dataset arrange.Dataset cross_join.Dataset distinct.Dataset "
    "filter_out.Dataset full_join.Dataset inner_join.Dataset left_join.Dataset reframe.Dataset "
    "relocate.Dataset rename_with.Dataset right_join.Dataset rowwise.Dataset sample_n.Dataset "
    "semi_join.Dataset slice.Dataset slice_head.Dataset slice_max.Dataset slice_min.Dataset "
    "slice_sample.Dataset slice_tail.Dataset "
)
for _verb in _REFUSED.split():
    builtin(f"{_verb}.Dataset(...)")(_refused)
