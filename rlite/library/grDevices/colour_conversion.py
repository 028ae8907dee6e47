"""`convertColor`: between sRGB and the CIE's spaces, under the white D65."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Unsupported, builtin, invoke
from rlite.values import (
    NA_LGL,
    Array,
    RError,
    Value,
    as_doubles,
    as_logicals,
    dim_of,
    dimnames_of,
    matrix,
    partial_match,
    unsupported,
)

_EPSILON, _KAPPA = 216 / 24389, 24389 / 27


def _from_chromaticity(x: float, y: float) -> Array:
    return np.array([x / y, 1, (1 - x - y) / y])


_WHITE = _from_chromaticity(0.3137, 0.3291)
_PRIMARIES = np.array([_from_chromaticity(*xy) for xy in ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06))])
_RGB_TO_XYZ = np.linalg.solve(_PRIMARIES.T, _WHITE)[:, None] * _PRIMARIES


def _from_rgb(rgb: Array) -> Array:
    return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ _RGB_TO_XYZ


def _to_rgb(xyz: Array) -> Array:
    linear = xyz @ np.linalg.inv(_RGB_TO_XYZ)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def _root(share: Array) -> Array:
    return np.where(share <= _EPSILON, (_KAPPA * share + 16) / 116, np.cbrt(share))


def _cube(root: Array) -> Array:
    return np.where(root**3 <= _EPSILON, (116 * root - 16) / _KAPPA, root**3)


def _to_lab(xyz: Array) -> Array:
    x, y, z = _root(xyz / _WHITE).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def _from_lab(lab: Array) -> Array:
    y = (lab[:, 0] + 16) / 116
    return _cube(np.column_stack([y + lab[:, 1] / 500, y, y - lab[:, 2] / 200])) * _WHITE


def _uv(xyz: Array) -> Array:
    total = xyz @ np.array([1.0, 15, 3])
    return xyz[:, :2] * [4, 9] / np.where(total == 0, 1, total)[:, None]


def _to_luv(xyz: Array) -> Array:
    light = 116 * _root(xyz[:, 1:2]) - 16
    return np.column_stack([light, 13 * light * (_uv(xyz) - _uv(_WHITE[None]))])


def _from_luv(luv: Array) -> Array:
    light = luv[:, :1]
    u, v = (luv[:, 1:] / np.where(light == 0, 1, 13 * light) + _uv(_WHITE[None])).T
    y = _cube((light[:, 0] + 16) / 116)
    return np.column_stack([y * 9 * u / (4 * v), y, y * (12 - 3 * u - 20 * v) / (4 * v)])


# To XYZ, from XYZ, and the names of the coordinates.
_SPACES: dict[str, tuple[Any, Any, list[str] | None]] = {
    "XYZ": (np.array, np.array, None),
    "sRGB": (_from_rgb, _to_rgb, None),
    "Lab": (_from_lab, _to_lab, ["L", "a", "b"]),
    "Luv": (_from_luv, _to_luv, ["L", "u", "v"]),
}


def _space(name: str) -> str:
    at = partial_match(name, list(_SPACES))
    return unsupported(f'the colour space "{name}"') if at is None else list(_SPACES)[at]


@builtin(
    "convertColor(color, from, to, from.ref.white = NULL, to.ref.white = NULL, scale.in = 1, "
    "scale.out = 1, clip = TRUE)"
)
def convert_colour(
    colours: Value,
    source: str,
    target: str,
    _source_white: Unsupported,
    _target_white: Unsupported,
    scale_in: float | None,
    scale_out: float | None,
    clip: Value,
) -> Value:
    """Convert the rows of a matrix between "sRGB", "XYZ", "Lab" and "Luv".

    The input is divided by `scale.in`, and the result multiplied by `scale.out`. Levels of sRGB
    outside 0 to 1 are clipped, or with `clip = NA` become NaN.
    """
    table = (
        invoke("as.matrix", colours)
        if invoke("dim", colours)
        else invoke("matrix", colours, nrow=1)
    )
    if (dim_of(table) or (0, 0))[1] != 3:
        raise RError("'color' must have three columns")
    given = as_doubles(table).reshape(-1, 3, order="F") / (scale_in or 1)
    _, convert, names = _SPACES[_space(target)]
    result = convert(_SPACES[_space(source)][0](given))
    if _space(target) == "sRGB":
        result, how = np.round(result, 5), as_logicals(clip).tolist()
        if how == [NA_LGL]:
            result = np.where((result < 0) | (result > 1), np.nan, result)
        elif any(how):
            result = np.clip(result, 0, 1)
    return matrix(result * (scale_out or 1), dimnames_of(table)[0], names)
