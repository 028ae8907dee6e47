#!/usr/bin/env python3
"""Cross awkward inputs with operators, indexing and common functions; record GNU R's answers."""

import itertools
import lzma
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "tests" / "crossed"

# The inputs are defined in setup.R.
INPUTS = """null none no_text na two flags ints counts reals specials nan named texts digits cplx
    fac ord mat wide tab mixed frame"""
PARTNERS = "null none na two ints reals named texts fac mat"
SUBSCRIPTS = """NULL 0 1 2.9 -1 7 NA NA_integer_ TRUE c(TRUE,FALSE) c(2,NA) c(-1,1) 'a' c('b','z')
    fac cbind(1:2,2:1)"""
VALUES = "9L 'z' NULL c(7,8)"

OPERATORS = "+ - * / ^ %% %/% == != < >= & | %in% %*% :"
OF_ONE = """- ! c list length lengths names dim dimnames nrow ncol NROW NCOL rownames colnames class
    typeof mode attributes unclass unname unlist levels nlevels droplevels is.na anyNA is.null
    is.numeric is.character is.logical is.factor is.vector is.list is.matrix is.data.frame
    is.finite is.nan is.atomic as.numeric as.integer as.character as.logical as.complex as.vector
    as.list as.factor as.matrix as.data.frame as.table factor ordered sum prod mean min max range
    any all var sd median quantile cumsum cumprod cummax cummin diff abs sqrt exp log log10 log2
    floor ceiling trunc round signif sign sin cos tan factorial which which.max which.min rev sort
    order rank unique duplicated anyDuplicated is.unsorted table tabulate prop.table seq seq_along
    seq_len rle t diag drop matrix array cbind rbind data.frame rowSums colSums rowMeans colMeans
    scale crossprod solve det row col lower.tri head tail paste paste0 nchar toupper tolower trimws
    format toString isTRUE na.omit complete.cases summary pretty numeric"""
OF_TWO = """c cbind rbind rep append match union intersect setdiff pmax pmin max sum identical
    all.equal paste split table round setNames outer xor"""
FORMS = (
    "sum(@, na.rm = TRUE)",
    "mean(@, na.rm = TRUE)",
    "range(@, na.rm = TRUE)",
    "sort(@, decreasing = TRUE)",
    "order(@, decreasing = TRUE)",
    "rep(@, each = 2)",
    "rep(@, length.out = 3)",
    "table(@, useNA = 'ifany')",
    "ifelse(@, 1, 'n')",
    "ifelse(flags, @, 0)",
    "replace(@, 1, NA)",
    "cut(@, 2)",
    "cut(@, c(0, 2, 20))",
    "lapply(@, is.na)",
    "sapply(@, identity)",
    "sapply(@, function(v) c(v, v))",
    "vapply(@, length, 1L)",
    "mapply(function(u, v) u, @, 1)",
    "Reduce(c, @)",
    "Filter(is.numeric, @)",
    "apply(@, 1, max)",
    "apply(@, 2, rev)",
    "tapply(@, rep_len(1:2, length(@)), length)",
    "do.call(c, as.list(@))",
    "matrix(@, 2, 2)",
    "substr(@, 1, 1)",
    "grepl('1', @)",
    "gsub('1', '_', @)",
    "sprintf('%s', @)",
    "capture.output(print(@))",
    "capture.output(cat(@))",
    "if (@) 1 else 2",
    "{x <- @; names(x) <- 'n'; x}",
    "{x <- @; length(x) <- 3; x}",
    "{x <- @; dim(x) <- c(2, 2); x}",
    "{x <- @; levels(x) <- c('p', 'q', 'p'); x}",
    "{x <- @; x$a <- 5; x}",
    "@$a",
)


def expressions() -> Iterator[str]:
    inputs, partners, subscripts = INPUTS.split(), PARTNERS.split(), SUBSCRIPTS.split()
    for x in inputs:
        yield from (f"{name}({x})" for name in OF_ONE.split())
        yield from (form.replace("@", x) for form in FORMS)
        for y in partners:
            yield from (f"{x} {operator} {y}" for operator in OPERATORS.split())
        for i in subscripts:
            yield from (f"{x}[{i}]", f"{x}[[{i}]]")
            yield from (f"{{x <- {x}; x[{i}] <- {value}; x}}" for value in VALUES.split())
            yield f"{{x <- {x}; x[[{i}]] <- 9L; x}}"
    for x, y in itertools.product(partners, repeat=2):
        yield from (f"{name}({x}, {y})" for name in OF_TWO.split())
    for x, i in itertools.product(("mat", "wide", "frame"), subscripts):
        yield from (f"{x}[{i}, ]", f"{x}[, {i}]", f"{x}[{i}, 1, drop = FALSE]")
        yield f"{{x <- {x}; x[{i}, ] <- 9L; x}}"


def main() -> None:
    codes = list(dict.fromkeys(expressions()))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "codes.txt").write_text("\n".join(codes) + "\n", encoding="utf-8")
        replay = "writeLines(vapply(readLines('codes.txt'), outcome, ''), 'answers.txt')"
        setup = (FOLDER / "setup.R").read_text(encoding="utf-8")
        Path(folder, "record.R").write_text(setup + replay, encoding="utf-8")
        subprocess.run([ROOT / "scripts" / "gnu-r", "record.R"], cwd=folder, check=True)
        answers = Path(folder, "answers.txt").read_text(encoding="utf-8").splitlines()
    lines = (f"{code}\t{answer}\n" for code, answer in zip(codes, answers, strict=True))
    (FOLDER / "answers.tsv.xz").write_bytes(lzma.compress("".join(lines).encode()))
    print(f"Recorded {len(codes)} results.")


if __name__ == "__main__":
    main()
