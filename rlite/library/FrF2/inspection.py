"""Looking at a design, and adding its results."""

from __future__ import annotations

import math

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.values import (
    List,
    RError,
    Symbol,
    Value,
    as_int,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    data_frame,
    inherits,
    record,
    row_count,
)


def _attribute(design: Value, name: str) -> List:
    if not inherits(design, "design") or attr(design, name) is None:
        raise RError("this is not a design made by FrF2")
    return attr(design, name)


@builtin("design.info(design)")
def information(design: Value) -> Value:
    """A design's size, resolution, word-length pattern (`WLP`), generators and aliases."""
    return _attribute(design, "design.info")


@builtin("desnum(design)")
def as_numbers(design: Value) -> Value:
    """A design's factors as a matrix of -1 and 1."""
    return _attribute(design, "desnum")


@builtin("run.order(design)")
def run_order(design: Value) -> Value:
    """Each run's place in standard order."""
    return _attribute(design, "run.order")


@builtin("factor.names(design)")
def factor_names(design: Value) -> Value:
    """A design's factors, each with its two levels."""
    return _attribute(design, "design.info").get("factor.names")


@builtin("generators(design, ...)")
def generators(design: Value, _dots: Ignored) -> Value:
    """The products of basic factors that give the others."""
    return record({"generators": _attribute(design, "design.info").get("generators")})


@builtin("add.response(design, response)")
def add_response(context: Context, design: List, response: Value) -> Value:
    """Add results, given in the order of the design's rows, as further columns."""
    _attribute(design, "design.info")
    if row_count(response) != row_count(design):
        raise RError(
            f"the design has {row_count(design)} runs, but the response has {row_count(response)}"
        )
    name = context.label("response") if isinstance(context.expr("response"), Symbol) else "response"
    added = response.items() if isinstance(response, List) else [(name, response)]
    names, columns = zip(*design.items(), *added, strict=True)
    return List(
        [box(column) for column in columns], {**attrs_of(design), "names": character(names)}
    )


@builtin("`[.design`(x, ...)")
def subset(design: List, dots: LazyDots) -> Value:
    """Part of a design is an ordinary data frame."""
    return invoke("[", data_frame(design.items(), attr(design, "row.names")), dots)


@builtin("print.design(x, ...)")
def print_design(design: Value, dots: LazyDots) -> Invisible:
    """Print the runs, and the kind of design."""
    invoke("print.data.frame", design, dots)
    current().write(
        f"class=design, type= {as_string(_attribute(design, 'design.info').get('type'))} \n"
    )
    return Invisible(design)


@builtin("summary.design(object, ...)")
def summary(design: Value, dots: LazyDots) -> Invisible:
    """Print a design's resolution, factors, generators and aliases, and then its runs."""
    info = _attribute(design, "design.info")
    if info.get("aliased") is None:  # no regular fraction, or one that has been changed
        return print_design(design, dots)
    resolution, aliased = as_number(info.get("resolution")), info.get("aliased")
    kind = (
        "Full factorial"
        if resolution == math.inf
        else f"Resolution {as_string(invoke('as.character', invoke('as.roman', resolution)))} fraction"
    )
    blocks = f", in {as_int(info.get('nblocks'))} blocks" if info.get("nblocks") else ""
    levels = [
        f"{legend} ({', '.join(as_strings(pair))})"
        for legend, pair in zip(
            as_strings(aliased.get("legend")), info.get("factor.names").data, strict=True
        )
    ]
    sections = {
        "Factors": levels,
        "Generators": as_strings(info.get("generators")),
        "Aliases": [chain for _, chains in aliased.items()[1:] for chain in as_strings(chains)],
        "Block generators": as_strings(info.get("block.gen")),
        "Aliased with blocks": as_strings(info.get("aliased.with.blocks")),
    }
    current().write(
        f"{kind}: {as_int(info.get('nfactors'))} factors in {row_count(design)} runs{blocks}\n"
    )
    for title, lines in sections.items():
        current().write(f"\n{title}:\n" * bool(lines) + "".join(f"  {line}\n" for line in lines))
    current().write("\n")
    return print_design(design, dots)
