"""Version numbers, such as 4.5.0: lists of integer vectors that compare part by part."""

from __future__ import annotations

import re

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    Subscripts,
    alias,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.printer import print_value, write_lines
from rlite.values import (
    MISSING,
    NA_INT,
    List,
    RError,
    Value,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    extract,
    extract_element,
    inherits,
    integer,
    kept_attrs,
    logical,
    make_list,
    names_attr,
    replace,
    replace_element,
    with_attr,
    with_class,
)

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_FIELDS = {"major": 0, "minor": 1, "patch": 2, "patchlevel": 2}


def _parsed(x: Value, strict: bool, least_parts: int, *classes: str) -> List:
    pattern = re.compile(rf"(\d{{1,9}}[.-]){{{least_parts - 1},}}\d{{1,9}}")
    texts = ["NA" if text is None else text for text in as_strings(x)]
    invalid = [f"‘{text}’" for text in dict.fromkeys(texts) if not pattern.fullmatch(text)]
    if strict and invalid:
        raise RError(f"invalid version specification {', '.join(invalid)}", None)
    parts = [re.split("[.-]", text) if pattern.fullmatch(text) else [] for text in texts]
    versions = make_list((integer(list(map(int, each))) for each in parts), names=names_attr(x))
    return with_class(versions, *classes, "numeric_version")


@builtin("numeric_version(x, strict = TRUE)")
def numeric_version(x: Value, strict: bool) -> List:
    """Read version numbers, whose parts are separated by dots or dashes.

    > numeric_version("1.10") > "1.9"
    [1] TRUE
    """
    return _parsed(x, strict, 1)


@builtin("package_version(x, strict = TRUE)")
def package_version(x: Value, strict: bool) -> Value:
    """Read version numbers of at least two parts."""
    return _parsed(invoke("as.character", x), strict, 2, "package_version")


@builtin("R_system_version(x, strict = TRUE)")
def system_version(x: Value, strict: bool) -> Value:
    """Read version numbers of R itself, which have three parts."""
    return _parsed(x, strict, 3, "R_system_version", "package_version")


@builtin("getRversion()")
def r_version() -> Value:
    """The version of R whose behaviour this session follows."""
    major, minor = current().r_version
    return system_version(f"{major}.{minor}.0", True)


@builtin("is.numeric_version(x)")
def is_version(x: Value) -> bool:
    """Whether `x` holds version numbers."""
    return inherits(x, "numeric_version")


@builtin("is.package_version(x)")
def is_package_version(x: Value) -> bool:
    """Whether `x` holds version numbers of packages."""
    return inherits(x, "package_version")


@builtin("as.numeric_version(x)")
def as_version(x: Value) -> List:
    """`x` as version numbers, which it may be already."""
    return x if isinstance(x, List) and is_version(x) else numeric_version(x, True)


@builtin("as.package_version(x)")
def as_package_version(x: Value) -> Value:
    """`x` as version numbers of packages."""
    return package_version(x, True)


def _ranks(*versions: List) -> list[Value]:
    """For each list, numbers that order its versions among all of them; "1.0" equals "1"."""

    def key(parts: Value) -> tuple[int, ...] | None:
        numbers = as_integers(parts).tolist()
        while len(numbers) > 1 and not numbers[-1]:
            numbers.pop()
        return tuple(numbers) or None

    keys = [[key(parts) for parts in each.data] for each in versions]
    ordered = sorted({one for each in keys for one in each if one})
    rank = {one: at for at, one in enumerate(ordered, 1)}
    return [integer([rank[one] if one else NA_INT for one in each]) for each in keys]


@builtin("xtfrm.numeric_version(x)")
def version_ranks(x: List) -> Value:
    """Numbers that sort as the versions do."""
    return _ranks(x)[0]


@builtin("Ops.numeric_version(e1, e2)")
def compare_versions(context: Context, first: Value, second: Value) -> Value:
    """Compare versions, or a version and text."""
    if context.generic not in _COMPARISONS:
        raise RError(f"'{context.generic}' not defined for \"numeric_version\" objects")
    return invoke(context.generic, *_ranks(as_version(first), as_version(second)))


@builtin("c.numeric_version(..., recursive = FALSE)")
def combine_versions(dots: Dots, _recursive: Ignored) -> List:
    """Combine versions, reading any text among them."""
    parts = [item for each in dots for item in as_version(each).data]
    return List(parts, kept_attrs(dots.values[0], "class"))


@builtin("Summary.numeric_version(..., na.rm)")
def extreme_versions(context: Context, dots: Dots, na_rm: bool = False) -> Value:
    """The lowest version, the highest, or both."""
    if context.generic not in ("min", "max", "range"):
        raise RError(f'{context.generic} not defined for "numeric_version" objects')
    versions = combine_versions(dots, None)
    ranks = version_ranks(versions)
    found = invoke("match", invoke(context.generic, ranks, na_rm=na_rm), ranks)
    return subset_versions(versions, found)


