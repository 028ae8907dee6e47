"""Family objects for `glm`: a response distribution with a link.

Their functions are R closures, so that fits can be saved and users can replace any of them. A fit
recognises the ones that are still ours, and runs their arithmetic directly.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Promise,
    builtin,
    closure,
    current,
    evaluate,
    generic,
    invoke,
    provides,
)
from rlite.engine.core.signals import missing_argument
from rlite.numerics import families as arithmetic
from rlite.numerics.checks import all_within, has_fractions
from rlite.numerics.families import DISTRIBUTIONS, LINKS, Distribution, Link
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Closure,
    Environment,
    Expression,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attrs_of,
    dim_of,
    double,
    inherits,
    is_character,
    is_factor,
    make_call,
    record,
    recycled,
    warn,
)

generic("family(object, ...)", "Get the family of a fit.")


class Start(NamedTuple):
    """What a family makes of the response before the first iteration."""

    y: Array
    weights: Array
    trials: Array
    means: Array


def _binomial_start(name: str, response: Value, weights: Array) -> Start:
    width = ((dim_of(response) or ())[1:] or (1,))[0]
    if width > 2:
        raise RError(
            f"for the '{name}' family, y must be a vector of 0 and 1's\nor a 2 column matrix "
            "where col 1 is no. successes and col 2 is no. failures"
        )
    if is_factor(response):
        y = (as_integers(response) != 1).astype(np.float64)
    elif is_character(response):
        raise RError("y values must be 0 <= y <= 1")
    else:
        y = as_doubles(response)
    if width == 2:
        counts, trials = y, y[: len(weights)] + y[len(weights) :]
        y = np.where(trials == 0, 0.0, y[: len(weights)] / trials)
        weights, means = weights * trials, (trials * y + 0.5) / (trials + 1)
    else:
        y = y if np.count_nonzero(weights) == len(y) else np.where(weights == 0, 0.0, y)
        if not all_within(y, 0.0, 1.0) and (y.min() < 0 or y.max() > 1):
            raise RError("y values must be 0 <= y <= 1")
        counts, trials = weights * y, np.ones(len(y))
        means = (counts + 0.5) / (weights + 1)
    if name == "binomial" and has_fractions(counts, 1e-3):
        warn(f"non-integer {'counts' if width == 2 else '#successes'} in a binomial glm!")
    return Start(y, weights, trials, means)


def start_of(kind: str, response: Value, weights: Array) -> Start:
    """`kind` is a family's name, or the name of a variance function of `quasi`."""
    if kind in ("binomial", "quasibinomial"):
        return _binomial_start(kind, response, weights)
    if is_factor(response) or is_character(response):
        raise RError(f"the response must be numeric for the '{kind}' family")
    means = y = as_doubles(response)
    if kind in ("poisson", "quasipoisson"):
        if y[y.argmin()] < 0:
            shown = "Poisson" if kind == "poisson" else "quasiPoisson"
            raise RError(f"negative values not allowed for the '{shown}' family")
        means = y + 0.1
    elif kind == "Gamma" and y.min() <= 0:
        raise RError("non-positive values not allowed for the 'Gamma' family")
    elif kind == "inverse.gaussian" and y.min() <= 0:
        raise RError("positive values only are allowed for the 'inverse.gaussian' family")
    elif kind == "mu(1-mu)":
        means = np.clip(y, 0.001, 0.999)
    elif kind.startswith("mu"):
        means = y + 0.1 * (y == 0)
    return Start(y, weights, np.ones(len(y)), means)


def _poisson_aic(y: Array, *rest: Any) -> float:
    if not has_fractions(y):
        return arithmetic.poisson_aic(y, *rest)
    fractions = y[np.abs(y - np.rint(y)) > 1e-7 * np.maximum(1, y)]
    for count in fractions[:50].tolist():
        warn(f"non-integer x = {count:f}")
    return np.inf if len(fractions) else arithmetic.poisson_aic(y, *rest)


class _Kind(NamedTuple):
    variance: str
    links: tuple[str, ...]  # those that may be named without quotes
    aic: Callable[..., float] = lambda *_: NA_REAL
    dispersion: float = NA_REAL


