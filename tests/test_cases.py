"""Every R program in tests/cases prints what GNU R printed."""

import pytest
from casefiles import FOLDER, read_sections, trimmed


def all_cases():
    for path in sorted(FOLDER.rglob("*.R")):
        answers = read_sections(path.with_suffix(".out"))
        topic = path.relative_to(FOLDER).with_suffix("").as_posix()
        for name, code in read_sections(path).items():
            yield pytest.param(code, answers.get(name), id=f"{topic}/{name}")


@pytest.mark.parametrize(("code", "expected"), list(all_cases()))
def test_case(run, code, expected):
    assert expected is not None, "no recorded answer: run scripts/record.py"
    assert trimmed(run(code)) == trimmed(expected)
