"""The ColorBrewer palettes, whose colours come from mizani."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, builtin, invoke, variable
from rlite.values import RError, Value, as_strings, character, data_frame, double, logical, warn

_KINDS = {
    "qual": "Accent Dark2 Paired Pastel1 Pastel2 Set1 Set2 Set3",
    "div": "BrBG PiYG PRGn PuOr RdBu RdGy RdYlBu RdYlGn Spectral",
    "seq": "Blues BuGn BuPu GnBu Greens Greys Oranges OrRd PuBu PuBuGn PuRd Purples RdPu Reds "
    "YlGn YlGnBu YlOrBr YlOrRd",
}
_FEWEST = 3
_QUALITATIVE_SIZES = {"Paired": 12, "Pastel1": 9, "Set1": 9, "Set3": 12}
_CONFUSABLE = ("RdGy", "RdYlGn", "Spectral", "Accent", "Pastel1", "Pastel2", "Set1", "Set3")
_LISTED = {name: kind for kind in ("div", "qual", "seq") for name in _KINDS[kind].split()}


def _size(name: str) -> int:
    return _QUALITATIVE_SIZES.get(name) or {"div": 11, "qual": 8, "seq": 9}[_LISTED[name]]


def brewer_colours(name: str, count: int | None) -> list[str]:
    """Up to `count` colours, or all; a palette has only so many."""
    import warnings

    from mizani.palettes import brewer_pal

    kind: Any = next((kind for kind, names in _KINDS.items() if name in names.split()), None)
    if kind is None:
        raise RError(f"{name} is not a valid palette name for brewer.pal\n")
    count = _size(name) if count is None else count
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


@variable("brewer.pal.info")
def palette_table() -> Value:
    """Each palette's number of colours, its kind, and whether the colour-blind can read it."""
    columns = {
        "maxcolors": double([_size(name) for name in _LISTED]),
        "category": character(_LISTED.values()),
        "colorblind": logical([name not in _CONFUSABLE for name in _LISTED]),
    }
    return data_frame(columns, character(_LISTED))


def _draw(palettes: dict[str, list[str]]) -> None:
    longest = max(map(len, palettes.values()), default=1)
    invoke("plot.new")
    invoke("plot.window", double([0, longest]), double([0, len(palettes)]))
    for row, (name, colours) in enumerate(palettes.items()):
        left = np.arange(len(colours))
        invoke("rect", left, row, left + 1, row + 0.8, col=character(colours), border="light grey")
        invoke("text", -0.1, row + 0.4, name, adj=1, xpd=True)


@builtin("display.brewer.pal(n, name)", visible=False)
def display_palette(n: int, name: str) -> None:
    """Draw `n` colours of a palette."""
    _draw({name: as_strings(brewer_palette(n, name))})


@builtin(
    """display.brewer.all(n = NULL, type = c("all", "div", "qual", "seq"), select = NULL,
    colorblindFriendly = FALSE)""",
    visible=False,
)
def display_palettes(n: int | None, kind: Choice, chosen: Value, friendly: bool) -> None:
    """Draw the palettes of one `type`, or those named in `select`, each with up to `n` colours."""
    names = as_strings(chosen) or [name for name in _LISTED if kind in ("all", _LISTED[name])]
    counts = {name: n and min(n, _size(name)) if name in _LISTED else n for name in names}
    _draw(
        {
            name: brewer_colours(name, count)
            for name, count in counts.items()
            if not (friendly and name in _CONFUSABLE)
        }
    )
