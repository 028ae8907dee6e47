import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "rlite"]


@pytest.fixture
def rlite(tmp_path):
    def run(*args, **options):
        options = {"stdout": subprocess.PIPE, "input": ""} | options
        return subprocess.run(
            [*COMMAND, *args],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            check=False,
            **options,
        )

    return run


def test_a_script_gets_its_arguments(rlite, tmp_path):
    (tmp_path / "a.r").write_bytes(b"\xef\xbb\xbf# caf\xe9\r\ncommandArgs(TRUE)\r\n")
    assert rlite("a.r", "x", "--echo").stdout == '[1] "x"      "--echo"\n'


def test_streams_and_exit_status(rlite):
    done = rlite(
        "-e", "1; message('note'); warning('careful')", "-e", "f <- function() stop('no'); f(); 2"
    )
    assert (done.returncode, done.stdout) == (1, "[1] 1\n")
    assert done.stderr == "note\nWarning message:\ncareful\nError in f() : no\nAt -e:2\n"
    assert rlite("-e", "quit(status = 3)").returncode == 3


def test_what_stands_before_a_syntax_error_runs(rlite, tmp_path):
    (tmp_path / "a.R").write_text("1\nx <- c(1 2)\n")
    done = rlite("a.R")
    assert (done.returncode, done.stdout) == (1, "[1] 1\n")
    assert (
        done.stderr
        == "Error: a.R:2:10: unexpected numeric constant\n2: x <- c(1 2\n            ^\n"
    )


def test_without_a_terminal_it_is_a_filter(rlite):
    assert rlite(input="x <- c(1,\n2)\nx\n").stdout == "[1] 1 2\n"
    assert rlite("--echo", input="1 +\n2\n").stdout == "> 1 +\n+ 2\n[1] 3\n"


def test_bad_options_are_named(rlite):
    assert "cannot open file 'none.R'" in rlite("none.R").stderr
    assert "R version must be" in rlite("--r-version", "9", "-e", "1").stderr
    assert rlite("--version").stdout.startswith("rlite ")


def test_plots_go_to_a_pdf_or_a_folder_even_after_an_error(rlite, tmp_path):
    rlite("-e", "plot(1); stop('late')")
    rlite("--plots", "out", "-e", "plot(1); plot(2)")
    assert (tmp_path / "Rplots.pdf").read_bytes().startswith(b"%PDF")
    assert sorted(os.listdir(tmp_path / "out")) == ["plot001.png", "plot002.png"]


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [*COMMAND, "-e", "repeat print(1:50)"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait(30) == 141


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error(rlite):
    with open("/dev/full", "w") as full:
        done = rlite("-e", "1:10", stdout=full)
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_small_fit_loads_no_heavy_library():
    code = (
        "import sys, rlite; rlite.Interpreter().capture('summary(lm(dist ~ speed, cars))');"
        "print({'scipy', 'pandas', 'matplotlib', 'pyarrow', 'llvmlite'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("failing", ["x + 'a'", "stop('no')", "absent", "sapply(1, log, 'a')"])
def test_an_error_names_its_line_in_a_function(tmp_path, capsys, failing):
    from rlite.frontends.cli import run

    (tmp_path / "f.R").write_text(
        f"\nf <- function(x) {{\n  x\n  if (x) {{\n    {failing}\n  }}\n}}\n"
    )
    assert run(["-e", f"source('{(tmp_path / 'f.R').as_posix()}'); f(1)"]) == 1
    assert "f.R:5\nAt -e:1" in capsys.readouterr().err
