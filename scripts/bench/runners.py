"""Running one R program under GNU R and under each of rlite's interfaces."""

import functools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
RLITE = [sys.executable, "-m", "rlite"]
EMBEDDED = [sys.executable, "-c", "import rlite, sys; rlite.Interpreter().source(sys.argv[1])"]
PRELUDE = 'timed <- function(expr) message("timed ", system.time(expr)[["elapsed"]])\n'
# A child's peak memory starts at its parent's, so a small process stands in between.
_WEIGH = """import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_maxrss, file=sys.stderr)
sys.exit(bool(status))"""
_ENVIRONMENT = os.environ | {"LC_ALL": "en_US.UTF-8", "TZ": "UTC"}


class Run(NamedTuple):
    printed: str
    times: list[float]  # of each `timed()` in the program
    seconds: float  # of the whole process
    megabytes: float  # its peak memory, if it was weighed


@functools.cache
def gnu_r() -> list[str]:
    """Rscript itself, so that the wrapper that installs it is not timed."""
    home = subprocess.check_output([HERE.parent / "gnu-r", "-e", "cat(R.home())"], text=True)
    return [os.path.join(home, "bin", "Rscript")]


def sections(path: Path) -> dict[str, str]:
    pieces = re.split(r"^#: (\S+)\n", path.read_text(encoding="utf-8"), flags=re.M)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def _times(text: str) -> list[float]:
    return [max(float(each), 0.001) for each in re.findall(r"^timed ([\d.e-]+)", text, re.M)]


def run(command: Sequence[str], code: str, *, weighed: bool = False) -> Run:
    launcher = [sys.executable, "-S", "-c", _WEIGH] if weighed else []
    with tempfile.TemporaryDirectory() as folder:
        script, out, err = (Path(folder, name) for name in ("program.R", "out", "err"))
        script.write_text(PRELUDE + code, encoding="utf-8")
        started = time.perf_counter()
        with out.open("w") as stdout, err.open("w") as stderr:
            done = subprocess.run(
                [*launcher, *command, script],
                cwd=folder,
                env=_ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                check=False,
            )
        seconds = time.perf_counter() - started
        messages = err.read_text(errors="replace")
        if done.returncode:
            raise RuntimeError(messages[-300:])
        kilobytes = int(messages.split()[-1]) if weighed else 0
        return Run(out.read_text(errors="replace"), _times(messages), seconds, kilobytes / 1024)


def console_seconds(code: str) -> float:
    """The `timed()` of a program that is pasted into the console."""
    import pexpect

    with tempfile.TemporaryDirectory() as folder:
        env = _ENVIRONMENT | {
            "XDG_STATE_HOME": folder,
            "PROMPT_TOOLKIT_NO_CPR": "1",
            "TERM": "xterm",
        }
        with pexpect.spawn(
            RLITE[0], RLITE[1:], cwd=folder, env=env, encoding="utf-8", timeout=300
        ) as console:
            console.expect(">")
            console.send(f"\x1b[200~{PRELUDE}{code}\x1b[201~\r")
            console.expect(r"timed (\d[\d.e-]*)\r")
            return max(float(console.match[1]), 0.001)


def medians(runs: int, *measures: Callable[[], float]) -> list[float]:
    """The measures take turns, so that a noisy moment does not fall on one of them alone."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
