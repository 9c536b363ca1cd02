"""Writing a document in the form that a file's name asks for."""

from dataclasses import replace
from pathlib import Path

from ...core.language import require_language
from .blocks import Document
from .cells import RISK_CODES, RISK_INKS
from .templates import filled_page

DOCUMENT_SUFFIXES = (".pdf", ".docx", ".html")


def document_html(document: Document, lang: str) -> str:
    """Return one page that needs nothing else. A box on it chooses whether the appendix is printed."""
    require_language(lang)
    risks = list(zip(RISK_CODES, RISK_INKS, strict=True))
    return filled_page("document.html", lang, document=document, risks=risks)


def write_document(document: Document, path: Path, lang: str, *, appendix: bool = False) -> None:
    """Write PDF or Word by the name's ending, and otherwise HTML."""
    printed = replace(document, parts=[part for part in document.parts if appendix or not part.appendix])
    if path.suffix.lower() == ".pdf":
        from .pdf import write_pdf

        write_pdf(printed, path, lang)
    elif path.suffix.lower() == ".docx":
        from .word import write_word

        write_word(printed, path, lang)
    else:
        path.write_text(document_html(document, lang), encoding="utf-8")
