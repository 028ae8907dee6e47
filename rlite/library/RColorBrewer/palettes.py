"""The ColorBrewer palettes, whose colours come from mizani."""

from __future__ import annotations

from typing import Any

from rlite.engine import builtin
from rlite.values import RError, Value, character, warn

_KINDS = {
    "qual": "Accent Dark2 Paired Pastel1 Pastel2 Set1 Set2 Set3",
    "div": "BrBG PiYG PRGn PuOr RdBu RdGy RdYlBu RdYlGn Spectral",
    "seq": "Blues BuGn BuPu GnBu Greens Greys Oranges OrRd PuBu PuBuGn PuRd Purples RdPu Reds "
    "YlGn YlGnBu YlOrBr YlOrRd",
}
_FEWEST = 3


def brewer_colours(name: str, count: int) -> list[str]:
    """Up to `count` colours; a palette has only so many."""
    import warnings

    from mizani.palettes import brewer_pal

    kind: Any = next((kind for kind, names in _KINDS.items() if name in names.split()), None)
    if kind is None:
        raise RError(f"{name} is not a valid palette name for brewer.pal\n")
    with warnings.catch_warnings(action="ignore"):
        colours = [each.upper() for each in brewer_pal(kind, name)(max(count, _FEWEST)) if each]
    if len(colours) < count:
        warn(
            f"n too large, allowed maximum for palette {name} is {len(colours)}\n"
            "Returning the palette you asked for with that many colors\n"
        )
    return colours[:count]


def numbered_palette(kind: str, number: int) -> str:
    return sorted(_KINDS[kind[:4] if kind.startswith("q") else kind[:3]].split(), key=str.lower)[
        number - 1
    ]


@builtin("brewer.pal(n, name)")
def brewer_palette(n: int, name: str) -> Value:
    """`n` colours from a palette such as "Set1", "Blues" or "RdBu"."""
    if n < _FEWEST:
        warn("minimal value for n is 3, returning requested palette with 3 different levels\n")
    return character(brewer_colours(name, max(n, _FEWEST)))
