"""Formulas and their terms objects: making, converting, updating and printing them."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    current,
    evaluate,
    generic,
    invoke,
)
from rlite.library.base.language.formulas import formula_in
from rlite.library.stats.models.expansion import (
    DOT,
    expansion_of,
    joined,
    with_dot_replaced,
)
from rlite.syntax import deparse, deparse_lines, is_syntactic, parse_one, quote_name, quote_string
from rlite.values import (
    MISSING,
    Array,
    Call,
    Environment,
    Expression,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    as_integers,
    as_strings,
    attr,
    attrs_of,
    extract,
    extract_member,
    inherits,
    integer,
    is_call_to,
    is_character,
    is_data_frame,
    length,
    make_call,
    make_list,
    names_of,
    old_class,
    shaped,
    warn,
    with_attr,
    with_attrs,
)
from rlite.values.short.columns import structure_key

_LOOSE_OPERATORS = ("|", "||", "&", "&&", "<", ">", "<=", ">=", "==", "!=", "!")

generic("formula(x, ...)", "Get the formula of a fit, or make one from text or a data frame.")
generic(
    "terms(x, ...)",
    """Expand a formula into its variables and terms, or get the terms of a fit.

    > attr(terms(y ~ a * b), "term.labels")
    [1] "a"   "b"   "a:b"
    """,
)
generic(
    "update(object, ...)",
    """Change a formula, or fit a model again with a changed formula or other arguments.

    > update(y ~ a + b, log(.) ~ . - b + c)
    log(y) ~ a + c
    """,
)


def has_response(terms: Value) -> bool:
    return bool(attr(terms, "response").element(0))


def has_intercept(terms: Value) -> bool:
    return bool(attr(terms, "intercept").element(0))


def term_labels(terms: Value) -> list[str]:
    return as_strings(attr(terms, "term.labels"))


def factor_codes(terms: Value) -> Array:
    """The `factors` attribute: a row for each variable and a column for each term."""
    factors = attr(terms, "factors")
    if length(factors):
        return shaped(factors)
    return np.zeros((len(attr(terms, "variables").args), 0), np.int32)


def environment_of(formula: Value) -> Environment:
    return attr(formula, ".Environment") or current().global_env


def terms_of(
    formula: Call,
    data: Value = None,
    specials: Sequence[str] = (),
    *,
    keep_order: bool = False,
    dot_is_name: bool = False,
) -> Call:
    """The terms object of a formula. `data` says what `.` stands for."""
    if "terms" in old_class(formula):
        return formula
    if not is_call_to(formula, "~") or len(formula.args) not in (1, 2):
        raise RError("argument is not a valid model")
    columns = tuple(names_of(data) or ()) if isinstance(data, List) else None
    sides, attrs = expansion_of(formula, columns, tuple(specials), keep_order, dot_is_name)
    return Call(formula.fn, sides, None, {**attrs, ".Environment": environment_of(formula)})


def _right_side(terms: Call, kept: Sequence[int] | None = None) -> Value:
    """A sum of terms (by default all), then the offsets and a missing intercept."""
    variables = [
        make_call("(", variable) if is_call_to(variable, *_LOOSE_OPERATORS) else variable
        for variable in attr(terms, "variables").args
    ]
    columns = factor_codes(terms).T
    summands = [
        joined((variables[at] for at in np.flatnonzero(column)), ":")
        for column in (columns if kept is None else columns[list(kept)])
    ]
    summands += [variables[at - 1] for at in as_integers(attr(terms, "offset"))]
    side = joined(summands or [1.0])
    return side if has_intercept(terms) else make_call("-", side, 1.0)


@builtin(
    """terms.formula(x, specials = NULL, abb = NULL, data = NULL, neg.out = TRUE,
    keep.order = FALSE, simplify = FALSE, ..., allowDotAsName = FALSE)"""
)
def terms_formula(
    x: Call,
    specials: Value,
    _abb: Unsupported,
    data: Value,
    _neg_out: Unsupported,
    keep_order: bool,
    simplify: bool,
    _dots: Ignored,
    dot_is_name: bool,
) -> Value:
    """Expand a formula. `data` gives the meaning of `.`; `simplify` rewrites it as a plain sum."""
    if data is not None and not isinstance(data, List | Environment):
        data = invoke("as.data.frame", data, optional=True)
    formula = formula_in(x, environment_of(x))
    terms = terms_of(
        formula, data, as_strings(specials), keep_order=keep_order, dot_is_name=dot_is_name
    )
    if simplify:
        return Call(terms.fn, (*terms.args[:-1], _right_side(terms)), None, terms.attrs)
    return terms


@builtin("terms.default(x, ...)")
def terms_default(x: Value, _dots: Ignored) -> Value:
    """Get the terms that a fit or a model frame holds."""
    if "terms" in old_class(x):
        return x
    terms = (x.get("terms") if isinstance(x, List) else None) or attr(x, "terms")
    if terms is None:
        raise RError("no terms component nor attribute")
    return terms


@builtin("terms.terms(x, ...)")
def terms_terms(x: Value, _dots: Ignored) -> Value:
    """Return a terms object as it is."""
    return x


@builtin("labels.terms(object, ...)")
def labels_terms(terms: Value, _dots: Ignored) -> Value:
    """Name the terms of a model."""
    return attr(terms, "term.labels")


@builtin("is.empty.model(x)")
def is_empty_model(x: Value) -> bool:
    """Tell whether a formula or a fit has neither terms nor an intercept."""
    terms = invoke("terms", x)
    return not term_labels(terms) and not has_intercept(terms)


def to_formula(x: Value, env: Environment) -> Call:
    """R's `as.formula`."""
    return x if inherits(x, "formula") else invoke("formula", x, env=env)  # type: ignore[return-value]


