"""Results as text, in every output format. ``resolve`` and ``batch`` both write through ``render``."""

from fastcoref import io
from fastcoref.result import Result

ANNOTATED_FORMATS = ("conllu", "conll2012", "semeval", "jsonl")
OUTPUT_FORMATS = (*ANNOTATED_FORMATS, "text", "resolved", "html")


def default_format(result: Result) -> str:
    """Annotated input goes back in its own format; text, and ACE, which has no writer, go to JSON Lines."""
    source = result.document.source
    return source.format if source is not None and source.format in ANNOTATED_FORMATS else "jsonl"


def render(
    result: Result, format: str | None = None, *, keep_pronouns: bool = False, min_probability: float = 0.0
) -> str:
    """One result in one of OUTPUT_FORMATS (None: ``default_format``), ending in a line break.

    Renderings can be concatenated, except for "html", which is a whole page. "resolved" gives plain text, but for
    a JSON Lines record it gives the record with "resolved_text" added; the keyword options apply to it alone.
    Write the string as UTF-8 with ``errors="backslashreplace"``: a text may hold lone surrogates.
    """
    format = format or default_format(result)
    singletons = result._singletons
    if singletons is None:
        singletons = format != "jsonl" or result.document.text is None
    clustering = result._clustering if singletons else result._clustering.without_singletons()
    return io.render(result.document, clustering, format)
