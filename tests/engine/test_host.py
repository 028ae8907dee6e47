"""An interpreter leaves the Python program around it as it was. Each check has its own process."""

import subprocess
import sys

import pytest


def printed(program):
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_hosts_runaway_recursion_is_still_a_recursion_error():
    program = """
import sys, rlite
limit = sys.getrecursionlimit()
rlite.Interpreter().eval("f <- function(n) if (n) f(n - 1) else 0; f(1500)")
def f(n): return sorted([n], key=f)
try: f(1)
except RecursionError: print(sys.getrecursionlimit() == limit)
"""
    assert printed(program) == "True\n"


@pytest.mark.parametrize(
    "code", ["l <- list(); for (i in 1:1e5) l <- list(l); unlist(l)", "f <- function() f(); f()"]
)
def test_depth_is_an_r_error_on_a_small_stack(code):
    program = f"""
import rlite, threading
def work():
    try: rlite.Interpreter().eval({code!r})
    except rlite.RError as error: print(error.message)
threading.stack_size(512 * 1024)
threading.Thread(target=work).start()
"""
    assert "nested too deeply" in printed(program)


@pytest.mark.parametrize(
    "turn",
    [
        'r.eval(f"local({{v{i} <- list(a{i} = 1); v{i}$a{i}}})")',
        'r.eval("for (k in 1:300) { f <- function(x) list(x, paste(x)); e <- new.env(); e$f <- f(k) }")',
    ],
)
def test_nothing_outlives_an_interpreter(turn):
    program = f"""
import gc, sys, rlite
for start in (0, 1500, 3000):
    with rlite.Interpreter() as r:
        for i in range(start, start + 1500): {turn}
    del r; gc.collect(); print(sys.getallocatedblocks())
"""
    _, second, third = map(int, printed(program).split())
    assert third - second < 500


@pytest.mark.parametrize(
    "code",
    [
        "repeat x <- list(1)",
        "f <- function(n) if (n < 2) 'a' else c(f(n - 1), f(n - 1))[1]; f(90)",
        "lapply(1:1e4, function(i) lapply(1:1e5, identity))",
    ],
)
def test_other_threads_and_interrupts_get_their_turn(code):
    program = f"""
import rlite, threading, _thread
r = rlite.Interpreter()
threading.Timer(0.3, _thread.interrupt_main).start()
try: r.eval({code!r})
except KeyboardInterrupt: print(r.eval("1 + 1"))
"""
    assert printed(program) == "2.0\n"
