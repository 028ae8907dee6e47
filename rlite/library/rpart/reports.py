"""Printing and summarising an rpart tree."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, invoke
from rlite.library.rpart.prediction import Splits, class_shares, prune_rpart
from rlite.library.stats.models.generics import omission_note
from rlite.library.tree.outline import level_names, texts
from rlite.numerics.trees.splits import LEFT, RIGHT
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    is_matrix,
    make_list,
    matrix,
    shaped,
    warn,
)

_TITLES = {"class": "Classification", "poisson": "Rates regression", "exp": "Survival regression"}


def _general(values: Any, digits: int) -> list[str]:
    return [f"{value:.{digits}g}" for value in np.ravel(values)]


def _padded_rows(cells: list[str], rows: int, separator: str = " ") -> list[str]:
    return [separator.join(row) for row in np.reshape(cells, (rows, -1))]


def _class_table(values: Value, classes: Value) -> tuple[Array, list[str]]:
    if not is_matrix(values):
        raise RError("'yval' must be the matrix 'yval2'")
    table, labels = shaped(values), as_strings(classes)
    return table, [labels[int(code) - 1] for code in table[:, 0]]


@builtin("node.value(yval, ylevel, digits, nsmall)")
def node_value(values: Value, classes: Value, digits: int, decimals: int) -> Value:
    """Describe the nodes of a classification tree as `print` does: the class and the probabilities."""
    table, names = _class_table(values, classes)
    shares = class_shares(table)
    style = {"digits": digits, "nsmall": decimals} if shares.shape[1] < 5 else {}
    cells = as_strings(invoke("format", shares.ravel(), **style)) if style else _general(shares, 2)
    return character(
        [
            f"{name} ({row})"
            for name, row in zip(names, _padded_rows(cells, len(names)), strict=True)
        ]
    )


@builtin("node.text(yval, ylevel, digits, n, use.n)")
def node_text(values: Value, classes: Value, digits: int, sizes: Value, with_sizes: bool) -> Value:
    """Label the nodes of a tree as `text` does."""
    if classes is None and is_matrix(values):
        names, events = (_general(column, digits) for column in shaped(values).T)
        counts = [
            f"{count}/{size}" for count, size in zip(events, as_integers(sizes), strict=False)
        ]
    elif classes is None:
        names = _general(as_doubles(values), digits)
        counts = [f"n={size}" for size in as_integers(sizes)]
    else:
        table, names = _class_table(values, classes)
        names = texts(character(names))
        counts = _padded_rows(
            _general(table[:, 1 : table.shape[1] // 2], max(digits, 7)), len(names), "/"
        )
    return character(
        [f"{name}\n{count}" for name, count in zip(names, counts, strict=False)]
        if with_sizes
        else names
    )


@builtin("node.summary(yval, dev, wt, ylevel, digits)")
def node_summary(values: Value, risks: Value, weights: Value, classes: Value, digits: int) -> Value:
    """Describe the nodes of a tree as `summary` does."""
    risk, weight = as_doubles(risks), as_doubles(weights)
    if classes is None and is_matrix(values):
        rates, events = shaped(values).T
        cells = zip(
            _general(events, 7),
            _general(rates, digits),
            _general(risk / weight, digits),
            strict=True,
        )
        form = "  events={},  estimated rate={} , mean deviance={}"
        return character([form.format(*row) for row in cells])
    if classes is None:
        pairs = zip(
            _general(as_doubles(values), digits), _general(risk / weight, digits), strict=True
        )
        return character([f"  mean={mean}, MSE={error}" for mean, error in pairs])
    table, names = _class_table(values, classes)
    counts = _padded_rows(
        [f"{count:5g}" for count in table[:, 1 : table.shape[1] // 2].ravel()], len(names)
    )
    shares = _padded_rows([f"{share:5.3f}" for share in class_shares(table).ravel()], len(names))
    columns = (
        texts(character(names)),
        _general(risk / (weight[0] * table[:, -1]), digits),
        _general(table[:, -1], digits),
        counts,
        shares,
    )
    form = "  predicted class={}  expected loss={}  P(node) ={}\n    class counts: {}\n   probabilities: {}"
    return character([form.format(*row) for row in zip(*columns, strict=True)])


def conditions(tree: Splits, digits: int, least: int) -> dict[int, tuple[str, str]]:
    """For each node that splits, what sends a row left and what sends it right."""
    found = {}
    for at in tree.inner:
        row = tree.first[at]
        if (sides := tree.sides(row)) is None:
            cut = _general(tree.table[row, 3], digits)[0]
            found[at] = (
                (f"< {cut}", f">={cut}") if tree.table[row, 1] < 0 else (f">={cut}", f"< {cut}")
            )
        else:
            names, comma = (
                np.array(level_names(tree.levels[tree.names[row]], least)),
                "," * (least != 1),
            )
            found[at] = comma.join(names[sides == LEFT]), comma.join(names[sides == RIGHT])
    return found


def branch_labels(tree: Splits, digits: int, least: int) -> list[str]:
    labels = ["root"] * len(tree)
    for at, pair in conditions(tree, digits, least).items():
        for child, text in zip(tree.children[at], pair, strict=True):
            labels[child] = (
                tree.variables[at] + "=" * (tree.sides(tree.first[at]) is not None) + text
            )
    return labels


def least_length(least: int, pretty: Value) -> int:
    """`minlength`, unless the older argument `pretty` is given."""
    if pretty is MISSING:
        return least
    return 1 if pretty is None else 4 if pretty is True else int(as_number(pretty))


@builtin("labels.rpart(object, digits = 4, minlength = 1L, pretty, collapse = TRUE, ...)")
def labels_rpart(
    fit: List,
    digits: int,
    least: int,
    pretty: Value = MISSING,
    collapse: bool = True,
    _dots: Ignored = None,
) -> Value:
    """Get the condition that leads to each node, or without `collapse` the two that lead from it."""
    tree, least = Splits(fit), least_length(least, pretty)
    if collapse or len(tree) == 1:
        return character(branch_labels(tree, digits, least))
    found = conditions(tree, digits, least)
    return matrix(
        np.array([found.get(at, ("<leaf>",) * 2) for at in range(len(tree))], object),
        None,
        ["ltemp", "rtemp"],
    )


def _size_line(fit: List) -> str:
    rows = int(numbers(fit.get("frame"), "n")[0])
    omitted = fit.get("na.action")
    return f"n= {rows} \n\n" if omitted is None else f"n={rows} ({omission_note(omitted)})\n\n"


def node_values(tree: Splits) -> Value:
    return tree.frame.get("yval2") or tree.frame.get("yval")


@builtin(
    'print.rpart(x, minlength = 0L, spaces = 2L, cp, digits = getOption("digits"), nsmall = '
    "min(20, digits), ...)"
)
def print_rpart(
    fit: List,
    least: int,
    spaces: int,
    cp: float | None = None,
    digits: int | None = None,
    decimals: int | None = None,
    _dots: Ignored = None,
) -> Invisible:
    """List the nodes of a tree, with their sizes, errors and predictions."""
    digits = digits or int(as_number(invoke("getOption", "digits")))
    tree, classes = Splits(fit if cp is None else prune_rpart(fit, cp)), attr(fit, "ylevels")
    if classes is None:
        heading, values = "deviance, yval", texts(tree.frame.get("yval"), digits)
    else:
        heading = "loss, yval, (yprob)"
        values = as_strings(
            node_value(
                node_values(tree),
                classes,
                digits,
                min(20, digits) if decimals is None else decimals,
            )
        )
    write(f"{_size_line(fit)}node), split, n, {heading}\n      * denotes terminal node\n\n")
    sizes = list(map(str, as_integers(tree.frame.get("n"))))
    tree.write_listing(
        spaces,
        branch_labels(tree, digits, least),
        sizes,
        texts(tree.frame.get("dev"), digits),
        values,
    )
    return Invisible(fit)


@builtin('printcp(x, digits = getOption("digits") - 2L)')
def printcp(fit: List, digits: int) -> Invisible:
    """Print the table of subtrees, with their errors in the fit and under cross-validation."""
    tree = Splits(fit)
    write(f"\n{_TITLES.get(as_string(fit.get('method')), 'Regression')} tree:\n")
    invoke("dput", fit.get("call"), control=None)
    write("\nVariables actually used in tree construction:\n")
    invoke(
        "print",
        invoke("sort", character(list({tree.variables[at] for at in tree.inner}))),
        quote=False,
    )
    risk, rows = numbers(tree.frame, "dev")[0], int(numbers(tree.frame, "n")[0])
    write(
        f"\nRoot node error: {formatted(risk, digits)}/{rows} = {formatted(risk / rows, digits)}\n"
        f"\n{_size_line(fit)}"
    )
    invoke("print", fit.get("cptable"), digits=digits)
    return Invisible(fit.get("cptable"))


def _split_texts(tree: Splits, digits: int) -> list[str]:
    """How each split reads. Those on numbers are padded node by node."""
    found = []
    for row, (_, _, _, cut, _) in enumerate(tree.table):
        sides = tree.sides(row)
        found.append(
            f"< {texts(cut, digits)[0]}"
            if sides is None
            else "splits as  " + "".join("L-R"[side + 1] for side in sides) + ","
        )
    cuts = [row for row in range(len(found)) if tree.table[row, 1] < 2]
    width = max((len(found[row]) for row in cuts), default=0)
    for row in cuts:
        found[row] = (
            f"{found[row]:{width}} to the {'left, ' if tree.table[row, 1] < 0 else 'right,'}"
        )
    return found


def _write_splits(tree: Splits, at: int, wording: list[str], digits: int) -> None:
    middle = tree.first[at] + tree.primaries[at]
    for title, rows in (
        ("Primary", slice(tree.first[at], middle)),
        ("Surrogate", slice(middle, tree.first[at] + tree.counts[at])),
    ):
        if not len(table := tree.table[rows]):
            continue
        if title == "Primary":
            absent = numbers(tree.frame, "n")[at] - table[:, 0]
            ends = [
                f"improve={gain}, ({count:.0f} missing)"
                for gain, count in zip(texts(table[:, 2], digits), absent, strict=True)
            ]
        else:
            columns = texts(table[:, 2].round(3)), texts(table[:, 4].round(3)), table[:, 0]
            ends = [
                "agree={}, adj={}, ({:.0f} split)".format(*row)
                for row in zip(*columns, strict=True)
            ]
        cuts = (
            texts(character(wording[rows])) if max(map(len, wording[rows])) < 25 else wording[rows]
        )
        write(f"  {title} splits:\n")
        for line in zip(texts(character(tree.names[rows])), cuts, ends, strict=True):
            write(f"      {' '.join(line)}\n")


@builtin('summary.rpart(object, cp = 0, digits = getOption("digits"), file, ...)')
def summary_rpart(
    fit: List, cp: float, digits: int, file: Value = None, _dots: Ignored = None
) -> Invisible:
    """Print every node of a tree above complexity `cp`, with its competing and surrogate splits."""
    tree = Splits(fit)
    if file is not None:
        invoke("sink", file)
        try:
            return summary_rpart(fit, cp, digits)
        finally:
            invoke("sink")
    write("Call:\n")
    invoke("dput", fit.get("call"), control=None)
    write("  " + _size_line(fit))
    invoke("print", fit.get("cptable"), digits=digits)
    if (importance := fit.get("variable.importance")) is not None:
        shares = invoke(
            "round", invoke("/", invoke("*", 100.0, importance), invoke("sum", importance))
        )
        write("\nVariable importance\n")
        invoke("print", invoke("[", shares, as_doubles(shares) > 0))
    table, wording = tree.frame, _split_texts(tree, digits)
    complexity, sizes = numbers(table, "complexity"), as_integers(table.get("n"))
    shown = np.array([at == 0 or complexity[parent] > cp for at, parent in enumerate(tree.parent)])
    part = tree.rows(shown)
    summaries = node_summary(
        part.get("yval2") or part.get("yval"),
        part.get("dev"),
        part.get("wt"),
        attr(fit, "ylevels"),
        digits,
    )
    described = zip(np.flatnonzero(shown).tolist(), as_strings(summaries), strict=True)
    for at, summary in sorted(described, key=lambda pair: tree.numbers[pair[0]]):
        number, splits = tree.numbers[at], not tree.leaf[at] and complexity[at] >= cp
        write(f"\nNode number {number}: {sizes[at]} observations")
        write(f",    complexity param={texts(complexity[at], digits)[0]}\n" if splits else "\n")
        write(f"{summary} \n")
        if splits and complexity[at] > cp:
            left, right = sizes[list(tree.children[at])]
            rest = sizes[at] - left - right
            remark = f", {rest} observation{'s remain' if rest > 1 else ' remains'}" if rest else ""
            write(
                f"  left son={2 * number} ({left} obs) right son={2 * number + 1} ({right} obs){remark}\n"
            )
            _write_splits(tree, at, wording, digits)
    write("\n")
    return Invisible(fit)


@builtin("path.rpart(tree, nodes, pretty = 0, print.it = TRUE)")
def path_rpart(fit: List, nodes: Value, pretty: Value, show: bool) -> Invisible:
    """List the conditions on the way from the root to each of these nodes."""
    tree, paths = Splits(fit), {}
    labels = dict(zip(tree.numbers, branch_labels(tree, 4, least_length(0, pretty)), strict=True))
    for number in as_integers(nodes).tolist():
        if number not in labels:
            warn(f"supplied nodes {number} are not in this tree")
            continue
        paths[str(number)] = path = [
            labels[number >> up] for up in reversed(range(number.bit_length()))
        ]
        write(
            f"\n node number: {number} \n" + "".join(f"   {step}\n" for step in path)
            if show
            else ""
        )
    return Invisible(make_list(map(character, paths.values()), names=list(paths)))
