"""Finding the marked phrases of the source and the page templates, with Babel."""

from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import write_po

from .catalogue import FOLDER, phrases

_ROOT = Path(__file__).resolve().parents[2]
_EXTRACTORS = {"*.py": "python", "*.html": "jinja2.ext:babel_extract"}


def marked_phrases() -> list[tuple[str | None, str]]:
    """Return the context and the English of each phrase once, in the order of the files."""
    found = [
        (context, str(phrase))
        for package in sorted(_ROOT.glob("*/__init__.py"))
        for pattern, extractor in _EXTRACTORS.items()
        for path in sorted(package.parent.rglob(pattern))
        for _line, phrase, _comments, context in extract_from_file(
            extractor, path, {"_": None, "in_context": ((1, "c"), 2)}
        )
    ]
    return list(dict.fromkeys(found))


def update_catalogue(lang: str) -> Path:
    """Write a language's file with every marked phrase and no other, keeping the translations that it has."""
    catalogue, path = Catalog(lang, header_comment=""), FOLDER / f"{lang}.po"
    known = phrases(lang) if path.exists() else {}
    for context, english in marked_phrases():
        catalogue.add(english, known.get((context, english), ""), context=context)
    with path.open("wb") as file:
        file.write(
            f'msgid ""\nmsgstr ""\n"Language: {lang}\\n"\n"Content-Type: text/plain; charset=utf-8\\n"\n\n'.encode()
        )
        write_po(file, catalogue, width=120, omit_header=True)
    return path
