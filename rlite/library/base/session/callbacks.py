"""Functions that are called after each top-level expression."""

from __future__ import annotations

from rlite.engine import Context, builtin, current
from rlite.engine.toplevel import TaskCallbacks
from rlite.values import Function, Value, as_string, character, integer, is_character, length


@builtin("addTaskCallback(f, data = NULL, name = character())")
def add_callback(context: Context, function: Function, data: Value, given: Value) -> Value:
    """Call `f(expr, value, ok, visible)`, with any `data` last, after each expression, until it is FALSE."""
    callbacks = current().state(TaskCallbacks)
    name = as_string(given) if length(given) else str(len(callbacks) + 1)
    callbacks.append((name, function, [data] * context.supplied("data")))
    return integer([len(callbacks)], names=[name])


@builtin("getTaskCallbackNames()")
def callback_names() -> Value:
    """The names of the task callbacks."""
    return character([name for name, _, _ in current().state(TaskCallbacks)])


@builtin("removeTaskCallback(id)")
def remove_callback(key: Value) -> bool:
    """Remove the callback of this name or position, and say whether there was one."""
    callbacks, wanted = current().state(TaskCallbacks), as_string(key)
    for at, (name, _, _) in enumerate(callbacks):
        if wanted == (name if is_character(key) else str(at + 1)):
            del callbacks[at]
            return True
    return False
