"""Interpreted kernels, numpy and machine code make the same draws and leave the same state."""

import numpy as np
import pytest

from rlite.numerics.random import bulk, continuous, discrete, generators, sampling


def seeded(used=0):
    state = np.zeros(generators.STATE_LENGTH, np.uint32)
    state[:3] = generators.TWISTER, generators.INVERSION, generators.REJECTION
    generators.load_words(state, generators.seed_words(generators.TWISTER, 42))
    for _ in range(used):
        generators.uniform(state.data)
    return state


@pytest.mark.parametrize("used", [0, 1, 623, 624])
@pytest.mark.parametrize("count", [0, 1, 623, 624, 625, 1900])
def test_numpy_follows_the_twister_across_blocks(used, count):
    one, many = seeded(used), seeded(used)
    expected = [generators.uniform(one.data) for _ in range(count)]
    assert generators.twister_uniforms(many, count).tolist() == expected
    assert many.tolist() == one.tolist()


@pytest.mark.parametrize(
    ("sampler", "parameters"),
    [
        (continuous.rnorm, (1.0, 3.0)),
        (discrete.rpois, (9.5,)),
        (discrete.rbinom, (100.0, 0.7)),
        (discrete.rbinom, (50000.0, 0.4)),
    ],
)
def test_long_runs_equal_single_draws(sampler, parameters):
    one, many, out = seeded(), seeded(), np.empty(3000)
    expected = [sampler(one.data, *parameters) for _ in out]
    work = np.empty(bulk.WORK_LENGTH)
    assert bulk.LONG_RUNS[sampler].compiled(many, out, work, *(*parameters, 0.0)[:2])
    assert out.tolist() == expected
    assert many.tolist() == one.tolist()


@pytest.mark.parametrize("size", [2, 64, 65, 1000])
def test_a_permutation_draws_its_indices_one_by_one(size):
    one, many, work = seeded(), seeded(), np.empty(2 * size, np.int32)
    pool, expected = list(range(size)), []
    while pool:
        at = int(generators.uniform_index(one.data, float(len(pool))))
        expected.append(pool[at])
        pool[at] = pool[-1]
        pool.pop()
    sampling.unweighted.compiled(many, work, size, size, False, 0)
    assert work[:size].tolist() == expected
    assert many.tolist() == one.tolist()


def test_a_jump_equals_that_many_draws():
    state = seeded()
    state[generators.KIND] = generators.LECUYER
    words = generators.seed_words(generators.LECUYER, 1)
    generators.load_words(state, words)
    for _ in range(2**7):
        generators.uniform(state.data)
    after = state[generators.SEED : generators.SEED + 6].tolist()
    assert generators.lecuyer_jump(words.tolist(), 7) == after
