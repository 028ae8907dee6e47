"""The means and contrasts of emmeans and multcomp."""

from __future__ import annotations

from rlite.engine import Ignored, LazyDots, Unsupported, builtin, invoke
from rlite.library.broom.tables import Columns, bare, field, labels_of, tabled
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    character,
    is_factor,
    logical,
    names_attr,
)

_NAMES = {
    **dict.fromkeys(("emmean", "lsmean", "prediction"), "estimate"),
    **dict.fromkeys(("t.ratio", "z.ratio", "F.ratio"), "statistic"),
    **dict.fromkeys(("lower.CL", "asymp.LCL"), "conf.low"),
    **dict.fromkeys(("upper.CL", "asymp.UCL"), "conf.high"),
    "SE": "std.error",
    "null": "null.value",
    "df1": "num.df",
    "df2": "den.df",
    "model term": "term",
}


def _marginal_table(table: List, term: Value) -> Value:
    is_adjusted = any("P value adjustment" in note for note in as_strings(attr(table, "mesg")))
    names = _NAMES | ({"p.value": "adj.p.value"} if is_adjusted else {})
    columns: Columns = {
        names.get(name, name): invoke("as.character", column) if is_factor(column) else bare(column)
        for name, column in table.items()
    }
    if "contrast" in columns:
        lead = {name: columns[name] for name in as_strings(attr(table, "by.vars"))}
        lead |= {"term": term, "contrast": columns["contrast"], "null.value": 0.0}
        columns = lead | columns
    return tabled(columns)


@builtin("tidy.emmGrid(x, conf.int = FALSE, conf.level = 0.95, ...)")
def tidy_grid(x: Value, with_interval: bool, level: float, dots: LazyDots) -> Value:
    """Each marginal mean or contrast, with its test."""
    table = invoke("summary", x, dots, infer=logical([with_interval, True]), level=level)
    notes = attr(x, "misc")
    factors = as_strings(invoke("names", field(notes, "orig.grid")))
    own = [name for name in factors if name not in as_strings(attr(table, "by.vars"))]
    return _marginal_table(table, "*".join(own) or None)


@builtin("tidy.summary_emm(x, null.value = NULL, ...)")
def tidy_grid_summary(x: List, _null: Unsupported, _dots: Ignored) -> Value:
    """The table as a tibble."""
    return _marginal_table(x, None)


def _hypotheses(x: Value) -> Columns:
    labels, focus = labels_of(field(x, "linfct"), 0), as_strings(field(x, "focus"))
    if len(focus) > 1:
        terms, contrasts = zip(*(label.split(": ", 1) for label in labels), strict=True)
        return {"term": character(terms), "contrast": character(contrasts)}
    return {"term": focus[0] if focus else None, "contrast": character(labels)}


def _limits(x: Value) -> Columns:
    cells = as_doubles(field(x, "confint")).reshape(3, -1).copy()
    return dict(zip(("estimate", "conf.low", "conf.high"), cells, strict=True))


def _tests(x: Value, limits: Columns) -> Value:
    test = field(x, "test")
    columns = _hypotheses(x) | {"null.value": bare(field(x, "rhs"))}
    columns |= {
        "estimate": bare(field(test, "coefficients")),
        "std.error": bare(field(test, "sigma")),
    }
    if limits:
        del columns["std.error"]
    name = "p.value" if as_string(field(test, "type")) == "none" else "adj.p.value"
    return tabled(
        columns
        | limits
        | {"statistic": bare(field(test, "tstat")), name: bare(field(test, "pvalues"))}
    )


@builtin("tidy.glht(x, conf.int = FALSE, conf.level = 0.95, ...)")
def tidy_hypotheses(x: List, with_interval: bool, level: float, dots: LazyDots) -> Value:
    """Each linear hypothesis, with its adjusted p-value."""
    limits = _limits(invoke("confint", x, level=level)) if with_interval else {}
    return _tests(invoke("summary", x, dots), limits)


@builtin("tidy.summary.glht(x, ...)")
def tidy_hypothesis_tests(x: List, _dots: Ignored) -> Value:
    """Each linear hypothesis, with its test."""
    return _tests(x, {})


@builtin("tidy.confint.glht(x, ...)")
def tidy_hypothesis_intervals(x: List, _dots: Ignored) -> Value:
    """Each linear hypothesis, with its simultaneous interval."""
    return tabled(_hypotheses(x) | _limits(x))


@builtin("tidy.cld(x, ...)")
def tidy_letters(x: List, _dots: Ignored) -> Value:
    """The letters of each level."""
    letters = field(x, "mcletters", "Letters")
    return tabled({as_string(field(x, "xname")): names_attr(letters), "letters": bare(letters)})
