"""Case files: `TOPIC.R` holds programs under `#: name` lines, and `TOPIC.out` GNU R's output."""

import re
from pathlib import Path

HEADER = re.compile(r"^#: (\S+)[ \t]*\n", re.MULTILINE)
FOLDER = Path(__file__).parent / "cases"


def read_sections(path):
    parts = HEADER.split(path.read_text(encoding="utf-8")) if path.exists() else [""]
    names = parts[1::2]
    assert len(set(names)) == len(names), f"{path}: a case name is used twice"
    return dict(zip(names, parts[2::2], strict=True))


def trimmed(text):
    """Without blanks at the ends of lines, or empty lines at the end."""
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n")) + "\n"
