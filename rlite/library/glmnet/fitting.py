"""`glmnet`: its arguments, and the fit that it returns."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    apply_function,
    builtin,
    current,
    invoke,
)
from rlite.library.glmnet.settings import Defaults, check_settings
from rlite.library.Matrix.storage import plain, sparse
from rlite.library.stats.models.families import Family, as_family
from rlite.numerics import elastic_net
from rlite.numerics.elastic_net import Path, Settings, Unfittable
from rlite.numerics.family_net import FamilyNet
from rlite.numerics.grouped_net import GroupedMultinomial, MultiResponse
from rlite.numerics.multinomial_net import Multinomial
from rlite.numerics.survival.cox_net import CoxNet
from rlite.numerics.threads import one_blas_thread
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.shapes import column_labels, frame_as_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Attrs,
    Call,
    Double,
    Foreign,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_strings,
    attr,
    character,
    coerce,
    dim_of,
    dimnames_of,
    double,
    is_character,
    is_data_frame,
    levels_of,
    make_list,
    match_choice,
    matrix,
    old_class,
    record,
    recycled,
    shaped,
    unsupported,
    warn,
)

WORTH_THREADS = 50_000  # cells of x
FAMILIES = {
    "gaussian": "elnet",
    "binomial": "lognet",
    "poisson": "fishnet",
    "multinomial": "multnet",
    "cox": "coxnet",
    "mgaussian": "mrelnet",
    "GLM": "glmnetfit",
}
_CHECK_ONLY: Attrs = {"check.only": True}  # marks the call by which cv.glmnet has arguments checked


@dataclass
class Task:
    """The checked arguments of a fit."""

    family: str
    x: Array
    y: Array
    weights: Array
    offset: Array | None
    settings: Callable[[int], Settings]  # for so many rows
    names: Any
    classes: list[str] | None  # or the names of several responses
    efron: bool = False
    scale_responses: bool = False
    model: Family | None = None  # for the family "GLM"
    grouped: bool = False

    def offsets(self) -> Array:
        return np.zeros(len(self.y)) if self.offset is None else self.offset

    def path(self, kept: Array | None = None) -> Path:
        rows = slice(None) if kept is None else kept
        x, y = self.x if kept is None else self.x.T.take(kept, axis=1).T, self.y[rows]
        given = x, y, self.weights[rows], self.offsets()[rows], self.settings(len(y))
        with one_blas_thread(x.size > WORTH_THREADS):
            if model := self.model:
                return FamilyNet(model.name, model.link, model.distribution, *given).path()
            if self.family == "multinomial":
                return (GroupedMultinomial if self.grouped else Multinomial)(
                    *given[:3], given[4]
                ).path()
            if self.family == "mgaussian":
                return MultiResponse(*given[:3], given[4], self.scale_responses).path()
            if self.family == "cox":
                return CoxNet(*given, self.efron).path()
            return elastic_net.fit_path(self.family, *given)

    def relaxed(self, path: Path, kept: Array | None = None, most: float | None = None) -> Path:
        """The steps with at most `most` variables, fitted again with no penalty."""
        used = (path.slopes != 0).reshape(len(path.slopes), -1, len(path.lambdas)).any(1)
        rows = len(self.y if kept is None else kept)
        steps = np.flatnonzero(used.sum(0) <= (rows - 3 if most is None else most))
        intercepts, slopes, explained = (
            each[..., steps] for each in (path.intercepts, path.slopes, path.explained)
        )
        usual = self.settings(rows)
        sets, which = np.unique(used[:, steps], axis=1, return_inverse=True)
        for at, chosen in enumerate(sets.T):
            if not chosen.any():
                continue
            settings = dataclasses.replace(
                usual, lambdas=np.zeros(1), count=1, penalty=np.where(chosen, 1.0, np.inf)
            )
            free = dataclasses.replace(self, settings=lambda _, own=settings: own).path(kept)  # type: ignore[misc]
            if free.failure:
                raise RError("a fit without a penalty did not converge; lower 'maxp'")
            intercepts[..., which == at], slopes[..., which == at] = free.intercepts, free.slopes
            explained[which == at] = free.explained
        return path._replace(
            intercepts=intercepts, slopes=slopes, lambdas=path.lambdas[steps], explained=explained
        )

    def with_relaxed(self, fit: List, path: Path, most: float | None) -> List:
        free = self.as_fit(self.relaxed(path, None, most), fit.get("call"))
        return record({**dict(fit.items()), "relaxed": free}, ["relaxed", *old_class(fit)])

    def as_fit(self, path: Path, call: Call) -> List:
        steps = [f"s{step}" for step in range(len(path.lambdas))]
        names = self.names or numbered(len(path.slopes), "V")
        used = path.slopes != 0
        if path.slopes.ndim == 3:
            tables = [
                sparse(matrix(each + 0.0, names, steps)) for each in path.slopes.swapaxes(0, 1)
            ]
            coefficients: dict[str, Any] = {
                "a0": matrix(path.intercepts, self.classes, steps),
                "beta": make_list(tables, names=self.classes),
                "dfmat": matrix(used.sum(0), self.classes, steps),
            }
            used = used.any(1)
        else:
            coefficients = {
                "a0": None if self.family == "cox" else double(path.intercepts, names=steps),
                "beta": sparse(matrix(path.slopes + 0.0, names, steps)),
            }
        fields = coefficients | {
            "df": used.sum(0),
            "dim": np.array(used.shape),
            "lambda": path.lambdas,
            "dev.ratio": path.explained,
            "nulldev": path.null_deviance,
            "npasses": path.passes,
            "jerr": path.failure,
            "offset": self.offset is not None,
            **(
                {"classnames": character(self.classes or [])}
                if self.family.endswith("nomial")
                else {}
            ),
            "call": call,
            **({"family": self.model.object} if self.model else {}),
            "nobs": len(self.y),
        }
        return record(fields, [FAMILIES[self.family], "glmnet"])


def checked(fit: Callable[[], list[Path]]) -> list[Path]:
    """Run some fits, and report in R's way on any that failed."""
    try:
        paths = fit()
    except Unfittable as error:
        raise RError(str(error)) from None
    for path in (path for path in paths if path.failure):
        step = -path.failure % 10000
        cause = (
            "Number of nonzero coefficients along the path exceeds pmax"
            if path.failure < -10000
            else "Convergence not reached after maxit iterations"
        )
        if step == 1:
            raise RError(f"{cause} at the first lambda value")
        warn(f"{cause} at {step}th lambda value; solutions for larger lambdas returned")
    return paths


