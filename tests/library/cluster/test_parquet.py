import pytest

from rlite.values import RError

FRAME = """
library(arrow)
d <- data.frame(x = c(1.5, NA, NaN), n = c(1L, NA, 3L), s = c("a", NA, "é"), b = c(TRUE, NA, FALSE),
    f = factor(c("z", NA, "a"), c("z", "unused", "a"), ordered = TRUE),
    day = as.Date(c("2020-01-31", NA, "1969-12-31")),
    time = as.POSIXct(c("2020-01-31 10:00", NA, "1999-01-01 00:30"), tz = "Europe/Oslo"))
write_parquet(d, "d.parquet")
"""


def test_a_frame_survives_a_round_trip(run):
    assert run(FRAME + "identical(as.data.frame(read_parquet('d.parquet')), d)") == "[1] TRUE\n"


@pytest.mark.parametrize("selection", ["c(n, s)", "c('n', 's')", "2:3", "-c(x, b:time)"])
def test_columns_can_be_selected(run, selection):
    assert run(FRAME + f"cat(names(read_parquet('d.parquet', {selection})))") == "n s"


def test_a_failed_write_leaves_the_old_file(run):
    run(FRAME + "try(write_parquet(cars, 'd.parquet', compression = 'nonsense'))")
    assert (
        run("cat(dir(all.files = TRUE, no.. = TRUE), nrow(read_parquet('d.parquet')))")
        == "d.parquet 3"
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("read_parquet('absent')", "cannot read 'absent'"),
        ("read_parquet('d.parquet', 'nope')", "a column that the file lacks"),
        ("writeLines('text', 'bad.parquet'); open_dataset('.')", r"cannot read '.*bad\.parquet'"),
        ("write.csv2(cars, 'cars.csv'); open_dataset('cars.csv')", 'need delim = ";"'),
        ("open_dataset('d.parquet')$x", "not in memory"),
    ],
)
def test_faults_are_named(run, code, message):
    with pytest.raises(RError, match=message):
        run(FRAME + code)
