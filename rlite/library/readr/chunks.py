"""Handing a file to a function a few rows at a time."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, builtin, closure, invoke, provides, variable
from rlite.library.rlang.conditions import abort
from rlite.library.vctrs.combining import bind_rows
from rlite.library.vctrs.slices import size, take
from rlite.values import Function, List, Value, as_string, identical, inherits, record

_CALLBACKS = {
    "SideEffectChunkCallback": "keeps nothing, and stops when `f(x, pos)` gives FALSE",
    "DataFrameCallback": "stacks the data frames that `f(x, pos)` gives",
    "ListCallback": "lists what `f(x, pos)` gives",
    "AccumulateCallback": "passes the result of `f(x, pos, acc)` on as the next `acc`",
}


def _declare_callback(kind: str) -> None:
    def generator() -> Value:
        source = (
            "function(callback, acc = NULL) "
            'structure(list(f = callback, acc = acc, kind = kind), class = "ChunkCallback")'
        )
        return record({"new": closure(source, kind=kind)})

    generator.__doc__ = f"`{kind}$new(f)` {_CALLBACKS[kind]}."
    variable(kind)(generator)


def _by_chunks(whole: Value, callback: Any, rows: int) -> Any:
    if isinstance(callback, Function):
        callback = record({"f": callback, "kind": "SideEffectChunkCallback"}, "ChunkCallback")
    if not inherits(callback, "ChunkCallback") or rows < 1:
        abort("`callback` must be a function or a chunk callback, and `chunk_size` positive.")
    kind, total, results = as_string(callback.get("kind")), callback.get("acc"), []
    for start in range(0, size(whole), rows):
        chunk = take(whole, np.arange(start, min(start + rows, size(whole))))
        total = invoke(
            callback.get("f"), chunk, start + 1, *[total] * (kind == "AccumulateCallback")
        )
        if kind == "SideEffectChunkCallback" and identical(total, False):
            break
        results.append(total)
    if kind == "DataFrameCallback":
        return bind_rows(results)
    return {"ListCallback": List(results), "AccumulateCallback": total}.get(kind)


def _declare_reader(name: str) -> None:
    def read(file: Value, callback: Value, rows: int, dots: LazyDots) -> Any:
        return _by_chunks(invoke(f"readr::read_{name}", file, dots), callback, rows)

    read.__doc__ = f"Read all by `read_{name}`, and give `callback` `chunk_size` rows at a time."
    builtin(f"read_{name}_chunked(file, callback, chunk_size = 10000, ...)")(read)


provides("SideEffectChunkCallback DataFrameCallback ListCallback AccumulateCallback")
provides(
    "read_lines_chunked read_csv_chunked read_csv2_chunked read_tsv_chunked read_delim_chunked"
)
for _name in _CALLBACKS:
    _declare_callback(_name)
for _name in ("lines", "csv", "csv2", "tsv", "delim"):
    _declare_reader(_name)
