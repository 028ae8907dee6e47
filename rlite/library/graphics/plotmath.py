"""Setting labels: plain text, and the mathematics written with `expression`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rlite.library.grDevices.display import Font
from rlite.library.grDevices.fonts import CAP_HEIGHT, GREEK, text_width
from rlite.syntax import deparse
from rlite.values import Array, Atomic, Call, RError, Symbol, Value, as_string, box, is_call_to
from rlite.values.core.digits import number_text

NAMES = GREEK | {
    "theta1": "ϑ", "vartheta": "ϑ", "phi1": "ϕ", "varphi": "ϕ", "sigma1": "ς", "varsigma": "ς",
    "omega1": "ϖ", "Upsilon1": "ϒ", "infinity": "∞", "partialdiff": "∂", "nabla": "∇",
    "degree": "°", "minute": "′", "second": "″", "aleph": "ℵ", "...": "…", "ldots": "…",
    "cdots": "⋅⋅⋅",
}  # fmt: skip
OPERATORS = {
    "+": "+", "-": "−", "/": "/", "*": "", ":": ":", "~": " ", "%*%": "×", "%/%": "÷", "%+-%": "±",
    "%.%": "⋅", "==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥", "%~~%": "≈",
    "%==%": "≡", "%=~%": "≅", "%prop%": "∝", "%~%": "∼", "%in%": "∈", "%notin%": "∉",
    "%subset%": "⊂", "%subseteq%": "⊆", "%notsubset%": "⊄", "%supset%": "⊃", "%supseteq%": "⊇",
    "%<->%": "↔", "%->%": "→", "%<-%": "←", "%up%": "↑", "%down%": "↓", "%<=>%": "⇔", "%=>%": "⇒",
    "%<=%": "⇐", "%dblup%": "⇑", "%dbldown%": "⇓", "!": "¬",
}  # fmt: skip
_UNSPACED = ("*", "/", ":", "~")
_LARGE = {"sum": "∑", "prod": "∏", "integral": "∫", "union": "∪", "intersect": "∩"}
_WITH_LIMITS = ("lim", "liminf", "limsup", "inf", "sup", "min", "max")
_FACES = {"plain": 1, "bold": 2, "italic": 3, "math": 3, "bolditalic": 4}
_SCALES = {"displaystyle": 1, "textstyle": 1, "scriptstyle": 0.7, "scriptscriptstyle": 0.5}
_SHORT_LETTERS = frozenset("acemnorsuvwxzαεικνοπστυωgpqyγημρφχ.,")
_DESCENDING_LETTERS = frozenset("gjpqyβγζημξρφχψ(),[]{}|∑∏∫")
# Accents as lines, across the width from 0 to 1 and up in ems.
_ACCENTS = {
    "bar": ((0.05, 0), (0.95, 0)),
    "hat": ((0.15, 0), (0.5, 0.15), (0.85, 0)),
    "tilde": ((0.1, 0), (0.3, 0.1), (0.7, 0), (0.9, 0.1)),
}
_ACCENTS |= {"widehat": _ACCENTS["hat"], "widetilde": _ACCENTS["tilde"]}


class Run(NamedTuple):
    x: float  # of its left end
    y: float
    text: str
    font: Font


class Box(NamedTuple):
    """Set text and rules, in inches from the left end of the baseline."""

    width: float = 0
    ascent: float = 0
    descent: float = 0
    runs: tuple[Run, ...] = ()
    rules: tuple[Array, ...] = ()


def _combined(*placed: tuple[Box, float, float]) -> Box:
    return Box(
        max((part.width + x for part, x, _ in placed), default=0),
        max((part.ascent + y for part, _, y in placed), default=0),
        max((part.descent - y for part, _, y in placed), default=0),
        tuple(r._replace(x=r.x + x, y=r.y + y) for part, x, y in placed for r in part.runs),
        tuple(rule + np.array([x, y]) for part, x, y in placed for rule in part.rules),
    )


def _row(*parts: Box) -> Box:
    starts = np.cumsum([0, *(part.width for part in parts)]).tolist()
    return _combined(*((part, x, 0) for part, x in zip(parts, starts, strict=False)))


def _column(*raised: tuple[Box, float]) -> Box:
    width = max(part.width for part, _ in raised)
    return _combined(*((part, (width - part.width) / 2, y) for part, y in raised))


def _rule(corners: Sequence[tuple[float, float]]) -> Box:
    points = np.array(corners, float)
    return Box(points[:, 0].max(), points[:, 1].max(), -points[:, 1].min(), (), (points,))


def _word(text: str, font: Font) -> Box:
    em = font.size / 72
    ascent = 0.53 if _SHORT_LETTERS.issuperset(text) else CAP_HEIGHT
    descent = 0 if _DESCENDING_LETTERS.isdisjoint(text) else 0.21
    runs = (Run(0, 0, text, font),) if text.strip() else ()
    return Box(text_width(text, font), ascent * em, descent * em, runs)


def _scaled(font: Font, factor: float) -> Font:
    return font._replace(size=font.size * factor)


def _bracketed(left: str, body: Box, right: str, font: Font, grow: bool = False) -> Box:
    factor = max((body.ascent + body.descent) / (0.93 * font.size / 72), 1) if grow else 1
    drop = (factor - 1) * 0.26 * font.size / 72
    ends = (_combined((_word(end, _scaled(font, factor)), 0, -drop)) for end in (left, right))
    return _row(next(ends), body, next(ends))


def _listed(args: Sequence[Value], font: Font) -> Box:
    parts = [part for arg in args for part in (_word(", ", font), set_math(arg, font))]
    return _row(*parts[1:])


def _scripts(call: Call, font: Font) -> Box:
    base, em, small = call.args[0], font.size / 72, _scaled(font, 0.7)
    scripts = {call.head: call.args[1]}
    if call.head == "^" and isinstance(base, Call) and is_call_to(base, "["):
        base, scripts["["] = base.args[:2]
    body = set_math(base, font)
    heights = {"^": max(0.4 * em, body.ascent - 0.3 * em), "[": -0.2 * em}
    placed = [(set_math(arg, small), body.width, heights[str(at)]) for at, arg in scripts.items()]
    return _combined((body, 0, 0), *placed)


def _fraction(call: Call, font: Font) -> Box:
    top, bottom, em = set_math(call.args[0], font), set_math(call.args[1], font), font.size / 72
    parts = [(top, 0.45 * em + top.descent), (bottom, 0.05 * em - bottom.ascent)]
    if call.head != "atop":
        parts.append((_rule([(0, 0), (max(top.width, bottom.width), 0)]), 0.25 * em))
    return _column(*parts)


def _root(call: Call, font: Font) -> Box:
    body, em = set_math(call.args[0], font), font.size / 72
    top, low = body.ascent + 0.15 * em, -body.descent
    middle, end = (top + low) / 2, 0.7 * em + body.width
    sign = _rule(
        [
            (0, middle - 0.06 * em),
            (0.12 * em, middle),
            (0.3 * em, low),
            (0.55 * em, top),
            (end, top),
        ]
    )
    order = [(set_math(arg, _scaled(font, 0.6)), 0, middle + 0.1 * em) for arg in call.args[1:]]
    return _combined((sign, 0, 0), (body, 0.62 * em, 0), *order)


def _accent(call: Call, font: Font) -> Box:
    body, em = set_math(call.args[0], font), font.size / 72
    if call.head == "underline":
        return _column((body, 0), (_rule([(0, 0), (body.width, 0)]), -body.descent - 0.1 * em))
    if call.head in ("dot", "ring"):
        mark, drop = (".", -0.1) if call.head == "dot" else ("°", 0.35)
        return _column((body, 0), (_word(mark, font), body.ascent - drop * em))
    line = _rule([(x * body.width, y * em) for x, y in _ACCENTS[str(call.head)]])
    return _combined((body, 0, 0), (line, 0, body.ascent + 0.12 * em))


def _large_operator(call: Call, font: Font) -> Box:
    head, em = str(call.head), font.size / 72
    sign = _word(_LARGE[head], _scaled(font, 1.25)) if head in _LARGE else _word(head, font)
    parts = [(sign, 0.0)]
    for at, arg in enumerate(call.args[1:3]):
        limit = set_math(arg, _scaled(font, 0.7))
        above = sign.ascent + limit.descent + 0.15 * em
        parts.append((limit, above if at else -sign.descent - limit.ascent - 0.15 * em))
    return _row(_column(*parts), Box(em / 6), *(set_math(arg, font) for arg in call.args[:1]))


def _group(call: Call, font: Font) -> Box:
    if len(call.args) != 3:
        raise RError("invalid group specification")
    fences = {"lceil": "⌈", "rceil": "⌉", "lfloor": "⌊", "rfloor": "⌋", ".": ""}
    left, right = (fences.get(as_string(end), as_string(end)) for end in call.args[::2])
    return _bracketed(left, set_math(call.args[1], font), right, font, call.head == "bgroup")


def _operation(call: Call, font: Font) -> Box:
    sign, operands = _word(OPERATORS[str(call.head)], font), [set_math(a, font) for a in call.args]
    if len(operands) == 1:
        return _row(sign, operands[0])
    gap = Box(0 if call.head in _UNSPACED else 0.22 * font.size / 72)
    return _row(operands[0], gap, sign, gap, operands[1])


_FORMS: dict[str | None, Callable[[Call, Font], Box]] = {
    **dict.fromkeys(OPERATORS, _operation),
    **dict.fromkeys(("^", "["), _scripts),
    **dict.fromkeys(("frac", "over", "atop"), _fraction),
    **dict.fromkeys(("sqrt", "root"), _root),
    **dict.fromkeys((*_ACCENTS, "dot", "ring", "underline"), _accent),
    **dict.fromkeys((*_LARGE, *_WITH_LIMITS), _large_operator),
    **dict.fromkeys(("group", "bgroup"), _group),
    **dict.fromkeys(("paste", "{"), lambda c, font: _row(*(set_math(a, font) for a in c.args))),
    **dict.fromkeys(
        _FACES, lambda c, font: set_math(c.args[0], font._replace(face=_FACES[str(c.head)]))
    ),
    **dict.fromkeys(
        _SCALES, lambda c, font: set_math(c.args[0], _scaled(font, _SCALES[str(c.head)]))
    ),
    "(": lambda call, font: _bracketed("(", set_math(call.args[0], font), ")", font),
    "abs": lambda call, font: _bracketed("|", set_math(call.args[0], font), "|", font, True),
    "list": lambda call, font: _listed(call.args, font),
    "phantom": lambda call, font: set_math(call.args[0], font)._replace(runs=(), rules=()),
}


def atom_text(expr: Value) -> str:
    if isinstance(expr, Symbol):
        return NAMES.get(expr.name, expr.name)
    value = box(expr)
    if not isinstance(value, Atomic) or not len(value):
        return "" if isinstance(value, Atomic) else deparse(value)
    first = value.element(0)
    return number_text(first, 7) if type(first) is float and first == first else as_string(value)


def set_math(expr: Value, font: Font) -> Box:
    if not isinstance(expr, Call):
        return _word(atom_text(expr).replace("\n", " "), font)
    form = _FORMS.get(expr.head) if expr.args else None
    if len(expr.args) == 1 and form in (_fraction, _scripts):
        raise RError("invalid mathematical annotation")
    if form is not None:
        return form(expr, font)
    return _row(set_math(expr.fn, font), _bracketed("(", _listed(expr.args, font), ")", font))
