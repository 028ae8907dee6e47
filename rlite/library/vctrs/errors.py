"""The errors of vctrs, and the wording that they share."""

from __future__ import annotations

from collections.abc import Sequence

from rlite.values import RError


def vctrs_error(message: str, *kinds: str) -> RError:
    """An error with the class `vctrs_error_KIND` for each kind."""
    classes = (*(f"vctrs_error_{kind}" for kind in kinds), "vctrs_error", "rlang_error")
    return RError(message, classes=classes)


def ticked(arg: str) -> str:
    """An argument's name and a blank, or nothing if it has none."""
    return f"`{arg}` " if arg else ""


def labels_for(args: Sequence[str | None] | None, count: int) -> list[str]:
    """These names, with `..1`, `..2` for those that are left out."""
    return [(args[at] if args else None) or f"..{at + 1}" for at in range(count)]


def in_words(items: Sequence[object], last: str = "and", limit: int = 5) -> str:
    """Such as "1, 2, and 3"."""
    texts = [str(item) for item in items]
    if len(texts) > limit:
        return ", ".join(texts[:limit]) + ", etc."
    if len(texts) < 3:
        return f" {last} ".join(texts)
    return f"{', '.join(texts[:-1])}, {last} {texts[-1]}"
