"""The locale, which is American English in UTF-8 or sorts as "C" does, and untranslated messages."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, builtin, current
from rlite.values import RError, Value, as_strings, character, record, warn, with_attr

_ENGLISH = "en_US.UTF-8"
_CATEGORIES = (
    "CTYPE",
    "NUMERIC",
    "TIME",
    "COLLATE",
    "MONETARY",
    "MESSAGES",
    "PAPER",
    "MEASUREMENT",
)


class _Locales(dict[str, str]):
    """The name that each category has been given."""

    def __init__(self) -> None:
        super().__init__({f"LC_{name}": _ENGLISH for name in _CATEGORIES}, LC_NUMERIC="C")


@builtin('Sys.getlocale(category = "LC_ALL")')
def get_locale(category: str) -> str:
    """The name of the locale, for one category or for all."""
    locales = current().state(_Locales)
    if category == "LC_ALL":
        return ";".join(f"{name}={locale}" for name, locale in locales.items())
    if category not in locales:
        raise RError("invalid 'category' argument")
    return locales[category]


@builtin('Sys.setlocale(category = "LC_ALL", locale = "")')
def set_locale(category: str, locale: str) -> str:
    """Accept a locale that behaves as rlite does. Any other gives a warning and ""."""
    if locale == get_locale(category):
        return locale
    english = locale.lower().startswith(("en_us", "english")) or not locale
    same_as_c = locale in ("C", "POSIX") and category not in ("LC_ALL", "LC_CTYPE")
    if not (english or same_as_c):
        warn(f'request to set locale to "{locale}" cannot be honored: rlite has only {_ENGLISH}')
        return ""
    if category in ("LC_ALL", "LC_COLLATE"):
        current().sorts_bytewise = same_as_c
        current().state(_Locales)["LC_COLLATE"] = _ENGLISH
    if category != "LC_ALL":
        current().state(_Locales)[category] = locale or _ENGLISH
    return get_locale(category)


@builtin("l10n_info()")
def localisation() -> Value:
    """How text is encoded: always in UTF-8."""
    return record({"MBCS": True, "UTF-8": True, "Latin-1": False, "codeset": "UTF-8"})


@builtin("gettext(..., domain = NULL, trim = TRUE)")
def gettext(dots: Dots, _domain: Ignored, _trim: Ignored) -> Value:
    """The messages as they are; there are no translations."""
    return character([text for each in dots for text in as_strings(each)])


@builtin("ngettext(n, msg1, msg2, domain = NULL)")
def ngettext(count: int, singular: str, plural: str, _domain: Ignored) -> str:
    """`msg1` if `n` is one, and otherwise `msg2`."""
    if count < 0:
        raise RError("invalid 'n' argument")
    return singular if count == 1 else plural


@builtin('Sys.setLanguage(lang, unset = "en")', visible=False)
def set_language(language: str, before: Value) -> Value:
    """Choose the language of messages. rlite has only English, and warns of any other."""
    is_english = language.startswith(("en", "C"))
    if not is_english:
        warn("rlite's messages are only in English")
    return with_attr(before, "ok", is_english)