@builtin("as.formula(object, env = parent.frame())")
def as_formula(context: Context, x: Value, env: Value = MISSING) -> Value:
    """Turn text or a call into a formula.

    > as.formula(paste("y ~", "a + b"))
    y ~ a + b
    """
    if inherits(x, "formula"):
        return x
    if env is MISSING:
        return to_formula(x, context.env)
    formula = to_formula(x, context.env)
    return formula_in(formula, env) if isinstance(formula, Call) else formula


@builtin("formula.character(x, env = parent.frame(), ...)")
def formula_character(
    context: Context, x: Value, env: Value = MISSING, _dots: Ignored = None
) -> Value:
    """Read a formula from text."""
    texts = as_strings(x)
    if len(texts) > 1:
        warn(
            "Using formula(x) is deprecated when x is a character vector of length > 1.\n"
            '  Consider formula(paste(x, collapse = " ")) instead.'
        )
    call: Any = parse_one(texts[0])
    while is_call_to(call, "(", "{") and len(call.args) == 1:
        call = call.args[0]
    if not isinstance(call, Call):
        raise RError(f"invalid formula {quote_string(texts[0])}: not a call")
    if call.head != "~":
        raise RError(f"invalid formula: {texts[0]}")
    return formula_in(call, context.env if env is MISSING else env)


@builtin("formula.default(x = NULL, env = parent.frame(), ...)")
def formula_default(
    context: Context, x: Value, env: Value = MISSING, _dots: Ignored = None
) -> Value:
    """Find the formula that an object holds."""
    home = context.env if env is MISSING else env
    if x is None:
        return make_list([], {"class": "formula", ".Environment": home})
    if isinstance(x, List):
        if x.get("formula") is not None:
            return evaluate(x.get("formula"), context.env)
        if x.get("terms") is not None:
            return formula_terms(x.get("terms"), None)
        call = x.get("call")
        if isinstance(call, Call) and "formula" in call.names:
            return evaluate(call.arg("formula"), context.env)
    if attr(x, "formula") is not None:
        return attr(x, "formula")
    if is_character(x):
        return formula_character(context, x, home)
    if isinstance(x, Call):
        return formula_in(x, home) if x.head == "~" else evaluate(x, context.env)
    raise RError("invalid formula")


@builtin("formula.formula(x, ...)")
def formula_formula(x: Value, _dots: Ignored) -> Value:
    """Return a formula as it is."""
    return x


@builtin("formula.terms(x, ...)")
def formula_terms(x: Call, _dots: Ignored) -> Value:
    """Get the formula behind a terms object."""
    return formula_in(x, environment_of(x))


@builtin("formula.lm(x, ...)")
def formula_lm(x: List, _dots: Ignored) -> Value:
    """Get a fit's formula, with `.` written out."""
    return formula_terms(x.get("terms"), None)


@builtin("formula.data.frame(x, env = parent.frame(), ...)")
def formula_data_frame(
    context: Context, x: List, env: Value = MISSING, _dots: Ignored = None
) -> Value:
    """Get a model frame's formula, or else the first column against the others."""
    if attr(x, "terms") is not None:
        return formula_terms(attr(x, "terms"), None)
    if attr(x, "formula") is not None:
        return attr(x, "formula")
    names = [Symbol(name) for name in names_of(x) or ()]
    if not names:
        raise RError("cannot create a formula from a zero-column data frame")
    sides = names if len(names) == 1 else [names[0], joined(names[1:])]
    return formula_in(make_call("~", *sides), context.env if env is MISSING else env)


