"""The methods of `train` that have parameters to tune."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import invoke, labelled
from rlite.library.base.numbers.random import sample_positions
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    double,
    is_factor,
    levels_of,
    make_factor,
    record,
    replace_member,
)

Setting = dict[str, float]
PARAMETERS = {"knn": ["k"], "rpart": ["cp"], "rf": ["mtry"], "glmnet": ["alpha", "lambda"]}


def _points(x: Any) -> Array:
    return np.column_stack([as_doubles(column) for column in x.data])


def _tree(x: List, y: Value, **control: float) -> Any:
    data = labelled(replace_member(x, ".outcome", y), "dat")
    return invoke(
        "rpart::rpart",
        invoke("as.formula", ".outcome ~ ."),
        data=data,
        control=invoke("rpart::rpart.control", **control),
    )


def _net(x: List, y: Value, **options: float) -> Any:
    family = (
        "gaussian" if not is_factor(y) else "binomial" if len(levels_of(y)) == 2 else "multinomial"
    )
    return invoke(
        "glmnet::glmnet",
        labelled(invoke("as.matrix", x), "x"),
        labelled(y, "y"),
        family=family,
        **options,
    )


def _default_grid(method: str, x: List, y: Value, size: int) -> list[Any]:
    if method == "knn":
        return [5 + 2 * np.arange(size)]
    if method == "rpart":
        steps = as_doubles(invoke("[", _tree(x, y, cp=0.0).get("cptable"), MISSING, "CP"))
        return [steps[:size] if len(steps) >= size else np.linspace(steps.min(), steps.max(), size)]
    if method == "rf":
        width = len(x)
        if size == 1:
            return [[int(width**0.5) if is_factor(y) else max(width // 3, 1)]]
        spaced = np.linspace if width < 500 else np.geomspace
        return [np.unique(np.floor(spaced(2, width, min(size, width))))]
    penalties = as_doubles(_net(x, y, alpha=0.5, nlambda=size + 2).get("lambda"))[1:-1]
    return [np.repeat(np.linspace(0.1, 1, size), len(penalties)), np.tile(penalties, size)]


def settings_of(method: str, grid: Value, size: int, x: List, y: Value) -> list[Setting]:
    """The distinct rows of `grid`, or of a default grid of `size` values for each parameter."""
    names = PARAMETERS.get(method, [])
    if not names:
        if grid is not None:
            raise RError(f'method = "{method}" has no parameters for a tuneGrid')
        return [{}]
    if size < 1:
        raise RError("'tuneLength' must be positive")
    if grid is None:
        columns = _default_grid(method, x, y, size)
    else:
        given = {name.lstrip("."): column for name, column in invoke("as.data.frame", grid).items()}
        if sorted(given) != names:
            raise RError(f"The tuning parameter grid should have columns {', '.join(names)}")
        columns = [as_doubles(given[name]) for name in names]
    rows = np.column_stack(columns).astype(float)
    if not len(rows) or not np.isfinite(rows).all():
        raise RError("The tuning parameter grid should have rows of finite numbers")
    return [dict(zip(names, row, strict=True)) for row in dict.fromkeys(map(tuple, rows.tolist()))]


def shared_fits(method: str, settings: list[Setting]) -> list[list[Setting]]:
    """Group the settings that one fit, made with the first of them, can answer."""
    if method == "rpart":
        return [sorted(settings, key=lambda setting: setting["cp"])]
    if method == "glmnet":
        alphas = dict.fromkeys(setting["alpha"] for setting in settings)
        return [[each for each in settings if each["alpha"] == alpha] for alpha in alphas]
    return [[setting] for setting in settings]


def complexity(setting: Setting) -> list[float]:
    """A key that puts the simplest model first."""
    return [
        value if name in ("mtry", "alpha") else -value for name, value in reversed(setting.items())
    ]


def fit_tuned(method: str, x: List, y: Value, setting: Setting) -> Value:
    if method == "rpart":
        return _tree(x, y, cp=setting["cp"], xval=0)
    if method == "rf":
        return invoke(
            "randomForest::randomForest", labelled(x, "x"), labelled(y, "y"), mtry=setting["mtry"]
        )
    if method == "glmnet":
        return replace_member(
            _net(x, y, alpha=setting["alpha"]), "lambdaOpt", double(np.array([setting["lambda"]]))
        )
    if setting["k"] < 1:
        raise RError("'k' must be at least 1")
    return record(
        {"learn": record({"y": y, "X": x}), "k": setting["k"]}, "knn3" if is_factor(y) else "knnreg"
    )


def _by_neighbours(learnt: Any, x: List, k: int) -> Value:
    known, y = _points(learnt.get("X")), learnt.get("y")
    outcomes, k, groups = as_doubles(y), min(k, len(known)), []
    for point in _points(x):
        distances = ((known - point) ** 2).sum(1)
        # Rows that all but tie with the k-th nearest count too.
        groups.append(outcomes[distances <= np.partition(distances, k - 1)[k - 1] * (1 + 1e-4)])
    if not is_factor(y):
        return double(np.array([near.mean() for near in groups]))
    votes = [np.bincount(near.astype(int), minlength=len(levels_of(y)) + 1) for near in groups]
    # R first spends a random number on each class that draws level with the leader so far.
    level = sum((row[1:] == np.maximum.accumulate(row)[:-1]).sum() for row in votes)
    invoke("runif", int(level))
    leaders = [np.flatnonzero(row == row.max()) for row in votes]
    codes = [
        tied[sample_positions(len(tied), 1)[0] - 1 if len(tied) > 1 else 0] for tied in leaders
    ]
    return make_factor(np.array(codes, dtype=int), levels_of(y))


def predict_tuned(method: str, model: Any, x: List, classes: list[str], setting: Setting) -> Value:
    if method == "knn":
        return _by_neighbours(model.get("learn"), x, int(setting["k"]))
    if method == "rf":
        guess = invoke("predict", model, x)
    elif method == "rpart":
        guess = invoke(
            "predict",
            invoke("rpart::prune", model, cp=setting["cp"]),
            x,
            type="class" if classes else "vector",
        )
    else:
        path = invoke(
            "predict",
            model,
            invoke("as.matrix", x),
            s=setting["lambda"],
            type="class" if classes else "link",
        )
        guess = invoke("drop", path)
    if classes:
        return make_factor(
            np.array(
                [classes.index(name) + 1 for name in as_strings(invoke("as.character", guess))]
            ),
            classes,
        )
    return guess
