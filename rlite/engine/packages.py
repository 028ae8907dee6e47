"""The environments on the search path, and what the engine needs to know of the library."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from rlite.values import Array, Environment

if TYPE_CHECKING:
    from rlite.numerics.kernels import Kernel


class RandomDraws(NamedTuple):
    """The library's samplers, for the native tier, which calls their kernels by address."""

    samplers: dict[str, Any]  # by R name
    index: Kernel  # the draw behind `sample`
    state: Callable[[], Array]  # the running session's; kernels advance it in place
    state_words: int
    header_words: int  # if a draw changes any word after these, it changes the first two


class Distribution(NamedTuple):
    kernel: Kernel
    formals: list[str]  # R's names for the kernel's parameters
    takes_counts: bool  # whether R warns of a first argument that is not whole


class Library(Protocol):
    default_packages: tuple[str, ...]  # in the order of the search path, base last

    def has_package(self, name: str) -> bool:
        """Whether it is built in. `loadNamespace` loads those that are installed."""

    def exports(self, package: str) -> dict[str, Any]:
        """Each name's value, or a `Delayed` that loads it."""

    def loaded_with(self, package: str) -> list[str]:
        """The packages whose names it passes on, and whose S3 methods it therefore needs."""

    def declaring_module(self, package: str, name: str) -> Any:
        """The Python module of a function. The native tier finds that function's kernels there."""

    def package_of_method(self, name: str) -> str | None:
        """The package to load for an S3 method that no loaded one has."""

    def advice(self, name: str) -> str | None:
        """What to tell a user who called a function that was not found."""


class GlobalEnvironment(Environment):
    __slots__ = ()
    label = "<environment: R_GlobalEnv>"

    def __init__(self, parent: Environment) -> None:
        super().__init__(parent)
        self.is_watched = True


class SearchEnvironment(Environment):
    """A package, or an attached list."""

    __slots__ = ("name",)
    shows_methods = True  # as a namespace: whether its S3 methods count without being registered

    def __init__(
        self, name: str, parent: Environment | None, variables: Any, *, built_in: bool = False
    ) -> None:
        super().__init__(parent)
        self.name, self.is_watched = name, True
        self.update(variables, built_in)

    @property
    def label(self) -> str:
        return f"<environment: {'base' if self.name == 'package:base' else self.name}>"
