import copy
import datetime
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import zoneinfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlite


@pytest.fixture
def r():
    with rlite.Interpreter(stderr=io.StringIO()) as interpreter:
        yield interpreter


def test_results_come_back_in_python_forms(r):
    assert [r.eval(code) for code in ("1.5", "2L", "TRUE", "'a'", "NULL")] == [
        1.5,
        2,
        True,
        "a",
        None,
    ]
    assert r.eval("NA") is pd.NA
    assert r.eval("c(1, 2)").tolist() == [1.0, 2.0]
    assert r.eval("matrix(1:6, 2)").tolist() == [[1, 3, 5], [2, 4, 6]]
    assert r.eval("c(a = 1, b = 2)").to_dict() == {"a": 1.0, "b": 2.0}
    assert r.eval("list(a = 1, b = list('x', 2L))") == {"a": 1.0, "b": ["x", 2]}
    assert r.eval("as.Date('2020-02-29')") == datetime.date(2020, 2, 29)
    assert r.eval("table(c('u', 'v', 'u'))").to_dict() == {"u": 2, "v": 1}
    assert r.eval("mtcars").loc["Valiant", "hp"] == 105


@pytest.mark.parametrize(
    "value",
    [
        [1, None, 3],
        [True, None],
        ["a", None],
        np.ma.array([1, 2], mask=[False, True]),
    ],
)
def test_missing_items_are_na(r, value):
    r["x"] = value
    assert r.eval("which(is.na(x))") == 2


@pytest.mark.parametrize(
    "value",
    [
        2.5,
        -7,
        "é",
        b"\x00\x01",
        1 + 2j,
        {"a": 1, "b": {"c": "x"}},
        datetime.date(1969, 12, 31),
        datetime.datetime(2021, 3, 4, 5, 6, 7, 250000),
        datetime.datetime(2021, 7, 4, 5, 6, tzinfo=zoneinfo.ZoneInfo("Asia/Tokyo")),
        datetime.timedelta(hours=3),
    ],
)
def test_scalars_survive_a_round_trip(r, value):
    r["x"] = value
    assert r["x"] == value


def test_every_column_type_survives_a_round_trip(r):
    times = pd.to_datetime(["2020-01-01 10:00:00.5", None, "1960-06-01 00:00:00.0"]).as_unit("us")
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int32"),
            "x": [0.5, np.nan, np.inf],
            "flag": pd.array([True, None, False], dtype="boolean"),
            "text": ["a", None, "NA"],
            "size": pd.Categorical(["s", None, "l"], ["s", "m", "l"], ordered=True),
            "day": pd.array(
                [datetime.date(2020, 1, 2), None, datetime.date(1900, 1, 1)], "date32[pyarrow]"
            ),
            "naive": times,
            "zoned": times.tz_localize("Europe/Paris"),
            "span": pd.to_timedelta([1, None, 90], unit="s").as_unit("us"),
        },
        index=["p", "q", "r"],
    )
    r["d"] = frame
    assert r.eval("all(is.na(d[2, ])) && !anyNA(d[-2, ]) && !is.nan(d$x[2])") is True
    pd.testing.assert_frame_equal(r["d"], frame)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.none() | st.integers(-(2**31) + 1, 2**31 - 1),
            st.floats(),
            st.none() | st.text(max_size=4),
            st.none() | st.booleans(),
        ),
        max_size=8,
    )
)
def test_random_frames_survive_a_round_trip(rows):
    columns = zip((None, 0.0, None, None), (0, 0.0, "", True), *rows, strict=True)
    kinds = ("Int32", "float64", None, "boolean")
    frame = pd.DataFrame(
        {name: pd.Series(c, dtype=k) for name, c, k in zip("nxsb", columns, kinds, strict=True)}
    )
    r = rlite.Interpreter()
    r["d"] = frame
    pd.testing.assert_frame_equal(r["d"], frame)


