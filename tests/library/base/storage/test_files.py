import gzip
import os
import shutil
import struct
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rlite.engine import invoke
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.values import (
    MISSING,
    NA_INT,
    NA_LGL,
    NA_REAL,
    RError,
    character,
    double,
    identical,
    integer,
    logical,
    make_list,
)

seeded = settings(
    derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck)
)
vectors = st.one_of(
    st.none(),
    st.lists(st.floats() | st.just(NA_REAL)).map(double),
    st.lists(st.integers(NA_INT, -NA_INT - 1)).map(integer),
    st.lists(st.sampled_from([0, 1, NA_LGL])).map(logical),
    st.lists(st.none() | st.text()).map(character),
)
values = st.recursive(
    vectors,
    lambda inner: st.dictionaries(st.text(), inner).map(
        lambda d: make_list(d.values(), names=list(d))
    ),
    max_leaves=6,
)


@seeded
@given(value=values, compress=st.sampled_from([True, False, "bzip2"]))
def test_what_is_saved_comes_back(run, value, compress):
    with run.session.running():
        invoke("saveRDS", value, "x.rds", compress=compress)
        assert identical(invoke("readRDS", "x.rds"), value)


@seeded
@given(
    changes=st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=3)
)
def test_a_damaged_file_gives_a_value_or_an_r_error(run, changes):
    run("x <- list(head(iris, 2), function(a, ...) a[1], y ~ x, diag(2), list2env(list(k = 1)))")
    with run.session.running():
        data = bytearray(to_bytes(run.session.global_env.get("x")))
        for at, byte in changes:
            data[at % len(data)] = byte
        try:
            from_bytes(bytes(data))
        except RError as error:
            assert error.message
        with pytest.raises(RError):
            from_bytes(bytes(data[: changes[0][0] % 23]))


def test_values_that_gnu_r_saved_work(run, tmp_path):
    shutil.copy(Path(__file__).with_name("from-gnu-r.RData"), tmp_path)
    printed = run(
        """
        load("from-gnu-r.RData")
        found <- c(predict(linear, mtcars[1, ]), predict(logistic, mtcars[1, ], type = "response"))
        cat(all.equal(unname(found), expected), compiled(3), adder(1), latin1, "")
        cat(sum(compact[[1]]), unlist(compact[-1]), "")
        cat(sapply(library_functions, function(f) f(c(1, 2, 3))[1]))
        """
    )
    assert printed == "TRUE 12 322 é 500500 5 4 3 2 1 1 2 3 1 2 6 1 0.2419707 2"


def test_unevaluated_code_in_place_of_a_value_is_refused(run, tmp_path):
    run('saveRDS(quote(file.create("ran")), "call.rds", compress = FALSE, version = 2)')
    call = (tmp_path / "call.rds").read_bytes()
    promise = struct.pack(">iii", 5 | 1 << 10, 253, 252)
    (tmp_path / "promise.rds").write_bytes(call[:14] + promise + call[14:])
    with pytest.raises(RError, match="unevaluated code"):
        run('x <- readRDS("promise.rds"); x')
    assert not (tmp_path / "ran").exists()


def test_decompression_stops_at_the_limit(run, tmp_path):
    (tmp_path / "large.rds").write_bytes(gzip.compress(bytes(3_000_000)))
    with pytest.raises(RError, match="limit of 1000000 bytes"):
        run('options(rlite.max.bytes = 1e6); readRDS("large.rds")')


def test_a_failed_save_leaves_the_old_file_whole(run, tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    run('saveRDS("old", "x.rds")')
    monkeypatch.setattr(os, "replace", disk_full)
    with pytest.raises(RError, match=r"cannot write.*No space"):
        run('saveRDS("new", "x.rds")')
    assert run('cat(readRDS("x.rds"), list.files(all.files = TRUE, no.. = TRUE))') == "old x.rds"


def test_a_saved_glm_names_none_of_rlites_internals(run, tmp_path):
    run('saveRDS(glm(am ~ wt, binomial, mtcars), "fit.rds", compress = FALSE)')
    assert b".family" not in (tmp_path / "fit.rds").read_bytes()


@pytest.mark.parametrize(
    "attrs",
    [
        {"class": MISSING},
        {"dim": integer([1, 1]), "dimnames": make_list([character("a")])},
    ],
)
def test_attributes_that_do_not_fit_are_refused(run, attrs):
    with run.session.running(), pytest.raises(RError, match="error reading from connection"):
        from_bytes(to_bytes(integer([1], attrs)))
