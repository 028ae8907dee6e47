"""References, as text and as BibTeX, and how to cite R and its packages."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    current,
    evaluate,
    invoke,
)
from rlite.syntax import parse_one
from rlite.toolkit.wording import write
from rlite.values import (
    Environment,
    List,
    RError,
    Value,
    as_string,
    as_strings,
    attr,
    character,
    coerce,
    extract,
    inherits,
    length,
    make_list,
    match_choice,
    old_class,
    record,
    unbox,
    warn,
    with_attr,
    with_class,
)

_TYPES = (
    "Article Book Booklet InBook InCollection InProceedings Manual MastersThesis Misc PhdThesis "
    "Proceedings TechReport Unpublished"
)
_KINDS = {
    "MastersThesis": "Master's thesis",
    "PhdThesis": "Ph.D. thesis",
    "TechReport": "Technical Report",
}
_ADVICE = (
    "We have invested a lot of time and effort in creating R, please cite it when using it for data "
    'analysis. See also \u2018citation("pkgname")\u2019 for citing R packages.'
)


@builtin(
    """bibentry(bibtype, textVersion = NULL, header = NULL, footer = NULL, key = NULL, ...,
    other = list(), mheader = NULL, mfooter = NULL)"""
)
def bibentry(
    kind: str, text: Value, header: Value, footer: Value, key: Value, dots: Dots, other: Value,
    first: Value, last: Value,
) -> Value:  # fmt: skip
    """A reference of a BibTeX type, such as "Article", with BibTeX's fields as named arguments.

    > bibentry("Book", title = "Notes", author = "Ada Lovelace", publisher = "Taylor", year = 1843)
    Lovelace A (1843). _Notes_. Taylor.
    """
    known = {each.lower(): each for each in _TYPES.split()}
    if kind.lower() not in known:
        raise RError(f"\u2018bibtype\u2019 has to be one of {', '.join(known.values())}")
    fields = {}
    for name, value in [*zip(dots.names, dots.values, strict=True), *coerce(other, List).items()]:
        if name and length(value):
            is_people = name.lower() in ("author", "editor")
            fields[name.lower()] = invoke("as.person" if is_people else "as.character", value)
    entry: Value = record(fields)
    notes = {"bibtype": known[kind.lower()], "textVersion": text, "header": header}
    for name, note in (notes | {"footer": footer, "key": key}).items():
        entry = with_attr(entry, name, note)
    return with_class(
        with_attr(with_attr(List([entry]), "mheader", first), "mfooter", last), "bibentry"
    )


@builtin("citEntry(entry, textVersion = NULL, header = NULL, footer = NULL, ...)")
def old_entry(kind: str, text: Value, header: Value, footer: Value, dots: Dots) -> Value:
    """An older name for `bibentry`."""
    return invoke("bibentry", kind, text, header, footer, dots)


@builtin("personList(...)")
def old_people(dots: Dots) -> Value:
    """An older way to put people together."""
    return invoke("c", dots)


@builtin("citHeader(...)")
@builtin("citFooter(...)")
def remark(context: Context, dots: Dots) -> Value:
    """Text above or below the references in a package's CITATION file."""
    return with_class(invoke("paste", dots), f"citation{context.generic[3:]}")


@builtin("c.bibentry(..., recursive = FALSE)")
def combine(dots: Dots, _recursive: Ignored) -> Value:
    """Put references together."""
    if not all(inherits(each, "bibentry") for each in dots.values):
        raise RError("method is only applicable to \u2018bibentry\u2019 objects")
    return with_class(List([entry for each in dots.values for entry in each.data]), "bibentry")


@builtin("`[.bibentry`(x, i)")
@builtin("`[[.bibentry`(x, i)")
def some(x: List, at: Value) -> Value:
    """Some of the references."""
    return with_class(extract(List(x.data), [at]), *old_class(x))


@builtin("`$.bibentry`(x, name)")
def field_of(x: List, name: str) -> Value:
    """A field of one reference, or the list of that field for several."""
    values = [entry.get(name.lower()) or attr(entry, name) for entry in x.data]
    return values[0] if len(values) == 1 else make_list(values)


