"""A page divided into screens, which can be drawn on in any order."""

from __future__ import annotations

import numpy as np

from rlite.engine import Invisible, builtin, current, invoke
from rlite.library.grDevices.devices import Device, current_device
from rlite.values import MISSING, RError, Value, as_doubles, as_integers, character, dim_of, integer

# What each screen remembers for itself.
_SETTINGS = (
    "xlog ylog adj bty cex col crt err font lab las lty lwd mar mex mgp pch pty smo srt tck usr "
    "xaxp xaxs xaxt xpd yaxp yaxs yaxt fig"
)


class _Screens:
    def __init__(self) -> None:
        self.settings: dict[int, Value] = {}
        self.active = 0
        self.before: Value = None

    def numbers(self) -> Value:
        return integer(sorted(self.settings)) if self.settings else False


class _Divided(dict[Device, _Screens]):
    pass


def _screens() -> _Screens:
    return current().state(_Divided).setdefault(current_device(), _Screens())


def _present() -> Value:
    return invoke("par", character(_SETTINGS.split()))


def _regions(figs: Value) -> np.ndarray:
    numbers, dim = as_doubles(figs), dim_of(figs) or ()
    if len(dim) == 2 and dim[1] == 4 and ((numbers >= 0) & (numbers <= 1)).all():
        return numbers.reshape(dim, order="F")
    if dim or len(numbers) != 2 or not ((numbers >= 1) & (numbers <= 100)).all():
        raise RError("'figs' must be a vector or a matrix with 4 columns")
    rows, columns = numbers.astype(int)
    return np.array(
        [
            (
                across / columns,
                (across + 1) / columns,
                (rows - down - 1) / rows,
                (rows - down) / rows,
            )
            for down in range(rows)
            for across in range(columns)
        ]
    )


@builtin("split.screen(figs, screen, erase = TRUE)")
def split_screen(figs: Value = MISSING, parent: int | None = None, erase: bool = True) -> Value:
    """Divide the page, or a screen, and give the numbers of the new screens.

    `figs` is the number of rows and columns, or a matrix of left, right, bottom and top edges.
    """
    screens = _screens()
    if figs is MISSING:
        return screens.numbers()
    regions = _regions(figs)
    if screens.settings:
        choose_screen(parent or screens.active, erase)
        left, right, bottom, top = as_doubles(invoke("par", "fig"))
        regions = np.repeat([left, bottom], 2) + regions * np.repeat(
            [right - left, top - bottom], 2
        )
    else:
        if erase:
            invoke("plot.new")
        screens.before = _present()
    first = max(screens.settings, default=0) + 1
    for number, region in enumerate(regions, first):
        screens.settings[number] = invoke("$<-", _present(), "fig", value=region.copy())
    screens.active = first
    invoke("par", screens.settings[first])
    invoke("par", new=True)
    return integer(np.arange(first, first + len(regions)))


@builtin("screen(n, new = TRUE)")
def choose_screen(number: int | None = None, is_new: bool = True) -> Value | Invisible:
    """Draw on this screen from now on, having cleared it if `new`. With no number, say which is in use."""
    screens = _screens()
    if not screens.settings or number is None:
        return screens.active if screens.settings else False
    if number not in screens.settings:
        raise RError("invalid screen number")
    screens.settings[screens.active] = _present()
    screens.active = number
    invoke("par", screens.settings[number])
    if is_new:
        erase_screen(number)
    invoke("par", new=True)
    return Invisible(number)


@builtin("erase.screen(n)")
def erase_screen(number: int | None = None) -> Value | Invisible:
    """Paint a screen with the background colour, which shows only if that is not transparent."""
    screens = _screens()
    if not screens.settings:
        return False
    if (number or screens.active) not in screens.settings:
        raise RError("invalid screen number")
    before, region = _present(), invoke("$", screens.settings[number or screens.active], "fig")
    invoke("par", fig=region, mar=np.zeros(4), xaxs="i", yaxs="i", new=True)
    invoke("plot.new")
    invoke("rect", -1, -1, 2, 2, lty=0, col=invoke("par", "bg"))
    invoke("par", before)
    invoke("par", new=True)
    return Invisible()


@builtin("close.screen(n, all.screens = FALSE)")
def close_screen(numbers: Value = MISSING, everything: bool = False) -> Value | Invisible:
    """Forget some screens, or all; give the numbers of those that are left, or FALSE."""
    screens = _screens()
    if not screens.settings or (numbers is MISSING and not everything):
        return screens.numbers()
    for number in list(screens.settings) if everything else as_integers(numbers).tolist():
        screens.settings.pop(number, None)
    if not screens.settings:
        invoke("par", screens.before)
        invoke("par", mfrow=np.ones(2), new=False)
        return Invisible(False)
    if screens.active not in screens.settings:
        screens.active = min(screens.settings)
        invoke("par", screens.settings[screens.active])
    return screens.numbers()
