from pathlib import Path

import pytest

from rlite.values import RError

HERE = Path(__file__).parent


def test_a_workbook_reads_as_in_gnu_r(run):
    """workbook.out is what GNU R prints for workbook.R."""
    run.session.folder = str(HERE)
    printed = run((HERE / "workbook.R").read_text(encoding="utf-8"))
    assert printed == (HERE / "workbook.out").read_text(encoding="utf-8")


def test_another_kind_of_file_is_refused(run):
    with pytest.raises(RError, match="as an Excel workbook"):
        run('writeLines("a,b", "t.xlsx"); readxl::read_excel("t.xlsx")')
