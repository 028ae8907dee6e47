"""The Jupyter kernel."""

from __future__ import annotations

import base64
import re
import threading
from collections.abc import Callable
from contextvars import copy_context
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar

from ipykernel.kernelbase import Kernel

from rlite.engine import conditions
from rlite.engine.core.signals import make_condition
from rlite.engine.core.variables import lookup_function
from rlite.engine.dialogue import Dialogue
from rlite.engine.jumps import Quit
from rlite.engine.locations import place_in_function
from rlite.frontends.completion import completions
from rlite.frontends.line_input import is_incomplete
from rlite.frontends.rich_output import run_cell
from rlite.frontends.sessions import new_session
from rlite.library.grDevices.devices import Devices
from rlite.library.utils.manual import help_text
from rlite.values import RError
from rlite.version import __version__

_BATCH_SECONDS = 0.2
_MOST_TURNS = 50  # between output and messages in a batch; past that, each kind goes as one


class _Batches:
    """Text on its way out. A server drops the output of a kernel that sends many messages."""

    def __init__(self, send: Callable[[str, dict[str, Any]], None]) -> None:
        self.send, self.lock = send, threading.RLock()
        self.pending: list[tuple[str, str]] = []

    def add(self, name: str, text: str) -> None:
        with self.lock:
            if not self.pending:
                timer = threading.Timer(_BATCH_SECONDS, copy_context().run, (self.flush,))
                timer.daemon = True
                timer.start()
            self.pending.append((name, text))

    def flush(self) -> None:
        with self.lock:
            pending, self.pending = self.pending, []
            if sum(1 for _ in groupby(pending, itemgetter(0))) > _MOST_TURNS:
                pending.sort(key=itemgetter(0), reverse=True)
            for name, pieces in groupby(pending, itemgetter(0)):
                self.send("stream", {"name": name, "text": "".join(text for _, text in pieces)})


class _Stream:
    def __init__(self, batches: _Batches, name: str) -> None:
        self.batches, self.name = batches, name

    def write(self, text: str) -> None:
        if text:
            self.batches.add(self.name, text)

    def flush(self) -> None:
        """Nothing waits long, and a loop that flushes must not send more messages."""


class RKernel(Kernel):
    implementation = "rlite"
    implementation_version = __version__
    banner = f"rlite {__version__}"
    language_info: ClassVar[dict[str, str]] = {  # type: ignore[misc,assignment]
        "name": "R",
        "version": "4.5",
        "mimetype": "text/x-r-source",
        "file_extension": ".R",
        "codemirror_mode": "r",
        "pygments_lexer": "r",
    }

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.silent = False
        self.text = _Batches(self.send)
        self.r = new_session(
            stdout=_Stream(self.text, "stdout"), stderr=_Stream(self.text, "stderr")
        )
        self.r.shows_help = self.r.options["keep.source"] = True
        self.typed: list[str] = []
        self.r.state(Dialogue).history = self.typed.copy
        with self.r.running():
            self.r.state(Devices).keep_default()

    def publish(self, kind: str, content: dict[str, Any]) -> None:
        with self.text.lock:
            self.text.flush()
            self.send(kind, content)

    def send(self, kind: str, content: dict[str, Any]) -> None:
        if not self.silent:
            self.send_response(self.iopub_socket, kind, content)

    def display(self, bundle: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(x).decode() if isinstance(x, bytes) else x
            for mime, x in bundle.items()
        }
        self.publish("display_data", {"data": data, "metadata": {}})

    def ask(self, prompt: str) -> str:
        self.text.flush()
        return self.raw_input(prompt)

    async def do_execute(
        self, code: str, silent: bool, *_details: Any, allow_stdin: bool = False, **_more: Any
    ) -> dict[str, Any]:  # type: ignore[override]
        self.silent, self._allow_stdin = silent, allow_stdin
        self.typed += [code] * (not silent)
        dialogue = self.r.state(Dialogue)
        dialogue.read_line = dialogue.read_code = self.ask if allow_stdin else None
        reply: dict[str, Any] = {
            "status": "ok",
            "execution_count": self.execution_count,
            "payload": [],
            "user_expressions": {},
        }
        try:
            with self.r.running():
                run_cell(code, self.display)
        except Quit:
            reply["payload"] = [{"source": "ask_exit", "keepkernel": False}]
        except (RError, KeyboardInterrupt) as stopped:
            error = self.r.last_error = (
                stopped if isinstance(stopped, RError) else RError("interrupted")
            )
            condition = error.condition or make_condition(error.message, None)
            with self.r.running():
                notes = filter(None, [error.hint, place_in_function(error)])
            lines = [conditions.describe(condition, "Error"), *notes]
            failure = {"ename": "Error", "evalue": error.message, "traceback": lines}
            self.publish("error", failure)
            reply |= {"status": "error", **failure}
        self.text.flush()
        return reply

    async def do_complete(self, code: str, cursor_pos: int) -> dict[str, Any]:
        with self.r.running():
            start, matches = completions(code, cursor_pos)
        return {
            "status": "ok",
            "matches": matches,
            "cursor_start": start,
            "cursor_end": cursor_pos,
            "metadata": {},
        }

    async def do_is_complete(self, code: str) -> dict[str, str]:
        return (
            {"status": "incomplete", "indent": "  "}
            if is_incomplete(code)
            else {"status": "complete"}
        )

    async def do_inspect(
        self, code: str, cursor_pos: int, *_details: Any, **_more: Any
    ) -> dict[str, Any]:  # type: ignore[override]
        name = (
            re.findall(r"([\w.]*)\(?$", code[:cursor_pos])[0]
            + re.findall(r"^[\w.]*", code[cursor_pos:])[0]
        )
        with self.r.running():
            function = lookup_function(self.r.global_env, name)
            data = {"text/plain": help_text(name, function)} if function else {}
        return {"status": "ok", "found": bool(data), "data": data, "metadata": {}}

    async def do_shutdown(self, restart: bool) -> dict[str, Any]:
        self.r.close()
        return {"status": "ok", "restart": restart}


if __name__ == "__main__":
    from ipykernel.kernelapp import IPKernelApp

    IPKernelApp.launch_instance(kernel_class=RKernel)
