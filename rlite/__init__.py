"""The R language, in Python."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rlite.version import __version__

if TYPE_CHECKING:
    from rlite.frontends.embedding import Handle, Interpreter, RError, RWarning

__all__ = ["Handle", "Interpreter", "RError", "RWarning", "__version__"]


def __getattr__(name: str) -> Any:
    # The command line imports this package too, and should not pay for the embedding.
    if name not in __all__:
        raise AttributeError(f"module 'rlite' has no attribute '{name}'")
    from rlite.frontends import embedding

    return getattr(embedding, name)


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext rlite` calls."""
    from rlite.frontends.magic import RMagics

    shell.register_magics(RMagics)
