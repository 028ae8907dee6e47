"""The console, driven through a pseudo-terminal and read from an emulated screen."""

import contextlib
import os
import sys
import time

import pexpect
import pyte
import pytest

from rlite.frontends.completion import completions
from rlite.frontends.console.editor import without_prompts


class Terminal:
    def __init__(self, folder, columns=80, **variables):
        env = os.environ | {
            "XDG_STATE_HOME": str(folder),
            "TERM": "xterm",
            "DISPLAY": "",
            "TERM_PROGRAM": "",
        }
        env |= {"PROMPT_TOOLKIT_NO_CPR": "1", "TMPDIR": str(folder)} | variables
        env.pop("COLUMNS", None)
        self.screen = pyte.Screen(columns, 60)
        self.stream, self.raw = pyte.Stream(self.screen), ""
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "rlite"],
            cwd=folder,
            env=env,
            dimensions=(60, columns),
            encoding="utf-8",
        )
        self.sees("\n>")

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_until(self, test):
        deadline = time.monotonic() + 60
        while not test():
            assert time.monotonic() < deadline, self.text
            with contextlib.suppress(pexpect.TIMEOUT):
                data = self.process.read_nonblocking(65536, 0.1)
                self.raw += data
                self.stream.feed(data)

    def sees(self, wanted):
        self.wait_until(lambda: wanted in self.text)

    def enter(self, keys, wanted):
        self.process.send(keys)
        self.sees(wanted)


@pytest.fixture
def start(tmp_path):
    started = []
    yield lambda **options: started.append(Terminal(tmp_path, **options)) or started[-1]
    for terminal in started:
        terminal.process.close(force=True)


def test_editing_results_warnings_and_errors(start):
    console = start()
    console.enter("twice <- function(x) {\r", "\n+")
    console.enter("x * 2\r}\rtwice(21)\r", "+   x * 2\n+ }\n> twice(21)\n[1] 42\n>")
    assert console.screen.buffer[1][11].fg == "magenta"
    console.enter(".Last.value + 1\r", "[1] 43\n>")
    console.enter("sqrt(-1)\r", "[1] NaN\nWarning message:\nIn sqrt(-1) : NaNs produced\n>")
    console.enter("twise(1)\r", "Did you mean twice?\n>")
    console.enter("twice('a')\r", "non-numeric argument to binary operator\nIn twice, at line 2\n>")
    console.enter("traceback()\r", '1: twice("a")\n>')
    console.enter("?tabulate\r", "tabulate(bin")
    console.process.send("q()\r")
    console.process.expect(pexpect.EOF)


def test_completion_pasting_and_width(start):
    console = start(columns=40)
    console.enter("max(cars$sp\t", "cars$speed")
    console.enter(")\r", "[1] 25\n>")
    console.enter("\x1b[200~> x <- c(1,\n+ 5)\n> sum(x)\n[1] 999\x1b[201~\r", "[1] 6\n>")
    console.enter("1:20\r", "\n[13] 13")


@pytest.mark.parametrize("loop", ["repeat paste('a')", "repeat kept <- kept + 0"])
def test_ctrl_c_keeps_the_workspace(start, loop):
    console = start()
    console.enter(f"kept <- 5; cat('go', 'ing\\n'); {loop}\r", "go ing")
    time.sleep(0.5)
    console.process.sendintr()
    console.wait_until(lambda: console.text.endswith(">"))
    console.enter("kept\r", "[1] 5")


def test_history_persists_and_can_be_searched(start):
    first = start()
    first.enter("600 + 66\r", "[1] 666\n>")
    first.process.sendeof()
    first.process.expect(pexpect.EOF)
    second = start()
    time.sleep(0.3)
    second.enter("\x12600", "600 + 66")
    second.enter("\r\r", "[1] 666")


def test_plots_are_drawn_inline_or_else_saved(start, tmp_path):
    plain = start(columns=200)
    plain.enter("plot(1:3)\r", "plot001.png")
    assert next(tmp_path.glob("rlite-plots-*/plot001.png")).read_bytes().startswith(b"\x89PNG")
    kitty = start(TERM="xterm-kitty")
    kitty.process.send("plot(1:3)\r")
    kitty.wait_until(lambda: "\x1b_Ga=T,f=100,m=1;iVBOR" in kitty.raw)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("set.se", "set.seed"),
        ("lm(y ~ x, we", "weights = "),
        ("mean(x, na.", "na.rm = "),
        ("d$inner$h", "height"),
        ("lm(y ~ Pet", "Petal.Length"),
        ("MASS::Bost", "Boston"),
        ("library(magr", "magrittr"),
        ("read.csv('sco", "scores.csv"),
    ],
)
def test_what_is_completed(run, typed, first):
    run("d <- list(inner = women); flowers <- iris; cat('', file = 'scores.csv')")
    with run.session.running():
        assert completions(typed, len(typed))[1][0] == first


