"""Conversions between sRGB (rows of levels from 0 to 1), HSV, and the CIE's L*u*v* and L*a*b*."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats

_XYZ_TO_RGB = np.array(
    [
        [3.240479, -1.537150, -0.498535],
        [-0.969256, 1.875992, 0.041556],
        [0.055648, -0.204043, 1.057311],
    ]
)
_WHITE = np.linalg.solve(_XYZ_TO_RGB, np.ones(3))  # D65
_WHITE_U, _WHITE_V = 0.1978398, 0.4683363
_KNEE = 6 / 29


def hsv_to_rgb(hsv: Floats) -> Floats:
    sector, part = np.divmod(hsv[:, 0] * 6, 1)
    saturation, value = hsv[:, 1], hsv[:, 2]
    levels = value * (1 - saturation * np.array([0 * part, 1 + 0 * part, part, 1 - part]))
    picks = np.array([[0, 3, 1], [2, 0, 1], [1, 0, 3], [1, 2, 0], [3, 1, 0], [0, 1, 2]])
    return np.take_along_axis(levels.T, picks[sector.astype(int) % 6], axis=1)


def rgb_to_hsv(rgb: Floats) -> Floats:
    value, spread, top = rgb.max(axis=1), np.ptp(rgb, axis=1), rgb.argmax(axis=1)
    rows, grey = np.arange(len(rgb)), spread == 0
    lean = (rgb[rows, (top + 1) % 3] - rgb[rows, (top + 2) % 3]) / np.where(grey, 1, spread)
    hue = np.where(grey, 0, (2 * top + lean) / 6 % 1)
    return np.column_stack([hue, spread / np.where(grey, 1, value), value])


def _xyz_to_rgb(xyz: Floats) -> Floats:
    linear = xyz @ _XYZ_TO_RGB.T
    return np.where(linear > 0.00304, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055, 12.92 * linear)


def _expanded(root: Floats) -> Floats:
    return np.where(root > _KNEE, root**3, 3 * _KNEE**2 * (root - 4 / 29))


def luv_to_rgb(light: Floats, u: Floats, v: Floats) -> Floats:
    y, scale = _expanded((light + 16) / 116), 13 * np.where(light > 0, light, np.inf)
    u, v = u / scale + _WHITE_U, v / scale + _WHITE_V
    x = 9 * y * u / (4 * v)
    return _xyz_to_rgb(np.column_stack([x, y, -x / 3 - 5 * y + 3 * y / v]))


def lab_to_rgb(lab: Floats) -> Floats:
    roots = (lab[:, :1] + 16) / 116 + lab[:, [1, 0, 2]] * [1 / 500, 0, -1 / 200]
    return _xyz_to_rgb(_expanded(roots) * _WHITE)


def _rgb_to_xyz(rgb: Floats) -> Floats:
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    return np.linalg.solve(_XYZ_TO_RGB, linear.T).T


def hues_of(rgb: Floats) -> Floats:
    """Angles in the Luv space, in degrees."""
    xyz = _rgb_to_xyz(rgb)
    total = xyz @ np.array([1, 15, 3])
    return np.degrees(
        np.arctan2(9 * xyz[:, 1] - _WHITE_V * total, 4 * xyz[:, 0] - _WHITE_U * total)
    )


def rgb_to_lab(rgb: Floats) -> Floats:
    xyz = _rgb_to_xyz(rgb) / _WHITE
    x, y, z = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
