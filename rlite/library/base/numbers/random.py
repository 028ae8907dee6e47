"""The session's random stream: seeds, kinds, and sampling."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.engine import Invisible, builtin, current, invoke
from rlite.engine.primitives.drawing import KernelStream
from rlite.engine.time_limits import awaited, seconds_left
from rlite.numerics.kernels import Kernel
from rlite.numerics.random import generators as rng
from rlite.numerics.random import sampling
from rlite.numerics.random.generators import SHORT
from rlite.numerics.templates import run
from rlite.values import (
    MAX_INT,
    MISSING,
    NA_INT,
    Array,
    Atomic,
    Double,
    Integer,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    box,
    character,
    checked_length,
    is_character,
    is_numeric,
    is_object,
    length,
    partial_match,
    type_of,
    unsupported,
    warn,
)
from rlite.values.core.constructors import compact_range
from rlite.values.errors import running_session

_LONG_STEPS = 4e6
_SEED = ".Random.seed"
_KINDS = (
    "Wichmann-Hill", "Marsaglia-Multicarry", "Super-Duper", "Mersenne-Twister", "Knuth-TAOCP",
    "user-supplied", "Knuth-TAOCP-2002", "L'Ecuyer-CMRG",
)  # fmt: skip
_NORMAL_KINDS = (
    "Buggy Kinderman-Ramage", "Ahrens-Dieter", "Box-Muller", "user-supplied", "Inversion",
    "Kinderman-Ramage",
)  # fmt: skip
_SAMPLE_KINDS = ("Rounding", "Rejection")


def _sampler_of(version: Sequence[int]) -> int:
    return rng.ROUNDING if tuple(version) < (3, 6) else rng.REJECTION


def _check_kinds(kind: int, normal_kind: int) -> None:
    if kind not in rng.SEED_LENGTHS:
        unsupported(f'kind = "{_KINDS[kind]}"; use "Mersenne-Twister"')
    if normal_kind not in (rng.BOX_MULLER, rng.INVERSION):
        unsupported(f'normal.kind = "{_NORMAL_KINDS[normal_kind]}"; use "Inversion"')


class Stream(KernelStream):
    """A generator's state. It is itself bound to `.Random.seed`, which is made only when read."""

    __slots__ = ("floats", "ints", "ready", "state", "view")

    def __init__(self) -> None:
        self.state = np.zeros(rng.STATE_LENGTH, np.uint32)  # kernels advance it in place
        self.state[:3] = rng.TWISTER, rng.INVERSION, _sampler_of(current().r_version)
        self.view = self.state.data
        self.words, self.addresses = Integer(self.state.view(np.int32)), {}
        # Short draws go through work space whose address the machine code already has.
        self.floats, self.ints = np.empty(SHORT), np.empty(SHORT, np.int32)
        self.ready: dict[Kernel, Callable[..., Any]] = {}

    def force(self) -> Value:
        kind, normal_kind, sample_kind = self.view[:3]
        seed = self.state[rng.SEED - 1 : rng.SEED + rng.SEED_LENGTHS[kind]].astype(np.int32)
        seed[0] = kind + 100 * normal_kind + 10000 * sample_kind
        return Integer(seed)

    def seed(self, seed: int | None) -> None:
        seed = int.from_bytes(os.urandom(4)) if seed is None else seed
        self.state[rng.SPARE_NORMAL] = 0
        rng.load_words(self.state, rng.seed_words(self.view[rng.KIND], seed))

    def restore(self, saved: Value) -> None:
        """Continue from a value of `.Random.seed`."""
        seed = box(saved)
        if not isinstance(seed, Integer):
            if seed is not None:
                warn(
                    f"'{_SEED}' is not an integer vector but of type '{type_of(seed)}', so ignored"
                )
            return self.seed(None)
        code = int(seed.data[0]) if len(seed) else -1
        kind, normal_kind, sample_kind = code % 100, code // 100 % 100, code // 10000
        if not 0 <= sample_kind <= 1 or kind >= len(_KINDS) or normal_kind >= len(_NORMAL_KINDS):
            warn(f"'{_SEED}[1]' is not a valid integer, so ignored")
            return self.seed(None)
        _check_kinds(kind, normal_kind)
        words = seed.data[1 : 1 + rng.SEED_LENGTHS[kind]].astype(np.uint32)
        if 0 < len(words) < rng.SEED_LENGTHS[kind]:
            raise RError(f"'{_SEED}' has wrong length")
        self.state[:3] = kind, normal_kind, sample_kind
        if not words[int(kind == rng.TWISTER) :].any():
            return self.seed(None)
        return rng.load_words(self.state, words)

    def prepared(self, routine: Kernel, steps: float) -> Callable[..., Any]:
        """A kernel with the state and the work space as its arrays, to call on its scalars."""
        if (call := self.ready.get(routine)) is not None:
            return call
        own: dict[str, Array] = {"UInt32s": self.state, "Floats": self.floats, "Int32s": self.ints}
        arrays = [own[kind] for kind in routine.parameters if kind in own]
        if routine.for_work(steps) is routine.python:
            return functools.partial(routine.python, *[array.data for array in arrays])
        return self.ready.setdefault(routine, routine.bound(*arrays))

    def compiled_address(self, name: str, steps: int) -> int:
        """For the core, which calls a sampler, or one of the kernels behind `sample`, by itself."""
        routine = (
            getattr(sampling, name, None)
            or current().library.declaring_module("stats", "runif").SAMPLERS[name].kernel
        )
        if routine.for_work(steps) is routine.python:
            return 0
        return self.addresses.setdefault(name, routine.address)

    def draw(self, sampler: Kernel, *parameters: float) -> Any:
        """Call a kernel of the state and some scalars."""
        return (self.ready.get(sampler) or self.prepared(sampler, 12))(*parameters)


