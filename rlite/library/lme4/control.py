"""How a mixed model is searched for, and how the data and the result are checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Unsupported, builtin, closure, invoke
from rlite.library.stats.models.linear import NO_DOTS
from rlite.numerics.mixed_search import SETTINGS, Found, Objective, Search
from rlite.toolkit.fit_checks import as_dots, own
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    Environment,
    Foreign,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_string,
    as_strings,
    character,
    double,
    inherits,
    is_character,
    length,
    make_list,
    record,
    unsupported,
    warn,
)

_ALGORITHMS = ("BOBYQA", "COBYLA", "NELDERMEAD", "SBPLX", "PRAXIS", "NEWUOA_BOUND")
_VERBOSITY = ("verbose", "iprint", "print_level")
_WITHOUT_EFFECT = ("FtolAbs", "FtolRel")  # lme4's simplex does not stop by them either


@builtin(".makeCC(action, tol, relTol, ...)")
def convergence_check(
    action: str,
    tolerance: float | None = None,
    _relative: Unsupported = None,
    _dots: Unsupported = None,
) -> Value:
    """Say what a check of convergence does ("ignore", "message", "warning" or "stop"), and when."""
    if action not in ("ignore", "message", "warning", "stop"):
        raise RError("invalid control level")
    return record({"action": action, "tol": tolerance})


@builtin(
    """lmerControl(optimizer = "nloptwrap", restart_edge = TRUE, boundary.tol = 1e-05,
    calc.derivs = NULL, use.last.params = FALSE, sparseX = FALSE, standardize.X = FALSE, autoscale = NULL,
    check.nobs.vs.rankZ = "ignore", check.nobs.vs.nlev = "stop", check.nlev.gtreq.5 = "ignore",
    check.nlev.gtr.1 = "stop", check.nobs.vs.nRE = "stop",
    check.rankX = c("message+drop.cols", "silent.drop.cols", "warn+drop.cols", "stop.deficient"),
    check.scaleX = c("warning", "stop", "ignore"), check.formula.LHS = "stop",
    check.conv.nobsmax = 10000, check.conv.nparmax = 10, check.conv.grad = "warning",
    check.conv.singular = "message", check.conv.hess = "warning", optCtrl = list())"""
)
def lmer_control(
    optimizer: Value,
    restart: bool,
    edge: float,
    derivatives: bool | None,
    _last: Unsupported,
    _sparse: Unsupported,
    _standard: Unsupported,
    _scaled: Unsupported,
    _rank: Unsupported,
    levels: str,
    five: str,
    single: str,
    effects: str,
    aliasing: Choice,
    scales: Choice,
    _response: Unsupported,
    most_rows: float,
    most_parameters: float,
    gradient: Value,
    singular: Value,
    hessian: Value,
    settings: List,
) -> Value:
    """Choose the search of `lmer`, with its settings in `optCtrl`, and what its checks do.

    `optimizer` is "nloptwrap", "bobyqa", "Nelder_Mead", "nlminbwrap" or a function like those.
    """

    def check(given: Value, tolerance: float, **more: Value) -> Value:
        parts = dict(given.items()) if isinstance(given, List) else {"action": given}
        action: Any = convergence_check(
            as_string(parts.get("action")), as_number(parts.get("tol") or tolerance)
        )
        return record(dict(action.items()) | more)

    return record({
        "optimizer": optimizer, "restart_edge": restart, "boundary.tol": edge, "calc.derivs": derivatives,
        "use.last.params": False,
        "checkControl": record({
            "autoscale": None, "check.nobs.vs.rankZ": "ignore", "check.nobs.vs.nlev": levels,
            "check.nlev.gtreq.5": five, "check.nlev.gtr.1": single, "check.nobs.vs.nRE": effects,
            "check.rankX": aliasing, "check.scaleX": scales, "check.formula.LHS": "stop",
        }),
        "checkConv": record({
            "check.conv.nobsmax": most_rows, "check.conv.nparmax": most_parameters,
            "check.conv.grad": check(gradient, 2e-3, relTol=None),
            "check.conv.singular": check(singular, 1e-4), "check.conv.hess": check(hessian, 1e-6),
        }),
        "optCtrl": settings,
    }, ["lmerControl", "merControl"])  # fmt: skip


@builtin(
    """glmerControl(optimizer = c("bobyqa", "Nelder_Mead"), restart_edge = FALSE, ...,
    check.conv.nparmax = 20, tolPwrss = 1e-07, compDev = TRUE, nAGQ0initStep = TRUE,
    check.response.not.const = "stop")"""
)
def glmer_control(
    optimizer: Value,
    restart: bool,
    dots: Dots,
    most: float,
    tolerance: float,
    _compiled: Unsupported,
    rough_first: bool,
    constant: str,
) -> Value:
    """Like `lmerControl`, for `glmer`: the first `optimizer` finds a start, and the last the fit."""
    if length(optimizer) == 1:
        optimizer = invoke("c", optimizer, optimizer)
    fields = dict(
        invoke(
            own("lme4", "lmerControl"), optimizer, restart, dots, check_conv_nparmax=most
        ).items()
    )
    fields["checkControl"] = record(
        dict(fields["checkControl"].items()) | {"check.response.not.const": constant}
    )
    more = {"tolPwrss": tolerance, "compDev": True, "nAGQ0initStep": rough_first}
    return record(fields | more, ["glmerControl", "merControl"])


def report(action: str, text: str) -> bool:
    """Say something as strongly as a check asks, and tell whether it was said."""
    if action == "stop":
        raise RError(text)
    if action.startswith("warn"):
        warn(text)
    elif action.startswith("message"):
        invoke("message", text)
    return action.startswith(("warn", "message"))


@builtin(".deviance(handle, parameters)")
def held_deviance(handle: Value, parameters: Value) -> Value:
    """Evaluate the criterion that a search was given."""
    if not (isinstance(handle, Foreign) and isinstance(handle.target, tuple)):
        raise RError("the deviance function is no longer valid")
    f, size = handle.target
    if length(parameters) != size:
        raise RError("theta size mismatch")
    return float(f(np.array(as_doubles(parameters))))


def as_function(f: Objective, size: int) -> Value:
    return closure("function(theta) lme4:::.deviance(handle, theta)", handle=Foreign((f, size)))


def _settings(name: str, given: List) -> dict[str, Any]:
    found: dict[Any, Any] = {}
    for key, value in given.items():
        if key in _VERBOSITY:
            continue
        if key in SETTINGS[name]:
            found[key] = (
                as_string(value)
                if key == "algorithm"
                else as_doubles(value)
                if key in ("xst", "xt")
                else as_number(value)
            )
        elif any(key in each for each in SETTINGS.values()):
            warn(f"unused control arguments ignored: {key}")
        elif key not in _WITHOUT_EFFECT:
            unsupported(f"the setting '{key}' of {name}")
    if found.get("algorithm", "BOBYQA").removeprefix("NLOPT_LN_") not in _ALGORITHMS:
        unsupported(f'algorithm = "{found["algorithm"]}"')
    if not all(np.all(value >= 0) for key, value in found.items() if key != "algorithm"):
        raise RError("the settings of an optimizer must not be negative")
    return found


def _watcher(name: str, level: int) -> Callable[[int, Array, float], None] | None:
    """What prints a search: NLopt's at each step, and the best so far of the others now and then."""
    period, best = {1: 20, 2: 10}.get(level, 1), (np.inf, np.zeros(0))

    def watch(count: int, point: Array, value: float) -> None:
        nonlocal best
        if name == "nloptwrap":
            write(f"iteration: {count}\n\tf(x) = {value:.6f}\n")
        elif count % period == 0:
            texts = [f"{each:g}" for each in best[1]]
            row = " ".join(text.rjust(max(map(len, texts))) for text in texts)
            write(
                f"({'NM' if name == 'Nelder_Mead' else name}) {count}: f = {best[0]:g} at {row}\n"
            )
        if count == 1 or value < best[0]:
            best = value, point.copy()

    return watch if level > 0 else None


