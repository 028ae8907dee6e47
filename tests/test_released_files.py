"""What a released rlite has saved opens, and behaves as the same objects made today do."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "released"


@pytest.mark.parametrize(
    "opening", ["use(readRDS('{}/objects.rds'))", "load('{}/objects.RData'); use(objects)"]
)
def test_saved_objects_behave_as_new_ones(run, opening):
    run((FOLDER / "objects.R").read_text(encoding="utf-8"))
    fresh = run("use(objects); rm(objects)")
    assert run(opening.format(FOLDER.as_posix())) == fresh
    assert "Residual standard error" in fresh
