"""What differs between trees for numbers, classes, rates and survival times."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.numerics.trees.cart import COUNTS, VALUE, Response
from rlite.numerics.trees.splits import ENTROPY, GINI, RATES, SQUARES
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    attr,
    character,
    double,
    inherits,
    integer,
    is_character,
    is_factor,
    is_matrix,
    length,
    matrix,
    record,
    shaped,
    unsupported,
)

_MOST_INTERVALS = 1000


class Method:
    """Least squares. `y` and `parms` are as the fit shows them."""

    name, classes, parms = "anova", None, None
    y: Value
    response: Response

    def __init__(self, y: Value, w: Array, offset: Value, _given: Value) -> None:
        if is_matrix(y) and shaped(y).shape[1] > 1:
            raise RError('method "anova" needs a single response')
        self.y = y if offset is None else invoke("-", y, offset)
        target = _finite(as_doubles(self.y))
        self.response = Response(target, w, target - target.mean(), w, SQUARES, 0)

    def parameters(self, _rows: Any) -> Array:
        """What the nodes of a tree on these rows are evaluated with."""
        return np.zeros(0)

    def errors(self, rows: Array, values: Array) -> Array:
        return (self.response.y[rows, None] - values) ** 2

    def described(self, nodes: Array) -> Array:
        """What each node predicts, in the first column, and what else is known of it."""
        return nodes[:, VALUE, None]


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise RError("the response has missing or infinite values")
    return np.array(values)


def _matched(given: Value, names: tuple[str, ...]) -> dict[str, Any]:
    parts = {}
    for name, value in invoke("as.list", given).items():
        if not (full := [known for known in names if name and known.startswith(name)]):
            raise RError(f"'parms' component not matched: {name}")
        parts[full[0]] = value
    return parts


def _choice(given: Value, names: tuple[str, str], message: str) -> int:
    """The first or the second, by name or by number."""
    if is_character(given):
        given = next((at + 1 for at in range(2) if names[at].startswith(as_string(given))), 0)
    if as_number(given) not in (1, 2):
        raise RError(message)
    return int(as_number(given))


def _class_parameters(given: Value, y: Array, w: Array, classes: int) -> tuple[Array, Array, int]:
    parts = _matched(given, ("prior", "loss", "split"))
    weights = double([as_number(invoke("sum", w[y == each])) for each in range(classes)])
    prior, loss = as_doubles(weights) / as_number(invoke("sum", weights)), 1 - np.eye(classes)
    if parts.get("prior") is not None:
        prior = as_doubles(parts["prior"])
        if len(prior) != classes:
            raise RError("Wrong length for priors")
        if not abs(prior.sum() - 1) < 1e-8 or (prior < 0).any():
            raise RError("Priors must sum to 1")
    if parts.get("loss") is not None:
        if length(parts["loss"]) != classes**2:
            raise RError("Wrong length for loss matrix")
        loss = as_doubles(parts["loss"]).reshape(classes, classes, order="F")
        if np.diag(loss).any():
            raise RError("Loss matrix must have zero on diagonals")
        if not (loss >= 0).all() or not loss.sum(1).all():
            raise RError("Loss matrix cannot have negative elements or a row of zeros")
    rule = _choice(parts.get("split", 1), ("gini", "information"), "Invalid splitting rule")
    return prior, loss, GINI if rule == 1 else ENTROPY


class Classes(Method):
    """`loss[i, j]` is the cost of calling class i class j."""

    name = "class"

    def __init__(self, y: Value, w: Array, _offset: Value, given: Value) -> None:
        y = invoke("as.factor", y)
        self.classes, self.y = attr(y, "levels"), integer(as_integers(y))
        target = _finite(as_doubles(self.y)) - 1
        if len(target) != len(w):
            raise RError('method "class" needs a single response')
        count = int(target.max()) + 1
        self._prior, loss, criterion = _class_parameters(given, target, w, count)
        labels = {"dim": integer([count]), "dimnames": List([character(numbered(count))])}
        shown = {
            "prior": double(self._prior, labels),
            "loss": matrix(loss),
            "split": float(criterion),
        }
        self.parms: Any = record(shown)
        shares = np.bincount(target.astype(int), w, count) / w.cumsum()[-1]
        shares[shares == 0] = np.inf
        self._loss = loss * (self._prior / shares)[:, None]
        # The original reads the matrix the other way round when it cross-validates.
        self._held_out_loss = loss.T * (self._prior / shares)[:, None]
        # Priors that make impurity reflect the losses. The order of the sums decides ties.
        parts = self._prior[:, None] * loss
        scale = w * (parts.cumsum(1)[:, -1] / (parts.cumsum()[-1] * shares))[target.astype(int)]
        self.response = Response(target, w, target, scale, criterion, count)

    def parameters(self, _rows: Any) -> Array:
        return self._loss.flatten()

    def errors(self, rows: Array, values: Array) -> Array:
        return self._held_out_loss[self.response.y[rows, None].astype(int), values.astype(int)]

    def described(self, nodes: Array) -> Array:
        counts = nodes[:, COUNTS:]
        weights = counts @ (self._prior / np.where(counts[0] > 0, counts[0] / counts[0].sum(), 1))
        # For the probabilities, GNU R counts a class that weighs less than one as one.
        odds = counts * (self._prior / np.maximum(counts[0], 1))
        totals = as_doubles(invoke("rowSums", matrix(odds)))
        return np.column_stack(
            [nodes[:, VALUE] + 1, counts, odds / totals[:, None], weights / weights[0]]
        )


class Rates(Method):
    """Poisson events in known times. Each node's rate shrinks towards that of all the rows."""

    name = "poisson"

    def __init__(self, y: Value, w: Array, offset: Value, given: Value) -> None:
        time, events = self._exposure(_finite(as_doubles(y)).reshape(-1, len(w)), y, offset)
        if (time <= 0).any():
            raise RError("Observation time must be > 0")
        if (events < 0).any() or not events.any():
            raise RError("Number of events must be >= 0, and not all 0")
        parts = _matched(given, ("method", "shrink"))
        self._error = _choice(
            parts.get("method", 1), ("deviance", "sqrt"), "Invalid error method for Poisson"
        )
        self._shrink = as_number(parts.get("shrink", 2 - self._error))
        if not self._shrink >= 0:
            raise RError("Invalid shrinkage value")
        shown: Any = double if "shrink" in parts else integer
        self.parms: Any = shown([self._shrink, self._error], names=["shrink", "method"])
        headings = (
            ["newy", ""]
            if self.name == "exp"
            else invoke("colnames", y)
            if is_matrix(y)
            else ["", "y"]
        )
        rows = invoke("rownames" if is_matrix(y) else "names", y)
        self.y, self._time = matrix(np.column_stack([time, events]), rows, headings), time
        self.response = Response(events, w, events / time, w * time, RATES, 0)

    def _exposure(self, columns: Array, _y: Value, offset: Value) -> tuple[Array, Array]:
        if len(columns) > 2:
            raise RError("response must be a 2 column matrix or a vector")
        time = np.ones(columns.shape[1]) if len(columns) == 1 else columns[0]
        return time if offset is None else time * np.exp(as_doubles(offset)), columns[-1]

    def parameters(self, rows: Any) -> Array:
        events, w, _, time = (part[rows] for part in self.response[:4])
        weight = self._shrink**-2 if self._shrink else 0.0
        return np.array([weight, weight and weight * time.sum() / (w @ events)])

    def errors(self, rows: Array, values: Array) -> Array:
        events, expected = self.response.y[rows, None], self._time[rows, None] * values
        if self._error == 2:
            return (np.sqrt(events) - np.sqrt(expected)) ** 2
        return 2 * (expected - events + np.where(events > 0, events * np.log(events / expected), 0))

    def described(self, nodes: Array) -> Array:
        return nodes[:, [VALUE, COUNTS]]