def stream() -> Stream:
    """The session's stream, following any change that R code has made to `.Random.seed`."""
    session = running_session.get()
    bound = session.global_env.vars.get(_SEED)
    if type(bound) is Stream:
        return bound
    own: Stream = session.state(Stream)
    own.restore(session.global_env.get(_SEED))
    session.global_env.set(_SEED, own)
    return own


def _run_long(routine: Kernel, steps: float, own: Stream, *args: Any) -> Any:
    """Machine code cannot be stopped, so under a time limit it runs where it can be left behind."""
    if steps < _LONG_STEPS or seconds_left() is None:
        return run(routine, steps, own.state, *args)
    state = own.state.copy()
    result = awaited(functools.partial(run, routine, steps, state, *args))
    own.state[:] = state
    return result


def next_stream(seed: Value, *, substream: bool = False) -> Integer:
    """The L'Ecuyer-CMRG `.Random.seed` that starts the next stream, or substream, after `seed`."""
    words = box(seed)
    if not isinstance(words, Integer) or len(words) < 7 or words.data[0] % 100 != rng.LECUYER:
        raise RError("invalid value of 'seed'")
    jumped = rng.lecuyer_jump(words.data[1:7].astype(np.uint32).tolist(), 76 if substream else 127)
    return Integer(np.array([int(words.data[0]), *jumped]).astype(np.int32))


def _code(choice: Value, name: str, names: Sequence[str], default: int, present: int) -> int:
    if choice is None:
        return present
    if not is_character(choice) or length(choice) != 1:
        raise RError(f"'{name}' must be a character string of length 1")
    at = partial_match(as_string(choice), [*names, "default"])
    if at is None:
        what = "abbreviation of an RNG" if name == "kind" else "choice"
        raise RError(f"'{as_string(choice)}' is not a valid {what}")
    return default if at == len(names) else at


def _choose_kinds(own: Stream, kind: Value, normal_kind: Value, sample_kind: Value) -> None:
    present = own.view[:3].tolist()
    generator = _code(kind, "kind", _KINDS, rng.TWISTER, present[0])
    normal = _code(normal_kind, "normal.kind", _NORMAL_KINDS, rng.INVERSION, present[1])
    usual = _sampler_of(current().r_version)
    sampler = _code(sample_kind, "sample.kind", _SAMPLE_KINDS, usual, present[2])
    _check_kinds(generator, normal)
    if sample_kind is not None and sampler == rng.ROUNDING != usual:
        warn("non-uniform 'Rounding' sampler used")
    if kind is not None:
        if generator == rng.MULTICARRY:
            warn("RNGkind: Marsaglia-Multicarry has poor statistical properties")
        seed = int(own.draw(rng.uniform) * 0xFFFFFFFF)
        own.state[rng.KIND] = generator
        own.seed(seed)
    own.state[rng.NORMAL_KIND : rng.SPARE_NORMAL + 1] = normal, sampler, 0