def _predictors(x: Value) -> tuple[Array, Any]:
    x = invoke("data.matrix", x) if is_data_frame(x) else plain(x)
    if len(dim_of(x) or ()) != 2 or (dim_of(x) or ())[1] < 2:
        raise RError("x should be a matrix with 2 or more columns")
    values = numeric_matrix(x, "x")
    if not np.isfinite(np.ones(len(values)) @ values).all():
        if np.isnan(values).any():
            raise RError("x has missing values; consider using makeX() to impute them")
        raise RError("x has infinite values")
    return values, dimnames_of(x)[1]


def binomial_response(y: Value) -> tuple[Array, Array | float, list[str]]:
    """The share of the second class, the number of trials, and the classes' names."""
    if (dim_of(y) or (0, 1))[1:] == (2,):
        counts, names = numeric_matrix(y, "y"), dimnames_of(y)[1]
        return (
            counts[:, 1] / counts.sum(1),
            counts.sum(1),
            names.data.tolist() if names else ["1", "2"],
        )
    codes, classes = _classes(y)
    if len(classes) > 2:
        raise RError("More than two classes; use multinomial family instead in call to glmnet")
    return np.where(codes > 0, codes - 1.0, np.nan), 1.0, classes


def multinomial_response(y: Value) -> tuple[Array, Array | float, list[str]]:
    """Each class's share, the number of trials, and the classes' names."""
    if (dim_of(y) or (0, 1))[1:] > (1,):
        counts = numeric_matrix(y, "y")
        names = as_strings(dimnames_of(y)[1]) or numbered(counts.shape[1])
        return counts / counts.sum(1, keepdims=True), counts.sum(1), names
    codes, classes = _classes(y)
    return (
        np.where(codes[:, None] > 0, codes[:, None] == np.arange(1, len(classes) + 1), np.nan),
        1.0,
        classes,
    )


def several_responses(y: Value) -> tuple[Array, float, list[str]]:
    values = numeric_matrix(y, "y")
    return values, 1.0, as_strings(column_labels(y)) or numbered(values.shape[1], "y")


