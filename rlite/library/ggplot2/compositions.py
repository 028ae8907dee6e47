"""Several ggplots as one: a list of `plots`, with their `layout` and `annotation`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rlite.toolkit.fields import with_fields
from rlite.values import List, Value, inherits, record


def composition(plots: Iterable[Value], kind: str = "patchwork", **layout: Value) -> List:
    fields = {"plots": List(list(plots)), "layout": record(layout), "annotation": record({})}
    return record(fields, [kind, "ggcomposition", "ggplot", "gg"])


def is_composition(value: Value) -> bool:
    return inherits(value, "ggcomposition")


def with_settings(whole: Any, part: str, settings: Mapping[str, Value]) -> List:
    """With these entries of its "layout" or "annotation" replaced."""
    return with_fields(whole, **{part: record(dict(whole.get(part).items()) | dict(settings))})


def with_each(whole: Any, change: Callable[[Any], Value], deep: bool = True) -> Value:
    """With every ggplot changed; `deep` includes those of nested compositions."""
    if not is_composition(whole):
        return change(whole) if inherits(whole, "ggplot") else whole
    plots = [
        each if is_composition(each) and not deep else with_each(each, change)
        for each in whole.get("plots").data
    ]
    return with_fields(whole, plots=List(plots))


def joined(first: Any, second: Any) -> List:
    """A patchwork with one more plot, or with the settings of `plot_layout` or `plot_annotation`."""
    whole = first if inherits(first, "patchwork") else composition([first])
    for part in "layout", "annotation":
        if inherits(second, f"plot_{part}"):
            return with_settings(whole, part, dict(second.items()))
    return with_fields(whole, plots=List([*whole.get("plots").data, second]))
