#!/usr/bin/env python3
"""Write seeded random R programs as a case file, for scripts/record.py to get GNU R's answers.

They mix what an evaluator's caches and in-place updates could get wrong: closures, aliases, lists,
names, text, environments, locks, active bindings, and functions that are rebound in mid-loop.
"""

import argparse
import random
from pathlib import Path

PRELUDE = """\
a <- 1; k <- 2L; s <- "s"; v <- c(p = 1, q = 2, r = 3); w <- v; m <- matrix(1:6, 2)
l <- list(n = 1, v = 1:3, sub = list(x = 0)); kept <- list(); e <- new.env(); e$n <- 0; e$v <- v
ticks <- 0
makeActiveBinding("tick", function(value) ticks <<- if (missing(value)) ticks + 1 else value, e)
counter <- function(n) function(by = 1) n <<- n + by
count <- counter(0); f <- function(x, y = x) { x[1] <- x[1] + 1; sum(x, y) }
later <- function(x) function() x; `second<-` <- function(x, value) { x[2] <- value; x }
bump <- function(env) { env$n <- env$n + 1; env$n }; here <- environment()
note <- function(c) { cat(class(c)[2], conditionMessage(c), "\\n"); tryInvokeRestart("muffleWarning") }"""
STATE = """dput(list(a, k, s, v, w, m, l, e$n, e$v, ticks, count(0),
      lapply(kept, function(x) if (is.function(x)) x() else x)))"""

# `N` stands for a number, `T` for text and `B` for a block.
NUMBERS = [
    "i", "a", "k", "2", "0.5", "3L", "e$n", "e$tick", "l$n", "l$sub$x", "v[['q']]", "w[[1]]",
    "e$v[[2]]", "m[2, i %% 3 + 1]", "length(kept)", "nchar(s)", "count()", "bump(e)", "f(v)",
    "l$v[i %% 3 + 1]", "get('a')", "(<N> + <N>)", "(<N> - <N>)", "(<N> * 2) %% 7",
    "max(<N>, <N>)", "abs(<N>)",
    "f(<N>)", "f(y = <N>, <N>)", "count(<N>) %% 5", "(if (<N> > 2) <N> else <N>)", "(a <- <N>)",
    "sum(sapply(1:2, function(j) j + <N>))", "local({ a <- 9; <N> })", "do.call(f, list(<N>))",
    "switch(<T>, p = 1, q = , r = <N>, 0)", "{ v[1] <- <N>; v[[1]] }",
    "tryCatch(<N>, error = function(c) -1)",
]  # fmt: skip
TEXTS = [
    "'p'",
    "'q'",
    "letters[i %% 3 + 16]",
    "substr(s, 1, 1)",
    "paste0('n', i %% 2)",
    "names(v)[2]",
]
STATEMENTS = [
    "a <- <N>", "k <- k + 1L", "s <- paste0(<T>, substr(s, 1, 4))", "v[<T>] <- <N>", "v[[2]] <- <N>",
    "w <- v", "w[1] <- <N>", "v <- v + 1", "names(v)[1] <- <T>", "second(w) <- <N>", "m[1, 2] <- <N>",
    "l$n <- <N>", "l$v[2] <- <N>", "l$sub$x <- <N>", "l[[<T>]] <- <N>", "l$p <- NULL", "second(l$v) <- <N>",
    "e$n <- e$n + <N>", "e$v[2] <- <N>", "e$v <- v", "e[['n']] <- <N>", "e$tick <- <N>", "l$sub$old <- l$v",
    "kept[[i %% 3 + 1]] <- v", "kept[[i %% 3 + 1]] <- l", "kept[[i %% 2 + 1]] <- later(a)",
    "kept$sum <- local({ z <- <N>; function() z })", "assign('a', <N>)", "count <- counter(<N>)",
    "(function() v[3] <<- <N>)()", "(function() { w[2] <- 0; a <<- sum(w) })()",
    "if (i == <I>) f <- function(x, y = 0) -sum(x)", "if (i == <I>) max <- function(...) 42",
    "if (i == <I>) abs <- sqrt", "if (i == <I>) `-` <- function(x, y = 0) x + y",
    "if (i == <I>) lockBinding('a', here)", "if (i == <I>) lockBinding('v', here)",
    "if (i == <I>) lockBinding('n', e)", "if (i == <I>) lockEnvironment(e, TRUE)",
    "if (i == <I>) { rm(k); makeActiveBinding('k', function(value) 7L, here) }",
    "if (i == <I>) { rm(a); delayedAssign('a', count(3)) }", "if (i == <I>) k <- .Machine$integer.max",
    "if (i %% 5 == 0) next", "if (i %% 9 == 0) cat(i, <N>, <T>, '\\n')",
    "if (<N> > 2) <B> else <B>", "for (j in 1:2) <B>", "for (j in w) <B>", "try(<B>, silent = TRUE)",
]  # fmt: skip


def expanded(rng: random.Random, form: str, depth: int) -> str:
    def choose(forms: list[str]) -> str:
        suitable = [each for each in forms if depth < 3 or not ("<N>" in each or "<B>" in each)]
        return expanded(rng, rng.choice(suitable), depth + 1)

    fillers = {
        "<N>": lambda: choose(NUMBERS),
        "<T>": lambda: choose(TEXTS),
        "<I>": lambda: str(rng.randint(5, 24)),
        "<B>": lambda: (
            "{ " + "; ".join(choose(STATEMENTS) for _ in range(rng.randint(1, 2))) + " }"
        ),
    }
    for mark, fill in fillers.items():
        first, *rest = form.split(mark)
        form = first + "".join(fill() + part for part in rest)
    return form


def program(seed: int) -> str:
    rng = random.Random(seed)
    body = "\n".join(expanded(rng, rng.choice(STATEMENTS), 1) for _ in range(rng.randint(4, 8)))
    loop = f"for (i in 1:25) {{\n{body}\n}}"
    return f"check(quote({loop}), {'TRUE' if seed % 2 else 'FALSE'})"


def case(first: int, size: int) -> str:
    return "\n".join(
        [
            f"#: seeds-from-{first}",
            f"prelude <- quote({{\n{PRELUDE}\n}})",
            "check <- function(loop, in_function) {",
            "  code <- bquote({ .(prelude)",
            "    try(withCallingHandlers(.(loop), condition = note), silent = TRUE)",
            f"    try({STATE}, silent = TRUE) }})",
            "  if (in_function) as.function(list(code))() else eval(code, new.env())",
            "  invisible()",
            "}",
            *(program(seed) for seed in range(first, first + size)),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, metavar="TOPIC.R")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=150)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count, 25)
    options.file.write_text("".join(case(first, 25) + "\n" for first in seeds), encoding="utf-8")


if __name__ == "__main__":
    main()
