"""The Jinja pages in ``data``, in a language."""

import base64
from functools import cache
from pathlib import Path

import jinja2

from ...core.formats.text import storable
from ...core.language import Text, _, in_context, translated


def filled_page(name: str, lang: str, /, **values: object) -> str:
    """Return one of the pages as HTML, with the values that it asks for."""
    return storable(_templates(lang).get_template(name).render(values))


@cache
def _templates(lang: str) -> jinja2.Environment:
    """Return pages that escape all that they print, and print each ``Text`` in ``lang``."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1] / "data"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: translated(value, lang) if isinstance(value, Text) else value,
    )
    pages.globals.update({"lang": lang, "_": _, "in_context": in_context})
    pages.filters["kind"] = lambda block: type(block).__name__
    pages.filters["jpeg"] = lambda content: "data:image/jpeg;base64," + base64.b64encode(content).decode()
    return pages
