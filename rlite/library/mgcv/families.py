"""Negative binomial families, whose shape is given or estimated."""

from __future__ import annotations

from rlite.engine import Promise, builtin, closure, invoke
from rlite.toolkit.fit_checks import own
from rlite.toolkit.wording import formatted
from rlite.values import List, RError, Symbol, Value, as_string, record


def with_shape(like: List, shape: float) -> List:
    """A family with the link of another, and like it in whether its shape is estimated."""
    family = invoke(own("MASS", "negative.binomial"), shape, like.get("link"))
    reader = (
        "function(trans = FALSE) if (trans) shape else log(shape)"
        if like.get("n.theta") is not None
        else "function() shape"
    )
    more = {
        "family": f"Negative Binomial({formatted(round(shape, 3))})",
        "dispersion": 1.0,
        "n.theta": like.get("n.theta"),
        "getTheta": closure(reader, shape=shape),
    }
    return record(dict(family.items()) | more, "family")


def _link_name(link: Promise | None) -> str:
    return (
        "log"
        if link is None
        else link.expr.name
        if link.expr in map(Symbol, ("log", "sqrt", "identity"))
        else as_string(link.force())
    )


@builtin('nb(theta = NULL, link = "log")')
def estimated_negative_binomial(shape: float | None = None, link: Promise | None = None) -> Value:
    """The negative binomial family. `gam` estimates the shape, unless `theta` is positive."""
    return with_shape(
        record({"link": _link_name(link), "n.theta": int((shape or 0) <= 0)}), abs(shape or 1.0)
    )


@builtin('negbin(theta, link = "log")')
def known_negative_binomial(shape: float, link: Promise | None = None) -> Value:
    """The negative binomial family with the known shape `theta`."""
    if not shape > 0:
        raise RError("'theta' must be positive")
    return with_shape(record({"link": _link_name(link)}), shape)
