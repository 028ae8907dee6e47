"""R code in the middle of prose."""

from __future__ import annotations

import math
import re

from rlite.engine import current, invoke
from rlite.engine.toplevel import run_expression
from rlite.library.knitr.document import Prose
from rlite.library.knitr.markup import MATHEMATICS, as_text
from rlite.syntax import parse
from rlite.values import (
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    inherits,
    old_class,
    option,
    type_of,
)

_CODE = re.compile(r"(?<!`)`(?:r|\{r\})[ #]([^`]+)`")
_CONTEXT = re.compile(
    rf"(?P<literal>(?P<ticks>`+).+?(?P=ticks)|\]\([^()\n]*\)|<\w[^<>\n]*=[^<>\n]*>)|{MATHEMATICS}",
    re.DOTALL,
)
_FORMULA = re.compile(r"\$\$\s*\\begin\{\w+\*?\}[^$]*\\end\{\w+\*?\}\s*\$\$")
_NOTATION = {  # times, a power of ten, and infinity
    "prose": (" &times; ", "10<sup>{}</sup>", "&infin;"),
    "mathematics": (r"\times ", "10^{{{}}}", r"\infty{}"),
}
_PLAIN_POWERS = 4


def _rounded(number: float) -> str:
    return as_string(invoke("paste", invoke("round", number, option("digits"))))


def _number(number: float, place: str) -> str:
    if place not in _NOTATION:
        return as_string(invoke("paste", invoke("signif", number, option("digits"))))
    times, power_of_ten, infinity = _NOTATION[place]
    if math.isinf(number):
        return "-" * (number < 0) + infinity
    power = math.floor(math.log10(abs(number))) if number and not math.isnan(number) else 0
    if not power or abs(power) < _PLAIN_POWERS + as_int(option("scipen")):
        return _rounded(number)
    factor = _rounded(float(f"{number:.16e}".partition("e")[0]))
    return {"1": "", "-1": "-"}.get(factor, factor + times) + power_of_ten.format(power)


def _texts(value: Value, place: str) -> list[str]:
    if isinstance(value, List) and not old_class(value):
        return [text for item in value.data for text in _texts(item, place)]
    if type_of(value) == "double" and set(old_class(value)) <= {"AsIs", "table"}:
        return [_number(number, place) for number in as_doubles(value).tolist()]
    texts = ["NA" if text is None else text for text in as_strings(invoke("as.character", value))]
    if inherits(value, "knitr_kable"):
        from rlite.library.knitr.kable import cells_of, table_markdown

        tables = "".join(f"\n\n{table_markdown(cells)}\n\n" for cells in cells_of(value))
        return [tables] if tables else texts
    if inherits(value, "AsIs") or inherits(value, "knit_asis"):
        return texts
    if place == "mathematics":  # the text must not end the formula, or open a tag after it
        return [re.sub(r"(?<!\\)[$%]", r"\\\g<0>", text).replace("<", "<{}") for text in texts]
    if place == "literal":
        return [re.sub(r'[<>"`]', lambda found: f"%{ord(found[0]):X}", text) for text in texts]
    return list(map(as_text, texts))


def with_results(prose: Prose, file: str, env: Environment) -> str:
    """Each result is written as its place needs: in prose, in a formula, or in a link."""
    blanked = _CODE.sub(lambda found: "x" * len(found[0]), prose.text)
    places = [
        (range(*found.span()), "literal" if found["literal"] else "mathematics")
        for found in (_CONTEXT.finditer(blanked) if blanked != prose.text else ())
    ]

    def result(found: re.Match[str]) -> str:
        place = next((name for span, name in places if found.start() in span), "prose")
        try:
            values = [run_expression(expr, env, autoprint=False) for expr in parse(found[1], file)]
            return ", ".join(_texts(values[-1], place)) if values and current().visible else ""
        except RError as error:
            line = prose.line + prose.text.count("\n", 0, found.start())
            error.location = f"{file}:{line}, in inline code"
            raise

    # A blank line would end a formula in the middle.
    return _FORMULA.sub(
        lambda found: re.sub(r"\n\s*\n", "\n", found[0]), _CODE.sub(result, prose.text)
    )
