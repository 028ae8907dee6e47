"""Repairing names that are empty, repeated or not syntactic."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rlite.engine import apply_function, current
from rlite.engine.conditions import signal_unless_muffled
from rlite.engine.core.signals import make_condition
from rlite.library.vctrs.errors import in_words, vctrs_error
from rlite.values import Function, RError, as_string, as_strings, character, is_character, option

_SUFFIX = re.compile(r"(\.\.\.\d+)+$")
_DOTS = re.compile(r"\.\.\.|\.\.\d+")
_RESERVED = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA"
    "|NA_(integer|real|character|complex)_"
)
_WAYS = ("minimal", "unique", "universal", "check_unique", "unique_quiet", "universal_quiet")


def _unique(names: list[str]) -> list[str]:
    if len(set(names)) == len(names) and all(name and ".." not in name for name in names):
        return names
    stems = ["" if _DOTS.fullmatch(name) else _SUFFIX.sub("", name) for name in names]
    counts = Counter(stems)
    return [
        stem if stem and counts[stem] == 1 else f"{stem}...{at}" for at, stem in enumerate(stems, 1)
    ]


def _syntactic(name: str) -> str:
    if _RESERVED.fullmatch(name) or name.startswith("_"):
        name = "." + name
    name = re.sub(r"[^\w.]", ".", name)
    leading = re.fullmatch(r"(\.{0,2})(\d+)(.*)", name, re.S)
    if leading:
        return (".." if leading[3] else "...") + leading[2] + leading[3]
    return name


def _check_unique(names: list[str]) -> None:
    empty = [at for at, name in enumerate(names, 1) if not name]
    if empty:
        found = "names found at locations" if len(empty) > 1 else "name found at location"
        message = f"Names can't be empty.\n✖ Empty {found} {in_words(empty)}."
        raise vctrs_error(message, "names_cannot_be_empty", "names")
    if len(set(names)) < len(names):
        places: dict[str, list[int]] = {}
        for at, name in enumerate(names, 1):
            places.setdefault(name, []).append(at)
        lines = "".join(
            f'\n  * "{name}" at locations {in_words(at)}.' for name, at in places.items() if at[1:]
        )
        message = f"Names must be unique.\n✖ These names are duplicated:{lines}"
        raise vctrs_error(message, "names_must_be_unique", "names")


def repaired(names: Sequence[str | None], how: Any = "unique", quiet: bool = False) -> list[str]:
    """`how` names a way of repair, or is an R function of the names."""
    old = [name or "" for name in names]
    if isinstance(how, Function):
        new = as_strings(apply_function(how, [character(old)]))
        if len(new) != len(old):
            raise RError(f"Repaired names have length {len(new)} instead of length {len(old)}.")
        return new
    way = as_string(how) if is_character(how) else ""
    if way not in _WAYS:
        raise RError("`.name_repair` must be a function, or one of " + ", ".join(_WAYS) + ".")
    if way == "check_unique":
        _check_unique(old)
    if way in ("minimal", "check_unique"):
        return old
    new = _unique(old)
    if way.startswith("universal"):
        stems = (_syntactic(_SUFFIX.sub("", name)) if name else "" for name in new)
        counts = Counter(tidy := list(stems))
        new = [
            name if name and counts[name] == 1 else f"{name}...{at}"
            for at, name in enumerate(tidy, 1)
        ]
    silent = quiet or way.endswith("quiet") or option("rlib_name_repair_verbosity") == "quiet"
    if new != old and not silent:
        changes = (f"• `{a}` -> `{b}`" for a, b in zip(old, new, strict=True) if a != b)
        text = "New names:\n" + "\n".join(changes)
        classes = ("rlib_message_name_repair", "rlang_message", "message")
        if signal_unless_muffled(make_condition(text, None, *classes), "muffleMessage"):
            current().write_message(text + "\n")
    return new
