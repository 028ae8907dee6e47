"""Strings as bytes and code points. All text is UTF-8; other bytes are kept as they are."""

from __future__ import annotations

import codecs
import unicodedata
from typing import Any

from rlite.engine import Unsupported, builtin, current
from rlite.library.base.text.elementwise import each, from_bytes, text_attrs, texts_of, to_bytes
from rlite.values import (
    NA_CHARACTER,
    NA_INT,
    NA_INTEGER,
    List,
    Raw,
    RError,
    Value,
    as_integers,
    as_strings,
    character,
    integer,
    is_character,
    length,
    logical,
    raw_vector,
    recycled,
    unsupported,
)

_LOOKALIKES = str.maketrans(
    {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"}
    | {
        "‘": "'",
        "’": "'",
        "“": '"',
        "”": '"',
        "–": "-",
        "—": "--",
        "€": "EUR",
        "«": "<<",
        "»": ">>",
    }
)


def _is_valid(text: str) -> bool:
    return text.isascii() or not any("\udc80" <= c <= "\udcff" for c in text)


def _strings(x: Value) -> list[str]:
    if not is_character(x):
        raise RError("a character vector argument expected")
    return texts_of(x)


@builtin("utf8ToInt(x)")
def utf8_to_int(x: Value) -> Value:
    """The code points of one string.

    > utf8ToInt("AB")
    [1] 65 66
    """
    if not is_character(x) or length(x) != 1:
        raise RError("argument must be a character vector of length 1")
    text = as_strings(x)[0]
    if text is None or not _is_valid(text):
        return NA_INTEGER
    return ord(text) if len(text) == 1 else integer(list(map(ord, text)))


@builtin("intToUtf8(x, multiple = FALSE, allow_surrogate_pairs = FALSE)")
def int_to_utf8(x: Value, multiple: bool, pairs: bool) -> Value:
    """The string with these code points, or with `multiple` one string for each."""
    codes = as_integers(x).tolist()
    if any(code != NA_INT and not 0 <= code <= 0x10FFFF for code in codes):
        raise RError("invalid 'x' value")
    letters = ["\ud800" if code == NA_INT else chr(code) if code else "" for code in codes]
    if multiple:
        return character([None if "\ud800" <= c <= "\udfff" else c for c in letters])
    try:
        return (
            "".join(letters)
            .encode("utf-16", "surrogatepass" if pairs else "strict")
            .decode("utf-16")
        )
    except UnicodeError:
        return NA_CHARACTER


@builtin("charToRaw(x)")
def char_to_raw(x: Value) -> Value:
    """The bytes of one string."""
    if not is_character(x) or not length(x):
        raise RError("argument must be a character vector of length 1")
    text = as_strings(x)[0]
    return raw_vector(to_bytes("NA" if text is None else text))


@builtin("rawToChar(x, multiple = FALSE)")
def raw_to_char(x: Value, multiple: bool) -> Value:
    """The string that has these bytes, or with `multiple` one string for each byte."""
    if not isinstance(x, Raw):
        raise RError("argument 'x' must be a raw vector")
    if multiple:
        return character([from_bytes(bytes([byte])) if byte else "" for byte in x.data.tolist()])
    text = from_bytes(x.data.tobytes().rstrip(b"\0"))
    if "\0" in text:
        raise RError("embedded nul in string: '{}'".format(text.replace("\0", "\\0")))
    return text


@builtin("validUTF8(x)")
@builtin("validEnc(x)")
def valid_utf8(x: Value) -> Value:
    """Whether the bytes of each string are UTF-8."""
    return logical(each(_is_valid, _strings(x), True))


@builtin("Encoding(x)")
def encoding(x: Value) -> Value:
    """ "UTF-8" for each string with characters beyond ASCII, and otherwise "unknown"."""
    marks = each(lambda text: not text.isascii() and _is_valid(text), _strings(x))
    return character(["UTF-8" if mark else "unknown" for mark in marks])


@builtin("`Encoding<-`(x, value)")
def assign_encoding(x: Value, value: Value) -> Value:
    """Say how the bytes of each string are to be read. Latin-1 is converted to UTF-8 at once."""
    texts, marks = _strings(x), character(_strings(value)).data
    if not len(marks):
        raise RError("'value' must be of positive length")
    pairs = zip(texts, recycled(marks, len(texts)), strict=True)
    results = [t and to_bytes(t).decode("latin1") if mark == "latin1" else t for t, mark in pairs]
    return character(results, text_attrs(x))


@builtin("enc2utf8(x)", primitive=True)
@builtin("enc2native(x)", primitive=True)
def enc2utf8(x: Value) -> Value:
    """The strings in UTF-8, which they always are."""
    if not is_character(x):
        raise RError("argument is not a character vector")
    return x


def _transliterated(letter: str) -> str:
    plain = unicodedata.normalize("NFKD", letter.translate(_LOOKALIKES))
    return plain.encode("ascii", "ignore").decode() or "?"


def _stand_in(data: bytes, letter: str | None, sub: str) -> str:
    if letter and sub in ("Unicode", "c99"):
        digits = f"{ord(letter):04x}" if ord(letter) < 0x10000 else f"{ord(letter):08x}"
        escape = "\\u" if len(digits) == 4 else "\\U"
        return f"<U+{digits.upper()}>" if sub == "Unicode" else escape + digits
    if sub in ("byte", "Unicode", "c99"):
        return "".join(f"<{byte:02x}>" for byte in data)
    return sub * len(data)


class _Latin1Texts(set[str]):
    """What `iconv` has made. Strings carry no encoding, so such a text's bytes are not known."""


def check_bytes_known(texts: list[Any]) -> None:
    if not current().state(_Latin1Texts).isdisjoint(texts):
        unsupported('useBytes = TRUE for Latin-1 text; write to file(name, encoding = "latin1")')


@builtin("iconvlist()")
def list_encodings() -> Value:
    """The names of encodings that `iconv` knows."""
    from encodings.aliases import aliases

    names = {name for name in aliases.values() if not name.endswith(("_codec", "mbcs", "rot_13"))}
    return character(sorted(name.upper().replace("_", "-") for name in names))


@builtin(
    'iconv(x, from = "", to = "", sub = NA, mark = TRUE, toRaw = FALSE)',
    needs="is.character(x) || all(vapply(x, is.raw, NA))",
)
def iconv(
    x: Value, source: str, target: str, sub: Value, _mark: Unsupported, to_raw: bool
) -> Value:
    """Convert strings between encodings. What cannot be converted gives NA, or becomes `sub`."""
    name, _, mode = target.upper().partition("//")
    stand_in = "" if "IGNORE" in mode else as_strings(sub)[0]
    try:
        reading, writing = (codecs.lookup(each or "utf-8").name for each in (source, name))
    except LookupError:
        raise RError(f"unsupported conversion from '{source}' to '{target}'") from None

    def writable(letter: str) -> str:
        if not _is_valid(letter):
            return letter if stand_in is None else _stand_in(to_bytes(letter), None, stand_in)
        if letter.encode(writing, "ignore"):
            return letter
        if "TRANSLIT" in mode:
            return _transliterated(letter)
        return letter if stand_in is None else _stand_in(letter.encode(reading), letter, stand_in)

    def converted(data: bytes) -> Any:
        try:
            text = data.decode(reading, "surrogateescape")
            written = (text if text.isascii() else "".join(map(writable, text))).encode(writing)
        except UnicodeError:
            return None
        if to_raw:
            return raw_vector(written)
        if writing == "iso8859-1" and not written.isascii():
            current().state(_Latin1Texts).add(written.decode(writing))
        return written.decode(writing) if writing == "iso8859-1" else from_bytes(written)

    if isinstance(x, List):
        results = [item and converted(item.data.tobytes()) for item in x.data]
    else:
        results = each(lambda text: converted(to_bytes(text)), texts_of(x))
    return List(results, text_attrs(x)) if to_raw else character(results, text_attrs(x))
