"""Hatchling's hook: compiles the core for a wheel, or in place for an editable install."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent))
import extensions


class CoreHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        # A 400 MB compiler is fetched only for a machine that has none.
        return (
            ["ziglang>=0.14"]
            if extensions.has_headers() and not extensions.system_compiler()
            else []
        )

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if compiled := os.environ.get("RLITE_COMPILED"):  # by wheels.py, for another platform
            build_data.update(pure_python=False, tag=os.environ["RLITE_WHEEL_TAG"])
            build_data["force_include"][compiled] = "rlite/compiled"
            return
        if not extensions.has_headers():
            self.app.display_warning(
                "Python.h is missing, so rlite will run uncompiled, and slowly."
            )
            return
        try:
            files = extensions.build(extensions.Target())
        except subprocess.CalledProcessError:
            self.app.display_warning("The core did not compile, so rlite will run slowly.")
            return
        build_data.update(pure_python=False, infer_tag=True)
        build_data["artifacts"] += [f"/rlite/compiled/{file.name}" for file in files]
