"""Trees, and their bags, forests and boosting."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.library.caret.learners.common import (
    Learner,
    Setting,
    Task,
    as_frame,
    crossed,
    drawn,
    groups_by,
    likeliest,
    overall,
    paired,
    steps,
    uniform,
    width_of,
)
from rlite.library.caret.measures import post_resample
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_strings,
    attr,
    character,
    data_frame,
    double,
    is_factor,
    length,
    make_list,
    matrix,
    record,
    replace_member,
)

_GROW = "rpart::rpart(.outcome ~ ., data = dat, weights = wts, control = control, ...)"


def _grown(task: Task, **settings: Any) -> Any:
    control = task.dots.get("control")
    if control is None:
        control = invoke("rpart::rpart.control")
    for name, value in (settings | {"xval": 0}).items():
        control = replace_member(control, name, value)
    return task.without("control").run(_GROW, control=control)


def _complexities(model: Any) -> Array:
    """The columns of cost and of splits in a tree's table."""
    return labelled_matrix(model.get("cptable"))[0][:, :2].T


def _full_table(task: Task) -> Array:
    return _complexities(task.run("rpart::rpart(.outcome ~ ., data = dat, cp = 0)"))


class Tree(Learner):
    label, package = "CART", "rpart"
    call = "rpart::rpart(.outcome ~ ., data = dat, weights = wts, ...)"

    def pruned(self, model: Any, setting: Setting) -> Any:
        return model

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        kind = "class" if classes else "vector"
        return invoke("predict", self.pruned(model, setting), as_frame(x), type=kind)

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        return invoke("predict", self.pruned(model, setting), as_frame(x), type="prob")

    def importance(self, model: Any, setting: Setting) -> Value:
        """The sum of each predictor's gains, as the chosen split or as a competitor."""
        gains: dict[str, float] = {}
        if model.get("splits") is not None:
            (splits, names, _), nodes = labelled_matrix(model.get("splits")), model.get("frame")
            is_split = np.array(as_strings(invoke("as.character", nodes.get("var")))) != "<leaf>"
            runs = np.c_[1 + numbers(nodes, "ncompete"), numbers(nodes, "nsurrogate")][is_split]
            is_candidate = np.resize([True, False], runs.size).repeat(runs.ravel().astype(int))
            for name, gain in zip(
                np.array(as_strings(names))[is_candidate], splits[is_candidate, 2], strict=True
            ):
                gains[str(name)] = gains.get(name, 0) + gain
        used = as_strings(invoke("sort", character(list(gains))))
        every = as_strings(invoke("colnames", attr(model.get("terms"), "factors")))
        rows = used + [name for name in every if name not in used]
        return overall(character(rows), double([gains.get(name, 0.0) for name in rows]))


class TreeByCost(Tree):
    parameters: ClassVar = {"cp": "Complexity Parameter"}
    complexity, staged = ("-cp",), "cp"

    def grid(self, task: Task, size: int) -> Value:
        costs = _full_table(task)[0]
        if len(costs) < size:
            return crossed(cp=invoke("seq", costs.min(), costs.max(), length_out=size))
        return crossed(cp=costs[:size].copy())

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(cp=invoke("unique", drawn(_full_table(task)[0].copy(), size)))

    def fit(self, task: Task, setting: Setting) -> Value:
        if task.is_final:
            return self.pruned(_grown(task, cp=0.0), setting)
        return _grown(task, cp=setting["cp"])

    def pruned(self, model: Any, setting: Setting) -> Any:
        if numbers(model.get("control"), "cp")[0] == setting["cp"] > 0:
            return model
        return invoke("rpart::prune", model, cp=setting["cp"])