_PROPORTION_LINKS = ("logit", "probit", "cloglog", "cauchit", "log")
_KINDS = {
    "gaussian": _Kind("constant", ("inverse", "log", "identity"), arithmetic.gaussian_aic),
    "binomial": _Kind("mu(1-mu)", _PROPORTION_LINKS, arithmetic.binomial_aic, 1.0),
    "poisson": _Kind("mu", ("log", "identity", "sqrt"), _poisson_aic, 1.0),
    "Gamma": _Kind("mu^2", ("inverse", "log", "identity"), arithmetic.gamma_aic),
    "inverse.gaussian": _Kind(
        "mu^3", ("inverse", "log", "identity", "1/mu^2"), arithmetic.inverse_gaussian_aic
    ),
    "quasibinomial": _Kind("mu(1-mu)", _PROPORTION_LINKS),
    "quasipoisson": _Kind("mu", ("log", "identity", "sqrt")),
    "quasi": _Kind("constant", tuple(LINKS)),
}

# Element of a family -> its formals, and where its arithmetic is for a given name.
_PARTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "linkfun": ("mu", lambda name: _link_named(name).link),
    "linkinv": ("eta", lambda name: _link_named(name).inverse),
    "mu.eta": ("eta", lambda name: _link_named(name).slope),
    "valideta": ("eta", lambda name: _link_named(name).accepts),
    "variance": ("mu", lambda name: DISTRIBUTIONS[name].variance),
    "dev.resids": ("y, mu, wt", lambda name: DISTRIBUTIONS[name].deviances),
    "validmu": ("mu", lambda name: DISTRIBUTIONS[name].accepts),
    "aic": ("y, n, mu, wt, dev", lambda name: _KINDS[name].aic),
}


def _link_named(name: str | float) -> Link:
    return LINKS[name] if isinstance(name, str) else arithmetic.power_link(name)


def _part(element: str, name: str | float) -> Closure:
    formals = _PARTS[element][0]
    source = f"function({formals}) .family(.element, .name, {formals})"
    return closure(source, _element=element, _name=name)


@builtin(".family(element, name, a, b = NULL, c = NULL, d = NULL, e = NULL)")
def family_arithmetic(
    element: str,
    name: Any,
    a: Value,
    b: Value = MISSING,
    c: Value = None,
    d: Value = None,
    e: Value = MISSING,
) -> Value:
    """Do the work of one of a family's functions."""
    if b is MISSING:  # only the binomial's `aic` reads its second argument, `n`
        if element == "dev.resids" or (element == "aic" and "binomial" in as_strings(name)):
            raise missing_argument("n" if element == "aic" else "mu")
        b = None
    if e is MISSING:  # and the families without a dispersion do not read `dev`
        if element == "aic" and not {"binomial", "poisson"} & set(as_strings(name)):
            raise missing_argument("dev")
        e = None
    given = [a, b, c, d, e][: _PARTS[element][0].count(",") + 1]
    arrays: list[Any] = [as_doubles(NA_REAL if each is None else each) for each in given]
    size = max(map(len, arrays)) if all(map(len, arrays)) else 0
    arrays = [recycled(array, size) for array in arrays]
    if element == "aic":
        arrays[-1] = float(arrays[-1][0])
    result = _PARTS[element][1](name)(*arrays)
    if not isinstance(result, np.ndarray):
        return result
    return double(result, attrs_of(a) if len(as_doubles(a)) == size else attrs_of(b))


@builtin(".family.start(kind)", visible=False)
def assign_start(context: Context, kind: str) -> None:
    """Do the work of a family's `initialize` expression, where it is evaluated."""
    env = context.env
    start = start_of(kind, env.lookup("y"), as_doubles(env.lookup("weights")))
    for name, values in zip(("y", "weights", "n", "mustart"), start, strict=True):
        env.set(name, double(values))


def _link_object(name: str | float, label: str) -> List:
    parts = {each: _part(each, name) for each in ("linkfun", "linkinv", "mu.eta", "valideta")}
    return record({**parts, "name": label}, "link-glm")


