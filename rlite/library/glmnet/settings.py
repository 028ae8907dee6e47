"""The settings of glmnet's algorithm."""

from __future__ import annotations

from rlite.engine import Dots, Invisible, builtin, current
from rlite.values import List, Value, as_number, make_list, unsupported

_FACTORY: dict[str, Value] = {
    "fdev": 1e-5, "eps": 1e-6, "big": 9.9e35, "mnlam": 5, "devmax": 0.999, "pmin": 1e-9, "exmx": 250.0,
    "itrace": 0, "prec": 1e-10, "mxit": 100, "epsnr": 1e-6, "mxitnr": 25, "thresh": 1e-7,
    "maxit": 100_000, "dfmax": None, "pmax": None, "trace.it": 0,
}  # fmt: skip
_ADJUSTABLE = ("thresh", "maxit", "dfmax", "pmax", "fdev", "devmax", "mnlam", "trace.it", "itrace")


class Defaults(dict[str, Value]):
    """What `glmnet.control` has changed in this session."""


def check_settings(settings: List) -> None:
    for name, value in settings.items():
        if name not in _ADJUSTABLE and not (
            name in _FACTORY and as_number(value) == _FACTORY[name]
        ):
            unsupported(f"glmnet's setting '{name}'")


@builtin("glmnet.control(..., factory = FALSE)")
def control(dots: Dots, factory: bool) -> Value | Invisible:
    """List the algorithm's settings, or change some, such as `fdev = 0`; `factory` restores them."""
    changed = current().state(Defaults)
    if factory:
        changed.clear()
    else:
        check_settings(given := dots.as_list())
        changed.update(given.items())
    settings = make_list((_FACTORY | changed).values(), names=list(_FACTORY))
    return Invisible(settings) if factory or len(dots) else settings
