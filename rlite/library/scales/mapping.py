"""Colours that are chosen by bins or levels, or mixed."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import builtin, closure, invoke
from rlite.values import Value, as_doubles, character, is_character, length, shaped

_MAPPER = """function(x) {{
    known <- if (is.null(domain)) x else domain
    {body}
    places <- seq(0, 1, length.out = count)
    shades <- if (is.null(brewer)) scales::col_numeric(palette, 0:1)(places) else brewer(count)
    found <- (if (reverse) rev(shades) else shades)[bins]
    replace(found, is.na(found), absent)
}}"""


def _mapper(body: str, palette: Value, **settings: Any) -> Value:
    """`body` gives the `count` of classes, and the `bins` of x among them."""
    source = """function(n) {
        most <- RColorBrewer::brewer.pal.info[name, "maxcolors"]
        if (n > most) scales::col_numeric(name, 0:1)(seq(0, 1, length.out = n))
        else RColorBrewer::brewer.pal(max(n, 3), name)[if (n == 2) c(1, 3) else if (n == 1) 2 else TRUE]
    }"""
    is_named = is_character(palette) and length(palette) == 1
    brewer = closure(source, name=palette) if is_named else None
    return closure(_MAPPER.format(body=body), palette=palette, brewer=brewer, **settings)


@builtin(
    """col_bin(palette, domain, bins = 7, pretty = TRUE, na.color = "#808080", reverse = FALSE,
    right = FALSE)"""
)
def binned_colours(
    palette: Value, domain: Value, bins: Value, is_pretty: bool, absent: Value, reverse: bool, right: bool
) -> Value:  # fmt: skip
    """Like `col_numeric`, with one colour for each bin. `bins` is their number, or their edges."""
    body = """ends <- range(known, na.rm = TRUE)
    edges <- if (length(wanted) > 1) wanted
        else if (round) pretty(known, wanted) else seq(ends[1], ends[2], length.out = wanted + 1)
    count <- length(edges) - 1
    bins <- cut(x, edges, labels = FALSE, include.lowest = TRUE, right = right)"""
    settings = {"domain": domain, "wanted": bins, "round": is_pretty, "right": right}
    return _mapper(body, palette, absent=absent, reverse=reverse, **settings)


@builtin(
    """col_quantile(palette, domain, n = 4, probs = seq(0, 1, length.out = n + 1), na.color = "#808080",
    reverse = FALSE, right = FALSE)"""
)
def quantile_colours(
    palette: Value, domain: Value, _count: int, shares: Value, absent: Value, reverse: bool, right: bool
) -> Value:  # fmt: skip
    """Like `col_bin`, with the edges at quantiles of `domain`."""
    body = """count <- length(shares) - 1
    edges <- quantile(known, shares, na.rm = TRUE)
    bins <- cut(x, edges, labels = FALSE, include.lowest = TRUE, right = right)"""
    return _mapper(
        body, palette, domain=domain, shares=shares, absent=absent, reverse=reverse, right=right
    )


@builtin('col_factor(palette, domain, levels = NULL, na.color = "#808080", reverse = FALSE)')
def level_colours(
    palette: Value, domain: Value, levels: Value, absent: Value, reverse: bool
) -> Value:
    """A function that gives each level of `domain` a colour."""
    body = """levels <- if (is.null(given)) levels(as.factor(known)) else given
    count <- length(levels)
    bins <- match(as.character(x), levels)"""
    return _mapper(body, palette, domain=domain, given=levels, absent=absent, reverse=reverse)


@builtin("col_mix(a, b, amount = 0.5)", needs="min(length(a), length(b), length(amount)) > 0")
def mixed(first: Value, second: Value, amount: Value) -> Value:
    """Colours that are `amount` of the way from `a` to `b`."""
    count = max(map(length, (first, second, amount)))
    a, b = (np.resize(shaped(invoke("col2rgb", x, True)).T, (count, 4)) for x in (first, second))
    parts = np.rint(a + (b - a) * np.resize(as_doubles(amount), count).clip(0, 1)[:, None])
    return character(
        "#" + bytes(row[: 3 + (row[3] < 255)]).hex().upper()
        for row in np.nan_to_num(parts).astype(int).tolist()
    )
