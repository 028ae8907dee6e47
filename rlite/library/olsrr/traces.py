"""What a stepwise selection prints on its way, with `progress` or with `details`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rlite.library.olsrr.reports import Column, fixed, table_lines
from rlite.toolkit.wording import formatted, write
from rlite.values import Array

CRITERIA = {"aic": "AIC", "sbc": "SBC", "sbic": "SBIC", "r2": "R2", "adj_r2": "Adj. R2"}
Measures = Mapping[str, float]

# For each direction: its title, the heading of its steps, and what it does to variables.
_WORDS = {
    "forward": ("Forward Selection Method", "Entered", "added"),
    "backward": ("Backward Elimination Method", "Removed", "removed"),
    "both": ("Stepwise Selection Method", "Added/Removed", "added or removed"),
}


def criterion_column(name: str, values: Sequence[float] | Array) -> Column:
    return Column(CRITERIA[name], fixed(values, 5 if name.endswith("r2") else 3), "^")


def _write_fields(fields: Mapping[str, str], width: int) -> None:
    write(
        "".join(f"{name and name.ljust(width)}  => {text} \n" for name, text in fields.items())
        + "\n"
    )


def _write_table(title: str, columns: Sequence[Column]) -> None:
    heading, *rows = table_lines(columns)
    rule = "-" * (len(heading) - 1)
    write("\n".join([f"{title + ' ':^{len(heading)}}", rule, heading, rule, *rows, rule, "\n"]))


@dataclass
class Trace:
    direction: str
    criterion: str  # or "p"
    response: str
    details: bool
    taken: list[str] = field(default_factory=list)

    def _formula(self, terms: Sequence[str]) -> str:
        return f"{self.response} ~ {' + '.join(terms) or 1}"

    def _score(self, measures: Measures, decimals: int) -> dict[str, str]:
        if self.criterion == "p":
            return {"R2": formatted(round(measures["r2"], decimals))}
        value = measures[self.criterion]
        return {CRITERIA[self.criterion]: formatted(round(value, 5 if self.taken else 10))}

    def start(self, candidates: Sequence[str], terms: Sequence[str], measures: Measures) -> None:
        title, heading, _ = _WORDS[self.direction]
        write(f"{title} \n{'-' * len(title)}\n\nCandidate Terms: \n\n")
        write("".join(f"{at}. {name} \n" for at, name in enumerate(candidates, 1)) + "\n\n")
        if not self.details:
            write(f"Variables {heading}: \n\n")
            return
        fields = {"Step": "0", "Model": self._formula(terms)} | self._score(measures, 3)
        _write_fields(fields, 5 if self.criterion == "p" else 7)
        write("Initiating stepwise selection... \n\n")

    def tests(self, names: Sequence[str], p_values: Array, rows: Sequence[Measures]) -> None:
        """`rows` come in the order of their F statistics."""
        shown = [formatted(round(p, 5), nsmall=5) for p in p_values.tolist()]
        columns = [Column("Predictor", names, "<", "<"), Column("Pr(>|t|)", shown, "^")]
        for name, title in {"r2": "R-Squared", "adj_r2": "Adj. R-Squared", "aic": "AIC"}.items():
            columns.append(Column(title, fixed((row[name] for row in rows), 3), "^"))
        _write_table("Selection Metrics Table", columns)

    def choices(self, names: Sequence[str], rows: Sequence[Measures], adding: bool) -> None:
        columns = [Column("Predictor", names, "<", "<"), Column("DF", ["1"] * len(rows))]
        columns += [criterion_column(name, [row[name] for row in rows]) for name in CRITERIA]
        _write_table(f"Table: {'Adding New' if adding else 'Removing Existing'} Variables", columns)

    def step(self, name: str, added: bool, terms: Sequence[str], measures: Measures) -> None:
        self.taken.append(name)
        if not self.details:
            write(f"=> {name} {('added ' if added else 'removed ') * (self.direction == 'both')}\n")
            return
        is_tested = added and self.criterion == "p"
        verb = "Selected" if is_tested else "Added" if added else "Removed"
        fields = {"Step": str(len(self.taken)), verb: name, "Model": self._formula(terms)}
        score = self._score(measures, 3 if is_tested else 5)
        if (self.direction, self.criterion, added) == ("both", "p", False):
            score = {"": score["R2"]}
        _write_fields(fields | score, 8 if is_tested else 7)

    def end(self, terms: Sequence[str], any_left: bool) -> None:
        if any_left:
            write(f"\nNo more variables to be {_WORDS[self.direction][2]}.\n")
        if not self.details or (self.direction, self.criterion) == ("both", "p"):
            return
        heading, names = (
            ("Removed", self.taken) if self.direction == "backward" else ("Selected", terms)
        )
        write(f"\nVariables {heading}: \n\n" if names else "\n")
        write("".join(f"=> {name} \n" for name in names))
