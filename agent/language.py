"""The owner's language. A process has one owner, so it has one language."""

import gettext
from pathlib import Path

LANGUAGES = {"en": "English", "zh": "简体中文", "ru": "Русский", "ar": "العربية", "id": "Bahasa Indonesia"}
LOCALES = Path(__file__).with_name("locales")

_code = "en"
_catalogue = gettext.NullTranslations()


def speak(code: str) -> None:
    """`code` is a tag such as "zh-hans". One that has no catalogue gives English."""
    global _code, _catalogue
    primary = code.lower().partition("-")[0]
    _code = primary if primary in LANGUAGES else "en"
    _catalogue = (
        gettext.NullTranslations() if _code == "en" else gettext.translation("lodger", LOCALES, [_code])
    )


def spoken() -> str:
    return _code


def tr(text: str, /, **values: object) -> str:
    """`text` in the owner's language, with its {names} filled in."""
    translated = _catalogue.gettext(text) if text else ""  # The empty entry is the catalogue's header.
    return translated.format(**values) if values else translated


def trn(one: str, many: str, n: int, /, **values: object) -> str:
    """The same, in the plural form that suits {n}."""
    return _catalogue.ngettext(one, many, n).format(n=n, **values)


def phrase(text: str) -> str:
    """Marks a constant for the catalogues. Pass it to `tr` when it is shown, as the language can change."""
    return text