@builtin("make.link(link)")
def make_link(name: str) -> List:
    """Get a link by name, with its inverse and the inverse's derivative.

    > make.link("logit")$linkinv(0)
    [1] 0.5
    """
    if name not in LINKS:
        raise RError(f"\u2018{name}\u2019 link not recognised")
    return _link_object(name, name)


@builtin("power(lambda = 1)")
def power(exponent: float) -> List:
    """Make the link `mu^lambda`; the logarithm for `lambda` at or under zero."""
    if exponent != exponent:
        raise RError("invalid argument 'lambda'")
    if exponent <= 0 or exponent == 1:
        return make_link("log" if exponent <= 0 else "identity")
    return _link_object(exponent, f"mu^{as_string(round(exponent, 3))}")


def _written(argument: Promise) -> str:
    return (
        current().describe(argument.expr)
        if not is_character(argument.expr)
        else as_string(argument.expr)
    )


def _chosen_link(family: str, link: Promise) -> Any:
    """A link's name, or a link object."""
    if (name := _written(link)) in _KINDS[family].links:
        return name
    value = link.force()
    if is_character(value):
        return as_string(value)
    if not inherits(value, "link-glm"):
        available = ", ".join(f"\u2018{name}\u2019" for name in _KINDS[family].links)
        raise RError(
            f'link "{_written(link)}" not available for {family} family; '
            f"available links are {available}"
        )
    return value


def _family(name: str, link: List, variance: str | None = None) -> List:
    kind = _KINDS[name]
    own = {
        each: _part(each, variance or kind.variance)
        for each in ("variance", "dev.resids", "validmu")
    }
    fields = {
        "family": name,
        "link": link.get("name"),
        "linkfun": link.get("linkfun"),
        "linkinv": link.get("linkinv"),
        "variance": own["variance"],
        "dev.resids": own["dev.resids"],
        "aic": _part("aic", name),
        "mu.eta": link.get("mu.eta"),
        "initialize": Expression([make_call(".family.start", variance or name)]),
        "validmu": own["validmu"],
        "valideta": link.get("valideta"),
    }
    if variance:
        fields["varfun"] = variance
    elif name != "gaussian" and not name.startswith("quasi"):
        fields["simulate"] = closure("function(object, nsim) .family.draws(object, nsim)")
    return record({**fields, "dispersion": kind.dispersion}, "family")


class _Standard(dict[tuple[str, str], List]):
    """A session's families with named links. They never change, so each is built once."""

    def __init__(self) -> None:
        self.readings: dict[List, dict[str, Any]] = {}

    def __missing__(self, key: tuple[str, str]) -> List:
        family = self[key] = _family(key[0], make_link(key[1]))
        self.readings[family] = vars(Family(family))
        return family


def _declare(name: str, default: str, use: str) -> None:
    def make(link: Promise) -> Value:
        chosen = _chosen_link(name, link)
        return (
            current().state(_Standard)[name, chosen]
            if type(chosen) is str
            else _family(name, chosen)
        )

    make.__doc__ = f"The {name} family for `glm`: {use}."
    builtin(f'{name}(link = "{default}")')(make)


provides("gaussian binomial poisson Gamma inverse.gaussian quasibinomial quasipoisson")
_declare("gaussian", "identity", "a response with constant variance")
_declare("binomial", "logit", "a yes or no, a proportion, or `cbind(successes, failures)`")
_declare("poisson", "log", "counts")
_declare("Gamma", "inverse", "a positive response whose spread grows with its mean")
_declare("inverse.gaussian", "1/mu^2", "a positive response with variance `mu^3`")
_declare("quasibinomial", "logit", "proportions, with the dispersion estimated")
_declare("quasipoisson", "log", "counts, with the dispersion estimated")


@builtin('quasi(link = "identity", variance = "constant")')
def quasi(link: Promise, variance: Promise) -> Value:
    """Make a family from a link and a variance function, with the dispersion estimated."""
    chosen = _chosen_link("quasi", link)
    chosen = make_link(chosen) if type(chosen) is str else chosen
    name = _written(variance).replace(" ", "")
    if name not in DISTRIBUTIONS:
        given = variance.force()
        if isinstance(given, List):
            own = {("variance" if key == "varfun" else key): item for key, item in given.items()}
            own["varfun"] = own.pop("name", None)
            return record(dict(_family("quasi", chosen, "constant").items()) | own, "family")
        name = as_string(given)
    if name not in DISTRIBUTIONS:
        raise RError(
            f"'variance' \"{name}\" is invalid: possible values are "
            '"mu(1-mu)", "mu", "mu^2", "mu^3" and "constant"'
        )
    return _family("quasi", chosen, name)


