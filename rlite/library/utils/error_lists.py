"""Lists of results, some of which are errors."""

from __future__ import annotations

from rlite.engine import builtin, closure, invoke
from rlite.syntax import deparse
from rlite.values import (
    List,
    Value,
    as_string,
    as_strings,
    attrs_of,
    box,
    character,
    inherits,
    warn,
)


@builtin("warnErrList(x, warn = TRUE, errValue = NULL)")
def without_errors(x: List, is_loud: bool, stand_in: Value) -> Value:
    """Put `errValue` in place of the errors in a list, and sum them up in one warning."""
    errors = [each for each in x.data if inherits(each, "error")]
    if not errors:
        return x
    counts = invoke(
        "table", character(as_string(invoke("conditionMessage", each)) for each in errors)
    )
    call, first = (
        deparse(invoke("conditionCall", errors[0])),
        as_strings(invoke("names", counts))[0],
    )
    if len(counts) > 1:
        listing = "\n".join(
            as_strings(invoke(closure("function(x) capture.output(sort(x))"), counts))
        )
        text = f"{len(errors)} errors caught in {call}.  "
        text += f"The error messages and their frequencies are\n{listing}"
    else:
        caught = "error caught" if len(errors) == 1 else "times caught the same error"
        text = f"{len(errors)} {caught} in {call}: {first}"
    if is_loud:
        warn(text)
    cells = [stand_in if inherits(each, "error") else each for each in x.data]
    return List(cells, {**attrs_of(x), "warningMsg": box(text)})
