"""Making complex numbers and taking them apart."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import builtin, provides
from rlite.numerics.polynomial_roots import polynomial_roots
from rlite.values import (
    Array,
    Complex,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    as_count,
    as_doubles,
    box,
    coerce,
    is_factor,
    recycled,
    to_value,
    with_attrs,
)

provides("Re Im Mod Arg Conj")


@builtin(
    "complex(length.out = 0L, real = numeric(), imaginary = numeric(), modulus = 1, argument = 0)"
)
def new_complex(
    count: Value = 0,
    real: Value = None,
    imaginary: Value = None,
    modulus: Value = None,
    angle: Value = None,
) -> Value:
    """Complex numbers from their real and imaginary parts, or from modulus and argument."""
    polar = modulus is not None or angle is not None
    given = (1.0 if modulus is None else modulus, angle) if polar else (real, imaginary)
    parts = [as_doubles(part) for part in given]
    size = max(as_count(count), *map(len, parts))
    first, second = (recycled(part, size) if len(part) else np.zeros(size) for part in parts)
    result = np.empty(size, np.complex128)
    result.real, result.imag = (
        (first * np.cos(second), first * np.sin(second)) if polar else (first, second)
    )
    return Complex(result)


def _declare(name: str, part: Callable[[Array], Array], doc: str) -> None:
    def take_part(z: Value) -> Value:
        z = box(z)
        if not isinstance(z, Double | Integer | Logical | Complex) or is_factor(z):
            raise RError("non-numeric argument to function")
        data = z.data if isinstance(z, Complex) else as_doubles(z)
        return with_attrs(to_value(np.array(part(data))), z.attrs)

    take_part.__doc__ = f"The {doc} of each number."
    builtin(f"{name}(z)", dispatch="Complex")(take_part)


_declare("Re", np.real, "real part")
_declare("Im", np.imag, "imaginary part")
_declare("Mod", np.abs, "modulus")
_declare("Arg", np.angle, "angle in radians")
_declare("Conj", np.conj, "complex conjugate")


@builtin("polyroot(z)")
def polyroot(z: Value) -> Value:
    """The roots of the polynomial with these coefficients, constant term first."""
    coefficients = coerce(z, Complex).data
    if not np.isfinite(coefficients).all():
        raise RError("invalid polynomial coefficient")
    return Complex(polynomial_roots(np.trim_zeros(coefficients, "b")[::-1]))
