"""Naming a vector in passing."""

from __future__ import annotations

from rlite.engine import builtin, invoke
from rlite.library.base.vectors.attributes import set_names
from rlite.values import Value, is_object


@builtin("setNames(object = nm, nm)")
def with_names(x: Value, names: Value) -> Value:
    """`object` with these names.

    > setNames(1:2, c("a", "b"))
    a b
    1 2
    """
    return invoke("names<-", x, value=names) if is_object(x) else set_names(x, names)
