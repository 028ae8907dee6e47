"""Registering the kernel with Jupyter."""

from __future__ import annotations

import importlib.util
import json
import os
import sys
import tempfile


def install_kernel() -> int:
    if importlib.util.find_spec("ipykernel") is None:
        print(
            'The kernel needs the jupyter extra: in rlite\'s folder, run pip install ".[jupyter]"',
            file=sys.stderr,
        )
        return 1
    from jupyter_client.kernelspec import KernelSpecManager

    spec = {
        "argv": [sys.executable, "-m", "rlite.frontends.kernel", "-f", "{connection_file}"],
        "display_name": "R (rlite)",
        "language": "R",
    }
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "kernel.json"), "w", encoding="utf-8") as file:
            json.dump(spec, file, indent=2)
        place = KernelSpecManager().install_kernel_spec(folder, "rlite", user=True)
    print(f'Installed the kernel "R (rlite)" in {place}', flush=True)
    return 0
