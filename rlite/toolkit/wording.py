"""The small pieces of text that messages, labels and printed results are made of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rlite.engine import current, invoke
from rlite.syntax import deparse_lines
from rlite.values import List, Value, as_strings


def write(text: str) -> None:
    current().write(text)


def formatted(x: Any, digits: int | None = None, **more: Any) -> str:
    """R's `format` of one number."""
    return as_strings(invoke("format", x, digits=digits, **more))[0]


def significant(x: Any, digits: int) -> Any:
    return invoke("signif", x, digits)


def call_text(call: Value) -> str:
    return "\n".join(deparse_lines(call))


def write_call(fit: List, before: str = "Call:\n", after: str = "\n") -> None:
    write(before + call_text(fit.get("call")) + after)


def counted(count: int, noun: str) -> str:
    """Such as "1 row" or "2 rows"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def numbered(count: int, prefix: str = "") -> list[str]:
    """Labels that count from one, such as V1, V2 and V3."""
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def tag_names(tags: Sequence[str | None]) -> list[Any] | None:
    """The names of arguments as the names of a vector, or None if no argument has one."""
    return [tag or "" for tag in tags] if any(tags) else None
