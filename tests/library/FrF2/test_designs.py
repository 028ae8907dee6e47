import itertools
from collections import Counter

import numpy as np
import pytest

from rlite.values import RError

# Words of length 3, 4 and 5 in the minimum-aberration designs of Chen, Sun and Wu (1993).
PUBLISHED = {
    8: {4: (0, 1, 0), 5: (2, 1, 0), 6: (4, 3, 0), 7: (7, 7, 0)},
    16: {5: (0, 0, 1), 6: (0, 3, 0), 7: (0, 7, 0), 8: (0, 14, 0), 9: (4, 14, 8), 10: (8, 18, 16), 12: (16, 39, 48), 15: (35, 105, 168)},
    32: {6: (0, 0, 0), 7: (0, 1, 2), 8: (0, 3, 4), 9: (0, 6, 8), 10: (0, 10, 16), 11: (0, 25, 0), 16: (0, 140, 0), 17: (8, 140, 112), 20: (32, 188, 480)},
    64: {8: (0, 0, 2), 9: (0, 1, 4), 10: (0, 2, 8), 11: (0, 4, 14), 12: (0, 6, 24), 13: (0, 14, 28), 16: (0, 43, 81), 20: (0, 125, 256), 21: (0, 204, 0)},
}  # fmt: skip


@pytest.fixture
def design(run):
    run("library(FrF2)")

    def columns(arguments):
        """The design's columns, with a factor's levels numbered from 1."""
        run(f"d <- FrF2({arguments})")
        return np.array(run("cat(sapply(d, as.integer))").split(), int).reshape(
            int(run("cat(ncol(d))")), -1
        )

    return columns


def words(columns, length):
    """How many products of so many columns are constant, counted by brute force."""
    bits = [int("".join(map(str, column - 1)), 2) for column in columns]
    constant = (0, 2 ** columns.shape[1] - 1)
    return sum(
        np.bitwise_xor.reduce(np.array(word, np.uint64)) in constant
        for word in itertools.combinations(bits, length)
    )


@pytest.mark.parametrize("runs", PUBLISHED)
def test_aberration_is_that_of_the_published_tables(design, runs):
    for size, pattern in PUBLISHED[runs].items():
        columns = design(f"{runs}, {size}")
        assert tuple(words(columns, length) for length in (3, 4, 5)) == pattern


@pytest.mark.parametrize("runs", [4, 8, 16, 32, 64])
def test_every_design_is_balanced_and_orthogonal(design, runs):
    for size in range(2, runs):
        x = np.vstack([np.ones(runs), 2 * design(f"{runs}, {size}") - 3])
        assert (x @ x.T == runs * np.eye(size + 1)).all()


@pytest.mark.parametrize(
    ("size", "resolution", "runs"),
    [(7, 3, 8), (8, 3, 16), (8, 4, 16), (9, 4, 32), (5, 5, 16), (6, 5, 32), (8, 5, 64), (7, 7, 64)],
)
def test_a_resolution_gets_the_smallest_design(design, size, resolution, runs):
    columns = design(f"nfactors = {size}, resolution = {resolution}")
    assert columns.shape == (size, runs)
    assert not any(words(columns, length) for length in range(1, resolution))


def test_generators_and_their_signs_are_obeyed(design, run):
    a, b, c, d, e = 2 * design("8, generators = c('AB', '-AC'), randomize = FALSE") - 3
    assert a.tolist() == [-1, 1] * 4
    assert (d == a * b).all() and (e == -a * c).all()
    assert run("cat(design.info(d)$aliased$main[1])") == "A=BD=-CE"
    assert run("y <- (1:8)^2; aliases(lm(y ~ (.)^2, d))").splitlines()[0] == "A = B:D = -C:E"


@pytest.mark.parametrize(
    "arguments",
    ["16, 6, blocks = 2", "32, 6, blocks = 2", "64, 8, blocks = 4", "8, 3, blocks = 'ABC'"],
)
def test_blocks_are_clear_of_main_effects_and_pairs(design, arguments):
    blocks, *factors = design(arguments)
    x = 2 * np.array(factors) - 3
    effects = np.vstack([x, [a * b for a, b in itertools.combinations(x, 2)]])
    assert len(set(Counter(blocks).values())) == 1 and (np.diff(blocks) >= 0).all()
    assert not any(effects[:, blocks == block].sum(1).any() for block in set(blocks))


def test_randomising_only_reorders_the_runs(design):
    standard, shuffled = design("16, 5, randomize = FALSE"), design("16, 5, seed = 1")
    assert sorted(standard.T.tolist()) == sorted(shuffled.T.tolist())
    assert (standard != shuffled).any() and (shuffled == design("16, 5, seed = 1")).all()


def test_factors_get_their_names_and_levels(design, run):
    design("4, factor.names = list(heat = c(200, 150), fan = c('off', 'on')), replications = 2")
    assert run("cat(names(d), levels(d$heat), nrow(d))") == "heat fan 200 150 8"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("8, 8", "at most 7 factors"),
        ("12, 3", "nruns must be"),
        ("128, 9", "nruns must be"),
        ("16, 6, resolution = 5", "no regular design of 6 factors in 16 runs has resolution 5"),
        ("nfactors = 12, resolution = 5", "up to 64 runs"),
        ("8, 4, blocks = 2", "alias.block.2fis"),
        ("16, 5, blocks = 3", "power of 2"),
        ("8, 5, generators = c('AB', 'AB')", "the same column"),
        ("8, 4, generators = 'ABD'", "factors A to C"),
        ("8, 4, factor.names = c('a', 'b')", "4 factor names"),
    ],
)
def test_an_impossible_design_is_refused(design, arguments, message):
    with pytest.raises(RError, match=message):
        design(arguments)
