"""C-style formatting: `sprintf` and `formatC`."""

from __future__ import annotations

import functools
import itertools
import math
import re
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke
from rlite.library.base.display.concatenation import pasted_texts
from rlite.library.base.display.marks import Marks, with_marks
from rlite.library.base.display.widths import pad
from rlite.values import (
    MAX_INT,
    NA_INT,
    NA_REAL,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    List,
    Logical,
    Raw,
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
    match_choice,
    na_real_mask,
    option,
    other_attrs,
    type_of,
    warn,
)
from rlite.values.numbers import non_finite_text

_SPEC = re.compile(
    r"%(?:(\d+)\$)?([-+ #0']*)(\*(?:\d+\$)?|\d*)(?:\.(\*(?:\d+\$)?|\d*))?([a-zA-Z%]?)"
)
_WHOLE, _REAL = "dioxX", "feEgGaA"
_LONGEST_FIELD = 1_000_000


class _Field(NamedTuple):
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
    fields: list[_Field]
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
        flags = flags.replace("'", "")
        fields.append(_Field(found[0], argument, flags, width, precision, letter, star))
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


def _hexadecimal(number: float, field: _Field) -> str:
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


def _in_field(text: str, field: _Field) -> str:
    return pad(text, int(field.width or 0), "left" if "-" in field.flags else "right")


def _real_text(number: float, field: _Field) -> str:
    if not math.isfinite(number):
        sign = "+" if "+" in field.flags and number > 0 else " " if " " in field.flags else ""
        return _in_field(("" if number < 0 else sign) + non_finite_text(number), field)
    if field.letter in "aA":
        return _in_field(_hexadecimal(number, field), field)
    return field.pattern() % number


def _whole_text(number: int, field: _Field) -> str:
    if number == NA_INT:
        return _in_field("NA", field)
    if field.letter in "di":
        return field.pattern() % number
    return (field.pattern() % (number & 0xFFFFFFFF)).replace("0o", "0")


def _is_whole(x: Double) -> bool:
    return bool(
        (((x.data == np.trunc(x.data)) & (np.abs(x.data) <= MAX_INT)) | na_real_mask(x.data)).all()
    )


def _column(x: Any, field: _Field) -> tuple[str, list[Any]]:
    """A pattern for Python's `%`, and what to give it for each element."""
    if max(int(field.width or 0), int(field.precision[1:] or 0)) > _LONGEST_FIELD:
        raise RError(f"a field is limited to {_LONGEST_FIELD} characters")
    if field.letter == "s":
        texts = pasted_texts(x) if is_object(x) else as_strings(x)
        if not all(texts):
            texts = ["NA" if text is None else text for text in texts]
        if field.width and not "".join(texts).isascii():
            return "%s", [_in_field(f"%{field.precision}s" % text, field) for text in texts]
        return field.pattern(), texts
    if isinstance(x, List) and not is_object(x):
        x = box(invoke("unlist", x)) if all(len(box(item)) == 1 for item in x.data) else x
    if isinstance(x, Character):
        raise RError(f"invalid format '{field.text}'; use format %s for character objects")
    if not isinstance(x, Double | Integer | Logical):
        raise RError("unsupported type")
    if field.letter in _REAL:
        numbers = as_doubles(x)
        if field.letter not in "aA" and np.isfinite(numbers).all():
            return field.pattern(), numbers.tolist()
        return "%s", [_real_text(number, field) for number in numbers.tolist()]
    if isinstance(x, Double) and not _is_whole(x):
        advice = "use format %f, %e, %g or %a for numeric objects"
        raise RError(f"invalid format '{field.text}'; {advice}")
    wholes = as_integers(x)
    if field.letter in "di" and wholes.min() != NA_INT:
        return field.pattern(), wholes.tolist()
    return "%s", [_whole_text(number, field) for number in wholes.tolist()]


def _starred(field: _Field, amount: int) -> _Field:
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
            if text.isascii():  # wide characters change the padding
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
        texts, rows = np.full(size, None, object), {}  # type: ignore[var-annotated]
        for at in range(size):
            rows.setdefault(formats[at % len(formats)], []).append(at)
        for text in distinct:
            at_rows = np.array(rows[text])
            taken = [
                a.take(at_rows % len(a)).with_attrs(other_attrs(a, "names", "dim", "dimnames"))
                for a in args
            ]
            texts[at_rows] = _fill(_template(text), taken, len(at_rows))
    _warn_of_unused(distinct, len(args))
    return character(texts)


@builtin("gettextf(fmt, ..., domain = NULL, trim = TRUE)")
def gettextf(fmt: Value, dots: Dots, _domain: Ignored, _trim: Ignored) -> Value:
    """`sprintf`; messages are not translated."""
    return sprintf(fmt, dots)


