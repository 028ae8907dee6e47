"""Likelihood-ratio tests between nested fits, laid out as the MASS and nnet packages do."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.stats.p_values import upper_tail
from rlite.syntax import deparse
from rlite.values import NA_REAL, Array, List, character, data_frame, with_attr


def ratio_tests(
    kind: str, fits: Sequence[List], columns: dict[str, Any], misfits: Array, df_name: str
) -> List:
    """`columns` describe each fit and include "Resid. df"; `misfits` are -2 log-likelihoods."""
    order = np.argsort(-columns["Resid. df"], kind="stable")
    formulas = [invoke("formula", fits[at]) for at in order]
    df, statistics = (
        np.append(NA_REAL, -np.diff(each[order])) for each in (columns["Resid. df"], misfits)
    )
    table = {
        "Model": character([deparse(formula.args[1]) for formula in formulas]),
        **{name: column[order] for name, column in columns.items()},
        "Test": character(["", *(f"{at} vs {at + 1}" for at in range(1, len(fits)))]),
        df_name: df,
        "LR stat.": statistics,
        "Pr(Chi)": np.append(NA_REAL, 1 - (1 - upper_tail("chisq", statistics[1:], df[1:]))),
    }
    heading = [
        f"Likelihood ratio tests of {kind} Models\n",
        f"Response: {deparse(formulas[0].args[0])}",
    ]
    return with_attr(
        data_frame(table, classes=("Anova", "data.frame")), "heading", character(heading)
    )
