"""A model made ready for partitions: its terms, its levels over all of them, and its design."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rlite.engine import Context, current, invoke, library_function
from rlite.engine.core.variables import find_function
from rlite.library.arrow.fits.columns import check_level_count, columns_in
from rlite.library.arrow.fits.passes import Partitions, joined
from rlite.library.arrow.fits.rowwise import Rewriter
from rlite.library.arrow.plans import value_in
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.stats.models.decomposition import Decomposition
from rlite.library.stats.models.design import ModelDesign, design_of
from rlite.library.stats.models.formulas import environment_of, has_response, terms_of, to_formula
from rlite.library.stats.models.frames import make_frame, predictor_levels
from rlite.library.stats.models.linear import not_finite, with_na
from rlite.numerics.cross_products import Blocks
from rlite.numerics.design import Design
from rlite.numerics.least_squares import NotFinite, Solution, least_squares, solve_blocks
from rlite.numerics.submodels import Submodels
from rlite.values import (
    MISSING,
    Array,
    Call,
    Character,
    List,
    Logical,
    RError,
    Value,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    double,
    inherits,
    is_character,
    is_factor,
    levels_of,
    make_call,
    make_factor,
    make_list,
    option,
    record,
    row_count,
    unsupported,
    with_attr,
)

_T = TypeVar("_T")

_NA_ACTIONS = ("na.omit", "na.exclude", "na.fail", "na.pass")
_EXTRAS = ("weights", "offset")
# A partition gives up no more of a column than rounding does. Aliasing is for the whole to decide.
_ROUNDING = 1e-14


class Rows(NamedTuple):
    """A partition as the model sees it."""

    frame: List
    design: Design
    omitted: int


def _frame(recipe: Any, data: List) -> List:
    chosen = value_in(data, recipe.get("subset"))
    if not isinstance(chosen, Logical | None):  # positions would count from each partition's top
        raise RError("'subset' must be logical on partitioned data")
    return make_frame(
        recipe.get("terms"),
        data,
        subset=chosen,
        na_action=recipe.get("na.action"),
        extras={name: recipe.get(name) for name in _EXTRAS},
        levels=recipe.get("levels"),
    )


def _on_rows(work: Callable[[Rows], Any], stored: bytes, data: List) -> Any:
    recipe: Any = from_bytes(stored)
    frame = _frame(recipe, data)
    omitted = len(attr(frame, "na.action") or ())
    if not row_count(frame):
        return work(Rows(frame, Design(0, []), omitted))
    design = design_of(frame, recipe.get("contrasts"))
    if as_strings(design.names) != as_strings(recipe.get("names")):
        raise RError("the model's variables are not of the same types in all partitions")
    return work(Rows(frame, design.columns, omitted))


class _Survey(NamedTuple):
    first_row: bytes  # of the model frame
    used: dict[str, set[str]]  # the levels that occur in each factor or character variable


def _survey(stored: bytes, data: List) -> _Survey | None:
    frame = _frame(from_bytes(stored), data)
    if not row_count(frame):
        return None
    used = {
        name: set(as_strings(invoke("unique", column))) - {None}
        for name, column in frame.items()
        if is_factor(column) or is_character(column)
    }
    first = invoke("[", with_attr(frame, "na.action", None), 1, MISSING, drop=False)
    return _surveyed([_Survey(to_bytes(with_attr(first, "terms", attr(frame, "terms"))), used)])


def _surveyed(surveys: list[_Survey]) -> _Survey:
    used = {
        name: set(joined([list(each.used.get(name, ())) for each in surveys]))
        for name in surveys[0].used
    }
    check_level_count(max(map(len, used.values()), default=0))
    return _Survey(surveys[0].first_row, used)


def _with_all_levels(column: Any, used: set[str]) -> Value:
    if isinstance(column, Character):
        levels = levels_of(invoke("factor", character(list(used))))
    else:
        levels = [level for level in levels_of(column) if level in used]
    return make_factor(np.ones(1, np.int32), levels, ordered=inherits(column, "ordered"))


def _na_action(given: Value) -> str:
    action = option("na.action", "na.fail") if given is MISSING else given or "na.pass"
    for name in _NA_ACTIONS:
        if action is library_function(name) or (is_character(action) and as_string(action) == name):
            return name
    unsupported(f"an 'na.action' other than {', '.join(_NA_ACTIONS)} on partitioned data")


def _with_attrs(terms: Call, changes: dict[str, Value]) -> Call:
    return Call(terms.fn, terms.args, None, {**attrs_of(terms), **changes})


class Model:
    """`recipe` is an R list from which a worker makes a partition's model frame and design."""

    def __init__(self, partitions: Partitions, recipe: List) -> None:
        self.partitions, self.recipe = partitions, recipe
        exprs = [recipe.get(name) for name in ("subset", *_EXTRAS)]
        used = make_call("list", attr(recipe.get("terms"), "predvars"), *exprs)
        self.columns = columns_in(partitions, used)

    @classmethod
    def of_fit(cls, fit: List) -> Model:
        return cls(Partitions(fit.get("data")), fit.get("recipe"))

    def reduce(
        self, label: str, work: Callable[[Rows], _T | None], merge: Callable[[list[_T]], _T]
    ) -> _T:
        task = functools.partial(_on_rows, work, to_bytes(self.recipe))
        found = self.partitions.reduce(label, self.columns, task, merge)
        if found is None:
            raise RError("0 (non-NA) cases")
        return found

    def survey(self) -> _Survey:
        """The first partition tells whether there are levels to gather from the others."""
        task = functools.partial(_survey, to_bytes(self.recipe))
        run = functools.partial(self.partitions.reduce, "levels", self.columns, task, _surveyed)
        found = run(first_only=True)
        if found is None or found.used:
            found = run()
        if found is None:
            raise RError("0 (non-NA) cases")
        return found


