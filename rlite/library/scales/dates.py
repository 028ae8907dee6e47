"""Dates and times as labels."""

from __future__ import annotations

from rlite.engine import alias, builtin, closure
from rlite.values import Value

_FORMATTED = """function(x) format(
    if (inherits(x, "difftime")) .POSIXct(as.numeric(x, units = "secs")) else x, pattern, tz = zone)"""


@builtin("label_date(format = '%Y-%m-%d', tz = 'UTC')")
def label_date(pattern: str, zone: str) -> Value:
    """A function that labels an axis of dates."""
    return closure(_FORMATTED, pattern=pattern, zone=zone)


@builtin("label_time(format = '%H:%M:%S', tz = 'UTC')")
def label_time(pattern: str, zone: str) -> Value:
    """A function that labels an axis of times."""
    return label_date(pattern, zone)


alias("date_format", "label_date")
alias("time_format", "label_time")


@builtin(r"""label_date_short(format = c("%Y", "%b", "%d", "%H:%M"), sep = "\n")""")
def short_dates(patterns: Value, sep: str) -> Value:
    """A function that labels dates with just the parts that differ from the label before."""
    source = """function(x) {
        is_new <- function(part) { at <- format(x, part); !mapply(identical, at, c("", at[-length(at)])) }
        is_first <- function(part, first) all(format(x, part) == first, na.rm = TRUE)
        unused <- cumprod(c(is_first("%H%M", "0000"), is_first("%d", "01"), is_first("%m", "01")))
        shown <- cbind(TRUE, is_new("%F"), is_new("%Y%m"), is_new("%Y"))
        shown[, 4 - sum(unused) < 4:1] <- FALSE
        vapply(seq_along(x), function(i) if (is.na(x[i])) NA_character_
            else format(x[i], paste(rev(patterns)[shown[i, ]], collapse = sep)), "")
    }"""
    return closure(source, patterns=patterns, sep=sep)