@builtin("set.seed(seed, kind = NULL, normal.kind = NULL, sample.kind = NULL)", visible=False)
def set_seed(seed: Value, kind: Value, normal_kind: Value, sample_kind: Value) -> None:
    """Start the random stream from a whole number, so that what follows can be repeated.

    > set.seed(1); runif(2)
    [1] 0.2655087 0.3721239
    """
    start = None
    if seed is not None:
        start = int(as_integers(seed)[0]) if length(seed) else NA_INT
        if start == NA_INT:
            raise RError("supplied seed is not a valid integer")
    own = stream()
    if kind is not None or normal_kind is not None or sample_kind is not None:
        _choose_kinds(own, kind, normal_kind, sample_kind)
    own.seed(start)


@builtin("RNGkind(kind = NULL, normal.kind = NULL, sample.kind = NULL)")
def rng_kind(kind: Value, normal_kind: Value, sample_kind: Value) -> Any:
    """The generator and the methods for normal draws and for `sample`; arguments change them.

    > RNGkind()
    [1] "Mersenne-Twister" "Inversion"        "Rejection"
    """
    session = current()
    view = (stream() if _SEED in session.global_env.vars else session.state(Stream)).view
    before = character([_KINDS[view[0]], _NORMAL_KINDS[view[1]], _SAMPLE_KINDS[view[2]]])
    if kind is None and normal_kind is None and sample_kind is None:
        return before
    _choose_kinds(stream(), kind, normal_kind, sample_kind)
    return Invisible(before)


@builtin("RNGversion(vstr)")
def rng_version(vstr: Value) -> Any:
    """Use the random number methods that were the default in a version of R, such as "3.5.0"."""
    parts = as_string(invoke("as.character", vstr)).split(".")[:2]
    if len(parts) < 2 or not all(part.isdecimal() for part in parts):
        raise RError("malformed version string")
    version = int(parts[0]), int(parts[1])
    if version < (1, 7):
        unsupported("the generators of R before 1.7.0")
    return rng_kind("Mersenne-Twister", "Inversion", _SAMPLE_KINDS[_sampler_of(version)])


_WEIGHT_FAULTS = {
    sampling.NOT_FINITE: "NA in probability vector",
    sampling.NEGATIVE: "negative probability",
    sampling.TOO_FEW: "too few positive probabilities",
}
_TOO_LARGE = "cannot take a sample larger than the population when 'replace = FALSE'"
_HASH_ABOVE = 1e7