class TreeByDepth(Tree):
    parameters: ClassVar = {"maxdepth": "Max Tree Depth"}
    complexity, staged = ("maxdepth",), "maxdepth"

    def grid(self, task: Task, size: int) -> Value:
        depths = _full_table(task)[1, 1:]
        if len(depths) < size:
            write(
                f"note: only {len(depths)} possible values of the max tree depth from the initial "
                f"fit.\n Truncating the grid to {len(depths)} .\n\n"
            )
        return crossed(maxdepth=np.minimum(depths[:size], 30))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(maxdepth=invoke("unique", drawn(_full_table(task)[1, 1:].copy(), size)))

    def fit(self, task: Task, setting: Setting) -> Value:
        return _grown(task, maxdepth=setting["maxdepth"])

    def pruned(self, model: Any, setting: Setting) -> Any:
        if numbers(model.get("control"), "maxdepth")[0] == setting["maxdepth"]:
            return model
        costs, splits = _complexities(model)
        cost = np.interp(setting["maxdepth"], splits, costs, right=0.99 * costs.min())
        return invoke("rpart::prune", model, cp=float(cost))


class Bag(Learner):
    label, package = "Bagged CART", "rpart"

    def fit(self, task: Task, setting: Setting) -> Value:
        count, size, frame = as_int(task.dots.get("nbagg", 25)), length(task.y), task.frame
        grown = {"minsplit": 2, "cp": 0.0} if task.classes else {}
        control = task.dots.get("control") or invoke("rpart::rpart.control", xval=0, **grown)
        if unknown := set(task.dots.names) - {"nbagg", "control", "keepX"}:
            raise RError(f"rlite does not support '{unknown.pop()}' for method = \"treebag\"")
        trees = []
        for _ in range(count):
            rows = sample_positions(size, size, True)
            tree = task.run(
                "rpart::rpart(.outcome ~ ., data = sample, weights = wts, control = control)",
                sample=invoke("[", frame, rows, MISSING),
                wts=invoke("[", task.weights, rows),
                control=control,
            )
            trees.append(record({"bindx": rows, "btree": tree}))
        return record(
            {"y": task.y, "mtrees": make_list(trees)}, "classbagg" if task.classes else "regbagg"
        )

    def _each(self, model: Any, x: Value, kind: str) -> Array:
        trees, frame = (each.get("btree") for each in model.get("mtrees").data), as_frame(x)
        return np.array([as_doubles(invoke("predict", tree, frame, type=kind)) for tree in trees])

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        if not classes:
            return double(self._each(model, x, "vector").mean(0))
        shares = labelled_matrix(self.chances(model, x, setting, classes))[0]
        leaders = [np.flatnonzero(row == row.max()) for row in shares]
        won = [
            tied[sample_positions(len(tied), 1)[0] - 1 if len(tied) > 1 else 0] for tied in leaders
        ]
        return character([classes[at] for at in won])

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        called = self._each(model, x, "class")[:, :, None] == np.arange(1, len(classes) + 1)
        return matrix(called.mean(0), None, classes)

    def importance(self, model: Any, setting: Setting) -> Value:
        tables: list[Any] = [
            Tree().importance(each.get("btree"), {}) for each in model.get("mtrees").data
        ]
        names = invoke("sort", invoke("rownames", tables[0]))
        return overall(
            names, double(np.mean([as_doubles(invoke("[", each, names, 1)) for each in tables], 0))
        )


@builtin("print.classbagg(x, ...)")
@builtin("print.regbagg(x, ...)")
def print_bag(model: List, _dots: Ignored) -> Invisible:
    """Print the number of bagged trees."""
    kind = "classification" if is_factor(model.get("y")) else "regression"
    write(f"\nBagging {kind} trees with {length(model.get('mtrees'))} bootstrap replications \n\n")
    return Invisible(model)