def survival_response(y: Value) -> tuple[Array, float, None]:
    """The times, the status and the zero-based stratum."""
    names = as_strings(column_labels(y))
    wanted = ["start", "stop", "status"] if "start" in names else ["time", "status"]
    if not set(wanted) <= set(names):
        raise RError(
            "Cox model requires a matrix with columns 'time' (>0) and 'status' (binary) "
            "as a response; a 'Surv' object suffices"
        )
    table = shaped(coerce(y, Double))[:, [names.index(name) for name in wanted]]
    if (table[:, -2] <= 0).any():
        raise RError("Non-positive event times encountered; not permitted for Cox family")
    strata = as_integers(invoke("factor", attr(y, "strata") or 1)) - 1
    return np.column_stack([table, np.resize(strata, len(table))]), 1.0, None


READERS: dict[str, Callable[[Value], tuple[Array, Any, Any]]] = {
    "binomial": binomial_response,
    "multinomial": multinomial_response,
    "mgaussian": several_responses,
    "cox": survival_response,
}


def _classes(y: Value) -> tuple[Array, list[str]]:
    groups = invoke("as.factor", y)
    codes, classes = as_integers(groups), levels_of(groups)
    fewest = np.bincount(codes[codes > 0], minlength=max(len(classes), 2) + 1)[1:].min()
    if fewest <= 1:
        raise RError("one multinomial or binomial class has 1 or 0 observations; not allowed")
    if fewest < 8:
        warn("one multinomial or binomial class has fewer than 8  observations; dangerous ground")
    return codes, classes


def _for_each_row(values: Array, name: str, rows: int) -> Array:
    if len(values) != rows:
        raise RError(
            f"number of {name} ({len(values)}) not equal to the number of rows of x ({rows})"
        )
    if not np.isfinite(values).all():
        raise RError(f"{name.split()[-1]} has missing or infinite values")
    return values


