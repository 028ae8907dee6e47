"""Survival curves as a ggplot."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.ggplot2.plots import add
from rlite.values import List, Value, as_doubles, as_integers, character, data_frame, names_of


@builtin(
    """ggsurv(s, CI = "def", plot.cens = TRUE, surv.col = "gg.def", cens.col = "gg.def", lty.est = 1,
    lty.ci = 2, size.est = 0.5, size.ci = size.est, cens.size = 2, cens.shape = 3, back.white = FALSE,
    xlab = "Time", ylab = "Survival", main = "")""",
    needs="inherits(s, 'survfit')",
)
def survival_curves(
    fit: List, band: Value, marks_censored: bool, colours: Value, mark_colour: Value, kind: Value,
    band_kind: Value, width: float, band_width: float, mark_size: float, shape: Value, is_white: bool,
    xlab: Value, ylab: Value, title: Value,
) -> Value:  # fmt: skip
    """The curves of a `survfit`, with censored times marked, and limits if there is just one."""
    strata = fit.get("strata")
    sizes = as_integers(strata) if strata else np.array([len(as_doubles(fit.get("time")))])
    starts, names = np.cumsum(sizes) - sizes, names_of(strata) or [""]
    firsts = {"time": 0, "surv": 1, "lower": 1, "upper": 1, "n.censor": 0}
    columns = {name: np.insert(as_doubles(fit.get(name)), starts, x) for name, x in firsts.items()}
    levels = character([name.partition("=")[2] for name in names])
    groups = invoke("factor", invoke("rep", levels, sizes + 1), levels)
    data, is_single = data_frame(columns | {"group": groups}), len(sizes) == 1
    own = {"colour": "black" if colours == "gg.def" else colours} if is_single else {}

    def layer(geom: str, y: str, **looks: Value) -> Value:
        mapping = invoke("ggplot2::aes_string", "time", y, colour=None if is_single else "group")
        return invoke(f"ggplot2::geom_{geom}", mapping, **own | looks)

    parts = [layer("step", "surv", linetype=invoke("[", kind, 1), linewidth=width)]
    if band is True or (band == "def" and is_single):
        parts += [
            layer("step", y, linetype=band_kind, linewidth=band_width) for y in ("lower", "upper")
        ]
    if marks_censored:
        usual = {"colour": "red"} if is_single else {}
        looks = usual if mark_colour == "gg.def" else {"colour": mark_colour}
        censored = invoke("subset", data, columns["n.censor"] > 0)
        parts.append(layer("point", "surv", data=censored, shape=shape, size=mark_size, **looks))
    if not is_single and colours != "gg.def":
        parts.append(
            invoke("ggplot2::scale_colour_manual", values=invoke("rep_len", colours, len(sizes)))
        )
    parts.append(
        invoke("ggplot2::labs", x=xlab, y=ylab, title=title, colour=names[0].partition("=")[0])
    )
    return add(
        invoke("ggplot2::ggplot", data), List(parts + [invoke("ggplot2::theme_bw")] * is_white)
    )
