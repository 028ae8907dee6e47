"""Writing dates in the manner of an example."""

from __future__ import annotations

import re

from rlite.engine import alias, builtin, closure
from rlite.library.lubridate.locales import require_english
from rlite.library.lubridate.parsing import MONTH_NAMES
from rlite.library.lubridate.parts import DAY_NAMES
from rlite.library.rlang.conditions import inform
from rlite.values import RError, Value, as_strings

_WORDS = {
    **{name[:3]: "%b" for name in MONTH_NAMES}, **{name[:3]: "%a" for name in DAY_NAMES},
    **dict.fromkeys(MONTH_NAMES, "%B"), **dict.fromkeys(DAY_NAMES, "%A"),
}  # fmt: skip
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?(?:(\s*)([ap]m)\b)?(\s*[-+]\d{4}\b)?", re.I)
_LARGEST = {"m": 12, "d": 31, "y": 99}


def _time_codes(found: re.Match[str]) -> str:
    hour, half = ("%I", found[2] + "%p") if found[3] else ("%H", "")
    return f"{hour}:%M{':%S' * bool(found[1])}{half}{re.sub(r'[-+].*', '%z', found[4] or '')}"


def _readings(template: str, orders: list[str]) -> list[str]:
    """The formats in which the numbers that are left can be a year, a month and a day."""
    numbers, found = re.findall(r"\d+", template), []
    for order in orders:
        letters = [c for c in re.sub("[bB]", "m", order).replace("Y", "y") if c in _LARGEST]
        letters = [c for c in letters if c != "m" or not re.search("%[bB]", template)]
        if len(letters) == len(numbers) and all(
            (c == "y" and len(n) == 4) or int(n) <= _LARGEST[c]
            for c, n in zip(letters, numbers, strict=True)
        ):
            codes = [
                "%Y" if len(n) == 4 else f"%{c}" for c, n in zip(letters, numbers, strict=True)
            ]
            pieces = re.split(r"\d+", template)
            found.append("".join(map(str.__add__, pieces, [*codes, ""])))
    return list(dict.fromkeys(found))


@builtin(
    'stamp(x, orders = c("ymd", "mdy", "dmy", "md", "ym", "my", ""), locale = "en_US.UTF-8", quiet = FALSE)'
)
def stamp(example: str, orders: Value, locale: Value, quiet: bool) -> Value:
    """A function that writes dates as the example `x` is written, by the first of `orders` that fits."""
    require_english(locale)
    template = _TIME.sub(_time_codes, example.replace("%", "%%"))
    template = re.sub(
        r"(?<!%)\b[A-Za-z]+", lambda word: _WORDS.get(word[0].capitalize(), word[0]), template
    )
    formats = _readings(template, [order or "" for order in as_strings(orders)])
    if not formats or "%" not in formats[0]:
        raise RError(f"Couldn't guess formats of: {example}")
    if not quiet:
        if formats[1:]:
            inform("Multiple formats matched: " + ", ".join(f'"{one}"(1)' for one in formats))
        inform(f'Using: "{formats[0]}"')
    return closure("function(x) format(x, format = template)", template=formats[0])


alias("stamp_date", "stamp")
alias("stamp_time", "stamp")
