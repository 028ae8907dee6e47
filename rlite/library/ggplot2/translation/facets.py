"""Facets: which rows go to which panel, and the panels' headings."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import plotnine
from plotnine.facets.strips import Strips, strip

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import default_label, evaluated
from rlite.library.ggplot2.components import Component
from rlite.library.ggplot2.labellers import found_labeller
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.layers import Layer
from rlite.library.ggplot2.translation.values import call_with
from rlite.values import (
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_string,
    as_strings,
    attrs_of,
    character,
    data_frame,
    is_call_to,
    is_character,
    names_of,
    unsupported,
    with_attrs,
)

_DIRECTIONS: dict[Any, dict[str, Any]] = {
    "lt": {"dir": "h"},
    "tl": {"dir": "v"},
    "lb": {"dir": "h", "as_table": False},
}
_SWITCHED = {"x": {"top": "bottom"}, "y": {"right": "left"}}
_SWITCHED["both"] = _SWITCHED["x"] | _SWITCHED["y"]
_AXES = {"margins": "", "all": "xy", "all_x": "x", "all_y": "y"}

_Terms = list[tuple[str, Call]]


def _terms(expr: Value, home: Call) -> _Terms:
    if isinstance(expr, Call) and is_call_to(expr, "+", "*"):
        return [term for arg in expr.args for term in _terms(arg, home)]
    term = Call(home.fn, [expr], None, home.attrs)
    return [] if expr is Symbol(".") else [(default_label(term), term)]


def _facet_sides(spec: Value) -> list[_Terms]:
    """The named variables on each side of a formula, or in a list of them."""
    if is_character(spec):
        text = " + ".join(as_strings(spec))
        spec = invoke("as.formula", text if "~" in text else f"~ {text}")
    if isinstance(spec, Call):
        return [_terms(side, spec) for side in spec.args]
    items = spec.items() if isinstance(spec, List) else []
    return [[(name or default_label(term), term) for name, term in items]]


def _choice(args: dict[str, Value], name: str, known: Any, usual: str) -> str:
    given = as_string(args.pop(name, None) or usual)
    if given != usual and given not in known:
        raise RError(f"`{name.replace('_', '.')}` must be one of {', '.join(known)}.")
    return given


class Facets:
    """`moves` says which side the headings at the top or the right are moved to."""

    def __init__(self, spec: Component | None) -> None:
        self.name, self.args = (spec.name, dict(spec.args)) if spec else ("", {})
        self.labeller = self.args.pop("labeller", None)
        given = self.args.pop("facets", None) or self.args.pop("rows", None)
        sides = _facet_sides(given)
        if self.name == "facet_wrap":
            sides = [[term for side in sides for term in side]]
        elif len(sides) == 1:
            sides = (
                [[], *sides]
                if isinstance(given, Call)
                else [*sides, _facet_sides(self.args.pop("cols", None))[0]]
            )
        self.sides = [
            {f"facet{i}_{j}": term for j, term in enumerate(side)} for i, side in enumerate(sides)
        ]
        self.terms = {key: term for side in self.sides for key, term in side.items()}
        self.name = self.name if self.terms else ""
        self.found: set[str] = set()
        self.is_upside_down = self.name == "facet_grid" and self.args.pop("as_table", True) is False
        self.moves = _SWITCHED.get(_choice(self.args, "switch", _SWITCHED, ""), {})
        usual = self.moves.get("top", "top")
        self.wrap_side = _choice(self.args, "strip_position", values.SIDES, usual)
        if self.name == "facet_wrap":
            self.moves = {"bottom": _SWITCHED["x"], "left": _SWITCHED["y"]}.get(self.wrap_side, {})
        self.inner_axes = _AXES[_choice(self.args, "axes", _AXES, "margins")]
        self.inner_labels = _AXES[_choice(self.args, "axis_labels", _AXES, "all")]

    def columns(self, layer: Layer) -> dict[str, Any]:
        """The layer's values of the variables; a layer that lacks one is drawn in every panel."""
        table = {}
        for key, (_, term) in self.terms.items():
            used = {*as_strings(invoke("all.vars", term)), default_label(term)}
            if used & set(names_of(layer.data) or ()):
                levels = invoke("addNA", evaluated(term, layer.data), ifany=True)
                table[key] = values.column(levels)
                if self.is_upside_down and key in self.sides[0]:
                    table[key] = table[key].reorder_categories(table[key].categories[::-1])
        self.found |= set(table)
        return table

    def _headings(self, layout: Any, keys: list[str], side: str) -> dict[Any, list[str]]:
        """The lines of the heading for each combination of some variables."""
        rows = layout[keys].drop_duplicates()
        if self.labeller is None:
            return {row: list(row) for row in rows.itertuples(index=False, name=None)}
        levels = data_frame([(self.terms[key][0], character(rows[key].tolist())) for key in keys])
        marks = {
            "type": character(["cols" if side == "top" else "rows"]),
            "facet": character([self.name.removeprefix("facet_")]),
        }
        lines = invoke(found_labeller(self.labeller), with_attrs(levels, attrs_of(levels) | marks))
        texts = [values.texts(each) for each in invoke("as.list", lines).data]
        return {
            row: [line[at % len(line)] for line in texts]
            for at, row in enumerate(rows.itertuples(index=False, name=None))
        }

    def _kind(self, base: Any) -> Any:
        facets, known = self, dict[str, Any]()

        class Headed(base):
            def compute_layout(self, data: Any) -> Any:
                shown = {f"AXIS_{axis.upper()}": True for axis in facets.inner_axes}
                return super().compute_layout(data).assign(**shown)

            def make_strips(self, panel: Any, axes: Any) -> Any:
                made = super().make_strips(panel, axes)
                if facets.wrap_side in ("left", "right"):
                    made = Strips([strip(self.vars, panel, self, axes, "right")])
                for each in made:
                    side, keys = each.position, list(each.vars)
                    if side not in known:
                        known[side] = facets._headings(self.layout.layout, keys, side)
                    lines = known[side][tuple(panel.variables[key] for key in keys)]
                    each.label_info = replace(each.label_info, variables=dict(enumerate(lines)))
                return made

        return Headed

    def translated(self) -> Any:
        for key, (name, _) in self.terms.items():
            if key not in self.found:
                raise RError(f"At least one layer must contain all faceting variables: `{name}`.")
        given = {
            name: values.plain(value) for name, value in self.args.items() if value is not None
        }
        if "scale" in given:
            given["scales"] = given.pop("scale")
        if isinstance(margins := given.get("margins"), str | list):
            wanted = [margins] if isinstance(margins, str) else margins
            given["margins"] = [key for key, (name, _) in self.terms.items() if name in wanted]
        given |= _DIRECTIONS.get(given.get("dir"), {})
        if given.get("dir", "h") not in ("h", "v"):
            unsupported(f'facets in the direction "{given["dir"]}"')
        names = ("facets",) if self.name == "facet_wrap" else ("rows", "cols")
        given |= {name: list(side) or None for name, side in zip(names, self.sides, strict=True)}
        return call_with(self._kind(getattr(plotnine, self.name)), self.name, given)


class Headings(Facets):
    """One panel, with a heading at its top or right."""

    def __init__(self, headings: dict[str, Value]) -> None:
        super().__init__(None)
        self.name, switch = "strips", _SWITCHED.get(values.text(headings.pop("switch", None)), {})
        self.headings = {side: values.text(text) for side, text in headings.items() if text}
        self.moves = {side: to for side, to in switch.items() if side in self.headings}

    def columns(self, layer: Layer) -> dict[str, Any]:
        return self.headings

    def translated(self) -> Any:
        rows, columns = (side if side in self.headings else None for side in ("right", "top"))
        return plotnine.facet_grid(rows, columns)
