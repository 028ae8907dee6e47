"""Programmers and engineers in the 2000 US census, as assembled by Norman Matloff."""

from __future__ import annotations

import hashlib
import os

import numpy as np

from rlite.cache import cache_path, cached_bytes
from rlite.engine import builtin, current, invoke
from rlite.library.base.io.streams import fetch
from rlite.values import RError, Value, as_doubles, data_frame

FILE = "prgeng.txt"
ADDRESS = (
    "https://raw.githubusercontent.com/matloff/polyreg/"
    "309623bf046de6133c70b19e3cc1e8c4076c9df5/data/prgeng.txt"
)
SHA256 = "6efd20cfaac35752fa38d1686c7a7d745c038920d0ef64d1b4e25686bf4e7f03"
_COLUMNS = ("age", "cit", "educ", "occ", "sex", "wageinc", "wkswrkd", "yrentry")


def _download() -> bytes:
    current().message(f"Downloading {FILE} from {ADDRESS} into {os.path.dirname(cache_path(FILE))}")
    advice = f"put {FILE} in the working folder; it is at {ADDRESS}"
    try:
        content = fetch(ADDRESS)
    except RError:
        raise RError(f"cannot download {FILE} : {advice}") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise RError(f"the download is not the expected file: {advice}")
    return content


@builtin("getPE()", visible=False)
def programmers_and_engineers() -> Value:
    """Make the data frame `pe`, of 20,090 programmers and engineers, in the workspace.

    It reads prgeng.txt from the working folder, or else downloads it once into the user's cache.
    """
    if os.path.exists(current().path(FILE)):
        table = invoke("read.table", FILE, header=True)
    else:
        table = invoke("read.table", text=cached_bytes(FILE, _download).decode(), header=True)
    if absent := [name for name in _COLUMNS if table.get(name) is None]:
        raise RError(f"{FILE} lacks the columns {', '.join(absent)}")
    age, citizenship, education, occupation, sex, _, _, entry = (
        as_doubles(table.get(name)) for name in _COLUMNS
    )
    columns = {
        "age": age,
        "sex": 2 - sex,
        "wageinc": table.get("wageinc"),
        "wkswrkd": table.get("wkswrkd"),
        "yrentry": np.where(entry == 0, np.round(2000 - age), entry),
        "ms": (education == 14).astype(int),
        "phd": (education == 16).astype(int),
    }
    for name, codes, count in (("cit", citizenship, 4), ("occ", occupation, 5)):
        lowest = np.append(np.unique(codes), np.full(count, np.nan))[:count]
        columns |= {f"{name}{at}": (codes == code).astype(int) for at, code in enumerate(lowest, 1)}
    current().global_env.set("pe", frame := data_frame(columns))
    return frame