def _names(people: List, as_bibtex: bool) -> str:
    texts = []
    for person in people.data:
        given, family = (" ".join(as_strings(person.get(part))) for part in ("given", "family"))
        if given and family:
            initials = "".join(each[0] for each in as_strings(person.get("given")))
            texts.append(f"{given} {family}" if as_bibtex else f"{family} {initials}")
        else:
            texts.append(f"{{{given}{family}}}" if as_bibtex else given + family)
    return (" and " if as_bibtex else ", ").join(texts)


def _fields(entry: List, as_bibtex: bool) -> dict[str, str]:
    return {
        name: _names(value, as_bibtex) if isinstance(value, List) else " ".join(as_strings(value))
        for name, value in entry.items()
    }


def _as_text(entry: List) -> str:
    kind, parts = as_string(attr(entry, "bibtype")), defaultdict(str, _fields(entry, False))
    for name, text in parts.items():
        parts[name] = (
            text if name in ("url", "doi") else re.sub("[{}]", "", text).replace("--", "-")
        )

    def sentence(*pieces: str) -> str:
        text = ", ".join(filter(None, pieces))
        return text + "." * (text[-1:] not in ("", *".?!"))

    def filled(pattern: str, name: str) -> str:
        return parts[name] and pattern.replace("@", parts[name])

    is_whole = kind in ("Book", "Booklet", "Manual", "Proceedings", "MastersThesis", "PhdThesis")
    place = filled("*@*", "volume") + filled("(@)", "number")
    sentences = [
        sentence((parts["author"] or filled("@ (ed.)", "editor")) + filled(" (@)", "year")),
        sentence(filled("_@_", "title"), filled("@ edition", "edition"))
        if is_whole
        else f"\u201c{sentence(parts['title'])}\u201d",
        sentence(filled("_@_", "journal"), place, parts["pages"])
        if kind == "Article"
        else sentence(filled("In _@_", "booktitle"), parts["pages"]),
        sentence(
            _KINDS.get(kind, ""),
            *(
                parts[name]
                for name in (
                    "howpublished",
                    "school",
                    "institution",
                    "organization",
                    "publisher",
                    "address",
                )
                if kind != "Article"
            ),
        ),
        sentence(
            filled("ISBN @", "isbn"),
            filled("ISSN @", "issn"),
            filled("doi:@ <https://doi.org/@>", "doi"),
            parts["note"],
            filled("<@>", "url"),
        ),
    ]
    return " ".join(filter(None, sentences))


def _as_bibtex(entry: List) -> list[str]:
    head = f"@{as_string(attr(entry, 'bibtype'))}{{{''.join(as_strings(attr(entry, 'key')))},"
    return [head, *(f"  {name} = {{{text}}}," for name, text in _fields(entry, True).items()), "}"]


def _wrapped(text: Value, margin: int = 0) -> str:
    return "\n".join(as_strings(invoke("strwrap", text, indent=margin, exdent=margin)))


def _as_citation(entry: List, is_alone: bool, with_bibtex: bool) -> str:
    header, margin = _wrapped(attr(entry, "header")), 0 if is_alone else 2
    text = _wrapped(attr(entry, "textVersion") or _as_text(entry), 2 if header else margin)
    lines = "\n".join(f"  {line}" for line in _as_bibtex(entry))
    bibtex = f"A BibTeX entry for LaTeX users is\n\n{lines}" * with_bibtex
    return "\n\n".join(filter(None, (header, text, bibtex, _wrapped(attr(entry, "footer")))))


@builtin("format.bibentry(x, style = NULL, bibtex = length(x) <= 1, ...)")
def format_entries(x: List, style: Value, with_bibtex: bool, _dots: Unsupported) -> Value:
    """References in the style "text", "citation", "Bibtex" or "textVersion"."""
    usual = "citation" if inherits(x, "citation") else "text"
    chosen = match_choice(style or usual, ("text", "citation", "Bibtex", "textVersion"))
    if chosen == "citation":
        first, last = (_wrapped(attr(x, name)) for name in ("mheader", "mfooter"))
        return character(
            [first, *(_as_citation(each, not first, with_bibtex) for each in x.data), last]
        )
    if chosen == "Bibtex":
        return character(["\n".join(_as_bibtex(each)) for each in x.data])
    if chosen == "textVersion":
        return character(["".join(as_strings(attr(each, chosen))) for each in x.data])
    return character([_wrapped(_as_text(each)) for each in x.data])


@builtin("print.bibentry(x, style = NULL, ...)")
def print_entries(x: List, style: Value, dots: Dots) -> Invisible:
    """Print references."""
    write("\n\n".join(filter(None, as_strings(invoke("format", x, style, dots)))) + "\n")
    return Invisible(x)