def _search_of(name: str, settings: List, verbose: int = 0) -> Search:
    level = max(as_int(settings.get(key) or verbose) for key in _VERBOSITY)
    return Search(name, _settings(name, settings), _watcher(name, level))


@builtin("Nelder_Mead(fn, par, lower = -Inf, upper = Inf, control = list())")
def nelder_mead(f: Function, start: Value, lower: Value, upper: Value, control: List) -> Value:
    """Minimise a function within bounds, by the simplex search that `glmer` ends with."""
    point, search = as_doubles(start), _search_of("Nelder_Mead", control)
    limits = [np.resize(as_doubles(each), len(point)) for each in (lower, upper)]
    if not ((limits[0] <= point) & (point <= limits[1])).all():
        raise RError("initial x is not a feasible point")
    found = search(lambda x: as_number(invoke(f, x.copy())), point, *limits)
    if found.code:
        warn(found.message)
    return record({
        "fval": found.value, "par": found.point, "convergence": 0.0, "NM.result": found.code or 3,
        "message": found.message or "parameter values converged to within tolerance",
        "control": control, "feval": float(found.evaluations),
    })  # fmt: skip


@builtin("nlminbwrap(par, fn, lower, upper, control = list(), ...)")
def by_nlminb(
    start: Value, f: Function, lower: Value, upper: Value, control: Value, dots: Dots = NO_DOTS
) -> Value:
    """Minimise by `nlminb`, as an `optimizer` of mixed models."""
    found = invoke("nlminb", start, f, dots, lower=lower, upper=upper, control=control)
    return record(
        {
            "par": found.get("par"),
            "fval": found.get("objective"),
            "conv": found.get("convergence"),
            "message": found.get("message"),
        }
    )


