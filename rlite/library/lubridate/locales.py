"""Names of months and days are English."""

from __future__ import annotations

from rlite.values import Value, as_strings, unsupported


def require_english(locale: Value) -> None:
    for name in map(str, as_strings(locale)):
        if name.partition(".")[0] not in ("", "C", "POSIX") and not name.lower().startswith("en"):
            unsupported(f'locale = "{name}"')
