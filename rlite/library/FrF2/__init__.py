"""Full and regular fractional factorial designs with two-level factors."""

IMPORTS = ("graphics",)