@builtin(
    """glmnet(x, y, family = c("gaussian", "binomial", "poisson", "multinomial", "cox",
    "mgaussian"), weights = NULL, offset = NULL, alpha = 1, nlambda = 100, lambda.min.ratio = NULL,
    lambda = NULL, standardize = TRUE, intercept = TRUE, thresh = 1e-07, dfmax = NULL, pmax = NULL,
    exclude = NULL, penalty.factor = 1, lower.limits = -Inf, upper.limits = Inf, maxit = 1e+05,
    type.gaussian = NULL, type.logistic = c("Newton", "modified.Newton"),
    standardize.response = FALSE, type.multinomial = c("ungrouped", "grouped"), relax = FALSE,
    trace.it = 0, cox.ties = c("breslow", "efron"), control = list(), ...)"""
)
def glmnet(
    context: Context,
    x: Value,
    y: Value,
    family: Value,
    weights: Value,
    offset: Value,
    alpha: float,
    count: int,
    ratio: float | None,
    lambdas: Value,
    standardize: bool,
    intercept: bool,
    threshold: float,
    most_nonzero: Value,
    most_active: Value,
    exclude: Value,
    penalty: Value,
    lower: Value,
    upper: Value,
    most_passes: float,
    gaussian_type: Value,
    logistic_type: Choice,
    scale_responses: bool,
    multinomial_type: Choice,
    relax: bool,
    _trace: Ignored,
    ties: Choice,
    control: List,
    dots: LazyDots,
) -> Value:
    """Fit a lasso (`alpha = 1`), ridge (`alpha = 0`) or elastic-net model for a range of penalties.

    `x` is a numeric matrix, and `family` is "gaussian", "binomial", "multinomial", "poisson",
    "cox" (for a `Surv` response), "mgaussian" (for a matrix of responses) or a family of `glm`.
    `coef` and `predict` give the model for any penalty `s`; `cv.glmnet` chooses one.

    > fit <- glmnet::glmnet(as.matrix(mtcars[c("wt", "drat")]), mtcars$mpg)
    > round(coef(fit, s = 2)[, 1], 2)
    (Intercept)          wt        drat
          30.60       -3.27        0.00
    """
    model = None if is_character(family) else Family(as_family(family, context.env))
    name = "GLM" if model else match_choice(family, list(FAMILIES)[:-1])
    control = record(current().state(Defaults) | dict(control.items()))
    values, names = _predictors(x)
    rows, size = values.shape
    y = frame_as_matrix(y)
    read = READERS.get(name)
    response, trials, classes = read(y) if read else (as_doubles(y), 1.0, None)
    if model:
        start = model.start(y, np.ones(rows), dict.fromkeys(("start", "etastart", "mustart"), 1.0))
        response, trials = start.y, start.weights
    if name == "multinomial" and offset is not None:
        unsupported('an offset with family = "multinomial"')
    _for_each_row(response, "observations in y", rows)
    if name == "poisson" and (response < 0).any():
        raise RError("negative responses encountered;  not permitted for Poisson family")
    prior = (
        np.ones(rows)
        if weights is None
        else _for_each_row(as_doubles(weights), "elements in weights", rows)
    )
    shift = (
        None if offset is None else _for_each_row(as_doubles(offset), "elements in offset", rows)
    )
    if not 0 <= alpha <= 1:
        warn("alpha >1; set to 1" if alpha > 1 else "alpha<0; set to 0")
    grid = None if lambdas is None else np.sort(as_doubles(lambdas))[::-1]
    if grid is not None and not (grid >= 0).all():
        raise RError("lambdas should be non-negative")
    if ratio is not None and ratio >= 1:
        raise RError("lambda.min.ratio should be less than 1")
    factors, lowest, highest = (_for_each_column(each, size) for each in (penalty, lower, upper))
    if (lowest > 0).any() or (highest < 0).any():
        raise RError("Lower limits should be non-positive, and upper limits non-negative")
    if name == "mgaussian" and (offset is not None or np.isfinite([lowest, highest]).any()):
        unsupported('an offset or limits with family = "mgaussian"')
    if (
        multinomial_type == "grouped"
        and name == "multinomial"
        and np.isfinite([lowest, highest]).any()
    ):
        unsupported('limits with type.multinomial = "grouped"')
    if isinstance(exclude, Function):
        if context.call.attrs is _CHECK_ONLY:
            unsupported("a function as 'exclude' in cross-validation")
        exclude = invoke(exclude, x=x, y=y, weights=prior)
    factors[as_integers(exclude) - 1] = np.inf
    nonzero = as_int(control.get("dfmax", most_nonzero) or size + 1)
    bounded = (lowest == 0).any() or (highest == 0).any()

    def settings(rows: int) -> Settings:
        return Settings(
            alpha=min(max(alpha, 0.0), 1.0),
            penalty=factors,
            lower=lowest,
            upper=highest,
            lambdas=grid,
            count=count if grid is None else len(grid),
            ratio=(0.01 if rows < size else 1e-4) if ratio is None else ratio,
            standardize=standardize,
            intercept=intercept or name == "cox",  # which only centres the columns
            covariance=size < 500
            if gaussian_type is None
            else match_choice(gaussian_type, ["covariance", "naive"]) == "covariance",
            exact_curvature=name != "binomial" or logistic_type == "Newton",
            threshold=as_number(
                threshold if context.supplied("thresh") else control.get("thresh", threshold)
            ),
            most_passes=as_int(
                most_passes if context.supplied("maxit") else control.get("maxit", most_passes)
            ),
            most_nonzero=nonzero,
            most_active=as_int(control.get("pmax", most_active) or 2 * nonzero + 20),
            least_gain=0.0 if bounded else as_number(control.get("fdev", 1e-5)),
            most_explained=as_number(control.get("devmax", 0.999)),
            least_steps=max(as_int(control.get("mnlam", 5)), 2),
        )

    check_settings(control)
    task = Task(
        name,
        values,
        response,
        prior * trials,
        shift,
        settings,
        names,
        classes,
        ties == "efron",
        scale_responses,
        model,
        multinomial_type == "grouped",
    )
    if context.call.attrs is _CHECK_ONLY:
        return Foreign(task)
    path = checked(lambda: [task.path()])[0]
    fit = task.as_fit(path, context.matched_call())
    return task.with_relaxed(fit, path, most_relaxed(dots)) if relax else fit


def most_relaxed(dots: LazyDots) -> float | None:
    if as_flag(dots.get("path", False)):
        unsupported("path = TRUE in a relaxed fit")
    return None if dots.get("maxp") is None else as_number(dots.get("maxp"))


def _for_each_column(values: Value, size: int) -> Array:
    numbers = as_doubles(values)
    if len(numbers) not in (1, size):
        raise RError("penalty.factor and the limits need one value, or one for each column of x")
    return recycled(numbers, size).copy()


def task_from(call: Call, args: list[Any]) -> Task:
    """Check the arguments of a call to `glmnet`, without fitting."""
    marked = Call(call.fn, call.args, call.names, _CHECK_ONLY)
    return apply_function("glmnet::glmnet", args, call.names, call=marked).target
