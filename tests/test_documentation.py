"""Every example in the docs and in the built-ins' help runs, and prints what it shows."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from casefiles import trimmed

from rlite.library.utils.help import example_code
from rlite.toolkit.catalog import CATALOG, declared_names
from rlite.values import Function

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("tests/released/*.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def check_transcript(run, transcript):
    expected = re.sub(r"^[>+](?: .*)?\n", "", transcript + "\n", flags=re.M)
    assert trimmed(run(example_code(transcript))).strip("\n") == trimmed(expected).strip("\n"), (
        transcript
    )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "r")], ids=lambda page: f"{page.parent.name}/{page.name}"
)
def test_r_transcripts(run, page):
    for block in blocks(page, "r"):
        if block.startswith("> "):
            check_transcript(run, block)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if blocks(p, "pycon")],
    ids=lambda page: f"{page.parent.name}/{page.name}",
)
def test_python_transcripts(page, tmp_path):
    (tmp_path / "page.txt").write_text("\n".join(blocks(page, "pycon")), encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "doctest",
        "-o",
        "NORMALIZE_WHITESPACE",
        "-o",
        "ELLIPSIS",
        "page.txt",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def declared(package):
    exports = CATALOG.exports(package)
    return {name: exports[name] for name, _ in declared_names(package)}


@pytest.mark.parametrize("package", [name for name in CATALOG.packages if declared(name)])
def test_help_describes_each_function_and_its_example_is_right(new_run, package):
    with new_run().session.running():
        values = {name: entry.force() for name, entry in declared(package).items()}
    docs = {
        name: getattr(f.code, "doc", "R code")
        for name, f in values.items()
        if isinstance(f, Function)
    }
    assert [name for name, doc in docs.items() if not doc] == []
    for doc in set(docs.values()):
        _, prompt, example = inspect.cleandoc(doc).partition("\n> ")
        if prompt:
            run = new_run()
            run(f"library({package})")
            check_transcript(run, "> " + example)


def test_the_function_list_is_current():
    generated = subprocess.check_output(
        [sys.executable, ROOT / "scripts/function_list.py"], encoding="utf-8"
    )
    assert generated == (ROOT / "docs/functions.md").read_text(encoding="utf-8")


def test_the_shipped_regression_prints_what_gnu_r_prints(run):
    printed = run((ROOT / "scripts/examples/regression.R").read_text())
    assert printed == (ROOT / "tests/cases/regression-example.txt").read_text(encoding="utf-8")
