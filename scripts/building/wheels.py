"""Builds wheels for Linux, Windows and macOS on Linux, with Zig's compiler and conda-forge's Pythons."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from extensions import ROOT, Target, build, zig


class Platform(NamedTuple):
    conda: str
    zig: str
    tag: str
    suffix: str  # of extension modules, with {} for Python's version
    triple: str = ""  # for the kernels, unless they are built for this machine


PLATFORMS = {
    "linux": Platform(
        "linux-64",
        "x86_64-linux-gnu.2.28",
        "manylinux_2_28_x86_64",
        ".cpython-{}-x86_64-linux-gnu.so",
    ),
    "windows": Platform(
        "win-64", "x86_64-windows-gnu", "win_amd64", ".cp{}-win_amd64.pyd", "x86_64-w64-windows-gnu"
    ),
    "macos": Platform(
        "osx-arm64",
        "aarch64-macos.14.0",
        "macosx_14_0_arm64",
        ".cpython-{}-darwin.so",
        "arm64-apple-macosx14.0",
    ),
}


def _quietly(*command: str | Path, **options: object) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)  # type: ignore[call-overload]


def target_for(name: str, version: str) -> Target:
    """Fetches that platform's Python and numpy, for their headers."""
    platform, short = PLATFORMS[name], version.replace(".", "")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = cache / "rlite-wheels" / f"{name}-{version}"
    if not (home / "site").exists():
        shutil.rmtree(home, ignore_errors=True)
        python = "--platform", platform.conda, "-c", "conda-forge", f"python={version}"
        _quietly("micromamba", "create", "-y", "-q", "--no-deps", "-p", home, *python)
        numpy = (
            "--platform",
            platform.tag,
            "--python-version",
            version,
            "--only-binary",
            ":all:",
            "numpy",
        )
        _quietly(sys.executable, "-m", "pip", "install", "-q", "--target", home / "site", *numpy)
    link_flags = {
        "linux": ["-fPIC"],
        "windows": ["-DMS_WIN64", f"-L{home}/libs", f"-lpython{short}"],
        "macos": ["-undefined", "dynamic_lookup"],
    }
    return Target(
        compiler=zig("-target", platform.zig),
        headers=str(next(home.glob("include/**/Python.h")).parent),
        numpy_headers=str(home / "site/numpy/_core/include"),
        suffix=platform.suffix.format(short),
        link_flags=link_flags[name],
        triple=platform.triple,
    )


def build_wheel(name: str, version: str, folder: Path) -> None:
    abi = "cp" + version.replace(".", "")
    with tempfile.TemporaryDirectory() as compiled:
        build(target_for(name, version), Path(compiled))
        given = {
            "RLITE_WHEEL_TAG": f"{abi}-{abi}-{PLATFORMS[name].tag}",
            "RLITE_COMPILED": compiled,
        }
        wheel = sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--wheel-dir", folder, ROOT
        _quietly(*wheel, env=os.environ | given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--platforms", nargs="+", choices=PLATFORMS, default=list(PLATFORMS))
    parser.add_argument("--pythons", nargs="+", default=["3.12"])
    options = parser.parse_args()
    for version in options.pythons:
        for name in options.platforms:
            build_wheel(name, version, options.folder)


if __name__ == "__main__":
    main()