class Control:
    """Reads the result of `lmerControl` or `glmerControl`."""

    def __init__(
        self, given: List | None, generalised: bool, env: Environment, verbose: int = 0
    ) -> None:
        maker = "glmerControl" if generalised else "lmerControl"
        if given is not None and inherits(given, "merControl") and not inherits(given, maker):
            warn(f"please use {maker}() instead of the other control function")
            given = List([given.get("optCtrl")], {"names": character(["optCtrl"])})
        if given is None or not inherits(given, maker):
            given = invoke(own("lme4", maker), as_dots(given or List([])))
        self.value: List = given
        chosen = given.get("optimizer")
        chosen = (
            [chosen]
            if isinstance(chosen, Function)
            else list(chosen.data if isinstance(chosen, List) else as_strings(chosen))
        )
        if not chosen:
            raise RError("couldn't find optimizer function")
        self.name = as_string(chosen[-1]) if is_character(chosen[-1]) else "user function"
        self.first, self.last = (
            self._search(each, env, verbose) for each in (chosen[0], chosen[-1])
        )
        self.edge, self.restarts = (
            as_number(given.get("boundary.tol")),
            as_flag(given.get("restart_edge")),
        )
        self.tolerance = as_number(given.get("tolPwrss") or 1e-7)

    def _search(self, chosen: Value, env: Environment, verbose: int) -> Callable[..., Found]:
        name, settings = (
            as_string(chosen) if is_character(chosen) else "",
            self.value.get("optCtrl"),
        )
        if name in SETTINGS:
            return _search_of(name, settings, verbose)
        if verbose:
            unsupported("'verbose' with this optimizer")
        if name == "optimx":
            unsupported('optimizer = "optimx"')
        function = invoke("get0", name, env, "function") if name else chosen
        if not isinstance(function, Function):
            raise RError(f"couldn't find optimizer function {name}")

        def search(f: Objective, start: Array, lower: Array, **_hints: Any) -> Found:
            limits = {"lower": lower, "upper": np.full(len(start), np.inf)}
            found = invoke(
                function, fn=as_function(f, len(start)), par=start, control=settings, **limits
            )
            if not isinstance(found, List) or length(found.get("par")) != len(start):
                raise RError("the optimizer must return a list with 'par'")
            point, code = (
                as_doubles(found.get("par")),
                found.get("conv") or found.get("convergence") or 0,
            )
            return Found(
                point,
                f(point),
                int(np.nan_to_num(as_doubles(found.get("feval"))).sum()),
                as_int(code),
                as_string(found.get("message") or ""),
            )

        return search

    def action(self, name: str) -> str:
        return as_string(self.value.get("checkControl").get(f"check.{name}") or "ignore")

    def _check(self, name: str) -> tuple[str, float]:
        check = self.value.get("checkConv").get(f"check.conv.{name}")
        return as_string(check.get("action")), as_number(check.get("tol"))

    def wants_derivatives(self, rows: int, parameters: int) -> bool:
        if (wanted := self.value.get("calc.derivs")) is not None:
            return as_flag(wanted)
        most = self.value.get("checkConv").data
        return rows < as_number(most[0]) and parameters < as_number(most[1])

    def _doubts(self, gradient: Array, hessian: Array) -> list[tuple[str, list[str]]]:
        (action, tolerance), found = self._check("grad"), []
        try:
            scaled = np.linalg.solve(np.linalg.cholesky(hessian).T, gradient)
        except np.linalg.LinAlgError:
            found.append((action, ["unable to evaluate scaled gradient"]))
        else:
            if (slope := np.minimum(np.abs(scaled), np.abs(gradient)).max()) > tolerance:
                found.append((action, [
                    f"Model failed to converge with max|grad| = {slope:g} "
                    f"(tol = {tolerance:g}, component 1)\n"
                    "  See ?lme4::convergence and ?lme4::troubleshooting."
                ]))  # fmt: skip
        (action, tolerance), values = (
            self._check("hess"),
            np.linalg.eigvalsh(np.nan_to_num(hessian)),
        )
        if negative := (values < -tolerance).sum():
            texts = [
                f"Model failed to converge: degenerate  Hessian with {negative} negative eigenvalues"
            ]
        elif values[0] < tolerance:
            texts = [" Hessian is numerically singular: parameters are not uniquely determined"]
        else:
            flaws = {
                "very large eigenvalue": values[-1] * tolerance > 1,
                "large eigenvalue ratio": values[0] / values[-1] < tolerance,
            }
            texts = [
                f"Model is nearly unidentifiable: {flaw}\n - Rescale variables?"
                for flaw, seen in flaws.items()
                if seen
            ]
        return [*found, (action, texts)]

    def judged(self, found: Found, variances: Array, slopes: tuple[Array, Array] | None) -> Value:
        """Report on where a search ended, and give the fit's `optinfo`."""
        if found.code:
            warn(f"convergence code {found.code} from {self.name}: {found.message}")
        action, tolerance = self._check("singular")
        doubts = [(action, ["boundary (singular) fit: see help('isSingular')"])]
        if variances.min() >= tolerance:
            doubts = self._doubts(*slopes) if slopes else []
        notes = [
            text
            for action, texts in doubts
            if texts and report(action, ";".join(texts))
            for text in texts
        ]
        return record(
            {
                "optimizer": self.name,
                "control": self.value.get("optCtrl"),
                "derivs": slopes and record({"gradient": slopes[0], "Hessian": slopes[1]}),
                "conv": record(
                    {
                        "opt": float(found.code),
                        "lme4": record({"messages": character(notes)}) if notes else make_list([]),
                    }
                ),
                "feval": found.evaluations,
                "message": found.message,
                "warnings": make_list(
                    [found.message] * bool(found.code and self.name != "nloptwrap")
                ),
                "val": double(found.point),
            }
        )