class Prepared(NamedTuple):
    model: Model
    labels: ModelDesign  # of one row
    response: Value  # its first row
    fields: dict[str, Value]  # of the fit


def _refuse_what_needs_rows(context: Context) -> None:
    for name in ("x", "y", "method", "etastart", "mustart"):
        if context.expr(name) not in (None, False):
            unsupported(f"the argument '{name}' on partitioned data")


def prepare(
    context: Context, formula: Value, dataset: Value, na_action: Value, contrasts: Value
) -> Prepared:
    _refuse_what_needs_rows(context)
    partitions = Partitions(dataset)
    header = make_list([None] * len(partitions.names), names=partitions.names)
    terms = terms_of(to_formula(formula, context.env), header)
    if not has_response(terms):
        raise RError("the formula needs a response")
    rewriter, variables = Rewriter(partitions, environment_of(terms)), attr(terms, "variables").args
    rowwise = make_call("list", *map(rewriter.column, variables))
    recipe = {
        "terms": _with_attrs(terms, {"predvars": rowwise, ".Environment": current().library_env}),
        "na.action": _na_action(na_action),
        **{name: rewriter.column(context.expr(name)) for name in ("subset", *_EXTRAS)},
    }
    survey = Model(partitions, record(recipe)).survey()
    first: Any = from_bytes(survey.first_row)
    columns = {name: box(column) for name, column in first.items()}
    response = box(first.data[0])
    if is_character(response):
        raise RError("the response must be numeric or a factor, not character")
    factors = {name: _with_all_levels(columns[name], used) for name, used in survey.used.items()}
    frame = List(list((columns | factors).values()), first.attrs)
    labels = design_of(frame, contrasts)
    if not labels.columns.width:
        unsupported("a model without coefficients on partitioned data")
    recipe |= {
        "levels": record({name: attr(factor, "levels") for name, factor in factors.items()}),
        "contrasts": _contrast_matrices(frame, labels),
        "names": labels.names,
    }
    learned = {
        "predvars": make_call("list", *map(rewriter.for_prediction, variables)),
        "dataClasses": attr(attr(first, "terms"), "dataClasses"),
    }
    fields = {
        "contrasts": labels.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "call": context.matched_call(),
        "terms": _with_attrs(terms, learned),
        "data": dataset,
        "recipe": record(recipe),
    }
    return Prepared(Model(partitions, record(recipe)), labels, response, fields)


def _contrast_matrices(frame: List, labels: ModelDesign) -> Value:
    """Written out, since workers have neither the user's options nor the user's functions."""
    found, env = {}, current().innermost_env
    for name, chosen in labels.contrasts.items() if labels.contrasts else ():
        if chosen == "contr.treatment" and find_function(env, chosen) is library_function(chosen):
            found[name] = chosen  # the usual case, and large for many levels
            continue
        variable = frame.get(name)
        factor = variable if is_factor(variable) else make_factor(np.ones(1), ["FALSE", "TRUE"])
        found[name] = invoke("contrasts", with_attr(factor, "contrasts", chosen))
    return record(found) if found else None


def compressed(blocks: Blocks, y: Array, weights: Array | None) -> Array:
    """A few rows with the same cross-products as the weighted design and, last, the response."""
    try:
        solution = solve_blocks(blocks, y[:, None], weights, _ROUNDING)
    except NotFinite as error:
        raise not_finite(error) from None
    left = solution.residuals()[:, 0]
    return Submodels(solution, float(left @ (left if weights is None else left * weights))).triangle


def solved(triangle: Array, tolerance: float) -> tuple[Design, Array, Solution]:
    """The least squares problem that a merged triangle poses, and its solution by R's rule."""
    width = triangle.shape[1]
    square = np.zeros((width, width))
    square[: len(triangle)] = triangle
    design, y = Design(width, [(square[:, :-1],)]), square[:, -1:]
    return design, y, least_squares(design, y, None, tolerance)


def estimate_fields(
    labels: ModelDesign, triangle: Array, tolerance: float, singular_ok: bool
) -> dict[str, Any]:
    """`qr` and `effects` are those of the triangle, which has the data's R factor."""
    design, y, solution = solved(triangle, tolerance)
    if solution.rank < design.width and not singular_ok:
        raise RError("singular fit encountered")
    small = labels._replace(columns=design, row_names=None)  # type: ignore[arg-type]
    decomposition = Decomposition(small, solution, None, tolerance)
    return {
        "coefficients": double(with_na(solution.coefficients, solution.rank), names=labels.names),
        "effects": decomposition.effects(y),
        "rank": solution.rank,
        "assign": labels.assign,
        "qr": decomposition.as_qr(),
    }
