"""Text to language objects, and back."""

from rlite.syntax.deparser import Style, deparse, deparse_lines
from rlite.syntax.lexer import is_syntactic
from rlite.syntax.parser import ParseError, Statement, parse, parse_one, statements
from rlite.syntax.quoting import quote_name, quote_string

__all__ = [
    "ParseError",
    "Statement",
    "Style",
    "deparse",
    "deparse_lines",
    "is_syntactic",
    "parse",
    "parse_one",
    "quote_name",
    "quote_string",
    "statements",
]
