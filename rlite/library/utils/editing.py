"""`fix` and `edit`, which scripts mostly use to look at data. There is no editor to open."""

from __future__ import annotations

from rlite.engine import Context, Dots, Ignored, builtin, current, invoke
from rlite.values import Value, as_strings


def _explain(name: str) -> None:
    current().message(f"rlite has no editor, so '{name}' is unchanged; View({name}) prints it.")


@builtin("fix(x, ...)", visible=False)
def fix(context: Context, x: Value, _dots: Ignored) -> Value:
    """Say that there is no editor, and leave `x` as it is."""
    _explain(context.label("x"))
    return x


@builtin("edit(name, ...)")
def edit(context: Context, x: Value, _dots: Ignored) -> Value:
    """Say that there is no editor, and give the value back as it is."""
    _explain(context.label("name"))
    return x


@builtin("file.edit(..., title, editor, fileEncoding)", visible=False)
def edit_files(dots: Dots, _title: Ignored, _editor: Ignored, _encoding: Ignored) -> None:
    """Say that there is no editor."""
    for name in as_strings(invoke("c", dots)):
        _explain(name)
