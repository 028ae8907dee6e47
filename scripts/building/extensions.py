"""Compiles the core into extension modules. A module whose source has not changed is not rebuilt."""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from declarations import Unit, units

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = (
    "rlite.values.core",
    "rlite.values.short",
    "rlite.engine.core",
    "rlite.engine.primitives",
)
_DIRECTIVES = (
    "language_level=3,infer_types=True,annotation_typing=False,cdivision=True,cpow=True,"
    "auto_pickle=False,binding=False"
)
# A fused multiply-add would change the last digits of results.
_FLAGS = (
    "-shared",
    "-fwrapv",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-w",
)
_ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"


def system_compiler() -> list[str] | None:
    """Python's own C compiler, if the machine has it. On Windows that is MSVC, which is not used."""
    command = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "")
    if not command or not shutil.which(command[0]):
        return None
    # macOS has a `cc` that only offers to install the real one.
    works = (
        subprocess.run([*command, "--version"], capture_output=True, check=False).returncode == 0
    )
    return command if works else None


def zig(*options: str) -> list[str]:
    return [sys.executable, "-m", "ziglang", "cc", *options]


def _link_flags() -> list[str]:
    if sys.platform == "win32":
        version = sysconfig.get_config_var("py_version_nodot")
        return ["-DMS_WIN64", f"-L{sys.base_prefix}/libs", f"-lpython{version}"]
    return ["-undefined", "dynamic_lookup"] if sys.platform == "darwin" else ["-fPIC", "-fno-plt"]


def _numpy_headers() -> str:
    import numpy

    return numpy.get_include()


@dataclass
class Target:
    """The Python to build for; by default, the running one."""

    compiler: list[str] = field(default_factory=lambda: system_compiler() or zig())
    headers: str = sysconfig.get_path("include")
    numpy_headers: str = field(default_factory=_numpy_headers)
    suffix: str = sysconfig.get_config_var("EXT_SUFFIX")
    link_flags: list[str] = field(default_factory=_link_flags)
    flags: list[str] = field(default_factory=lambda: shlex.split(os.environ.get("CFLAGS", "")))
    links_kernels: bool = sys.platform != "win32"  # if not, each is compiled on first use
    triple: str = ""  # LLVM's name for another platform, which has no 80-bit numbers
    checked: bool = False  # with every index and every None checked


def has_headers() -> bool:
    return Path(sysconfig.get_path("include"), "Python.h").exists()


def _compile(unit: Unit, needed: list[Unit], target: Target, output: Path) -> None:
    checks = target.checked
    directives = f"{_DIRECTIVES},boundscheck={checks},nonecheck={checks},wraparound={checks}"
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "rlite", "compiled")
        package.mkdir(parents=True)
        for each in (package, package.parent):
            (each / "__init__.py").touch()
        for each in needed:
            (package / f"{_stem(each)}.pxd").write_text(each.pxd, encoding="utf-8")
        source = package / f"{_stem(unit)}.pyx"
        source.write_text(unit.pyx, encoding="utf-8")
        subprocess.run([sys.executable, "-m", "cython", "-X", directives, source], check=True)
        built = Path(folder, output.name)
        mode = ["-DRLITE_CHECKED", "-g"] if checks else ["-DNDEBUG", "-g0", _ALWAYS_INLINE]
        options = ["-O3", *_FLAGS, *mode, f"-I{target.headers}", f"-I{target.numpy_headers}"]
        command = [*target.compiler, *options, *target.flags, source.with_suffix(".c")]
        subprocess.run([*command, *target.link_flags, "-o", built], check=True)
        _put(built, output)


def _stem(unit: Unit) -> str:
    return unit.module.rpartition(".")[2]


def _put(source: Path, destination: Path) -> None:
    """By renaming, so that a process which has the old file loaded is not disturbed."""
    passing = destination.with_name(f"{destination.name}.{os.getpid()}")
    shutil.copy(source, passing)
    passing.replace(destination)


def _link_kernels(target: Target, cache: Path, output: Path) -> None:
    script = Path(__file__).with_name("kernel_objects.py")
    settings = (
        os.environ | {"RLITE_UNCOMPILED": "1"} | ({"RLITE_NO_X87": "1"} if target.triple else {})
    )
    command = [sys.executable, script, cache, target.triple]
    listed = subprocess.check_output(command, env=settings, text=True)
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, output.name)
        subprocess.run(
            [*target.compiler, "-shared", *listed.splitlines(), "-lm", "-o", built], check=True
        )
        _put(built, output)


def build(target: Target, destination: Path = ROOT / "rlite/compiled") -> list[Path]:
    """Put the extension modules and the library of kernels into `destination`, and list them."""
    import Cython

    cache = Path(os.environ.get("RLITE_BUILD_CACHE") or ROOT / "build")
    cache.mkdir(parents=True, exist_ok=True)
    every = units(ROOT, PACKAGES)
    settings = (
        Cython.__version__,
        target.suffix,
        target.flags,
        target.compiler,
        target.checked,
        _DIRECTIVES,
        _FLAGS,
    )

    def built(at: int) -> Path:
        unit, needed = every[at], every[: at + 1]
        inputs = repr((settings, unit.pyx, [each.pxd for each in needed]))
        output = cache / f"{_stem(unit)}-{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"
        if not output.exists():
            _compile(unit, needed, target, output)
        return output

    longest_first = sorted(range(len(every)), key=lambda at: -len(every[at].pyx))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outputs = dict(zip(longest_first, pool.map(built, longest_first), strict=True))
    files = [destination / f"{_stem(unit)}{target.suffix}" for unit in every]
    for at, file in enumerate(files):
        _put(outputs[at], file)
    if target.links_kernels:
        files.append(destination / f"kernel_library{target.suffix}")
        _link_kernels(target, cache, files[-1])
    return files


if __name__ == "__main__":
    build(Target(checked="--checked" in sys.argv))
