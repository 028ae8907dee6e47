"""The environments on the search path, and what the engine needs to know of the library."""

from __future__ import annotations

from typing import Any, Protocol

from rlite.engine.frames import current
from rlite.values import Environment, Value
from rlite.values.objects import Delayed


class Library(Protocol):
    default_packages: tuple[str, ...]  # in the order of the search path, base last

    def has_package(self, name: str) -> bool: ...

    def exports(self, package: str) -> dict[str, Any]:
        """Each name's value, or a `Delayed` that loads it."""

    def advice(self, name: str) -> str | None:
        """What to tell a user who called a function that was not found."""


class SearchEnvironment(Environment):
    """A package, or an attached list. Look-ups through these are cached, so changes are reported."""

    __slots__ = ("name",)

    def __init__(self, name: str, parent: Environment | None, variables: dict[str, Any]) -> None:
        super().__init__(parent, variables)
        self.name = name

    @property
    def label(self) -> str:
        return f"<environment: {self.name.removeprefix('package:') if self.name == 'package:base' else self.name}>"

    def set(self, name: str, value: Value | Delayed) -> None:
        super().set(name, value)
        current().forget_lookups()

    def remove(self, name: str) -> None:
        super().remove(name)
        current().forget_lookups()