@builtin("print.formula(x, showEnv = !identical(e, .GlobalEnv), ...)")
def print_formula(x: Value, show_env: Value = MISSING, _dots: Ignored = None) -> Invisible:
    """Print a formula, and its environment unless that is the global one."""
    session, env = current(), attr(x, ".Environment")
    lines = deparse_lines(with_attrs(x, None))
    if env is not session.global_env if show_env is MISSING else as_flag(show_env):
        lines.append("NULL" if env is None else env.label)
    session.write("".join(f"{line}\n" for line in lines))
    return Invisible(x)


@builtin("print.terms(x, ...)")
def print_terms(x: Value, dots: LazyDots) -> Invisible:
    """Print a terms object with all its attributes."""
    invoke("print.default", with_attr(x, "class", None), dots)
    return Invisible(x)


@builtin("`[.formula`(x, i)")
def subset_formula(x: Call, index: Value) -> Value:
    """Select parts of a formula: `f[-2]` drops the response."""
    part = extract(with_attrs(x, None), [index])
    return formula_in(part, attr(x, ".Environment")) if is_call_to(part, "~") else part


@builtin("reformulate(termlabels, response = NULL, intercept = TRUE, env = parent.frame())")
def reformulate(
    context: Context, labels: Value, response: Value, intercept: bool, env: Value = MISSING
) -> Value:
    """Make a formula from the text of its terms.

    > reformulate(c("a", "log(b)"), response = "y")
    y ~ a + log(b)
    """
    if not is_character(labels):
        raise RError("'termlabels' must be a character vector")
    text = "+".join(as_strings(labels)) or "1"
    sides = [parse_one(text if intercept else f"{text} - 1")]
    if is_character(response):
        sides.insert(0, _response_from(as_strings(response)))
    elif response is not None:
        sides.insert(0, response)
    return formula_in(make_call("~", *sides), context.env if env is MISSING else env)


def _response_from(texts: list[str]) -> Value:
    if len(texts) != 1:
        raise RError("'response' must be a character string")
    try:
        return Symbol(texts[0]) if is_syntactic(texts[0]) else parse_one(texts[0])
    except RError:
        shown = quote_string(texts[0])
        warn(f"Unparseable 'response' {shown}; use is deprecated.  Use as.name(.) or `..`!")
        return Symbol(texts[0])


def updated_formula(old: Call, new: Call) -> Call:
    """`new`, in which `.` stands for the same side of `old`, as a plain sum of terms."""
    left = list(new.args[:-1] or ([DOT] if len(old.args) == 2 else []))
    if len(old.args) == 2:
        left = [with_dot_replaced(left[0], old.args[0])]
    right = with_dot_replaced(new.args[-1], old.args[-1])
    terms = terms_of(make_call("~", *left, right))
    return formula_in(make_call("~", *left, _right_side(terms)), environment_of(old))


def _as_r_shows(formula: Call) -> Call:
    """GNU R drops the parentheses of a comparison, which is harmless only if it stands alone."""

    def is_comparison(term: Any) -> bool:
        return is_call_to(term, "(") and is_call_to(term.args[0], *_LOOSE_OPERATORS[2:])

    def comparisons(side: Any) -> list[Value]:
        if is_call_to(side, "+", "-", ":"):
            return [term for part in side.args for term in comparisons(part)]
        return [side] if is_comparison(side) else []

    side: Any = formula.args[-1]
    if is_comparison(side):
        return Call(formula.fn, [*formula.args[:-1], side.args[0]], None, formula.attrs)
    for term in comparisons(side)[:1]:
        warn(
            f"{deparse(term)} stays one term, where GNU R drops its parentheses and so changes "
            f"the model; write I{deparse(term)} to get the same in both"
        )
    return formula


@builtin("update.formula(old, new, ...)")
def update_formula(context: Context, old: Value, new: Value, _dots: Ignored) -> Value:
    """Change a formula. In `new`, a dot stands for what was on that side before."""
    return _as_r_shows(updated_formula(to_formula(old, context.env), to_formula(new, context.env)))


def with_arguments(call: Call, changes: Sequence[tuple[str | None, Value]]) -> Call:
    """`call` with named arguments replaced, removed (for NULL) or appended."""
    pairs = list(zip(call.names, call.args, strict=True))
    for name, expr in changes:
        known = [at for at, pair in enumerate(pairs) if name and pair[0] == name]
        if known:
            pairs[known[0] : known[0] + 1] = [] if expr is None else [(name, expr)]
        else:
            pairs.append((name, expr))
    return Call(call.fn, [expr for _, expr in pairs], [name for name, _ in pairs])


generic("getCall(x, ...)", "Get the call that made a fit.")


@builtin("getCall.default(x, ...)")
def get_call(x: Value, _dots: Ignored) -> Value:
    """Get the `call` element of an object."""
    return extract_member(x, "call")