@builtin("`[.numeric_version`(x, i, j)")
def subset_versions(x: List, i: Value = MISSING, j: Value = MISSING) -> Value:
    """Some of the versions, and with `j` some of their parts."""
    chosen = extract(with_class(x), [i])
    parts = [integer([]) if each is None else each for each in chosen.data]
    parts = parts if j is MISSING else [extract(each, [j]) for each in parts]
    return with_attr(List(parts, chosen.attrs), "class", attr(x, "class"))


@builtin("`[[.numeric_version`(x, ..., exact = NULL)")
def one_version(x: List, dots: Subscripts, _exact: Ignored) -> Value:
    """One version, or with a second index one of its parts."""
    parts = extract_element(with_class(x), dots.values[:1])
    if len(dots) > 1:
        return extract(parts, dots.values[1:])
    return List([parts], kept_attrs(x, "class"))


@builtin("`[[<-.numeric_version`(x, ..., value)")
def replace_version(x: List, dots: Subscripts, value: Value) -> Value:
    """Replace one version, or with a second index one of its parts."""
    path = [at for index in dots.values for at in box(index).elements()]
    bare = with_class(x)
    if len(path) > 1:
        parts = replace(extract_element(bare, path[:1]), path[1:], integer(as_integers(value)))
    else:
        parts = as_version(value).data[0]
    return with_attr(replace_element(bare, path[:1], parts), "class", attr(x, "class"))


@builtin("`[<-.numeric_version`(x, i, value)")
def replace_versions(x: List, i: Value, value: Value) -> Value:
    """Replace some versions; NA makes them missing."""
    fresh = value if is_version(value) else numeric_version(value, None not in as_strings(value))
    return with_attr(replace(with_class(x), [i], with_class(fresh)), "class", attr(x, "class"))


@builtin("`$.package_version`(x, name)")
def version_field(x: List, name: str) -> Value:
    """The `major`, `minor` or `patchlevel` part of each version."""
    if name not in _FIELDS:
        return None
    parts = [as_integers(each).tolist() + [NA_INT] * 3 for each in x.data]
    return integer([each[_FIELDS[name]] for each in parts])


@builtin("format.numeric_version(x, ...)")
def format_versions(x: List, _dots: Ignored) -> Value:
    """The versions as text."""
    return character([".".join(as_strings(each)) or None for each in x.data], names=names_attr(x))


@builtin("as.character.numeric_version(x, ...)")
def version_texts(x: List, _dots: Ignored) -> Value:
    """The versions as text, without names."""
    return character(as_strings(format_versions(x, None)))


@builtin("print.numeric_version(x, quote = FALSE, ...)", visible=False)
def print_versions(x: List, quote: bool, dots: LazyDots) -> Value:
    """Print each version between single quotes."""
    texts = [text and f"‘{text}’" for text in as_strings(format_versions(x, None))]
    if texts:
        print_value(character(texts), dots, quote=quote)
    else:
        write_lines(["<0 elements>"])
    return x


@builtin("is.na.numeric_version(x)")
def missing_versions(x: List) -> Value:
    """Which versions could not be read."""
    return logical([not len(box(each)) for each in x.data])


@builtin("duplicated.numeric_version(x, incomparables = FALSE, ...)")
def repeated_versions(x: List, incomparables: Value, dots: LazyDots) -> Value:
    """Which versions have come before."""
    return invoke("duplicated", version_ranks(x), incomparables, dots)


@builtin("unique.numeric_version(x, incomparables = FALSE, ...)")
def distinct_versions(x: List, incomparables: Value, dots: LazyDots) -> Value:
    """The versions without repeats."""
    return subset_versions(x, invoke("!", repeated_versions(x, incomparables, dots)))


@builtin("as.list.numeric_version(x, ...)")
def version_list(x: List, _dots: Ignored) -> Value:
    """A list with one version in each element."""
    return make_list((List([each], kept_attrs(x, "class")) for each in x.data), names=names_attr(x))


@builtin("rep.numeric_version(x, ...)")
def repeat_keeping_class(x: Value, dots: Dots) -> Value:
    """Repeat the elements, in an object of the same class."""
    return with_attr(invoke("rep", with_class(x), dots), "class", attr(x, "class"))


alias("rep.roman", "rep.numeric_version")


@builtin("compareVersion(a, b)", needs="length(a) == 1, length(b) == 1")
def compare_version_texts(a: Value, b: Value) -> float:
    """1 if version `a` is later than `b`, -1 if it is earlier, and 0 if they are the same."""
    first, second = (as_integers(numeric_version(x, False).data[0]).tolist() for x in (a, b))
    return float((first > second) - (first < second))