def test_large_integers_become_exact_doubles_or_are_refused(r):
    r["x"] = np.array([1, 2**53])
    assert r.eval("typeof(x)") == "double"
    assert int(r["x"][1]) == 2**53
    for too_large in (2**53 + 1, [0.5, 2**60 + 1], np.array([2**63], np.uint64)):
        with pytest.raises(OverflowError):
            r["x"] = too_large
    r["x"] = -(2**31)
    assert r.eval("is.na(x)") is False


@pytest.mark.parametrize("make", [pa.table, pl.DataFrame])
def test_arrow_tables_become_data_frames(r, make):
    r["d"] = make({"n": [1, None], "s": ["a", None], "day": [datetime.date(2020, 1, 1), None]})
    assert r.eval("unname(sapply(d, class))").tolist() == ["integer", "character", "Date"]
    assert r.eval("all(is.na(d[2, ]))") is True


def test_polars_categories_become_factors(r):
    r["d"] = pl.DataFrame({"g": pl.Series(["lo", "hi", None], dtype=pl.Enum(["lo", "hi"]))})
    assert r.eval("levels(d$g)").tolist() == ["lo", "hi"]


def test_neither_side_changes_the_data_of_the_other(r):
    array = np.arange(3.0)
    r["x"] = array
    r.eval("x[1] <- 99")
    array[1] = -1
    r["x"][2] = -2
    assert array.tolist() == [0, -1, 2]
    assert r["x"].tolist() == [99, 1, 2]


def test_a_model_is_a_handle(r):
    fit = r.eval("lm(dist ~ speed, data = cars)")
    assert "lm(formula = dist ~ speed, data = cars)" in repr(fit)
    assert fit["coefficients"].index.tolist() == ["(Intercept)", "speed"]
    predicted = r.call("predict", fit, newdata=pd.DataFrame({"speed": [0.0, 1.0]}))
    assert predicted.tolist() == pytest.approx(fit["coefficients"].cumsum().tolist())
    with pytest.raises(ValueError, match="another interpreter"):
        rlite.Interpreter()["fit"] = fit


INDEXES = [
    pd.RangeIndex(6),
    pd.Index([9, 1, 2, 30, 4, 0]),
    pd.Index(list("21xyzw"), name="id"),
    pd.date_range("2020-01-01", periods=6),
    pd.period_range("2020-01", periods=6, freq="M"),
    pd.MultiIndex.from_product([["a", "b"], [1, 2, 3]]),
]


@pytest.mark.parametrize("index", INDEXES)
def test_rows_come_back_with_the_labels_that_they_went_in_with(r, index):
    r["d"] = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [2, None, 7, 8, 9, 15]}, index)
    r.eval("fit <- lm(y ~ x, d)")
    complete = [0, 2, 3, 4, 5]
    for code, rows in {
        "fitted(fit)": complete,
        "rev(head(resid(fit), 3)) * 2": [3, 2, 0],
        "cooks.distance(fit)": complete,
        "model.matrix(fit)": complete,
        "fitted(glm(y ~ x, poisson, d))": complete,
        "resid(update(fit, na.action = na.exclude))": range(6),
        "predict(fit, d[5:6, ], interval = 'confidence')": [4, 5],
        "data.frame(p = predict(fit, d))": range(6),
        "d[d$x > 2, ][-1, ]": [3, 4, 5],
        "transform(subset(d, x > 4), z = 1)": [4, 5],
        "cbind(na.omit(d), z = 1)": complete,
        "rbind(d[5:6, ], d[2, ])": [4, 5, 1],
        "unsplit(split(d, d$x %% 2), d$x %% 2)": range(6),
        "rowSums(d[3:4, ])": [2, 3],
        "apply(d[3:4, ], 1, sum)": [2, 3],
        "c(predict(fit, d[6, ]), fitted(fit)[1])": [5, 0],
    }.items():
        assert r.eval(code).index.tolist() == index[list(rows)].tolist(), code


