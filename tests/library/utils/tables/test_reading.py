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
        ("a,b\n,\n,\n", "read.csv", {}, (2, 2)),
        ("1\n2 3 4\n5 6 7\n", "read.table", {"fill": True}, (3, 3)),
    ],
)
def test_given_arguments_and_sound_files_leave_nothing_to_assume(
    read, data, function, arguments, shape
):
    frame = read(data, function, **arguments)
    assert (len(frame.attrs["row.names"]), len(frame)) == shape
    assert read.notes() == ""


@pytest.mark.parametrize(
    ("data", "function", "given", "named"),
    [
        ("1,5\n2,5\n", "read.table", {"dec": "."}, 'dec = ","'),
        ("a\tb\n1\t10,5\n2\t7,21\n", "read.delim", {"dec": "."}, 'dec = ","'),
        ("sp|P1|AB 1.5\nsp|P2|CD 2.5\n", "read.table", {"sep": ""}, 'sep = "|"'),
        ("Lee, Bo\nDoe, Jo\nLi, Al\n", "read.delim", {"sep": "\t"}, 'sep = ","'),
        ("name,n,,\nAn,4,,\nBo,5,,Mean\nEv,9,,6\nZe,5,,\n", "read.csv", {"skip": 0}, "skip = 2"),
        ("name,\nAn,\nBo,Mean\nEv,6\nZe,\n", "read.csv", {"skip": 0}, "skip = 2"),
        ("group,,\na,,\nb,n,pct\nc,3,50\nd,3,50\n", "read.csv", {"skip": 0}, "skip = 2"),
        ("a,b\nr,1,\ns,2,\n", "read.csv", {"row_names": 1}, "became row names"),
    ],
)
def test_where_two_readings_make_sense_the_other_is_only_named(read, data, function, given, named):
    assert identical(read(data, function), read(data, function, **given))
    assert named in read.notes()
    assert "assumed" not in read.notes()


@pytest.mark.parametrize("cells", [("45,000", "52,500"), ("7,20", "7,2")])
def test_semicolons_do_not_make_every_comma_a_decimal_mark(read, cells):
    frame = read("a;b\n1,5;{}\n2;{}\n".format(*cells))
    assert identical(frame, data_frame({"a": double([1.5, 2]), "b": character(list(cells))}))


@pytest.mark.parametrize("first", ["1", "1.5"])
@pytest.mark.parametrize(
    "cell",
    ["0xFFFFFFFF", "0X1f", "-0x1", "0x1p3", "nan", "NAN", "nan(1)", "NaN", "-inf", "Infinity", "INF",
     "+5", "1e5", "1d5", "1e", "1.", "-0", "007", "1L", "2147483648", "-2147483648", "1e999", "1e-999",
     "0.1234567890123456789", "1_0", " 1", "1 ", " NA", " ", '"NA"', "\t1"],
)  # fmt: skip
def test_an_odd_number_far_down_reads_alike_at_any_size(read, monkeypatch, first, cell):
    data = "a,b\n" + f"{first},x\n" * 50 + f"{cell},y\n"
    small = read(data)
    monkeypatch.setattr(bulk, "WORTHWHILE_BYTES", 0)
    assert identical(read(data), small)


def test_a_stray_byte_in_a_comment_stops_nothing(read):
    clean = read("a b\n1 '#'\n", "read.table")
    assert identical(read(b"# \xb0\na b\n1 '#' # \xb0C\n", "read.table"), clean)
    assert identical(read(b"# \xb0\n1 2\n", "count.fields"), 2)


cells = st.none() | st.sampled_from(["a;b", "7,20", "7,2", "p|q", "x y", "t\tu", "45,000", "Title"])


