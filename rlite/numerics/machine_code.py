"""Turning LLVM's intermediate code into functions that this process can call."""

from __future__ import annotations

import ctypes
import functools
import sys
import threading
from typing import Any

import llvmlite.binding as llvm

lock = threading.RLock()  # LLVM's context is shared by all threads
MATHEMATICS = (
    "exp", "exp2", "expm1", "log", "log1p", "log2", "log10", "pow", "sin", "cos", "tan", "asin", "acos",
    "atan", "atan2", "sinh", "cosh", "tanh", "hypot", "erf", "erfc", "lgamma", "tgamma", "fmod", "fma",
)  # fmt: skip


def host() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@functools.cache
def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if sys.platform == "win32":  # else LLVM takes them from whichever library it finds first
        pythons = ctypes.CDLL("ucrtbase")
        for name in MATHEMATICS:
            llvm.add_symbol(name, ctypes.cast(getattr(pythons, name), ctypes.c_void_p).value)
    return llvm.Target.from_triple(llvm.get_process_triple())


def target_machine(optimisation: int) -> Any:
    cpu, features = host()
    return _target().create_target_machine(cpu, features, opt=optimisation, jit=True)


def portable_machine(triple: str = "") -> Any:
    """For the library of kernels. On x86 it asks for fused products, which came in 2013."""
    if triple:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple) if triple else _target()
    cpu = "x86-64-v3" if target.triple.startswith("x86_64") else "generic"
    return target.create_target_machine(cpu, opt=2, reloc="pic", codemodel="small")


def compiled(text: str, level: int = 1, machine: Any = None) -> bytes:
    """Object code for a module's text. Level 1 optimises no more than is quick to do."""
    with lock:
        module, machine = llvm.parse_assembly(text), machine or target_machine(level)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        options = llvm.create_pipeline_tuning_options(speed_level=level)
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
        return machine.emit_object(module)


class Loaded:
    """Machine code in memory, for as long as this object lives."""

    def __init__(self, object_code: bytes) -> None:
        with lock:
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(0))
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
            self._engine.finalize_object()

    def address(self, name: str) -> int:
        return self._engine.get_function_address(name)
