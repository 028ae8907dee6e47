"""Compiles each kernel of `rlite.numerics` that is not yet in the given folder, and lists the files.

A second argument is LLVM's triple for another platform.
"""

from __future__ import annotations

import importlib
import os
import pkgutil
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from rlite import numerics
from rlite.numerics import machine_code
from rlite.numerics.kernel_compiler import intermediate_code
from rlite.numerics.kernels import Kernel


def entries() -> list[Kernel]:
    """The kernels that Python calls. A module's `variants` adds those that templates make."""
    found = pkgutil.walk_packages(numerics.__path__, "rlite.numerics.")
    modules = [importlib.import_module(each.name) for each in found]
    kernels = list({x: 0 for each in modules for x in vars(each).values() if isinstance(x, Kernel)})
    texts = "".join(Path(each.__file__ or "").read_text(encoding="utf-8") for each in modules)
    handed_over = set(re.findall(r"(\w+)\.(?:for_work|compiled)", texts))
    parts = {callee for each in kernels for callee in each.callees().values()}
    private = {each for each in parts if each.python.__name__[0] == "_"}
    skipped = {each for each in private if each.python.__name__ not in handed_over}
    chosen = [each for each in kernels if each.is_callable_from_python and each not in skipped]
    variants = [x for each in modules if hasattr(each, "variants") for x in each.variants(chosen)]
    return list({each.symbol: each for each in chosen + variants}.values())


def write_object(text: str, triple: str, path: Path) -> None:
    passing = path.with_suffix(f".{os.getpid()}")
    passing.write_bytes(machine_code.compiled(text, 2, machine_code.portable_machine(triple)))
    passing.replace(path)


def windows_mathematics(cache: Path) -> Path:
    """An import library that binds `exp` and its kin to Python's C library, not to MinGW's."""
    listing, library = cache / "mathematics.def", cache / "mathematics.lib"
    lines = "LIBRARY ucrtbase.dll", "EXPORTS", *machine_code.MATHEMATICS
    listing.write_text("\n".join(lines) + "\n", encoding="utf-8")
    tool = sys.executable, "-m", "ziglang", "dlltool", "-m", "i386:x86-64"
    subprocess.run([*tool, "-d", listing, "-l", library], check=True)
    return library


def main(cache: Path, triple: str = "") -> None:
    with ProcessPoolExecutor() as pool:
        jobs = []
        for kernel in entries():
            path = cache / f"{kernel.symbol}{triple}.o"
            if not path.exists():
                jobs.append(pool.submit(write_object, intermediate_code(kernel), triple, path))
            print(path)
        for job in jobs:
            job.result()
    if "windows" in triple:
        print(windows_mathematics(cache))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
