#!/usr/bin/env python3
"""Print docs/functions.md: every function and data set, by package and topic."""

import collections
import importlib
import sys

from rlite.toolkit.catalog import CATALOG, Dataset, declared_names, folder_of
from rlite.values.collation import collation_key

INTRODUCTION = """# Functions and data sets

Everything that rlite has, by package. `?name` shows a function's arguments and an example.
Methods, such as `print.lm`, are listed with the functions. `scripts/function_list.py` writes this page.
"""


def listed(names: list[str]) -> str:
    return " ".join(
        f"`{name}`".replace("|", "\\|") for name in sorted(set(names), key=collation_key)
    )


def section(package: str) -> str:
    topics = collections.defaultdict(list)
    for name, module in declared_names(package):
        topics[module.split(".")[3].replace("_", " ")].append(name)
    rows = sorted(topics.items())
    data = [name for name, value in CATALOG.exports(package).items() if isinstance(value, Dataset)]
    rows += [("data sets", data)] * bool(data)
    about = (
        importlib.import_module(f"rlite.library.{folder_of(package)}").__doc__ or ""
    ).partition("\n")[0]
    table = "".join(f"| {topic} | {listed(names)} |\n" for topic, names in rows)
    return f"\n## {package}\n\n{about}\n" + f"\n| Topic | Names |\n|---|---|\n{table}" * bool(rows)


if __name__ == "__main__":
    others = sorted(set(CATALOG.packages) - set(CATALOG.default_packages), key=collation_key)
    sys.stdout.reconfigure(encoding="utf-8")
    print(
        INTRODUCTION + "".join(map(section, [*sorted(CATALOG.default_packages), *others])), end=""
    )
