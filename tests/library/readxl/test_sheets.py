import zipfile
from pathlib import Path

import pytest

from rlite.values import RError

HERE = Path(__file__).parent


def test_a_workbook_reads_as_in_gnu_r(run):
    """workbook.out is what GNU R prints for workbook.R."""
    run.session.folder = str(HERE)
    printed = run((HERE / "workbook.R").read_text(encoding="utf-8"))
    assert printed == (HERE / "workbook.out").read_text(encoding="utf-8")


def write_mac_workbook(tmp_path, rows):
    main = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships><Relationship Id="r1" Type="{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": links.format(f"{kinds}/officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links.format(
            f"{kinds}/worksheet", "worksheets/sheet1.xml"
        ).replace("</", f'<Relationship Id="r2" Type="{kinds}/styles" Target="styles.xml"/></'),
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{kinds}"><workbookPr date1904="1"/>'
        '<sheets><sheet name="s" sheetId="1" r:id="r1"/></sheets></workbook>',
        "xl/styles.xml": f'<styleSheet {main}><cellXfs><xf numFmtId="0"/><xf numFmtId="20"/>'
        '<xf numFmtId="14"/></cellXfs></styleSheet>',
        "xl/worksheets/sheet1.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(tmp_path / "mac.xlsx", "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        (["Heights", "k,j,n", "a,x,1", "b,y,2"], "give skip = 1"),
        (["k,n", "a,1", "b,2", "Total,3"], "give n_max = 2"),
    ],
)
def test_a_title_and_totals_are_kept_and_named(run, tmp_path, lines, named):
    def cell(text):
        is_number = text.isdigit()
        return (
            f"<c><v>{text}</v></c>" if is_number else f'<c t="inlineStr"><is><t>{text}</t></is></c>'
        )

    rows = (f"<row>{''.join(map(cell, line.split(',')))}</row>" for line in lines)
    write_mac_workbook(tmp_path, "".join(rows))
    assert run("cat(nrow(readxl::read_excel('mac.xlsx')))") == "3"
    assert named in run.session.stderr.getvalue()


def test_a_workbook_that_counts_from_1904(run, tmp_path):
    cells = '<c r="A1" s="1"><v>0.5</v></c><c r="B1" s="2"><v>366</v></c>'
    write_mac_workbook(tmp_path, f'<row r="1">{cells}</row>')
    read = "readxl::read_excel('mac.xlsx', col_names = c('a', 'b'), col_types = {})"
    assert run(f"cat(sapply({read.format('NULL')}, format))") == "1904-01-01 12:00:00 1905-01-01"
    assert run(f"cat(unlist({read.format(repr('text'))}))") == "0.5 366"


def test_another_kind_of_file_is_refused(run):
    with pytest.raises(RError, match="as an Excel workbook"):
        run('writeLines("a,b", "t.xlsx"); readxl::read_excel("t.xlsx")')
