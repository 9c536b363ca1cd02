"""A phrase that is English until it is shown.

Errors and notes are made far from where the user's language is known, and in other threads and processes. So each
carries its own template and values, and nothing depends on a current language.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ..errors import InputError
from .catalogue import languages, phrases


class Text(str):
    """The English, which remembers how it was made. Joining it to other strings forgets that: nest it as a value."""

    template: str
    values: Mapping[str, Any]
    context: str | None

    def __new__(cls, template: str, values: Mapping[str, Any] | None = None, context: str | None = None) -> "Text":
        text = super().__new__(cls, template.format(**values) if values else template)
        text.template, text.values, text.context = template, values or {}, context
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.template, self.values, self.context)

    def __call__(self, /, **values: Any) -> "Text":
        """Fill in a template that was marked with no values, as in a table of phrases."""
        return Text(self.template, {**self.values, **values}, self.context)


def _(template: str, /, **values: Any) -> Text:
    """Mark a literal English phrase for translation. Its fields are those of ``str.format``, by name."""
    return Text(template, values)


def in_context(context: str, template: str, /, **values: Any) -> Text:
    """As ``_``, for English that other languages say differently in different places."""
    return Text(template, values, context)


def joined(separator: str, parts: Iterable[object]) -> Text:
    """Return ``separator.join(parts)``, with each part still translatable."""
    values = {f"part{index}": part for index, part in enumerate(parts)}
    return Text(separator.join(f"{{{name}}}" for name in values), values)


def require_language(lang: str) -> None:
    """Refuse a language that we do not have."""
    if lang not in languages():
        raise InputError(
            _("No language named {lang!r}. Choose from: {names}.", lang=lang, names=", ".join(languages()))
        )


def translated(text: object, lang: str) -> str:
    """Return a ``Text``, or an error made from one, in a language. Anything else, such as users' text, is kept."""
    if isinstance(text, Exception) and len(text.args) == 1:
        text = text.args[0] if isinstance(text.args[0], Text) else text
    if not isinstance(text, Text):
        return str(text)
    template = phrases(lang).get((text.context, text.template), text.template)
    values = {
        name: translated(each, lang) if isinstance(each, Text | Exception) else each
        for name, each in text.values.items()
    }
    return template.format(**values) if values else template