def test_names_that_are_not_row_labels_stay(r):
    r["d"] = pd.DataFrame({"g": [1, 2, 2]})
    r.eval("rownames(d)")
    for code in (
        "table(d$g)",
        "c(table(d$g))",
        "sapply(split(d$g, d$g), sum)",
        "c(`1` = 0, `2` = 0)",
    ):
        assert r.eval(code).index.tolist() == ["1", "2"]
    assert (
        r.eval("data.frame(x = 1:3, row.names = c(7L, 2L, 9L))[-1, , drop = FALSE]").index[0] == 2
    )


def test_labels_outlast_those_that_are_forgotten(r):
    r["d"] = pd.DataFrame({"x": [1.0, 2.0]}, [5, 7])
    r.eval("kept <- rowSums(d)[2]; for (i in 1:3000) nchar(rownames(women))")
    assert r["kept"].index.tolist() == [7]


@pytest.mark.parametrize("as_formula", [False, True])
def test_a_fit_from_call_can_be_refitted(r, as_formula):
    formula = r.eval("mpg ~ wt + hp + qsec") if as_formula else "mpg ~ wt + hp + qsec"
    fit = r.call("lm", formula, r.eval("mtcars"), weights=np.arange(1.0, 33))
    expected = r.eval("coef(step(lm(mpg ~ wt + hp + qsec, mtcars, weights = 1:32), trace = 0))")
    pd.testing.assert_series_equal(r.call("step", fit, trace=0)["coefficients"], expected)
    assert len(r.call("update", fit, r.eval(". ~ . - hp"))["coefficients"]) == 3
    r["fit"] = fit
    assert r.eval("nobs(update(fit, . ~ wt))") == 32


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_handles_and_interpreters_can_be_copied(r, clone):
    fit, new = r.call("lm", "dist ~ speed", r.eval("cars")), pd.DataFrame({"speed": [4, 9]}, [7, 3])
    r.eval("library(MASS); k <- 2")
    other, copied = clone((r, fit))
    assert other.eval("k * nrow(Boston)") == 1012
    assert copied["rank"] == 2
    for each in (r, other):
        predicted = each.call("predict", each.call("update", copied), newdata=new)
        pd.testing.assert_series_equal(predicted, r.call("predict", fit, newdata=new))


