"""Minimising a function of several parameters."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    LazyDots,
    builtin,
    caller,
    current,
    invoke,
    python_function,
)
from rlite.library.base.numbers.random import stream
from rlite.library.stats.solvers.univariate import LARGEST, finite_objective
from rlite.numerics.solvers import descent
from rlite.numerics.solvers.bounded import limited_memory
from rlite.numerics.solvers.brent import find_minimum
from rlite.numerics.solvers.descent import Minimum, NotFinite
from rlite.numerics.solvers.newton import Newton
from rlite.values import (
    NA_INT,
    Array,
    Double,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    attr,
    attrs_of,
    coerce,
    double,
    integer,
    is_numeric,
    kept_attrs,
    length,
    matrix,
    names_attr,
    record,
    recycled,
    shaped,
    unsupported,
    warn,
)

_CONTROLS = {
    "trace": 0, "fnscale": 1.0, "abstol": -math.inf, "reltol": descent.RELATIVE_TOLERANCE,
    "alpha": 1.0, "beta": 0.5, "gamma": 2.0, "REPORT": 10, "warn.1d.NelderMead": 1, "type": 1,
    "lmm": 5, "factr": 1e7, "pgtol": 0.0, "tmax": 10, "temp": 10.0, "maxit": 100,
}  # fmt: skip
_ITERATIONS = {"Nelder-Mead": 500, "SANN": 10000}


class Problem:
    """An objective in scaled parameters, with the settings of `optim`'s `control`."""

    def __init__(
        self,
        function: Callable[[Array], float],
        derivative: Callable[[Array], Array] | None,
        size: int,
        control: Value = None,
    ) -> None:
        self.function, self.derivative = function, derivative
        self.given = dict(coerce(control, List).items())
        unknown = [name for name in self.given if name not in (*_CONTROLS, "parscale", "ndeps")]
        if unknown:
            warn(f"unknown names in control: {', '.join(unknown)}")
        self.scale = self._each("parscale", 1.0, size)
        self.steps = self._each("ndeps", 1e-3, size)
        self.before_lot: Array | None = None
        self.value_scale = self.setting("fnscale")
        self.lower, self.upper = [-math.inf] * size, [math.inf] * size
        is_scaled = "parscale" in self.given or self.value_scale != 1
        self.value = self._scaled_value if is_scaled else function

    def _each(self, name: str, default: float, size: int) -> Array:
        values = as_doubles(self.given[name]) if name in self.given else np.array([default] * size)
        if len(values) != size:
            raise RError(f"'{name}' is of the wrong length")
        return values

    def setting(self, name: str, default: float | None = None) -> Any:
        usual = _CONTROLS[name] if default is None else default
        return type(usual)(as_number(self.given[name], name)) if name in self.given else usual

    def _scaled_value(self, x: Array) -> float:
        return self.function(x * self.scale) / self.value_scale

    def gradient(self, x: Array) -> Array:
        if self.derivative:
            return self.derivative(x * self.scale) * self.scale / self.value_scale
        slopes, value = [], self.value
        limits = zip(x.tolist(), self.steps.tolist(), self.lower, self.upper, strict=True)
        for at, (here, step, low, high) in enumerate(limits):
            ahead, behind = x.copy(), x.copy()
            ahead[at], behind[at] = min(here + step, high), max(here - step, low)
            width = (high - here if here + step > high else step) + (
                here - low if here - step < low else step
            )
            slopes.append((value(ahead) - value(behind)) / (width or math.nan))
            if not math.isfinite(slopes[-1]):
                raise RError(f"non-finite finite-difference value [{at + 1}]")
        return np.array(slopes)

    def hessian(self, point: Array) -> Array:
        """Central differences of the gradient, in the caller's units."""
        x, steps = point / self.scale, self.steps / self.scale
        self.lower, self.upper = [-math.inf] * len(x), [math.inf] * len(x)
        rows = np.array(
            [self.gradient(x + move) - self.gradient(x - move) for move in np.diag(steps)]
        )
        rows = (
            self.value_scale
            * rows.reshape(len(x), len(x))
            / (2 * steps[:, None] * np.outer(self.scale, self.scale))
        )
        return (rows + rows.T) / 2

    def _report(self, width: int, iteration: int, value: float) -> None:
        if not iteration:
            current().write(f"initial  value {value:f} \n")
        elif iteration % self.setting("REPORT") == 0:
            current().write(f"iter{iteration:{width}d} value {value:f}\n")

    def _value_and_gradient(self, x: Array) -> tuple[float, Array]:
        value = self.value(x.copy())
        if not math.isfinite(value):
            raise RError("L-BFGS-B needs finite values of 'fn'")
        return value, self.gradient(x)

    def _lot(self) -> float:
        self.before_lot = stream().state.copy() if self.derivative else None
        return as_number(invoke("runif", 1))

    def _propose(self, x: Array, spread: float) -> Array:
        if self.derivative:
            if self.before_lot is not None:  # in GNU R, the user's function draws that number again
                stream().state[:], self.before_lot = self.before_lot, None
            return self.derivative(x * self.scale) / self.scale
        return x + spread * as_doubles(invoke("rnorm", len(x)))

    def _search(self, method: str, x: Array) -> Minimum:
        get, most = self.setting, self.setting("maxit", _ITERATIONS.get(method))
        report = (
            functools.partial(self._report, 4 if method == "BFGS" else 5)
            if get("trace") > 0
            else None
        )
        if report and method in ("CG", "SANN"):
            unsupported(f'control$trace for method = "{method}"')
        limits = most, get("abstol"), get("reltol")
        if method == "Nelder-Mead":
            return descent.nelder_mead(
                self.value,
                x,
                *limits,
                (get("alpha"), get("beta"), get("gamma")),
                current().write if report else None,
            )
        if method == "CG":
            if get("type") not in (1, 2, 3):
                raise RError("unknown 'type' in \"CG\" method")
            return descent.conjugate_gradients(self.value, self.gradient, x, *limits, get("type"))
        if method == "SANN":
            if get("tmax") < 1:
                raise RError("'tmax' is not a positive integer")
            cooling = most, get("temp"), get("tmax")
            return descent.anneal(self.value, x, self._propose, self._lot, *cooling)
        if method == "BFGS":
            found = descent.variable_metric(self.value, self.gradient, x, *limits, report)
        else:
            lower, upper = np.array([self.lower, self.upper])
            box = lower, upper, most, get("lmm"), get("factr"), get("pgtol")
            found = limited_memory(self._value_and_gradient, x, *box, report)
        if report:
            ending = (
                f"stopped after {most + (method != 'BFGS')} iterations"
                if found.status
                else "converged"
            )
            current().write(f"final  value {found.value:f} \n{ending}\n")
        return found

    def minimise(
        self, method: str, start: Array, lower: Any = -math.inf, upper: Any = math.inf
    ) -> Minimum:
        """Run one of `optim`'s methods. The result is in the caller's units."""
        self.lower, self.upper = (lower / self.scale).tolist(), (upper / self.scale).tolist()
        try:
            found = self._search(method, start / self.scale)
        except NotFinite as error:
            raise RError(str(error)) from None
        return found._replace(point=found.point * self.scale, value=found.value * self.value_scale)


