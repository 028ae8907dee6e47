import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rlite.engine import invoke
from rlite.library.utils.tables import bulk
from rlite.values import (
    NA_INT,
    NA_LGL,
    NA_REAL,
    RError,
    character,
    data_frame,
    double,
    identical,
    integer,
    logical,
)

seeded = settings(
    derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck)
)
CLEAN = 'id,name,height\n1,Ann Lee,1.62\n2,"Bo, Jr",1.8\n3,Zoë,\n'
SEMICOLONS = "id;name;height\n1;Ann Lee;1,62\n2;Bo, Jr;1,8\n3;Zoë;\n"
TABS = "id\tname\theight\n1\tAnn Lee\t1.62\n2\tBo, Jr\t1.8\n3\tZoë\t\n"


@pytest.fixture
def read(run, tmp_path):
    """Read these bytes with an R function; `read.notes()` is what went to stderr."""

    def read_bytes(data, function="read.csv", **arguments):
        (tmp_path / "t.txt").write_bytes(data.encode() if isinstance(data, str) else data)
        with run.session.running():
            return invoke(function, "t.txt", **arguments)

    read_bytes.notes = run.session.stderr.getvalue
    return read_bytes


@pytest.mark.parametrize("bulk_from", [0, 10**9], ids=["large", "small"])
@pytest.mark.parametrize(
    ("data", "note"),
    [
        (CLEAN.encode("utf-8-sig"), ""),
        (CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN.encode("utf-16"), 'fileEncoding = "UTF-16"'),
        (SEMICOLONS, 'sep = ";", dec = ","'),
        (TABS, 'sep = "\\t"'),
        ("Heights\n\n" + CLEAN, "skip = 2 (a title above the table)"),
        ("Heights,,\n,,\n" + CLEAN, "skip = 2 (a title above the table)"),
        ("Heights\n" + SEMICOLONS, 'sep = ";", skip = 1 (a title above the table), dec = ","'),
        (CLEAN + ",,\n,,\n", "no data in 2 rows of empty cells at the end"),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(
    read, data, note, bulk_from, monkeypatch
):
    clean = read(CLEAN)
    monkeypatch.setattr(bulk, "WORTHWHILE_BYTES", bulk_from)
    assert identical(read(data), clean)
    assert read.notes() == (note and f"read.csv: assumed {note}\n")


@pytest.mark.parametrize(
    ("data", "function", "arguments", "shape"),
    [
        ("a;b\n1;2\n", "read.csv", {"sep": ","}, (1, 1)),
        ("Title,,\na,b,c\n1,2,3\n", "read.csv", {"skip": 0}, (2, 3)),
        ("a,b\n1,2\n,\n", "read.csv", {"blank_lines_skip": True}, (2, 2)),
        ("tags\na;b\nc;d\n", "read.csv", {}, (2, 1)),
        ('"x"\n"r",1\n"s",2\n', "read.csv", {}, (2, 1)),
        ("a\n1\n2\n", "read.csv", {}, (2, 1)),
        ("1\n2 3 4\n5 6 7\n", "read.table", {"fill": True}, (3, 3)),
    ],
)
def test_given_arguments_and_sound_files_leave_nothing_to_assume(
    read, data, function, arguments, shape
):
    frame = read(data, function, **arguments)
    assert (len(frame.attrs["row.names"]), len(frame)) == shape
    assert read.notes() == ""


def test_a_column_with_decimal_commas_is_not_cut_in_two(read):
    assert identical(read("1,5\n2,5\n", "read.table"), data_frame({"V1": double([1.5, 2.5])}))


def test_commas_that_may_mark_thousands_stay_text(read):
    assert identical(read("a\tb\nx\t1,200\n", "read.delim").get("b"), "1,200")


@pytest.mark.parametrize("bulk_from", [0, 10**9], ids=["large", "small"])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("a,b\n" + "1,2\n" * 6 + "1,2,3\n", "line 8 has 3 fields.*flush = TRUE"),
        ("a,b\n1,2\n1,2,3\n4,5\n6,7\n", "line 3 has 3 fields"),
        ('a,b\n1,x\n2,"y\n3,z\n', 'line 3 opens a quote.*quote = ""'),
        ('a,b\n1,5" nail\n2,x\n3,6" nail\n', "line 2 opens a quote"),
        ("a,b\n1,x\n2,é\n".encode("latin1"), "line 3 is not valid UTF-8.*fileEncoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), "line 1 contains embedded nuls.*fileEncoding"),
    ],
)
def test_what_is_ambiguous_names_its_line_and_remedy(read, data, message, bulk_from, monkeypatch):
    monkeypatch.setattr(bulk, "WORTHWHILE_BYTES", bulk_from)
    with pytest.raises(RError, match=message):
        read(data)


rows = st.tuples(
    st.integers(NA_INT, -NA_INT - 1),
    st.floats(allow_nan=False).map(lambda x: float(f"{x:.15g}")) | st.just(NA_REAL),
    st.sampled_from([0, 1, NA_LGL]),
    st.none() | st.text("ab1 ,;\t\"'#\\\né"),
)


@seeded
@given(rows=st.lists(rows, max_size=8), repeats=st.sampled_from([1, 1, 1, 1, 3000]))
def test_what_write_csv_wrote_reads_back(run, rows, repeats):
    columns = zip((1, 0.5, 1, "text"), *rows * repeats, strict=True)
    makers = {"i": integer, "x": double, "l": logical, "s": character}
    frame = data_frame({n: make(x) for (n, make), x in zip(makers.items(), columns, strict=True)})
    with run.session.running():
        invoke("write.csv", frame, "t.csv", row_names=False)
        assert identical(invoke("read.csv", "t.csv"), frame)


@seeded
@given(
    fields=st.lists(st.sampled_from([*'1a,,,\n\n"; \t#.-', "NA", "2.5", '""', "T"]), max_size=30),
    function=st.sampled_from(["read.csv", "read.table", "read.delim"]),
)
def test_any_text_reads_alike_at_any_size_or_gives_an_r_error(read, monkeypatch, fields, function):
    outcomes = []
    for bulk_from in (0, 10**9):
        monkeypatch.setattr(bulk, "WORTHWHILE_BYTES", bulk_from)
        try:
            outcomes.append(read("".join(fields), function))
        except RError as error:
            assert error.hint is None, "a Python exception was disguised"
            outcomes.append(error.message)
    assert identical(*outcomes)


@pytest.mark.parametrize("start", ["", "0x", "1+"])
def test_a_very_long_field_that_is_nearly_a_number_is_text(run, start):
    field = f'paste0("{start}", strrep("9", 3e5), "zi")'
    assert run(f"cat(class(read.csv(text = c('a', {field}))$a))") == "character"
