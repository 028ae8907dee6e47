"""Whether two values are exactly the same, as `identical` decides."""

from __future__ import annotations

import numpy as np

from rlite.values.core.attributes import attrs_of, other_attrs
from rlite.values.core.constructors import box
from rlite.values.core.environments import Closure
from rlite.values.core.objects import Call, Value
from rlite.values.core.vectors import SCALAR_KINDS, Atomic, Complex, Double, List, na_real_mask
from rlite.values.formal import Instance


def _same_elements(x: Atomic, y: Atomic) -> bool:
    if not np.count_nonzero(x.data != y.data):
        return True
    if not isinstance(x, Double | Complex) or not np.count_nonzero(np.isnan(x.data)):
        return False
    first, second = (np.ascontiguousarray(v.data).view(np.float64) for v in (x, y))
    return bool(
        np.array_equal(first, second, equal_nan=True)
        and np.array_equal(na_real_mask(first), na_real_mask(second))
    )


def identical(left: Value, right: Value) -> bool:
    if left is right:
        return True
    if type(left) is type(right) in SCALAR_KINDS and left == left:
        return left == right
    x, y = box(left), box(right)
    if isinstance(x, Atomic) and isinstance(y, Atomic):
        same = x.kind is y.kind and len(x) == len(y) and _same_elements(x, y)
    elif isinstance(x, List) and isinstance(y, List):
        same = x.kind is y.kind and len(x) == len(y) and all(map(identical, x.data, y.data))
    elif isinstance(x, Call) and isinstance(y, Call):
        same = x.names == y.names and all(map(identical, (x.fn, *x.args), (y.fn, *y.args)))
    elif isinstance(x, Closure) and isinstance(y, Closure):
        same = x.env is y.env and all(
            map(identical, x.code.source.args[:2], y.code.source.args[:2])
        )
    elif isinstance(x, Instance) and isinstance(y, Instance):
        same = True
    else:
        return False
    first, second = attrs_of(x), attrs_of(y)
    if isinstance(x, Closure | Call):
        first, second = (other_attrs(each, "srcref", "srcfile") or {} for each in (x, y))
    return (
        same
        and first.keys() == second.keys()
        and all(identical(value, second[name]) for name, value in first.items())
    )
