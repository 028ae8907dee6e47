"""Compiles a kernel with numba to object code that can later be loaded without numba."""

from __future__ import annotations

import ast
import functools
import types
from typing import Any

import llvmlite.binding as llvm
import numba

from rlite.numerics import machine_code
from rlite.numerics.kernels import ARRAY_TYPES, ENTRY, Kernel

_SCALARS = {"float": numba.float64, "int": numba.int64, "bool": numba.int64, "None": numba.void}
# numba's own versions of these are not there when the code is loaded; the C library's are.
_C_NAMES = {"numba_gamma": "tgamma"} | {f"numba_{n}": n for n in ("lgamma", "ldexp", "frexp")}


@functools.cache
def _jitted(kernel: Kernel) -> Any:
    function = kernel.python
    scope = function.__globals__ | {name: _jitted(each) for name, each in kernel.callees().items()}
    twin = types.FunctionType(function.__code__, scope, function.__name__, function.__defaults__)
    return numba.njit(error_model="numpy", no_cpython_wrapper=True)(twin)


def _c_entry(kernel: Kernel) -> Any:
    """The kernel behind a C signature, in which each array is a pointer and a length."""
    parameters: list[Any] = []
    arguments: list[ast.expr] = []
    for kind in kernel.parameters:
        first, second = (ast.Name(f"p{len(parameters) + k}", ast.Load()) for k in (0, 1))
        if kind in ARRAY_TYPES:
            parameters += [numba.types.CPointer(numba.from_dtype(ARRAY_TYPES[kind])), numba.int64]
            arguments.append(ast.Call(ast.Name("carray", ast.Load()), [first, second], []))
        else:
            parameters.append(_SCALARS[kind])
            arguments.append(first)
    formals = ast.arguments(
        [], [ast.arg(f"p{k}") for k in range(len(parameters))], None, [], [], None, []
    )
    entry = ast.Expression(
        ast.Lambda(formals, ast.Call(ast.Name("kernel", ast.Load()), arguments, []))
    )
    code = compile(ast.fix_missing_locations(entry), "<kernel>", "eval")
    function = eval(code, {"kernel": _jitted(kernel), "carray": numba.carray, "__name__": __name__})
    return numba.cfunc(_SCALARS[kernel.result](*parameters), error_model="numpy")(function)


def object_code(kernel: Kernel) -> bytes:
    entry = _c_entry(kernel)
    with machine_code.lock:
        module = llvm.parse_assembly(entry.inspect_llvm())
        for function in module.functions:
            if function.name == entry.native_name:
                function.name = ENTRY
            elif not function.is_declaration:
                function.linkage = "internal"
        machine_code.optimise(module, 3)
        stubs = []
        for function in module.functions:
            if function.name in _C_NAMES:
                function.name = _C_NAMES[function.name]
            elif function.is_declaration and function.name.startswith(
                ("NRT_", "numba_", "Py", "_Py")
            ):
                if function.name.startswith("NRT_") and "alloc" in function.name:
                    raise TypeError(f"the kernel {kernel.python.__name__} allocates or may raise")
                stubs.append(function.name)
        # What is left of numba's runtime is on paths that report errors, which kernels never take.
        body = "".join(f'define void @"{name}"() {{ unreachable }}\n' for name in stubs)
        module.link_in(llvm.parse_assembly(body))
        return machine_code.target_machine(3).emit_object(module)
