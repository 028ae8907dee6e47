"""The help files agree with the functions and data sets, and their examples with GNU R."""

import re

import pytest
from casefiles import trimmed

from rlite.library.grDevices.devices import Devices
from rlite.library.utils.help import example_code
from rlite.library.utils.manual import (
    arguments,
    is_topic,
    page_files,
    pages,
    read_pages,
    with_default_method,
)
from rlite.values import Function, is_data_frame, names_of

each_file = pytest.mark.parametrize(
    "file", page_files(), ids=lambda file: f"{file.parent.name}/{file.stem}"
)


def subjects(run, page):
    namespace = run.session.namespace(page.package)
    return {name: namespace.get(name) for name in page.names if not is_topic(name, page)}


@each_file
def test_pages_explain_just_the_arguments_and_columns_that_exist(run, file):
    run(f"library({file.parent.name})")
    wrong = []
    with run.session.running():
        for page in read_pages(file):
            values, explained, existing = subjects(run, page), set(page.meanings("-")), set()
            for name, value in values.items():
                if isinstance(value, Function):
                    meanings = arguments(page, with_default_method(name, value))
                    lacking = [formal for formal, meaning in meanings.items() if not meaning]
                    existing |= set(meanings)
                else:
                    columns = names_of(value) if is_data_frame(value) or explained else []
                    lacking = [x for x in columns if x not in explained and not page.lines("*")]
                    existing |= set(columns)
                if lacking:
                    wrong.append(f"{name} leaves out {lacking}")
            if values and explained - existing:
                wrong.append(f"{page.names[0]} has no {explained - existing}")
            if values and not page.lines("="):
                wrong.append(f"{page.names[0]} gives no value or source")
    assert not wrong, "\n".join(wrong)


@each_file
def test_examples_print_what_they_show(run, file):
    run(f"library({file.parent.name})")
    wrong = []
    for page in read_pages(file):
        expected = re.sub(r"(?m)^[>+] .*\n", "", page.example + "\n")
        printed = run(example_code(page.example))
        run.session.state(Devices).open.clear()  # the plots are not worth rendering
        if trimmed(printed) != trimmed(expected):
            wrong.append(f"{page.example}\n-- rlite prints\n{printed}")
    assert not wrong, "\n".join(wrong)


def test_a_name_is_an_object_or_one_of_the_topics():
    names = [(n, page) for file in page_files() for page in read_pages(file) for n in page.names]
    topics = {name for name, page in names if is_topic(name, page) and name[-1] != ")"}
    assert topics == {"pch", "plotmath", "regex"}
    assert len({(name, page.package) for name, page in names}) == len(names)


def test_the_page_of_par_has_every_parameter(run):
    listed = {name for names, _ in pages("par")[0].passed_on() for name in names.split(", ")}
    assert listed == set(run("cat(names(par()))").split())


@pytest.fixture
def shown(run):
    run.session.shows_help = True
    return lambda code: " ".join(run(code).split())


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("?glm", "family The distribution of the response"),
        ("?paste0", "collapse A string"),
        ("?geom_point", "scatter plot"),
        ("?Boston", "medv Median value"),
        ("library(MASS); Boston$medv <- NULL; ?Boston", "506 rows and 13 columns"),
        ("?ISLR2::Auto", "Miles per US gallon"),
        ("?pch", "Filled circle"),
        ("?regex", "[[:alpha:]]"),
        ("?stringr::regex", "regex(pattern"),
        ("help('plotmath')", "frac(a, b)"),
    ],
)
def test_help_finds_the_page(shown, code, words):
    assert words in shown(code)


def test_a_function_of_the_user_does_not_get_the_page_of_its_namesake(shown):
    assert shown("glm <- function(a) a; ?glm") == "glm(a)"


def test_example_attaches_the_package_and_runs_the_page(run):
    assert "[1] 506" in run("example(Boston)")


def test_two_question_marks_list_the_names_that_hold_a_word(run):
    assert "weighted.residuals" in run('cat(capture.output(??residual, type = "message"))')
