"""Objects whose class contains "environment". They keep it in the slot `.xData`."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, alias, builtin, invoke
from rlite.values import Environment, Value


@builtin("`$..environment`(x, name)")
def member(x: Environment, name: str) -> Value:
    """A variable of the object's environment."""
    return x.get(name)


@builtin("`[[..environment`(x, i, ...)")
def element(x: Environment, name: str, _dots: Ignored) -> Value:
    """A variable of the object's environment."""
    return x.get(name)


@builtin("`$<-..environment`(x, name, value)")
def set_member(x: Value, name: str, value: Value) -> Value:
    """Set a variable of the object's environment."""
    invoke("assign", name, value, envir=x)
    return x


@builtin("as.list..environment(x, ...)")
def as_list(x: Environment, dots: Dots) -> Value:
    """The variables of the object's environment."""
    return invoke("as.list.environment", x, dots)


@builtin("names..environment(x)")
def names(x: Environment) -> Value:
    """The names of the variables in the object's environment."""
    return invoke("ls", x, all_names=True)


alias("[[<-..environment", "$<-..environment")
