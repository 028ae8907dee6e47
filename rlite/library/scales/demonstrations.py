"""An axis alone, to try breaks and labels on."""

from __future__ import annotations

from rlite.engine import Dots, builtin, invoke, provides
from rlite.values import List, Value

provides("demo_continuous demo_log10 demo_discrete demo_datetime demo_time")


def _declare(kind: str) -> None:
    def demonstrate(x: Value, dots: Dots) -> Value:
        parts = [
            invoke("ggplot2::geom_blank"),
            invoke(f"ggplot2::scale_x_{kind}", dots, name=None),
            invoke("ggplot2::scale_y_continuous", None, breaks=None),
            invoke("ggplot2::theme", aspect_ratio=0.2),
        ]
        start = invoke(
            "ggplot2::ggplot",
            invoke("data.frame", x=x, y=1),
            invoke("ggplot2::aes_string", "x", "y"),
        )
        return invoke("+", start, List(parts))

    demonstrate.__doc__ = (
        f"A ggplot of just an axis for `x`. Other arguments go to `scale_x_{kind}`."
    )
    builtin(f"demo_{kind}(x, ...)")(demonstrate)


for _kind in "continuous", "log10", "discrete", "datetime", "time":
    _declare(_kind)
