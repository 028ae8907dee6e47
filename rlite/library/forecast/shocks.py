"""The random innovations from which future paths are made."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.engine import invoke
from rlite.values import Array, List, RError, Value, as_doubles, as_number, checked_length

SIMULATION = "simulate = FALSE, bootstrap = FALSE, innov = NULL, npaths = 5000"


class Shocks(NamedTuple):
    """Normal innovations, resampled residuals, or the caller's own."""

    paths: int
    resampled: bool = False
    given: Value = None

    @classmethod
    def asked(cls, simulate: bool, resampled: bool, given: Value, paths: int) -> Shocks | None:
        return cls(paths, resampled, given) if simulate or resampled else None

    def drawn(self, fit: List, steps: int) -> Array:
        """A row for each path."""
        if min(steps, self.paths) < 1:
            raise RError("nsim and npaths must be positive")
        count = checked_length(self.paths * steps)
        if self.given is not None:
            if len(shocks := as_doubles(self.given)) != count:
                raise RError("Length of innov must be equal to nsim")
        elif self.resampled:
            errors = as_doubles(fit.get("residuals"))
            errors = errors[~np.isnan(errors)]
            picks = as_doubles(invoke("sample.int", len(errors), count, replace=True))
            shocks = (errors - errors.mean())[picks.astype(int) - 1]
        else:
            shocks = as_doubles(invoke("rnorm", count, 0.0, np.sqrt(as_number(fit.get("sigma2")))))
        return shocks.reshape(self.paths, steps)