@builtin("print.family(x, ...)")
def print_family(family: List, _dots: Ignored) -> Invisible:
    """Print a family's name and link."""
    name, link = as_string(family.get("family")), as_string(family.get("link"))
    current().write(f"\nFamily: {name} \nLink function: {link} \n\n")
    return Invisible(family)


@builtin("family.lm(object, ...)")
def family_of_fit(fit: List, _dots: Ignored) -> Value:
    """Get the family of a fit, which for `lm` is the gaussian."""
    return fit.get("family") or invoke("gaussian")


def as_family(given: Value, env: Environment) -> List:
    """A family from itself, the function that makes it, or that function's name."""
    if is_character(given):
        given = invoke("get", given, envir=env, mode="function")
    family = invoke(given) if isinstance(given, Function) else given
    if not isinstance(family, List) or family.get("family") is None:
        raise RError("'family' not recognized")
    return family


class Family:
    """A family object's functions, on arrays."""

    def __init__(self, family: List, needed: tuple[str, ...] = ("variance", "linkinv")) -> None:
        if known := current().state(_Standard).readings.get(family):
            self.__dict__ = known.copy()
            return
        self.object, self._elements = family, dict(family.items())
        self.name = as_string(self._elements["family"])
        self.is_builtin = True
        if not all(isinstance(self._elements.get(each), Function) for each in needed):
            raise RError("'family' argument seems not to be a valid family object", None)
        link = Link(*map(self._function, ("linkfun", "linkinv", "mu.eta", "valideta")))
        spread = Distribution(*map(self._function, ("variance", "dev.resids", "validmu")))
        # If all its functions are those of a standard one, kernels can run it.
        self.link = next((each for each in LINKS.values() if each[:4] == link[:4]), link)
        self.distribution = next(
            (each for each in DISTRIBUTIONS.values() if each[:3] == spread[:3]), spread
        )
        self.aic = self._function("aic")

    def _function(self, element: str) -> Any:
        function = self._elements.get(element)
        if isinstance(function, Closure) and function.env.vars.get(".element") == element:
            return _PARTS[element][1](function.env.vars[".name"])
        if function is None:
            return lambda *_: True
        self.is_builtin = False
        return functools.partial(_call_on_arrays, function, element)

    def start(self, response: Value, weights: Array, given: dict[str, Value]) -> Start:
        """Run `initialize`. `given` holds `start`, `etastart` and `mustart`."""
        code = self._elements["initialize"]
        first = code.data[0] if isinstance(code, Expression) else code
        if getattr(first, "fn", None) is Symbol(".family.start"):
            return start_of(first.args[0], response, weights)
        known = {"y": response, "weights": double(weights), "nobs": len(weights), "n": None}
        env = Environment(current().library_env, {**known, **given, "family": self.object})
        for expr in code.data if isinstance(code, Expression) else [code]:
            evaluate(expr, env)
        return Start(*(as_doubles(env.get(name)) for name in ("y", "weights", "n", "mustart")))

    @property
    def fixed_dispersion(self) -> float | None:
        """None where it has to be estimated."""
        declared = self._elements.get("dispersion")
        if declared is not None and not np.isnan(as_number(declared)):
            return as_number(declared)
        return 1.0 if self.name in ("poisson", "binomial") else None


def _call_on_arrays(function: Function, element: str, *arrays: Any) -> Any:
    size = len(arrays[0])
    if element == "dev.resids":
        arrays = tuple(np.broadcast_to(array, size).copy() for array in arrays)
    result = invoke(function, *(np.array(array) for array in arrays))
    if element.startswith("valid"):
        return as_flag(result)
    return as_number(result) if element == "aic" else recycled(as_doubles(result), size)