@builtin("toBibtex.bibentry(object, ...)")
def to_bibtex(x: List, _dots: Ignored) -> Value:
    """References as lines of BibTeX."""
    return with_class(
        character([line for each in x.data for line in ("", *_as_bibtex(each))][1:]), "Bibtex"
    )


@builtin("toBibtex.person(object, ...)")
def people_to_bibtex(people: List, _dots: Ignored) -> Value:
    """People as BibTeX names, the family name first."""
    parts = (
        [" ".join(as_strings(each.get(part))) for part in ("family", "given")]
        for each in people.data
    )
    names = (", ".join(each) if all(each) else f"{{{''.join(each)}}}" for each in parts)
    return with_class(" and ".join(names), "Bibtex")


@builtin("readCitationFile(file, meta = NULL)")
def read_citations(file: str, description: Value) -> Value:
    """The references in a package's CITATION file."""
    env = Environment(current().library_env, {"meta": description})
    values = [evaluate(code, env) for code in invoke("parse", file).data]
    found: Value = List(
        [entry for each in values if inherits(each, "bibentry") for entry in each.data]
    )
    for each in values:
        for name, kind in (("mheader", "citationHeader"), ("mfooter", "citationFooter")):
            if text := with_class(each) if inherits(each, kind) else attr(each, name):
                found = with_attr(found, name, text)
    return with_class(found, "citation", "bibentry")


def _from_description(package: str, description: List) -> Value:
    fields = {name: " ".join(as_string(text).split()) for name, text in description.items()}
    if "Authors@R" in fields:
        people = evaluate(
            parse_one(as_string(description.get("Authors@R"))), current().library_env
        ).data
        authors = [each for each in people if "aut" in as_strings(each.get("role"))]
        author = with_class(List(authors or people), "person")
    elif "Author" in fields:
        author = invoke("as.person", fields["Author"])
    else:
        warn(f"rlite has its own {package}; the original's page on CRAN says how to cite it")
        author = invoke("person", f"The authors of {package}")
        fields["Repository"] = "CRAN"
    is_on_cran = fields.get("Repository") == "CRAN"
    return invoke(
        "bibentry",
        "Manual",
        title=f"{package}: {fields.get('Title', '')}",
        author=author,
        year=(fields.get("Date/Publication") or fields.get("Date", ""))[:4] or None,
        note=f"R package version {fields['Version']}",
        url=f"https://CRAN.R-project.org/package={package}" if is_on_cran else fields.get("URL"),
        doi=f"10.32614/CRAN.package.{package}" if is_on_cran else None,
    )


@builtin('citation(package = "base", lib.loc = NULL, auto = NULL)')
def citation(package: str, location: Value, automatic: Value) -> Value:
    """How to cite R, or an installed package; with `auto = TRUE`, always from its DESCRIPTION."""
    description = (
        automatic
        if isinstance(automatic, List)
        else invoke("packageDescription", package, location)
    )
    if not isinstance(description, List):
        raise RError(f"there is no package called \u2018{package}\u2019")
    package, header = as_string(description.get("Package")), "To cite R in publications use:"
    if as_strings(description.get("Priority")) == ["base"]:
        found: Any = invoke(
            "bibentry",
            "Manual",
            title="R: A Language and Environment for Statistical Computing",
            author=invoke("person", "R Core Team"),
            organization="R Foundation for Statistical Computing",
            address="Vienna, Austria",
            year=invoke("$", current().base_env.get("R.version"), "year"),
            url="https://www.R-project.org/",
            mfooter=_ADVICE,
        )
        if package != "base":
            header = f"The \u2018{package}\u2019 package is part of R.  {header}"
        current().message("This is the reference for GNU R, whose language rlite runs.")
    else:
        file = as_string(invoke("system.file", "CITATION", package=package, lib_loc=location))
        is_written = file and (automatic is None or unbox(automatic) is False)
        found = (
            read_citations(file, description)
            if is_written
            else _from_description(package, description)
        )
        header = f"To cite package \u2018{package}\u2019 in publications use:"
        if attr(found, "mheader") or any(attr(each, "header") for each in found.data):
            return found
    return with_class(
        with_attr(with_attr(found, "mheader", header), "package", package), "citation", "bibentry"
    )
