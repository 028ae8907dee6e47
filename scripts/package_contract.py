"""import-linter's contract for rlite/library.

A package's `__init__.py` lists the packages that it `IMPORTS`, and the modules that it `OFFERS` to
others. Imports between packages keep to both lists, and form no circle.
"""

from __future__ import annotations

import ast
import graphlib
from pathlib import Path
from typing import Any

from importlinter import Contract, ContractCheck, output

LIBRARY = "rlite.library"


def declared(package: str, name: str) -> tuple[str, ...]:
    source = Path(*LIBRARY.split("."), package, "__init__.py").read_text(encoding="utf-8")
    lists = (node for node in ast.parse(source).body if isinstance(node, ast.Assign))
    return next((ast.literal_eval(n.value) for n in lists if ast.unparse(n.targets[0]) == name), ())


def crossings(graph: Any) -> list[tuple[str, str, str, str]]:
    """(importing module, its package, the other package, the module of that package)."""
    found = []
    for module in sorted(graph.find_descendants(LIBRARY)):
        for target in sorted(graph.find_modules_directly_imported_by(module)):
            other, _, inner = target.removeprefix(f"{LIBRARY}.").partition(".")
            if target.startswith(f"{LIBRARY}.") and other != module.split(".")[2]:
                found.append((module, module.split(".")[2], other, inner))
    return found


class PackageContract(Contract):
    def check(self, graph: Any, verbose: bool) -> ContractCheck:
        problems, imports = [], {}
        for module, package, other, inner in crossings(graph):
            imports.setdefault(package, set()).add(other)
            if other not in declared(package, "IMPORTS"):
                problems.append(f"{module}: '{other}' is not among {package}'s IMPORTS")
            if inner not in declared(other, "OFFERS"):
                problems.append(f"{module}: '{inner}' is not among {other}'s OFFERS")
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            problems.append("packages import each other in a circle: " + " <- ".join(error.args[1]))
        return ContractCheck(kept=not problems, metadata={"problems": problems})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for problem in check.metadata["problems"]:
            output.print_error(problem)