@builtin("var_seq(p, classification = FALSE, len = 3)")
def predictor_counts(width: int, by_class: bool, size: int) -> Value:
    """Spread `len` numbers of predictors from 2 to `p`; for one, a forest's usual number."""
    if min(width, size) < 1:
        raise RError("'p' and 'len' must be positive")
    if size == 1:
        return float(int(width**0.5) if by_class else max(width // 3, 1))
    if width < 500:
        counts = np.floor(as_doubles(invoke("seq", 2.0, width, length_out=min(size, width))))
    else:
        counts = np.floor(2 ** as_doubles(invoke("seq", 1.0, np.log2(width), length_out=size)))
    if len(distinct := list(dict.fromkeys(counts))) < len(counts):
        write(
            f"note: only {len(distinct)} unique complexity parameters in default grid. "
            f"Truncating the grid to {len(distinct)} .\n\n"
        )
    return double(distinct)


class Forest(Learner):
    label, package = "Random Forest", "randomForest"
    parameters: ClassVar = {"mtry": "#Randomly Selected Predictors"}
    complexity = ("mtry",)
    call = "randomForest::randomForest(x, y, mtry = param$mtry, ...)"

    def grid(self, task: Task, size: int) -> Value:
        return crossed(mtry=predictor_counts(width_of(task.x), bool(task.classes), size))

    def random_grid(self, task: Task, size: int) -> Value:
        return crossed(mtry=invoke("unique", drawn(steps(1, width_of(task.x)), size)))

    def importance(self, model: Any, setting: Setting) -> Value:
        table, rows, names = labelled_matrix(invoke("randomForest::importance", model))
        classes = as_strings(model.get("classes"))
        if not classes or not set(classes) <= set(as_strings(names)):
            return overall(rows, double(table[:, 0].copy()))
        table = table[:, : len(classes)]
        if len(classes) == 2:
            table = table.mean(1, keepdims=True).repeat(2, 1)
        return data_frame(dict(zip(classes, table.T.copy(), strict=True)), rows)

    def out_of_bag(self, model: Any) -> Value:
        if model.get("classes") is not None:
            return post_resample(model.get("predicted"), model.get("y"))
        scores = [numbers(model, "mse")[-1] ** 0.5, numbers(model, "rsq")[-1]]
        return double(scores, names=["RMSE", "Rsquared"])


class Boosting(Learner):
    label, package = "Stochastic Gradient Boosting", "gbm"
    parameters: ClassVar = {
        "n.trees": "# Boosting Iterations",
        "interaction.depth": "Max Tree Depth",
        "shrinkage": "Shrinkage",
        "n.minobsinnode": "Min. Terminal Node Size",
    }
    complexity, staged = ("n.trees", "interaction.depth", "shrinkage"), "n.trees"
    _shared = ("shrinkage", "interaction.depth", "n.minobsinnode")

    def grid(self, task: Task, size: int) -> Value:
        counts = 50.0 * np.arange(1, size + 1)
        return crossed(
            interaction_depth=steps(1, size), n_trees=counts, shrinkage=0.1, n_minobsinnode=10.0
        )

    def random_grid(self, task: Task, size: int) -> Value:
        return paired(
            n_trees=np.floor(uniform(size, 1, 5000)),
            interaction_depth=drawn(steps(1, 10), size),
            shrinkage=uniform(size, 0.001, 0.6),
            n_minobsinnode=drawn(steps(5, 25), size),
        )

    def groups(self, settings: list[Setting]) -> list[list[int]]:
        found = groups_by(settings, self._shared, "n.trees")
        return sorted(found, key=lambda group: [settings[group[0]][name] for name in self._shared])

    def columns(self, given: list[str]) -> list[str]:
        return [*self._shared, "n.trees"]

    def fit(self, task: Task, setting: Setting) -> Value:
        usual = ("gaussian", "", "bernoulli", "multinomial")[min(len(task.classes), 3)]
        if len(task.classes) == 2:
            task = task._replace(y=double(2 - as_doubles(task.y)))
        given = ", ".join(f"{name} = param${name}" for name in self.parameters)
        model = task.without("distribution").run(
            f"gbm::gbm.fit(x, y, w = wts, distribution = loss, {given}, ...)",
            setting,
            loss=task.dots.get("distribution", usual),
        )
        return replace_member(model, "call", None)

    def predict(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        if classes:
            return likeliest(self.chances(model, x, setting, classes))
        return invoke("predict", model, as_frame(x), n_trees=setting["n.trees"], type="response")

    def chances(self, model: Any, x: Value, setting: Setting, classes: list[str]) -> Value:
        found = as_doubles(self.predict(model, x, setting, []))
        if len(classes) == 2:
            return matrix(np.column_stack([found, 1 - found]), None, classes)
        return matrix(found.reshape(len(classes), -1).T, None, classes)

    def importance(self, model: Any, setting: Setting) -> Value:
        count = setting.get("n.trees", model.get("n.trees"))
        return overall(
            model.get("var.names"), invoke("gbm::relative.influence", model, n_trees=count)
        )
