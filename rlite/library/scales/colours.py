"""Colours and palettes."""

from __future__ import annotations

from rlite.engine import alias, builtin, closure, invoke
from rlite.numerics.colour_spaces import hues_of
from rlite.values import Value, shaped


@builtin("alpha(colour, alpha)")
def with_alpha(colour: Value, alpha: Value) -> Value:
    """Colours with this opacity."""
    return invoke("ggplot2::alpha", colour, alpha)


@builtin("hue_pal(h = c(15, 375), c = 100, l = 65)")
def hue_palette(hues: Value, chroma: float, light: float) -> Value:
    """A function that gives `n` of ggplot2's usual colours."""
    return closure(
        "function(n) hcl(seq(h[1], h[2] - (diff(h) %% 360 < 1) * 360 / n, length.out = n), chroma, light)",
        h=hues,
        chroma=chroma,
        light=light,
    )


alias("pal_hue", "hue_pal")


@builtin("muted(colour, l = 30, c = 70)")
def muted(colour: Value, light: float, chroma: float) -> Value:
    """A darker and duller colour of the same hue."""
    return invoke("hcl", hues_of(shaped(invoke("col2rgb", colour)).T / 255), chroma, light)
