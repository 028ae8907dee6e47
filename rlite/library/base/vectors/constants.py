"""Built-in constants."""

from __future__ import annotations

import math
import string
import sys

from rlite.engine import variable
from rlite.values import MAX_INT, Value, character, record

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


@variable("pi")
def pi() -> Value:
    """The ratio of a circle's circumference to its diameter."""
    return math.pi


@variable("T")
def true() -> Value:
    """A variable that starts out as TRUE."""
    return True


@variable("F")
def false() -> Value:
    """A variable that starts out as FALSE."""
    return False


@variable("letters")
def lower_case() -> Value:
    """The 26 lower-case letters."""
    return character(list(string.ascii_lowercase))


@variable("LETTERS")
def upper_case() -> Value:
    """The 26 upper-case letters."""
    return character(list(string.ascii_uppercase))


@variable("month.name")
def month_names() -> Value:
    """The English names of the months."""
    return character(MONTHS)


@variable("month.abb")
def month_abbreviations() -> Value:
    """The first three letters of each month's English name."""
    return character([month[:3] for month in MONTHS])


@variable(".Machine")
def machine() -> Value:
    """The limits of the machine's numbers."""
    info = sys.float_info
    return record(
        {
            "double.eps": info.epsilon,
            "double.neg.eps": info.epsilon / 2,
            "double.xmin": info.min,
            "double.xmax": info.max,
            "double.base": info.radix,
            "double.digits": info.mant_dig,
            "double.rounding": 5,
            "double.guard": 0,
            "double.ulp.digits": -52,
            "double.neg.ulp.digits": -53,
            "double.exponent": 11,
            "double.min.exp": -1022,
            "double.max.exp": info.max_exp,
            "integer.max": MAX_INT,
            "sizeof.long": 8,
            "sizeof.longlong": 8,
            "sizeof.longdouble": 16,
            "sizeof.pointer": 8,
            "sizeof.time_t": 8,
            "longdouble.eps": 2.0**-63,
            "longdouble.neg.eps": 2.0**-64,
            "longdouble.digits": 64,
            "longdouble.rounding": 5,
            "longdouble.guard": 0,
            "longdouble.ulp.digits": -63,
            "longdouble.neg.ulp.digits": -64,
            "longdouble.exponent": 15,
            "longdouble.min.exp": -16382,
            "longdouble.max.exp": 16384,
        }
    )