@seeded
@given(
    rows=st.lists(st.tuples(cells, cells, st.sampled_from([NA_INT, 7])), min_size=1, max_size=7),
    kept=st.sampled_from(["a", "ab", "an", "abn"]),
    sep=st.sampled_from(",;\t"),
    na=st.sampled_from(["", "NA"]),
    has_labels=st.booleans(),
)
def test_nothing_is_assumed_about_what_write_table_wrote(run, rows, kept, sep, na, has_labels):
    a, b, n = map(list, zip(*rows, strict=True))
    columns = {"a": character(a), "b": character(b), "n": integer(n)}
    frame = data_frame({name: columns[name] for name in kept}, [f"r{at}" for at in range(len(a))])
    function = {",": "read.csv", ";": "read.csv2", "\t": "read.delim"}[sep]
    with run.session.running():
        invoke("write.table", frame, "t.csv", sep=sep, na=na, row_names=has_labels)
        fixed = {"sep": sep, "skip": 0, "blank_lines_skip": True, "dec": ".,"[sep == ";"]}
        fixed |= {"row_names": 1} if has_labels else {}
        assert identical(invoke(function, "t.csv"), invoke(function, "t.csv", **fixed))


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


@pytest.mark.parametrize("bulk_from", [0, 10**9], ids=["large", "small"])
@pytest.mark.parametrize("na", ["", "NA"])
@pytest.mark.parametrize("quote", [True, False])
def test_a_last_row_of_nas_comes_back(run, monkeypatch, bulk_from, na, quote):
    monkeypatch.setattr(bulk, "WORTHWHILE_BYTES", bulk_from)
    frame = data_frame({"a": integer([1, NA_INT]), "b": double([2.5, NA_REAL])})
    with run.session.running():
        invoke("write.csv", frame, "t.csv", row_names=False, quote=quote, na=na)
        assert identical(invoke("read.csv", "t.csv"), frame)


@pytest.mark.parametrize("function", ["read.csv", "readr::read_csv"])
@pytest.mark.parametrize(
    ("data", "rows", "named"),
    [
        ("k,n\na,1\nb,2\nTotal,3\n", 3, "last row holds totals"),
        ("k,n\n,kg\na,1\nb,2\n", 3, "gives units"),
        ("k,n\na,1\nb,2\n,\n", 3, "empty"),
        ("k,n\na,1 200\nb,2\nc,3\n", 3, "numbers in 'n' stay text"),
        ("Who,,Size,\nk,j,n,m\na,x,1,2\nb,y,2,3\n", 3, "skip = 1"),
    ],
)
def test_rows_that_may_not_be_data_are_kept_and_named(read, function, data, rows, named):
    assert len(read(data, function).attrs["row.names"]) == rows
    assert named in read.notes()


@pytest.mark.parametrize("function", ["read.csv", "readr::read_csv"])
def test_a_total_that_is_no_sum_and_a_stray_word_pass_without_a_note(read, function):
    read("k,n,m\na,1,?\nb,2,5\nTotal,7,6\n", function)
    assert "give" not in read.notes()


@pytest.mark.parametrize("bulk_from", [0, 10**9], ids=["large", "small"])
@pytest.mark.parametrize(
    "data", [SEMICOLONS, TABS, "Heights\n\n" + CLEAN, "Heights\n" + SEMICOLONS]
)
def test_read_csv_assumes_a_layout_where_readr_finds_one_column(read, monkeypatch, bulk_from, data):
    clean = read(CLEAN, "readr::read_csv")
    monkeypatch.setattr(bulk, "WORTHWHILE_BYTES", bulk_from)
    assert identical(read(data, "readr::read_csv").with_attrs(None), clean.with_attrs(None))
    assert "Assumed" in read.notes()


def test_read_csv_keeps_ambiguous_commas_as_text_in_a_layout_that_it_assumed(read):
    assert identical(
        read("a;b\n1;7,20\n2;7,2\n", "readr::read_csv").get("b"), character(["7,20", "7,2"])
    )


def test_a_delimiter_that_was_given_is_kept(read):
    assert len(read(TABS, "readr::read_delim", delim=";")) == 1
    assert 'delim = "\\t"' in read.notes()
