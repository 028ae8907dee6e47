"""`sprintf`."""

from __future__ import annotations

import functools
import itertools
import math
import re
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke
from rlite.library.base.display.concatenation import pasted_texts
from rlite.library.base.display.widths import pad
from rlite.values import (
    MAX_INT,
    NA_INT,
    Character,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Value,
    Vector,
    as_doubles,
    as_integers,
    as_strings,
    box,
    character,
    is_character,
    is_object,
    length,
    na_real_mask,
    other_attrs,
    type_of,
    warn,
)
from rlite.values.core.digits import non_finite_text

_SPEC = re.compile(
    r"%(?:(\d+)\$)?([-+ #0']*)(\*(?:\d+\$)?|\d*)(?:\.(\*(?:\d+\$)?|\d*))?([a-zA-Z%]?)"
)
_WHOLE, _REAL = "dioxX", "feEgGaA"
LONGEST_FIELD = 1_000_000


class Field(NamedTuple):
    text: str
    argument: int
    flags: str
    width: str
    precision: str  # with its point, or empty
    letter: str
    star: int | None  # the argument that gives the width or the precision

    def pattern(self, letter: str = "") -> str:
        return f"%{self.flags}{self.width}{self.precision}{letter or self.letter}"


class _Template(NamedTuple):
    literals: list[str]  # one more than there are fields; escaped for Python's `%`
    fields: list[Field]
    pattern: str  # for Python's `%`, which is right for plain scalars of these `types`
    types: list[type] | None


@functools.lru_cache(maxsize=1024)
def _template(text: str) -> _Template:
    literals, fields, following, end = [""], [], itertools.count(), 0
    for found in _SPEC.finditer(text):
        literals[-1] += text[end : found.start()]
        end = found.end()
        position, flags, width, precision, letter = found.groups()
        if found[0] == "%%":
            literals[-1] += "%%"
            continue
        if not letter or letter not in f"{_WHOLE}{_REAL}s":
            rest = re.match(rf"%[^{_WHOLE}{_REAL}s]*.?", text[found.start() :])
            raise RError(f"unrecognised format specification '{rest and rest[0]}'")
        stars = [part for part in (width, precision or "") if part.startswith("*")]
        if len(stars) > 1:
            raise RError("at most one asterisk '*' is supported in each conversion specification")
        star = (int(stars[0][1:-1]) - 1 if stars[0] != "*" else next(following)) if stars else None
        argument = int(position) - 1 if position else next(following)
        precision = "" if precision is None else f".{precision}"
        if "'" in flags:
            raise RError("invalid format: the flag ' is not known; use format(big.mark = )")
        fields.append(Field(found[0], argument, flags, width, precision, letter, star))
        literals.append("")
    literals[-1] += text[end:]
    kinds = dict.fromkeys("feEgG", float) | {"d": int, "i": int, "s": str}
    simple = all(
        each.argument == at and each.star is None and each.letter in kinds and len(each.text) < 9
        for at, each in enumerate(fields)
    )
    pattern = _joined(literals, [each.pattern() for each in fields])
    return _Template(
        literals, fields, pattern, [kinds[f.letter] for f in fields] if simple else None
    )


def _joined(literals: list[str], patterns: list[str]) -> str:
    return "".join(map("".join, zip(literals, [*patterns, ""], strict=True)))


def _hexadecimal(number: float, field: Field) -> str:
    mantissa, _, exponent = abs(number).hex()[2:].partition("p")
    lead, _, fraction = mantissa.partition(".")
    if field.precision:
        places = int(field.precision[1:] or 0)
        scaled = round(float.fromhex(mantissa) * 16 ** min(places, 13)) * 16 ** max(places - 13, 0)
        digits = f"{scaled:0{places + 1}x}"
        lead, fraction = digits[0], digits[1:]
    else:
        fraction = fraction.rstrip("0")
    sign = "-" if math.copysign(1, number) < 0 else "+" if "+" in field.flags else ""
    text = f"{sign}0x{lead}{'.' if fraction else ''}{fraction}p{exponent}"
    return text.upper() if field.letter == "A" else text


def in_field(text: str, field: Field) -> str:
    return pad(text, int(field.width or 0), "left" if "-" in field.flags else "right")


def _by_bytes(text: str, field: Field) -> str:
    """R counts the width and precision of `%s` in bytes. Half a character is left out."""
    return (field.pattern().encode() % text.encode(errors="replace")).decode(errors="ignore")


def real_text(number: float, field: Field) -> str:
    if not math.isfinite(number):
        sign = "+" if "+" in field.flags and number > 0 else " " if " " in field.flags else ""
        return in_field(("" if number < 0 else sign) + non_finite_text(number), field)
    if field.letter in "aA":
        return in_field(_hexadecimal(number, field), field)
    return field.pattern() % number


def _whole_text(number: int, field: Field) -> str:
    if number == NA_INT:
        return in_field("NA", field)
    if field.letter in "di":
        return field.pattern() % number
    return (field.pattern() % (number & 0xFFFFFFFF)).replace("0o", "0")


def _is_whole(x: Double) -> bool:
    return bool(
        (((x.data == np.trunc(x.data)) & (np.abs(x.data) <= MAX_INT)) | na_real_mask(x.data)).all()
    )


