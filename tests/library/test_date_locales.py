"""lubridate takes an English locale, and refuses any other by name."""

import pytest


@pytest.mark.parametrize(
    "call",
    [
        "month(as.Date('2020-03-01'), label = TRUE, locale = {})",
        "wday(as.Date('2020-03-01'), label = TRUE, locale = {})",
        "dmy('1 March 2020', locale = {})",
        "ymd_hms('2020-03-01 10:00:00', locale = {})",
        "parse_date_time('1 March 2020', 'dmy', locale = {})",
    ],
)
def test_only_english_is_taken(run, call):
    run("library(lubridate)")
    assert run(call.format("'en_US.UTF-8'")) == run(call.replace(", locale = {}", ""))
    french = call.format("'fr_FR.UTF-8'")
    assert "does not support locale" in run(f"tryCatch({french}, error = conditionMessage)")
