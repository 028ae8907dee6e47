"""Random draws, by calling the library's compiled kernels at their addresses."""

from __future__ import annotations

from typing import Any, Final, cast

from rlite.compiled import cclass, cfunc, typed
from rlite.engine.core.shortcuts import quaternary
from rlite.engine.core.state import running_state
from rlite.engine.primitives.operands import as_type, bare_reals, count_in, flag_in
from rlite.values import warn
from rlite.values.core.environments import Delayed, content_of
from rlite.values.core.memory import (
    DOUBLE,
    INTEGER,
    SHORT,
    TEXT,
    call_filler,
    call_sampler,
    double_at,
    ready,
    set_double,
    set_int,
    size,
    truncated,
)
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import (
    MAX_INT,
    NA_INT,
    NA_INTEGER,
    NOT_A_VECTOR,
    Integer,
    Span,
    Vector,
    as_vector,
    attributes_of,
    new_vector,
    real_at,
    simplest,
    tag_of,
)
from rlite.values.short.operators import ADD, SUBTRACT, operated
from rlite.values.short.reading import holds_na
from rlite.values.short.selection import run_of, taken_with_names
from rlite.values.short.shapes import (
    DECLINED,
    copy_as,
    count_of,
    has_only_names,
    is_number,
    number_of,
)

_SAMPLERS: list[Any] = [
    ("runif", "min max", 0.0, 1.0), ("rnorm", "mean sd", 0.0, 1.0), ("rexp", "rate -", 1.0, 0.0),
    ("rlnorm", "meanlog sdlog", 0.0, 1.0), ("rgamma", "shape rate", None, 1.0),
    ("rbeta", "shape1 shape2", None, None), ("rchisq", "df -", None, 0.0), ("rt", "df -", None, 0.0),
    ("rbinom", "size prob", None, None), ("rpois", "lambda -", None, 0.0), ("rgeom", "prob -", None, 0.0),
]  # fmt: skip
_FIRST_COUNT: Final = 8  # the samplers from here on give integers
_FEW: Final = 200


@cclass
class KernelStream(Delayed):
    """What `.Random.seed` is bound to while draws are being made."""

    words: Vector
    addresses: dict[str, int]

    @cfunc
    def address(self, name: str, steps: int) -> int:
        """Of a kernel; 0 for as long as it is not worth compiling."""
        known = self.addresses.get(name)
        return cast(Any, self).compiled_address(name, steps) if known is None else known


@cfunc
def _stream() -> KernelStream | None:
    bound = content_of(running_state().global_env.slot(".Random.seed"))
    if not isinstance(bound, KernelStream):
        return None
    ready(typed(KernelStream, bound).words)
    return typed(KernelStream, bound)


@cfunc
def _draws(how_many: Any, first: Any, second: Any, fixed: Any) -> Any:
    sampler: tuple[Any, ...] = _SAMPLERS[typed(int, fixed)]
    count, stream = count_in(how_many, -1), _stream()
    first, second = (
        sampler[2] if first is MISSING else first,
        sampler[3] if second is MISSING else second,
    )
    if stream is not None and count == 1 and is_number(first) and is_number(second):
        address = stream.address(sampler[0], 13)
        if address == 0:
            return DECLINED
        drawn = call_sampler(address, stream.words, number_of(first), number_of(second), 0.0)
        if drawn != drawn:
            warn("NAs produced")
        if typed(int, fixed) < _FIRST_COUNT or drawn > MAX_INT:
            return drawn
        return NA_INTEGER if drawn != drawn else as_type(drawn, INTEGER)
    a, b = bare_reals(first), bare_reals(second)
    if stream is None or not 0 <= count <= _FEW or a is None or b is None or not size(a) * size(b):
        return DECLINED
    address = stream.address(sampler[0], 10 + 3 * count)
    if address == 0:
        return DECLINED
    out, fits_integers = new_vector(DOUBLE, count), typed(int, fixed) >= _FIRST_COUNT
    for at in range(count):
        drawn = call_sampler(
            address, stream.words, real_at(a, at % size(a)), real_at(b, at % size(b)), 0.0
        )
        set_double(out, at, drawn)
        fits_integers = fits_integers and not drawn > MAX_INT
    if holds_na(out):
        warn("NAs produced")
    if not fits_integers:
        return simplest(out)
    counts = new_vector(INTEGER, count)
    for at in range(count):
        drawn = double_at(out, at)
        set_int(counts, at, truncated(drawn) if drawn == drawn else NA_INT)
    return simplest(counts)


@cfunc
def _positions(among: int, how_many: Any, replace: Any, prob: Any) -> Vector | None:
    """Zero-based."""
    count, again, stream = count_in(how_many, among), flag_in(replace, 0), _stream()
    is_pooled = again == 0 and count > 1
    if stream is None or again < 0 or not 0 <= count <= SHORT or not 1 <= among <= 10000000:
        return None
    if is_pooled and not count <= among <= SHORT:
        return None
    if prob is MISSING or prob is None:
        address = stream.address("unweighted", 15 + 2 * count)
        if address == 0:
            return None
        work = new_vector(INTEGER, count + among * is_pooled)
        call_filler(address, stream.words, work, None, among, count, again, 0)
        return run_of(work, 0, count) if is_pooled else work
    weights = bare_reals(prob)
    address = (
        0
        if weights is None or size(weights) != among
        else stream.address("weighted", 30 + 4 * among)
    )
    if address == 0:
        return None
    work = new_vector(INTEGER, count + 2 * among)
    # It draws nothing if it finds a fault in the weights.
    if call_filler(
        address, stream.words, copy_as(typed(Vector, weights), DOUBLE), work, among, count, again, 0
    ):
        return None
    return as_vector(operated(SUBTRACT, run_of(work, 0, count), 1))


@cfunc
def _sample_numbers(top: Any, how_many: Any, replace: Any, prob: Any) -> Any:
    positions = _positions(count_in(top, -1), how_many, replace, prob)
    return DECLINED if positions is None else operated(ADD, positions, 1)


@cfunc
def _sample(x: Any, how_many: Any, replace: Any, prob: Any) -> Any:
    if tag_of(x) == NOT_A_VECTOR or not has_only_names(attributes_of(x)):
        return DECLINED
    if count_of(x) == 1 and tag_of(x) != TEXT:
        return _sample_numbers(x, how_many, replace, prob) if is_number(x) else DECLINED
    positions = _positions(count_of(x), how_many, replace, prob)
    if positions is None:
        return DECLINED
    span = (
        typed(Integer, x).compute
        if type(x) is Integer and typed(Integer, x).attrs is None
        else None
    )
    if type(span) is Span and typed(Span, span).step == 1:
        return operated(ADD, positions, typed(Span, span).first)
    return taken_with_names(as_vector(x), positions)


for _at, _sampler in enumerate(_SAMPLERS):
    quaternary(_sampler[0], _draws, f"n {_sampler[1]} @fixed", _at)
quaternary("sample", _sample, "x size replace prob")
quaternary("sample.int", _sample_numbers, "n size replace prob")
