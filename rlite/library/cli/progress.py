"""Progress bars, which are written as lines among the messages once work has taken a while."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from typing import Any

from rlite.engine import Context, Ignored, Unsupported, builtin, current
from rlite.library.cli.markup import inline
from rlite.values import Call, Environment, RError, Value, as_number, option

_WIDTH = 31
_SECONDS_BETWEEN_LINES = 3


class Bar:
    def __init__(self, name: str, total: float) -> None:
        self.name, self.total, self.done = name, total, 0.0
        self.started = time.monotonic()
        self.due = self.started + as_number(option("cli.progress_show_after", 2))

    def move_to(self, done: float, force: bool = False) -> None:
        self.done, now = done, time.monotonic()
        if force or now >= self.due:
            self.due = now + _SECONDS_BETWEEN_LINES
            current().write_message(f"{self.name} {self._state(now - self.started)}\n".lstrip())

    def _state(self, seconds: float) -> str:
        if not (0 < self.done <= self.total < math.inf):
            return f"{self.done:.0f} done | {seconds:.1f}s"
        share = self.done / self.total
        bar = "\u25a0" * math.ceil(share * _WIDTH)
        return f"{bar:<{_WIDTH}}  {share:4.0%} | ETA: {seconds / share - seconds:2.0f}s"

    def following(self, items: Iterator[Any]) -> Iterator[Any]:
        for item in items:
            yield item
            self.move_to(self.done + 1)


class _Bars:
    """The open bars by their ids, each with the environment that it belongs to."""

    def __init__(self) -> None:
        self.open: dict[str, tuple[Environment, Bar]] = {}
        self.made = 0

    def id_in(self, env: Environment) -> str | None:
        return next((key for key, (home, _) in self.open.items() if home is env), None)


@builtin(
    "cli_progress_bar(name = NULL, status = NULL, type = NULL, total = NA, format = NULL, "
    "clear = TRUE, .envir = parent.frame())",
    visible=False,
)
def cli_progress_bar(
    ctx: Context,
    name: str | None,
    _status: Unsupported,
    _type: Unsupported,
    total: Value,
    _format: Unsupported,
    _clear: Ignored,
    env: Environment | None = None,
) -> Value:
    """Start a bar of `total` steps, in place of the calling function's last one, and give its id.

    It is shown after as many seconds as the option `cli.progress_show_after` says, by default two.
    """
    env, bars = env or ctx.env, current().state(_Bars)
    bars.open.pop(bars.id_in(env) or "", None)
    bars.made += 1
    key = f"cli-{bars.made}"
    bars.open[key] = env, Bar(inline(name or "", env), as_number(total))
    if running := ctx.session.activation_of(env):
        closing = Call(ctx.session.namespace("cli").lookup("cli_progress_done"), [key])
        running.on_exit = [closing, *(running.on_exit or [])]
    return key


@builtin(
    "cli_progress_update(inc = NULL, set = NULL, total = NULL, id = NULL, force = FALSE, "
    ".envir = parent.frame())",
    visible=False,
)
def cli_progress_update(
    ctx: Context,
    steps: float | None,
    position: float | None,
    total: float | None,
    key: str | None,
    force: bool,
    env: Environment | None = None,
) -> Value:
    """Move a bar on by `inc` steps (one by default) or to `set`. With `force` it is shown now."""
    bars = current().state(_Bars)
    key = key or bars.id_in(env or ctx.env)
    if key not in bars.open:
        raise RError("Cannot find current progress bar")
    bar = bars.open[key][1]
    bar.total = bar.total if total is None else total
    bar.move_to(bar.done + (1 if steps is None else steps) if position is None else position, force)
    return key


@builtin("cli_progress_done(id = NULL, .envir = parent.frame())", visible=False)
def cli_progress_done(ctx: Context, key: str | None, env: Environment | None = None) -> Value:
    """End a bar, by default that of the calling function."""
    bars = current().state(_Bars)
    bars.open.pop(key or bars.id_in(env or ctx.env) or "", None)
    return True