def _significant_text(number: float, digits: int, flags: str, width: int) -> str:
    """The format "fg": `digits` significant digits, but never an exponent."""
    if number == 0:
        return "0"
    text = f"%{flags}{width or ''}.{digits}g" % number
    if "e" not in text:
        return text
    exponent = int(text.partition("e")[2])
    if exponent >= 0:
        return f"%{flags}{width or ''}.0f" % round(number)
    text = f"%{flags}{width or ''}.{max(digits, 1) - 1 - exponent}f" % number
    return text if "#" in flags else text.rstrip("0")


def _c_texts(x: Atomic, letter: str, width: int, digits: int, flags: str) -> list[str]:
    precision = "" if digits < 0 else f".{digits}"
    flags = flags.replace("'", "") + "-" * (width < 0)
    field = _Field("", 0, flags, str(abs(width) or ""), precision, letter, None)
    if letter == "s":
        return [_in_field("NA" if text is None else text, field) for text in as_strings(x)]
    numbers = as_doubles(x)
    if letter == "d":
        numbers, field = np.trunc(numbers) + 0.0, field._replace(letter="f", precision=".0")
    special = [non_finite_text(n) for n in numbers[~np.isfinite(numbers)].tolist()]
    special_field = field._replace(width=str(max([abs(width), *map(len, special)])))

    def write(number: float) -> str:
        if not math.isfinite(number):
            return _in_field(non_finite_text(number), special_field)
        if letter == "fg":
            return _significant_text(number, 6 if digits < 0 else digits, flags, abs(width))
        return _real_text(number, field)

    return list(map(write, numbers.tolist()))


@builtin(
    'formatC(x, digits = NULL, width = NULL, format = NULL, flag = "", mode = NULL, big.mark = "", '
    'big.interval = 3L, small.mark = "", small.interval = 5L, decimal.mark = getOption("OutDec"), '
    'preserve.width = "individual", zero.print = NULL, replace.zero = TRUE, drop0trailing = FALSE)'
)
def format_c(
    x: Atomic,
    digits: int | None = None,
    width: int | None = None,
    letter: str | None = None,
    flag: str = "",
    mode: str | None = None,
    big: str = "",
    big_interval: int = 3,
    small: str = "",
    small_interval: int = 5,
    decimal: str | None = None,
    widths: Value = "individual",
    zero: Value = None,
    replace_zero: bool = True,
    drop_zeros: bool = False,
) -> Value:
    """Format each number by itself with a C format: "f", "e", "g", "d", "s" and so on.

    "fg" shows `digits` significant digits without an exponent.

    > formatC(c(1.5, 1234.567), format = "f", digits = 1, big.mark = ",")
    [1] "1.5"     "1,234.6"
    """
    if is_object(x):
        x = x.with_attrs(other_attrs(x, "class"))
        warn("class of 'x' was discarded")
    if re.search(r"[^0+\- #'I]", flag):
        raise RError("'flag' should contain only characters [0+- #'I]")
    if isinstance(x, Character) and letter not in (None, "s"):
        warn('coercing argument to "character" for format="s"')
        letter = "s"
    if isinstance(x, Raw) or (isinstance(x, Logical) and letter not in ("d", "s") and len(x)):
        raise RError("unsupported type ")
    whole = mode == "integer" or (isinstance(x, Integer | Logical) and mode != "double")
    letter = letter or ("s" if isinstance(x, Character) else "d" if whole else "g")
    if letter not in (*"dfeEgGs", "fg"):
        raise RError('\'format\' must be one of {"f","e","E","g","G", "fg", "s"}')
    if width is None:
        width = 0 if digits is None else digits + 1
    digits = 4 if digits is None else digits
    if max(abs(width), digits) > _LONGEST_FIELD:
        raise RError(f"a field is limited to {_LONGEST_FIELD} characters")
    if isinstance(x, Complex):
        parts = np.where(x.is_na(), NA_REAL, x.data.real), np.abs(x.data.imag)
        real, imaginary = (_c_texts(Double(p), letter, width, digits, flag) for p in parts)
        signs = np.where(x.data.imag < 0, "-", "+")
        texts = [f"{a}{sign}{b}i" for a, sign, b in zip(real, signs, imaginary, strict=True)]
    else:
        texts = _c_texts(x, letter, width, digits, flag)
    if letter != "s":
        decimal = option("OutDec", ".") if decimal is None else decimal
        marks = Marks(
            big, big_interval, small, small_interval, decimal, zero, drop_zeros, replace_zero
        )
        texts = with_marks(texts, marks, match_choice(widths, ("common", "individual", "none")))
    return character(texts, x.attrs)