def test_code_without_prompts_is_left_alone():
    assert without_prompts("x <- 1\n+ 2") == "x <- 1\n+ 2"


def test_stepping_through_a_function(start):
    console = start()
    console.enter("g <- function(y) { z <- y * 2; return(z) }\r", "}\n>")
    console.enter(
        "f <- function(a) { browser(); b <- g(a); for (i in 1:9) { b <- b + i }; b }\r", "b }\n>"
    )
    console.enter("f(2)\r", "Called from: f(2)\nBrowse[1]>")
    console.enter("a <- 3; log('a')\r", "mathematical function\nBrowse[1]>")
    console.enter("n\r", "debug at #1: b <- g(a)\nBrowse[1]>")
    console.enter("s\r", "return(z)\n}\nBrowse[1]>")
    console.enter("where\r", "where 1 at #1: g(a)\nwhere 2: f(2)\n\nBrowse[1]>")
    console.enter("f\r", "exiting from: g(a)\ndebug at #1: for (i in 1:9) {")
    console.enter("n\r", "debug at #1: b <- b + i\nBrowse[1]>")
    console.enter("f\r", "debug at #1: b\nBrowse[1]>")
    console.enter("c\r", "[1] 51\n>")
    console.enter("debugonce(g); g(4)\r", "debugging in: g(4)")
    console.enter("c\r", "exiting from: g(4)\n[1] 8\n>")
    console.enter("debug(g); g(5); print('never')\r", "debugging in: g(5)")
    console.enter("Q\r", "Q\n>")
    console.enter("undebug(g); g(6)\r", "g(6)\n[1] 12\n>")


def test_stepping_through_code_without_braces(start):
    console = start()
    console.enter("sq <- function(x) x^2\r", "x^2\n>")
    console.enter("h <- function(n) for (i in 1:n) if (i > 1) print(sq(i)) else 0\r", "else 0\n>")
    console.enter("debugonce(h); h(3)\r", "debugging in: h(3)")
    for command, shown in [
        ("n", "debug at #1: if (i > 1) print(sq(i)) else 0"),
        ("n", "debug at #1: [1] 0"),
        ("n", "0\nBrowse[1]> n\ndebug at #1: if (i > 1) print(sq(i)) else 0"),
        ("n", "debug at #1: print(sq(i))"),
        ("s", "debugging in: sq(i)\ndebug at #1: x^2"),
        ("n", "exiting from: sq(i)\n[1] 4\ndebug at #1: if (i > 1) print(sq(i)) else 0"),
    ]:
        console.enter(f"{command}\r", f"{shown}\nBrowse[1]>")
    console.enter("f\r", "[1] 9\nexiting from: h(3)\n>")


def test_a_marked_generic_stops_in_its_method(start):
    console = start()
    console.enter("a <- function(s) UseMethod('a')\r", "'a')\n>")
    console.enter("a.default <- function(s) on.exit(cat('bye\\n'))\r", "'))\n>")
    console.enter("debug(a); a(1)\r", 'UseMethod("a")\nBrowse[1]>')
    console.enter("c\r", "debugging in: a.default(1)")
    console.enter("c\r", "bye\nexiting from: a.default(1)\nexiting from: a(1)\n>")


def test_typed_functions_error_lines_and_recover(start):
    console = start()
    console.enter("\x1b[200~k <- function(x) {\n\t# why\n\tlog(x)\n}\x1b[201~\r", "+     # why")
    console.enter("k\r", "> k\nfunction(x) {\n        # why")
    console.enter("k('a')\r", "In k, at line 3\n>")
    console.enter("options(error = recover); try(k('b')); k('c')\r", '1: k("c")\n\nSelection:')
    console.enter("1\r", "Browse[1]>")
    console.enter("toupper(x)\r", '[1] "C"\nBrowse[1]>')
    console.enter("c\r", "> c\n\nEnter a frame number")
    console.enter("0\r", "Selection: 0\n>")
    console.enter("history(2, pattern = 'upper')\r", ")\ntoupper(x)\nhistory(")