def test_missing_counts_missing_levels_and_periods_are_kept(r):
    counts = r.eval("matrix(c(1L, NA, 3L, 4L), 2, dimnames = list(NULL, c('a', 'b')))")
    expected = pd.DataFrame({"a": [1, None], "b": [3, 4]}, dtype="Int32")
    pd.testing.assert_frame_equal(counts, expected)
    r["g"] = r.eval("f <- addNA(factor(c('a', NA)))")
    assert r.eval("identical(f, g)") is True
    r["p"] = pd.DataFrame({"month": pd.period_range("2020-01", periods=2, freq="M")})
    r["hour"] = pd.Period("2020-01-01 05:00", "h")
    assert r.eval("c(format(p$month[2]), format(hour))").tolist() == [
        "2020-02-01",
        "2020-01-01 05:00:00",
    ]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_leaves_the_temporary_files():
    code = """import os, sys, rlite
r = rlite.Interpreter()
r.eval("writeLines('a', f <- tempfile())")
os.wait() if os.fork() else sys.exit()
sys.exit(not r.eval("file.exists(f)"))"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_python_functions_can_be_called_from_r(r):
    r["shift"] = lambda x, by=1: x + by + r.eval("0")
    assert r.eval("sapply(1:2, shift, by = 10)").tolist() == [11, 12]
    r["broken"] = lambda: 1 / 0
    assert "ZeroDivisionError" in r.eval("tryCatch(broken(), error = conditionMessage)")


def test_an_error_carries_its_classes_call_and_stack(r):
    with pytest.raises(rlite.RError) as caught:
        r.eval("g <- function(x) stop('bad ', x); f <- function() g(1); f()")
    error = caught.value
    assert (error.message, error.call, error.stack) == ("bad 1", "g(1)", ["f()", "g(1)"])
    assert error.classes == ["simpleError", "error", "condition"]


def test_warnings_are_python_warnings(r):
    with pytest.warns(rlite.RWarning, match="NaNs produced"):
        r.eval("sqrt(-1)")


@pytest.mark.parametrize(
    "code",
    [
        "repeat try(paste('a'), silent = TRUE)",
        "Sys.sleep(60)",
        "system('sleep 600; true')",
        "grepl('^(a|aa)+$', paste0(strrep('a', 90), 'b'), perl = TRUE)",
        "rgamma(3e8, 0.5)",
        "adist(rep(strrep('ab', 400), 3000))",
        "f <- function(n) if (n) f(n - 1) else repeat paste('a'); f(500)",
    ],
)
def test_a_timeout_leaves_the_interpreter_usable(r, code):
    r.eval("kept <- 7")
    with pytest.raises(TimeoutError):
        r.eval(code, timeout=0.2)
    assert r.eval("kept + sys.nframe()", timeout=10) == 7


def test_a_time_limit_does_not_change_a_long_sample(r):
    code = "set.seed(1); c(tail(sample(3e6), 1), runif(1))"
    assert r.eval(code, timeout=60).tolist() == r.eval(code).tolist()


def test_interpreters_share_nothing_even_across_threads(tmp_path):
    results = {}

    def work(seed):
        r = rlite.Interpreter()
        r["folder"] = str(tmp_path)
        code = f"setwd(folder); options(digits = {seed + 2}); set.seed({seed}); for (i in 1:3000) x <- runif(1); x"
        results.setdefault(seed, []).append(r.capture(code))

    before = os.getcwd(), np.geterr(), signal.getsignal(signal.SIGINT)
    threads = [threading.Thread(target=work, args=(seed,)) for seed in (1, 2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for seed in (1, 2, 3):
        work(seed)
        assert results[seed][0] == results[seed][1]
    assert (os.getcwd(), np.geterr(), signal.getsignal(signal.SIGINT)) == before


def test_deep_recursion_works_in_a_thread(r):
    code = """f <- function(n) if (n == 0) 0 else 1 + tryCatch(sapply(n - 1, f), warning = identity)
    f(4900)"""
    results = []
    thread = threading.Thread(target=lambda: results.append(r.eval(code)))
    thread.start()
    thread.join()
    assert results == [4900]
    with pytest.raises(rlite.RError, match="nested too deeply"):
        r.eval("f(1e6)")


def test_source_prints_to_the_given_stream(tmp_path):
    (tmp_path / "a.R").write_text("x <- 2\nx * 3\n")
    stdout = io.StringIO()
    rlite.Interpreter(stdout=stdout).source(tmp_path / "a.R")
    assert stdout.getvalue() == "[1] 6\n"


def test_an_older_version_has_its_own_defaults():
    assert rlite.Interpreter(r_version="3.5").eval("class(data.frame(s = 'a')$s)") == "factor"


def test_plots_are_matplotlib_figures(r):
    r.eval("plot(1:3, main = 'first'); hist(c(1, 2, 2))")
    assert [type(figure).__name__ for figure in r.plots()] == ["Figure", "Figure"]
    assert r.plots() == []


def test_a_pickled_fit_finds_the_methods_of_its_package(r):
    fit = r.call("MASS::rlm", r.eval("mpg ~ wt + hp"), data=r.eval("mtcars"))
    assert len(r.call("coef", r.call("update", fit, r.eval(". ~ . - hp")))) == 2
    tree = r.eval("rpart::rpart(mpg ~ wt, mtcars)")
    predicted = rlite.Interpreter().call("predict", pickle.loads(pickle.dumps(tree)))
    assert list(predicted) == list(r.call("predict", tree))


def test_stringr_gives_the_same_under_a_time_limit(r):
    code = """c(stringr::str_replace_all("aa b", "(a+)", "<\\\\1>"), stringr::str_split_1("a  b", " +"),
        stringr::str_extract_all("a1 b22", "[0-9]+")[[1]], stringr::str_match("ab", "(a+)(b)"),
        stringr::str_count("a a", "a+"), stringr::str_locate("baa", "a+"))"""
    assert list(r.eval(code, timeout=60)) == list(r.eval(code))
