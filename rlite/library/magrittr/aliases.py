"""Words for operators and replacement functions, which read better in a pipe."""

from __future__ import annotations

import functools

from rlite.engine import Promise, builtin, invoke, library_function, provides, variable
from rlite.values import Value, as_string

provides(
    "add subtract multiply_by multiply_by_matrix divide_by divide_by_int raise_to_power mod is_in "
    "and or not equals is_greater_than is_weakly_greater_than is_less_than is_weakly_less_than "
    "extract extract2 inset inset2 set_colnames set_rownames set_names set_class "
    "set_attr set_attributes"
)

_ORIGINALS = {
    "add": "+", "subtract": "-", "multiply_by": "*", "multiply_by_matrix": "%*%", "divide_by": "/",
    "divide_by_int": "%/%", "raise_to_power": "^", "mod": "%%", "is_in": "%in%", "and": "&", "or": "|",
    "not": "!", "equals": "==", "is_greater_than": ">", "is_weakly_greater_than": ">=",
    "is_less_than": "<", "is_weakly_less_than": "<=", "extract": "[", "extract2": "[[",
    "inset": "[<-", "inset2": "[[<-", "set_colnames": "colnames<-", "set_rownames": "rownames<-",
    "set_names": "names<-", "set_class": "class<-", "set_attr": "attr<-",
    "set_attributes": "attributes<-",
}  # fmt: skip

for _name, _original in _ORIGINALS.items():
    variable(_name)(functools.partial(library_function, _original))


@builtin("use_series(x, name)")
def use_series(x: Value, name: Promise) -> Value:
    """`x$name`."""
    return invoke("$", x, as_string(name.expr))