@builtin("update.default(object, formula., ..., evaluate = TRUE)")
def update_default(
    context: Context,
    fit: Value,
    formula: Value = MISSING,
    dots: LazyDots = LazyDots(),
    run: bool = True,
) -> Value:
    """Fit a model again, with a changed formula or other arguments."""
    call = invoke("getCall", fit)
    if call is None:
        raise RError("need an object with call component")
    changes = list(zip(dots.names, dots.exprs, strict=True))
    if formula is not MISSING:
        new = updated_formula(invoke("formula", fit), to_formula(formula, context.env))
        new = _as_r_shows(new)
        changes.insert(0, ("formula", new))
    call = with_arguments(call, changes)
    return evaluate(call, context.env) if run else call


def _carried_over(old: Call, new: Call) -> Call:
    """Give `new` what fitting taught `old` about the variables that they share."""
    attrs = dict(attrs_of(new))
    keys = [structure_key(variable) for variable in attr(old, "variables").args]
    rows = [keys.index(structure_key(each)) for each in attr(new, "variables").args]
    if attr(old, "predvars") is not None:
        attrs["predvars"] = make_call("list", *(attr(old, "predvars").args[at] for at in rows))
    if attr(old, "dataClasses") is not None:
        attrs["dataClasses"] = extract(attr(old, "dataClasses"), [integer([r + 1 for r in rows])])
    return with_attrs(new, attrs)


def keeping_terms(terms: Call, kept: Sequence[int], *, response: bool = True) -> Call:
    """The terms object of a model with only these terms (zero-based), and the same offsets."""
    left = terms.args[:1] if response and has_response(terms) else ()
    formula = formula_in(make_call("~", *left, _right_side(terms, kept)), environment_of(terms))
    specials = names_of(attr(terms, "specials")) or ()
    return _carried_over(terms, terms_of(formula, None, specials))


@builtin("drop.terms(termobj, dropx = NULL, keep.response = FALSE)")
def drop_terms(terms: Call, dropped: Value, keep_response: bool) -> Value:
    """Remove terms, given by position, from a terms object."""
    if not inherits(terms, "terms"):
        raise RError("'termobj' must be a object of class \u201cterms\u201d")
    gone = set(as_integers(dropped).tolist())
    kept = [at for at in range(len(term_labels(terms))) if at + 1 not in gone]
    return keeping_terms(terms, kept, response=keep_response)


@builtin("`[.terms`(termobj, i)")
def subset_terms(terms: Call, index: Value) -> Value:
    """Select terms by position."""
    positions = extract(integer(range(len(term_labels(terms)))), [index])
    return keeping_terms(terms, as_integers(positions).tolist())


@functools.lru_cache(256)
def _without_first_variable(listing: Any) -> Value:
    """Remembered, so that what is derived from the result can be remembered too."""
    if isinstance(listing, Call):
        return make_call("list", *listing.args[1:])
    return extract(listing, [-1, MISSING], drop=False) if length(listing) else listing


@builtin("delete.response(termobj)")
def delete_response(terms: Call) -> Call:
    """Remove the response from a terms object, for use on new data."""
    if attr(terms, "response") is None or not has_response(terms):
        return terms
    attrs = {**attrs_of(terms), "response": integer([0])}
    for name in ("variables", "predvars", "factors"):
        if name in attrs:
            attrs[name] = _without_first_variable(attrs[name])
    if "offset" in attrs:
        attrs["offset"] = integer(as_integers(attrs["offset"]) - 1)
    if "specials" in attrs:
        found = attrs["specials"]
        shifted = [at and integer(as_integers(at) - 1) for at in found.data]
        attrs["specials"] = type(found)(shifted, found.attrs)
    return Call(terms.fn, terms.args[1:], None, attrs)


@builtin("DF2formula(x, env = parent.frame())")
def frame_to_formula(context: Context, x: List, env: Value = MISSING) -> Value:
    """Make the formula of a data frame's first column against the others."""
    if not is_data_frame(x):
        raise RError("'x' must be a data frame")
    return formula_data_frame(context, x.with_attrs({"names": attr(x, "names")}), env)


@builtin("asOneSidedFormula(object)")
def as_one_sided_formula(context: Context, x: Value) -> Value:
    """Turn a name, text or call into a formula without a response."""
    if is_call_to(x, "~"):
        if length(x) != 2:
            raise RError(f"formula '{deparse_lines(x)[0]}' must be of the form '~expr'")
        return x
    x = x.data[0] if isinstance(x, Expression) and len(x) else x
    side = parse_one(quote_name(as_strings(x)[0])) if is_character(x) else x
    return formula_in(make_call("~", side), context.session.global_env)
