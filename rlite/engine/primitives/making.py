"""Making vectors: joining, repeating, sequences and changes of type."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.shortcuts import SHORTCUTS, binary, quaternary, ternary, unary
from rlite.engine.core.state import running_state
from rlite.engine.primitives.operands import count_in, flag_in, plain_vector
from rlite.values.coercion import scalar_text
from rlite.values.core.attributes import length
from rlite.values.core.constructors import counted, unbox
from rlite.values.core.digits import number_text, option
from rlite.values.core.memory import (
    DOUBLE,
    HAS_CLASS,
    HAS_NAMES,
    INTEGER,
    LIST,
    LOGICAL,
    LONG,
    SHORT,
    TEXT,
    divide,
    double_at,
    fabs,
    items_of,
    rint,
    set_double,
    set_text,
    size,
    text_at,
    texts_of,
    traits_of,
    truncated,
)
from rlite.values.core.objects import MISSING, Call, Symbol
from rlite.values.core.vectors import (
    MAX_INT,
    NA_REAL,
    NOT_A_VECTOR,
    List,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    has_class,
    is_scalar,
    label_list,
    new_vector,
    real_at,
    simplest,
    tag_of,
    vector_of,
)
from rlite.values.short.operators import spanned
from rlite.values.short.selection import (
    element_of,
    has_lazy_names,
    is_flat_index,
    run_of,
    subset_of,
    taken_with_names,
)
from rlite.values.short.shapes import (
    DECLINED,
    count_of,
    fits,
    has_only_names,
    is_number,
    is_real,
    lone_number,
    lone_text,
    move,
    move_run,
    names_in,
    number_of,
    set_whole,
)
from rlite.values.short.updating import store_at


@cfunc
def plain_text(x: Any) -> Any:
    """`as.character` of a plain scalar; None for NA."""
    if type(x) is str:
        return x
    if type(x) is int:
        return str(x) if typed(int, x) % 100000 or typed(int, x) == 0 else scalar_text(x)
    if type(x) is float and fabs(x) < 1e5 and typed(float, x) == truncated(x) and _writes_plainly():
        return str(truncated(x))
    if type(x) is float and x == x and option("OutDec", ".") == ".":
        return number_text(x)
    if type(x) is bool:
        return "TRUE" if x else "FALSE"
    return scalar_text(x) if is_scalar(x) else None


@cfunc
def _writes_plainly() -> bool:
    return running_state().options.get("scipen", 0) >= 0


@cfunc
def _joined_names(values: list[Any], tags: Any, count: int) -> Any:
    labels = None if tags is None else label_list(tags["names"])
    names: list[Any] = []
    for at in range(len(values)):
        x, tag = values[at], "" if labels is None else labels[at]
        many = 0 if x is None else 1 if tag_of(x) == NOT_A_VECTOR else count_of(x)
        own = None if is_scalar(x) or tag_of(x) == NOT_A_VECTOR else names_in(typed(Vector, x))
        if tag == "":
            names.extend([""] * many if own is None else texts_of(own))
        elif own is None and many <= 1:
            names.extend([tag] * many)
        else:
            return DECLINED
    return {"names": vector_of(TEXT, names, None)} if len(names) == count else DECLINED


@cfunc
def joined(given: Any, tags: Any) -> Any:
    """`c` of values without classes. `tags` holds their names, as attributes."""
    values = typed(list[Any], given)
    tag: int = -1
    count: int = 0
    lowest: int = LIST
    has_names, all_scalars = False, True
    for x in values:
        all_scalars = all_scalars and is_scalar(x)
        if x is None:
            continue
        own = tag_of(x)
        if own == NOT_A_VECTOR:
            if isinstance(x, Vector) or x is MISSING or has_class(x):
                return DECLINED
            own, count = LIST, count + 1
        else:
            count += count_of(x)
            attrs = attributes_of(x)
            if attrs is not None:
                if traits_of(attrs) & HAS_CLASS or not is_flat_index(typed(Vector, x), None):
                    return DECLINED
                has_names = has_names or traits_of(attrs) & HAS_NAMES != 0
        tag, lowest = max(tag, own), min(lowest, own)
    if tag < 0:
        return None
    if tag == TEXT and LOGICAL <= lowest <= DOUBLE and count <= SHORT and not has_names:
        texts = [x if x is None or tag_of(x) == TEXT else _converted(x, TEXT) for x in values]
        return DECLINED if DECLINED in texts else joined(texts, tags)
    if count > LONG or not (tag == LIST or fits(lowest, tag)):
        return DECLINED
    out = new_vector(tag, count)
    at: int = 0
    for x in values:
        if x is None:
            continue
        if is_scalar(x) or tag_of(x) == NOT_A_VECTOR:
            store_at(out, at, x)
            at += 1
        else:
            move_run(out, at, as_vector(x), 0, count_of(x))
            at += count_of(x)
    if count and (has_names or tags is not None):
        names = tags if all_scalars else _joined_names(values, tags, count)
        if names is DECLINED:
            return DECLINED
        out.attrs = names
    return simplest(out)


@cfunc
def _list(values: Any, tags: Any) -> Any:
    return vector_of(LIST, typed(list[Any], values).copy(), tags)


@cfunc
def _append(x: Any, values: Any, after: Any) -> Any:
    if after is MISSING:
        return joined([x, values], None)
    v, at = plain_vector(x), count_in(after, -1)
    if v is None or v.attrs is not None or not 0 <= at <= size(v):
        return DECLINED
    return joined([run_of(v, 0, at), values, run_of(v, at, size(v) - at)], None)


@cfunc
def _unlist(x: Any, use_names: Any) -> Any:
    if type(x) is not List or has_class(x) or flag_in(use_names, 1) < 0:
        return DECLINED
    items = items_of(typed(List, x))
    for item in items:
        if item is not None and tag_of(item) >= LIST:
            return DECLINED
    names = names_in(typed(List, x))
    if "dim" in (typed(List, x).attrs or ()) or (names is not None and size(names) != len(items)):
        return DECLINED
    found = joined(items, None if names is None or use_names is False else {"names": names})
    if use_names is False and attributes_of(found) is not None:
        return simplest(typed(Vector, found).with_attrs(None))
    return found


@cfunc
def _repeated(x: Any, times: Any, each: Any, wanted: Any) -> Any:
    if tag_of(x) == NOT_A_VECTOR or attributes_of(x) is not None or not 0 < count_of(x) <= SHORT:
        return DECLINED
    v, rounds, run = as_vector(x), count_in(times, 1), count_in(each, 1)
    if rounds < 0 or not 0 < run <= SHORT:
        return DECLINED
    count = count_in(wanted, size(v) * run * rounds)
    if not 0 <= count <= 4 * SHORT:
        return DECLINED
    out = new_vector(v.tag, count)
    done = min(size(v) * run, count)
    if run == 1:
        move_run(out, 0, v, 0, done)
    for first in range(0 if run == 1 else (done + run - 1) // run):
        if v.tag == DOUBLE:
            number = double_at(v, first)
            for at in range(first * run, min(first * run + run, done)):
                set_double(out, at, number)
        else:
            for at in range(first * run, min(first * run + run, done)):
                move(out, at, v, first)
    while done < count:  # what is there is doubled
        move_run(out, done, out, 0, min(done, count - done))
        done *= 2
    return simplest(out)


@cfunc
def _repeated_as_told(x: Any, times: Any, wanted: Any) -> Any:
    return DECLINED if times is wanted is MISSING else _repeated(x, times, MISSING, wanted)


@cfunc
def _zeros(how_many: Any, tag: Any) -> Any:
    count = count_in(how_many, 0)
    if not 0 <= count <= SHORT:
        return DECLINED
    if tag >= TEXT:
        return simplest(vector_of(tag, ["" if tag == TEXT else None] * count, None))
    out = new_vector(tag, count)
    for at in range(count):
        store_at(out, at, False)
    return simplest(out)


_MODES: dict[str, int] = {
    "logical": LOGICAL, "integer": INTEGER, "numeric": DOUBLE, "double": DOUBLE,
    "character": TEXT, "list": LIST,
}  # fmt: skip


@cfunc
def _vector(mode: Any, how_many: Any) -> Any:
    return _zeros(how_many, _MODES[mode]) if type(mode) is str and mode in _MODES else DECLINED


@cfunc
def _up_to(how_many: Any) -> Any:
    count = count_in(how_many, -1)
    return DECLINED if count < 0 else 1 if count == 1 else counted(1, 1, count)


@cfunc
def _along(x: Any) -> Any:
    return DECLINED if x is MISSING or has_class(x) else _up_to(length(x))


@cfunc
def _sequence(start: Any, end: Any, by: Any) -> Any:
    """In whole steps, between whole numbers."""
    if not (is_number(start) and is_number(end)):
        return DECLINED
    if by is MISSING:
        return spanned(start, end)
    first, last, step = number_of(start), number_of(end), lone_number(by)
    if not (fabs(first) + fabs(last) + fabs(step) < 1e9 and (last - first) * step > 0):
        return DECLINED
    count = truncated(divide(last - first, step)) + 1
    if first != rint(first) or last != rint(last) or step != rint(step) or count > SHORT:
        return DECLINED
    if type(start) is int and type(by) is int:
        return unbox(counted(start, by, count)) if type(end) is int else DECLINED
    out = new_vector(DOUBLE, count)
    for at in range(count):
        set_double(out, at, first + at * step)
    return simplest(out)


@cfunc
def _reversed(x: Any) -> Any:
    v = plain_vector(x)
    return (
        DECLINED if v is None else taken_with_names(v, as_vector(counted(size(v) - 1, -1, size(v))))
    )


@cfunc
def _end(x: Any, how_many: Any, from_back: Any) -> Any:
    if tag_of(x) == NOT_A_VECTOR or not has_only_names(attributes_of(x)):
        return DECLINED
    v, number = as_vector(x), 6.0 if how_many is MISSING else lone_number(how_many)
    if not fabs(number) <= MAX_INT or number != rint(number) or has_lazy_names(v):
        return DECLINED
    count = max(size(v) + truncated(number), 0) if number < 0 else min(truncated(number), size(v))
    if count > SHORT:
        return DECLINED
    return taken_with_names(v, as_vector(counted(size(v) - count if from_back else 0, 1, count)))


@cfunc
def _parsed(text: Any) -> float:
    """Of up to nine digits; else NaN."""
    if type(text) is not str or not 0 < len(typed(str, text)) < 10:
        return NA_REAL
    number: int = 0
    for letter in typed(str, text):
        if not 48 <= ord(letter) <= 57:
            return NA_REAL
        number = 10 * number + ord(letter) - 48
    return float(number)


@cfunc
def _converted(x: Any, fixed: Any) -> Any:
    tag, own = typed(int, fixed), tag_of(x)
    if is_scalar(x):
        if own == tag:
            return x
        if tag == TEXT:
            return plain_text(x) or DECLINED
    if tag == TEXT and type(x) is Symbol:
        return x.name
    if own == LIST and tag != TEXT and attributes_of(x) is None and 0 < count_of(x) <= SHORT:
        for item in items_of(typed(Vector, x)):
            if not is_number(item):
                return DECLINED
        return _converted(joined(items_of(typed(Vector, x)), None), fixed)
    if not (is_real(own) or own == TEXT) or count_of(x) > SHORT or has_class(x):
        return DECLINED
    v = as_vector(x)
    if own == tag:
        return simplest(v if v.attrs is None else v.with_attrs(None))
    if own == TEXT and tag == LOGICAL:
        return DECLINED
    out = new_vector(tag, size(v))
    for at in range(size(v)):
        if tag == TEXT:
            set_text(out, at, plain_text(element_at(v, at)))
            continue
        number = _parsed(text_at(v, at)) if own == TEXT else real_at(v, at)
        if number != number or (tag == INTEGER and fabs(number) > MAX_INT):
            return DECLINED
        if tag == DOUBLE:
            set_double(out, at, number)
        else:
            set_whole(out, at, truncated(number) if tag == INTEGER else typed(int, number != 0))
    return simplest(out)


@cfunc
def _symbol(x: Any) -> Any:
    return Symbol(lone_text(x)) if lone_text(x) else DECLINED


@cfunc
def _call_of(x: Any) -> Any:
    if type(x) is not List or attributes_of(x) is not None or count_of(x) == 0:
        return DECLINED
    items = items_of(typed(Vector, x))
    return Call(items[0], [unbox(items[at]) for at in range(1, len(items))])


@cfunc
def _indexed(x: Any, indices: Any, is_element: Any) -> Any:
    """For `[` and `[[` as functions, as in `sapply(x, "[[", 1)`."""
    if len(indices) != 1 or has_class(x) or indices[0] is MISSING:
        return DECLINED
    return element_of(x, indices[0]) if is_element else subset_of(x, indices[0])


ternary("[", _indexed, "x ... @fixed", 0)
ternary("[[", _indexed, "x ... @fixed", 1)
SHORTCUTS["["].waits = SHORTCUTS["[["].waits = True
unary("as.name as.symbol", _symbol, "x")
unary("as.call", _call_of, "x")
binary("c", joined, "... @names")
binary("list", _list, "... @names")
ternary("append", _append, "x values after")
binary("unlist", _unlist, "x use.names")
quaternary("rep", _repeated, "x times each length.out")
ternary("rep_len rep.int", _repeated_as_told, "x times length.out")
for _name in _MODES.keys() - {"list"}:
    binary(_name, _zeros, "length @fixed", _MODES[_name])
    binary(f"as.{_name}", _converted, "x @fixed", _MODES[_name])
binary("vector", _vector, "mode length")
unary("seq_len", _up_to, "length.out")
unary("seq_along", _along, "along.with")
ternary("seq.default", _sequence, "from to by")
unary("rev.default", _reversed, "x")
ternary("head head.default", _end, "x n @fixed", 0)
ternary("tail tail.default", _end, "x n @fixed", 1)