def _column(x: Any, field: Field) -> tuple[str, list[Any]]:
    """A pattern for Python's `%`, and what to give it for each element."""
    if max(int(field.width or 0), int(field.precision[1:] or 0)) > LONGEST_FIELD:
        raise RError(f"a field is limited to {LONGEST_FIELD} characters")
    if field.letter == "s":
        texts = pasted_texts(x) if is_object(x) else as_strings(x)
        if not all(texts):
            texts = ["NA" if text is None else text for text in texts]
        if (field.width or field.precision) and not "".join(texts).isascii():
            return "%s", [_by_bytes(text, field) for text in texts]
        return field.pattern(), texts
    if isinstance(x, List):
        x = box(invoke("unlist", x)) if all(length(item) == 1 for item in x.data) else x
    if isinstance(x, Character):
        raise RError(f"invalid format '{field.text}'; use format %s for character objects")
    if not isinstance(x, Double | Integer | Logical):
        raise RError("unsupported type")
    if field.letter in _REAL:
        numbers = as_doubles(x)
        if field.letter not in "aA" and np.count_nonzero(np.isfinite(numbers)) == len(numbers):
            return field.pattern(), numbers.tolist()
        return "%s", [real_text(number, field) for number in numbers.tolist()]
    if isinstance(x, Double) and not _is_whole(x):
        advice = "use format %f, %e, %g or %a for numeric objects"
        raise RError(f"invalid format '{field.text}'; {advice}")
    wholes = as_integers(x)
    if field.letter in "di" and wholes.item(wholes.argmin()) != NA_INT:
        return field.pattern(), wholes.tolist()
    return "%s", [_whole_text(number, field) for number in wholes.tolist()]


def _starred(field: Field, amount: int) -> Field:
    if not field.width.startswith("*"):
        return field._replace(precision=f".{amount}" if amount >= 0 else "")
    return field._replace(width=str(abs(amount)), flags=field.flags + "-" * (amount < 0))


def _fill(template: _Template, args: list[Any], size: int) -> list[str]:
    patterns, columns = [], []
    for field in template.fields:
        if max(field.argument, field.star or 0) >= len(args):
            beyond = "$" in field.text
            raise RError(
                f"reference to non-existent argument {field.argument + 1}"
                if beyond
                else "too few arguments"
            )
        x = args[field.argument]
        if field.star is None:
            pattern, column = _column(x, field)
        else:
            amounts = np.resize(as_integers(args[field.star]), size).tolist()
            ways = {amount: _column(x, _starred(field, amount)) for amount in set(amounts)}
            pattern = "%s"
            column = [ways[n][0] % ways[n][1][at % len(x)] for at, n in enumerate(amounts)]
        patterns.append(pattern)
        columns.append(column if len(column) == size else itertools.cycle(column))
    rows = zip(*columns, strict=False) if columns else itertools.repeat(())
    return list(map(_joined(template.literals, patterns).__mod__, itertools.islice(rows, size)))


def _warn_of_unused(formats: list[str], count: int) -> None:
    fields = [field for text in formats for field in _template(text).fields]
    unused = count - len({at for f in fields for at in (f.argument, f.star) if at is not None})
    if unused > 0:
        subject = "one argument" if unused == 1 else "arguments"
        warn(f"{subject} not used by format" + (f" '{formats[0]}'" if len(formats) == 1 else ""))


def _are_plain(values: list[Any], types: list[type]) -> bool:
    """Whether these are scalars that Python's `%` writes as R does."""
    if len(values) != len(types):
        return False
    for at, value in enumerate(values):
        given, wanted = type(value), types[at]
        if given is float:
            finite = value - value == 0
            if not (
                finite
                if wanted is float
                else wanted is int and value % 1 == 0 and abs(value) <= MAX_INT
            ):
                return False
        elif given is not wanted and given is not int:
            return False
    return True


@builtin("sprintf(fmt, ...)")
def sprintf(fmt: Value, dots: Dots) -> Value:
    """Fill the fields of `fmt` with values, as C does, element by element.

    > sprintf("%5.2f is %s", c(1.234, 10), c("small", "big"))
    [1] " 1.23 is small" "10.00 is big"
    """
    values = dots.values
    if type(fmt) is str:
        template = _template(fmt)
        if template.types is not None and _are_plain(values, template.types):
            text = template.pattern % tuple(values)
            if text.isascii():  # other text is padded by bytes
                return text
    if not is_character(fmt):
        raise RError("'fmt' is not a character vector")
    args = [box(value) for value in values]
    for arg in args:
        if arg is not None and not isinstance(arg, Vector):
            kind_name = type_of(arg)
            if kind_name in ("language", "symbol"):
                raise RError(f"invalid type of argument[{args.index(arg) + 1}]: '{kind_name}'")
            raise RError("unsupported type")
    formats = pasted_texts(fmt)
    sizes = [len(formats), *(0 if arg is None else len(arg) for arg in args)]
    size = max(sizes)
    if not min(sizes):
        return character([])
    if any(size % each for each in sizes):
        raise RError("arguments cannot be recycled to the same length")
    distinct = list(dict.fromkeys(formats))
    if len(formats) == 1:
        texts: Any = _fill(_template(formats[0]), args, size)
    else:
        texts = np.empty(size, object)
        rows: dict[str, list[int]] = {}
        for at in range(size):
            rows.setdefault(formats[at % len(formats)], []).append(at)
        for text in distinct:
            at_rows = np.array(rows[text])
            taken = [
                a.take(at_rows % len(a)).with_attrs(other_attrs(a, "names", "dim", "dimnames"))
                for a in args
            ]
            texts[at_rows] = _fill(_template(text), taken, len(at_rows))
    if type(fmt) is not str or template.types is None or len(template.fields) != len(args):
        _warn_of_unused(distinct, len(args))
    return character(texts)


@builtin("gettextf(fmt, ..., domain = NULL, trim = TRUE)")
def gettextf(fmt: Value, dots: Dots, _domain: Ignored, _trim: Ignored) -> Value:
    """`sprintf`; messages are not translated."""
    return sprintf(fmt, dots)
