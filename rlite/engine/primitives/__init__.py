"""The commonest library functions on ordinary short input. Compiled; see rlite/compiled.

A routine gives `DECLINED` where a warning, an error or a rare rule applies, and the library's
function of the same name then runs. It must decline before it has changed anything.
"""

from __future__ import annotations

import importlib
import os
from typing import Any

from rlite.compiled import IS_COMPILED, use_compiled
from rlite.engine.core.shortcuts import SHORTCUTS

use_compiled(__name__)
for _file in () if IS_COMPILED else os.listdir(__path__[0]):
    if not _file.startswith("_"):
        importlib.import_module(f"{__name__}.{_file.removesuffix('.py')}")

_PACKAGES = (
    "rlite.library.methods",
    "rlite.library.base.",
    "rlite.library.stats.",
    "rlite.library.utils.",
)


def shortcut_for(module: str, name: str) -> Any:
    return SHORTCUTS.get(name) if module.startswith(_PACKAGES) else None