class Survival(Rates):
    """Time is stretched so that the hazard of all the rows together is one."""

    name = "exp"

    def _exposure(self, columns: Array, y: Value, offset: Value) -> tuple[Array, Array]:
        if not inherits(y, "Surv"):
            raise RError("Response must be a 'survival' object - use the 'Surv()' function")
        if len(columns) != 2:
            unsupported("survival times that are not right-censored in rpart")
        stop, died = columns
        if (stop <= 0).any() or not died.any():
            raise RError("Observation time must be > 0" if died.any() else "No deaths in data set")
        deaths = np.unique(stop[died == 1])
        if len(deaths) > _MOST_INTERVALS:
            deaths = np.quantile(deaths, np.linspace(0, 1, _MOST_INTERVALS + 1))
        ends = np.r_[0, deaths[:-1], stop.max()]
        over = np.searchsorted(ordered := np.sort(stop), ends)
        lived = np.diff(np.append(0, ordered.cumsum())[over] + ends * (len(stop) - over))
        counts = np.bincount(np.searchsorted(ends, stop) - 1, died, len(ends) - 1)
        time = np.interp(stop, ends, np.append(0, np.cumsum(counts / lived * np.diff(ends))))
        return super()._exposure(np.array([time, died]), y, offset)


def method_for(name: str | None, y: Value) -> type[Method]:
    if name is None:
        if is_factor(y) or is_character(y):
            return Classes
        return Survival if inherits(y, "Surv") else Rates if is_matrix(y) else Method
    for method in (Method, Classes, Rates, Survival):
        if method.name.startswith(name):
            return method
    raise RError("Invalid method")