def _weighted_positions(n: int, size: int, replace: bool, prob: Value) -> Array:
    weights, own = as_doubles(prob), stream()
    if len(weights) != n:
        raise RError("incorrect number of probabilities")
    if size > n and not replace:
        raise RError(_TOO_LARGE)
    steps = 10 + 4 * n + size * (5 + min(n, 50) // 4 if replace else n // 4)
    if size + 2 * n <= SHORT:
        own.floats[:n], work = weights, own.ints
        fault = own.prepared(sampling.weighted, steps)(n, size, replace)
    else:
        work = np.empty(size + 2 * n, np.int32)
        fault = _run_long(sampling.weighted, steps, own, weights.copy(), work, n, size, replace)
    if fault:
        raise RError(_WEIGHT_FAULTS[fault])
    return work[:size].copy()


def _short_positions(n: int, size: int, replace: bool, first: int) -> Array:
    """A view of the stream's work space, which the next draw overwrites."""
    own = stream()
    own.prepared(sampling.unweighted, 5 + 2 * size)(n, size, replace, first)
    return own.ints[:size]


def _is_short(n: float, size: int, replace: bool) -> bool:
    if replace or size == 1:
        return size <= SHORT and 1 <= n <= _HASH_ABOVE
    return size <= n <= SHORT // 2


def sample_positions(
    n: float, size: int, replace: bool = False, prob: Value = None, hashed: bool | None = None
) -> Array:
    """R's `sample.int`: positions from one, int32 unless `n` is too large for that."""
    if prob is None and not hashed and _is_short(n, size, replace):
        return _short_positions(int(n), size, replace, 1).copy()
    if not 0 <= n <= 4.5e15 or (size > 0 and n < 1):
        raise RError("invalid first argument")
    if prob is not None:
        return _weighted_positions(int(n), size, replace, prob)
    if size > n and not replace:
        raise RError(_TOO_LARGE)
    own = stream()
    if hashed is None:
        hashed = n > _HASH_ABOVE and not replace and size <= n / 2
    if hashed or (n > MAX_INT and not replace):
        table, found = np.zeros(2 << size.bit_length()), np.empty(size)
        _run_long(sampling.distinct, 20 * size, own, float(n), table, found)
        return found if n > MAX_INT else found.astype(np.int32)
    if n > MAX_INT:
        return np.array([own.draw(rng.uniform_index, float(n)) + 1 for _ in range(size)])
    pooled = size > 1 and not replace
    work = np.empty(size + int(n) * pooled, np.int32)
    steps = 2 * size + n * pooled / 10
    _run_long(sampling.unweighted, steps, own, work, int(n), size, replace, 1)
    return work[:size].copy() if pooled else work


def _one_position(n: float, replace: bool, prob: Value) -> int:
    if prob is None and n >= 1:
        return int(stream().draw(rng.uniform_index, float(int(n)))) + 1
    return sample_positions(n, 1, replace, prob).item()


def _sample_size(size: Value) -> int:
    if (type(size) is float or type(size) is int) and 0 <= size <= MAX_INT:
        return int(size)
    count = as_number(size, "size")
    if not count >= 0 or length(size) != 1:
        raise RError("invalid 'size' argument")
    return checked_length(count)


@builtin("sample.int(n, size = n, replace = FALSE, prob = NULL, useHash = NULL)")
def sample_int(
    n: float,
    size: Value = MISSING,
    replace: bool = False,
    prob: Value = None,
    use_hash: bool | None = None,
) -> Value:
    """A random sample of the numbers 1, ..., n.

    > set.seed(1); sample.int(10, 3)
    [1] 9 4 7
    """
    count = _sample_size(n if size is MISSING else size)
    if use_hash and (replace or prob is not None or count > n / 2):
        raise RError("This algorithm is for size <= n/2")
    if count == 1 and n <= MAX_INT:
        return _one_position(n, replace, prob)
    positions = sample_positions(n, count, replace, prob, use_hash)
    return Integer(positions) if positions.dtype == np.int32 else Double(positions)


def _population(x: Value) -> float:
    """The n of 1, ..., n that a single value stands for in `sample`; else zero."""
    if type(x) is not float and type(x) is not int:
        if not is_numeric(x) or (is_object(x) and not invoke("is.numeric", x)):
            return 0
        x = as_number(x)
    return x if 1 <= x < np.inf else 0


@builtin("sample(x, size, replace = FALSE, prob = NULL)")
def sample(x: Value, size: Value = MISSING, replace: bool = False, prob: Value = None) -> Value:
    """A random sample of the elements of `x`, or of 1, ..., x if that is a single number.

    Without `size` the result is as long as `x`. `prob` gives the elements weights.

    > set.seed(1); sample(c("a", "b", "c", "d"), 2)
    [1] "a" "c"
    """
    plain: Any = x if isinstance(x, Atomic) and x.attrs is None else None
    n = len(plain) if plain else as_int(invoke("length", x)) if is_object(x) else length(x)
    if n == 1 and (top := _population(x)):
        return sample_int(top, size, replace, prob)
    count = n if size is MISSING else _sample_size(size)
    if not plain:
        return invoke("[", x, sample_positions(n, count, replace, prob))
    if count == 1:
        at = _one_position(n, replace, prob) - 1
        return span[at] if (span := compact_range(plain)) else plain.element(at)
    if prob is None and _is_short(n, count, replace):
        return plain.kind(plain.data.take(_short_positions(n, count, replace, 0)))
    positions = sample_positions(n, count, replace, prob)
    if (span := compact_range(plain)) and span.step == 1:
        return Integer(positions + np.int32(span.start - 1))
    return plain.kind(plain.data.take(positions - 1))
