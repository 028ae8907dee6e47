"""The sample files that come with a package."""

from __future__ import annotations

from pathlib import Path

from rlite.values import RError, Value, character


def sample_file(module: str, name: str | None) -> Value:
    """The path of a file in the folder `extdata` beside `module`, or the names of them all."""
    paths = {path.name: str(path) for path in sorted(Path(module).with_name("extdata").iterdir())}
    if name is not None and name not in paths:
        raise RError("no file found")
    return character(list(paths)) if name is None else paths[name]
