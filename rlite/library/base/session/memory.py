"""Finalizers, and the switches of GNU R's garbage collector, which rlite only remembers."""

from __future__ import annotations

import gc
import weakref

from rlite.engine import Ignored, Promise, builtin, current, invoke
from rlite.values import Call, Environment, Foreign, Function, RError, Value


class _Finalizer:
    def __init__(self, subject: Value, function: Function, at_exit: bool) -> None:
        self.subject, self.function, self.at_exit = subject, function, at_exit
        self.due: list[_Finalizer] | None = None

    def __del__(self) -> None:
        if self.due is not None:
            self.due.append(self)

    def run(self) -> None:
        invoke("try", Promise(Call(self.function, (self.subject,)), current().global_env))


class _Finalizers(list[_Finalizer]):
    def close(self) -> None:
        for each in reversed(self):
            if each.at_exit:
                each.run()


def collect_garbage() -> None:
    """Free what is unreachable, and call the finalizers of the environments among it."""
    waiting, due = current().state(_Finalizers), list[_Finalizer]()
    # While Python collects, each finalizer is held by its environment alone, and so shares its fate.
    lent = [_lend(each, due) for each in waiting if isinstance(each.subject, Environment)]
    waiting[:] = [each for each in waiting if each.due is None]
    gc.collect()
    survivors = [each for reference in lent if (each := reference())]
    for each in (*survivors, *due):
        slots = each.subject.slots  # type: ignore[union-attr]
        slots[:] = [slot for slot in slots if slot is not each]
        each.due = None
    waiting += survivors
    for each in due:
        each.run()


def _lend(finalizer: _Finalizer, due: list[_Finalizer]) -> weakref.ref[_Finalizer]:
    finalizer.due = due
    finalizer.subject.slots.append(finalizer)  # type: ignore[union-attr]
    return weakref.ref(finalizer)


@builtin("reg.finalizer(e, f, onexit = FALSE)")
def register_finalizer(subject: Value, function: Value, at_exit: bool) -> None:
    """Have `f(e)` called by the first `gc()` that finds the environment `e` out of use.

    With `onexit`, it is called at the end of the session at the latest.
    """
    if not isinstance(subject, Environment | Foreign):
        raise RError("first argument must be environment or external pointer")
    if not isinstance(function, Function):
        raise RError("second argument must be a function")
    current().state(_Finalizers).append(_Finalizer(subject, function, at_exit))


class _Switches(dict[str, Value]):
    pass


def _switch(name: str, value: Value, usual: Value) -> Value:
    switches = current().state(_Switches)
    before, switches[name] = switches.get(name, usual), value
    return before


@builtin("gctorture(on = TRUE)", visible=False)
def torture(on: bool) -> Value:
    """Note a setting that finds faults in C code, of which rlite runs none; give the one before."""
    return _switch("torture", on, False)


@builtin("gctorture2(step, wait = step, inhibit_release = FALSE)")
def torture_by_steps(step: int, _wait: Ignored, _inhibit: Ignored) -> Value:
    """Like `gctorture`, with a number of steps."""
    return _switch("steps", step, 0)


@builtin("gcinfo(verbose)", visible=False)
def report_collections(verbose: bool) -> Value:
    """Note whether collections should be reported, and give the setting before."""
    return _switch("verbose", verbose, False)