def _problem(
    context: Context, par: Value, fn: Function, gr: Function | None, dots: LazyDots, control: Value
) -> Problem:
    names, size = kept_attrs(par, "names"), length(par)
    call = caller(fn, "fn(par, ...)", context.env, dots)
    slope = caller(gr, "gr(par, ...)", context.env, dots) if gr else None

    def function(x: Array) -> float:
        value = call(Double(x, names))
        if type(value) is float:
            return value
        if length(value) != 1:
            raise RError(f"objective function in optim evaluates to length {length(value)} not 1")
        return as_number(value)

    def derivative(x: Array) -> Array:
        assert slope is not None
        values = as_doubles(slope(Double(x, names)))
        if len(values) != size:
            raise RError(f"gradient in optim evaluated to length {len(values)} not {size}")
        return values

    return Problem(function, derivative if gr else None, size, control)


@builtin(
    """optim(par, fn, gr = NULL, ..., method = c("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN",
    "Brent"), lower = -Inf, upper = Inf, control = list(), hessian = FALSE)"""
)
def optim(
    context: Context,
    par: Value,
    fn: Function,
    gr: Function | None,
    dots: LazyDots,
    method: Choice,
    lower: Value,
    upper: Value,
    control: Value = None,
    hessian: bool = False,
) -> Value:
    """Minimise `fn`, starting from `par`. `control = list(fnscale = -1)` maximises it.

    > round(optim(c(0, 0), function(p) sum((p - 1:2)^2), method = "BFGS")$par, 4)
    [1] 1 2
    """
    start = as_doubles(par)
    low, high = (recycled(as_doubles(bound), len(start)) for bound in (lower, upper))
    if ((low > -math.inf).any() or (high < math.inf).any()) and method not in ("L-BFGS-B", "Brent"):
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        method = "L-BFGS-B"
    problem = _problem(context, par, fn, gr, dots, control)
    if method == "L-BFGS-B" and {"reltol", "abstol"} & problem.given.keys():
        warn("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
    if len(start) == 1 and method == "Nelder-Mead" and problem.setting("warn.1d.NelderMead"):
        warn(
            'one-dimensional optimization by Nelder-Mead is unreliable:\nuse "Brent" or optimize() directly'
        )
    if not np.isfinite(start).all() and method != "Brent":
        raise RError("non-finite value supplied by optim")
    if method == "Brent":
        if len(start) != 1:
            raise RError('method = "Brent" is only available for one-dimensional optimization')
        if not np.isfinite([low, high]).all():
            raise RError("'lower' and 'upper' must be finite values")
        scaled = finite_objective(
            lambda x: problem.function(np.array([x])) / problem.value_scale, "optimize"
        )
        best = np.array([find_minimum(scaled, low.item(), high.item(), problem.setting("reltol"))])
        found = Minimum(best, problem.function(best), NA_INT, None, 0)
    else:
        found = problem.minimise(method, start, low, high)
    counts = [found.evaluations, NA_INT if found.gradients is None else found.gradients]
    fields = {
        "par": double(
            found.point, None if method == "Brent" or isinstance(par, List) else attrs_of(par)
        ),
        "value": found.value,
        "counts": integer(counts, names=["function", "gradient"]),
        "convergence": found.status,
        "message": found.message,
    }
    if isinstance(par, List):
        fields["par"] = double(found.point, kept_attrs(par, "names"))
    if hessian:
        fields["hessian"] = matrix(problem.hessian(found.point), names_attr(par), names_attr(par))
    return record(fields)


@builtin("optimHess(par, fn, gr = NULL, ..., control = list())")
def optim_hess(
    context: Context,
    par: Value,
    fn: Function,
    gr: Function | None,
    dots: LazyDots,
    control: Value = None,
) -> Value:
    """The matrix of second derivatives of `fn` at `par`, by differences."""
    values = _problem(context, par, fn, gr, dots, control).hessian(as_doubles(par))
    return matrix(values, names_attr(par), names_attr(par))


@builtin(
    """constrOptim(theta, f, grad, ui, ci, mu = 1e-04, control = list(),
    method = if (is.null(grad)) "Nelder-Mead" else "BFGS", outer.iterations = 100,
    outer.eps = 1e-05, ..., hessian = FALSE)""",
    needs="is.numeric(theta)",
)
def constr_optim(
    context: Context,
    theta: Value,
    f: Function,
    grad: Function | None = None,
    ui: Value = None,
    ci: Value = None,
    mu: float = 1e-4,
    control: Value = None,
    method: str | None = None,
    rounds: int = 100,
    tolerance: float = 1e-5,
    dots: LazyDots | None = None,
    hessian: bool = False,
) -> Value:
    """Minimise `f` subject to `ui %*% theta >= ci`, with Lange's adaptive logarithmic barrier."""
    plain = _problem(context, theta, f, grad, dots or LazyDots(), control)
    normals, offsets = np.atleast_2d(shaped(coerce(ui, Double))), as_doubles(ci)
    mu, x = math.copysign(mu, plain.value_scale), as_doubles(theta)
    if (normals @ x <= offsets).any():
        raise RError("initial value is not in the interior of the feasible region")

    def barred(point: Value) -> float:
        y = as_doubles(point)
        slack = normals @ y - offsets
        if (slack < 0).any():
            return math.nan
        barrier = math.fsum(old_slack * np.log(slack) - normals @ y)
        return plain.function(y) - mu * (barrier if math.isfinite(barrier) else -math.inf)

    def barred_gradient(point: Value) -> Array:
        assert plain.derivative is not None
        y = as_doubles(point)
        pull = normals * old_slack[:, None] / (normals @ y - offsets)[:, None] - normals
        return plain.derivative(y) - mu * pull.sum(axis=0)

    method = method or ("BFGS" if grad else "Nelder-Mead")
    slope = grad if method == "SANN" else grad and python_function("gr(theta)", barred_gradient)
    objective, old_slack = python_function("fn(theta)", barred), normals @ x - offsets
    value, penalised, counts = plain.function(x), barred(theta), np.zeros(2)
    outcome: dict[str, Any] = {}
    for done in range(1, rounds + 1):
        old_value, old_penalised, old_slack = (
            value,
            penalised,
            normals @ as_doubles(theta) - offsets,
        )
        fit = invoke(
            "optim", theta, objective, slope, method=method, control=control, hessian=hessian
        )
        penalised = fit.get("value")
        if abs(penalised - old_penalised) < (1e-3 + abs(penalised)) * tolerance:
            break
        theta, counts = fit.get("par"), counts + as_doubles(fit.get("counts"))
        value = plain.function(as_doubles(theta))
        if (value - old_value) * mu > 0:
            change = "increased" if mu > 0 else "decreased"
            outcome = {
                "convergence": 11.0,
                "message": f"Objective function {change} at outer iteration {done}",
            }
            break
    if done == rounds:
        outcome = {
            "convergence": 7.0,
            "message": "Barrier algorithm ran out of iterations and did not converge",
        }
    value = plain.function(as_doubles(fit.get("par")))
    totals = {"value": value, "counts": double(counts, names=["function", "gradient"])}
    return record(
        dict(fit.items())
        | outcome
        | totals
        | {"outer.iterations": done, "barrier.value": penalised - value}
    )


_NLM_ENDINGS = {
    1: "Relative gradient close to zero.\nCurrent iterate is probably solution.",
    2: "Successive iterates within tolerance.\nCurrent iterate is probably solution.",
    3: "Last global step failed to locate a point lower than x.\nEither x is an approximate local "
    "minimum of the function,\nthe function is too non-linear for this algorithm,\n"
    "or steptol is too large.",
    4: "Iteration limit exceeded.  Algorithm failed.",
    5: "Maximum step size exceeded 5 consecutive times.\nEither the function is unbounded below,\n"
    "becomes asymptotic to a finite value\nfrom above in some direction,\nor stepmx is too small.",
}


def _write_iteration(iteration: int, *state: Any) -> None:
    current().write(f"iteration = {iteration}\n")
    for title, value in zip(
        ("Step:", "Parameter:", "Function Value", "Gradient:"), state, strict=True
    ):
        if value is not None:
            current().write(f"{title}\n")
            invoke("print", value)
    current().write("\n")


@builtin(
    """nlm(f, p, ..., hessian = FALSE, typsize = rep(1, length(p)), fscale = 1, print.level = 0,
    ndigit = 12, gradtol = 1e-06, stepmax = max(1000 * sqrt(sum((p/typsize)^2)), 1000),
    steptol = 1e-06, iterlim = 100, check.analyticals = TRUE)"""
)
def nlm(
    context: Context,
    f: Function,
    p: Value,
    dots: LazyDots,
    hessian: bool,
    typical: Value = 1.0,
    typical_value: float = 1.0,
    detail: int = 0,
    digits: int = 12,
    gradient_tolerance: float = 1e-6,
    longest: float | None = None,
    step_tolerance: float = 1e-6,
    iterations: int = 100,
    check: bool = True,
) -> Value:
    """Minimise `f` by a Newton method. Its result may carry "gradient" and "hessian" attributes."""
    start, call = as_doubles(p), caller(f, "f(x, ...)", context.env, dots)
    if not np.isfinite(start).all():
        raise RError("missing value in parameter")
    size, first = len(start), call(Double(start))

    def value(x: Array) -> float:
        result = call(Double(x))
        if not is_numeric(result) or length(result) != 1:
            raise RError("invalid function value in 'nlm' optimizer")
        if not math.isfinite(number := as_number(result)):
            warn(f"{'NA/NaN' if math.isnan(number) else 'Inf'} replaced by maximum positive value")
            return LARGEST
        return number

    def supplied(name: str, *shape: int) -> Any:
        if length(attr(first, name)) != math.prod(shape):
            return None
        return lambda x: as_doubles(attr(call(Double(x)), name)).reshape(shape)

    sizes, slope = np.abs(recycled(as_doubles(typical), size)), supplied("gradient", size)
    longest = longest or max(1000 * float(np.linalg.norm(start / sizes)), 1000)
    limits = sizes, abs(typical_value), digits, gradient_tolerance, longest, step_tolerance
    if check and slope:
        level = value(start)
        rough = Newton(value, None, None, *limits).slope_at(start, level)
        scale = max(abs(level), typical_value) / np.maximum(np.abs(start), sizes)
        if (np.abs(slope(start) - rough) > 0.1 * np.maximum(np.abs(slope(start)), scale)).any():
            raise RError("probable coding error in analytic gradient")
    method = Newton(value, slope, slope and supplied("hessian", size, size), *limits)

    def report(iteration: int, *state: Any) -> None:
        if detail > 1 or not iteration:
            _write_iteration(iteration, *state)

    found, gradient = method.minimise(start, iterations, report if detail else None)
    if detail:
        _write_iteration(found.evaluations, None, found.point, found.value, gradient)
        current().write(f"{_NLM_ENDINGS[found.status]}\n\n")
    fields = {"minimum": found.value, "estimate": found.point, "gradient": gradient}
    if hessian:
        fields["hessian"] = method.differenced_hessian(found.point, found.value)
    return record(fields | {"code": found.status, "iterations": found.evaluations})
