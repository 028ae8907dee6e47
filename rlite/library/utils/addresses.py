"""Percent-encoding of web addresses."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

from rlite.engine import builtin
from rlite.values import Value, as_strings, character

_RESERVED = "][!$&'()*+,;=:/?@#"
_ENCODED = re.compile("%[0-9a-fA-F]{2}")


@builtin("URLencode(URL, reserved = FALSE, repeated = FALSE)")
def url_encode(addresses: Value, reserved: bool, repeated: bool) -> Value:
    """Encode what an address may not contain. One that looks encoded already is left alone.

    > URLencode("a b")
    [1] "a%20b"
    """
    return character(
        text
        if text is None or (not repeated and _ENCODED.search(text))
        else quote(text, "" if reserved else _RESERVED)
        for text in as_strings(addresses)
    )


@builtin("URLdecode(URL)")
def url_decode(addresses: Value) -> Value:
    """Turn each `%xx` back into its character."""
    return character(text and unquote(text) for text in as_strings(addresses))
