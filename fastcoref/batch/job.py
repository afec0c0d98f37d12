"""What is done to each document."""

import json
import warnings
from dataclasses import asdict, dataclass
from typing import Any

from fastcoref import io
from fastcoref.batch.keys import keys_of
from fastcoref.batch.parts import Failed, Outcome, Resolved
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import FastcorefError, FastcorefWarning, InputError
from fastcoref.io.formats.jsonl import line_of
from fastcoref.models.base import Options
from fastcoref.models.file import digest_of
from fastcoref.models.registry import lasting_name
from fastcoref.output import records
from fastcoref.output.safe import one_line
from fastcoref.output.style import OutputStyle
from fastcoref.resolver import Resolver
from fastcoref.result import Result
from fastcoref.text.aliases import Aliases

_QUICK = 2000  # characters, with any other fields of a record that is not yet decoded


@dataclass(frozen=True)
class Style(OutputStyle):
    """How documents are read and written."""

    input_format: str | None = None
    output_format: str | None = None
    text_field: str = "text"
    encoding: str | None = None

    def format_of(self, source: Source) -> str:
        return self.output_format or records.default_format(source, self)


@dataclass(frozen=True)
class Job:
    resolver: Resolver
    style: Style

    def settings(self) -> dict[str, Any]:
        """All that shapes the results, as JSON. Defaults are left out, so a later release's new option changes none."""
        defaults = asdict(Options()) | asdict(Style())
        chosen = asdict(self.resolver._options) | asdict(self.style)
        changed = {name: value for name, value in chosen.items() if value != defaults[name]}
        model = lasting_name(self.resolver._shipped_as or "") or digest_of(self.resolver._model.to_record())
        return json.loads(json.dumps({"model": model, **changed}, default=_plain))

    def do(self, source: Source) -> Outcome:
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", FastcorefWarning)
                result = self.resolver.resolve(self._document(source))
                output = self._output(result, source)
        except FastcorefError as error:
            is_input = isinstance(error, InputError) and not isinstance(error, MemoryError)
            return Failed("input" if is_input else "error", str(error))
        except Exception as error:  # even a fault of ours must not end the night's run
            return Failed("error", f"{type(error).__name__}: {error}")
        notes = (*result.notes, *(str(warning.message) for warning in caught if warning.category is FastcorefWarning))
        return self._resolved(result, source, output, notes)

    def do_together(self, sources: list[Source]) -> list[Outcome] | None:
        """What ``do`` gives for each, but faster. None if any has an error or a warning, which ``do`` must place."""
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", FastcorefWarning)
                results = list(self.resolver.pipe([self._document(source) for source in sources]))
                done = [(*pair, self._output(*pair)) for pair in zip(results, sources, strict=True)]
        except Exception:
            return None
        return None if caught else [self._resolved(*each, each[0].notes) for each in done]

    def is_quick(self, source: Source) -> bool:
        """Whether it is so short that it needs no watching of its own."""
        text = source.fields.get(self.style.text_field)  # only Parquet's rows come decoded
        parts = [text] if isinstance(text, str) else [*source.lines, *map(str, source.fields.values())]
        return 0 < sum(map(len, parts)) < _QUICK and self.resolver._model.system == "default"

    def _document(self, source: Source) -> Document:
        return io.parse(source, self.style.text_field)

    def _output(self, result: Result, source: Source) -> tuple[bytes, bool]:
        """Its bytes, and whether they depend on the document's place."""
        rendering = self._render(result, source)
        return rendering.encode(errors="backslashreplace"), _shows_its_place(result.document, source, rendering)

    def _resolved(self, result: Result, source: Source, output: tuple[bytes, bool], notes: tuple[str, ...]) -> Resolved:
        return Resolved(output[0], len(result.document.words), notes, keys_of(source)[output[1]])

    def _render(self, result: Result, source: Source) -> str:
        """A shard joins many documents, so each must show where it starts and whose it is."""
        format, name = self.style.format_of(source), result.document.name
        if format == "resolved" and not (self.style.details or (result.document.source or source).text_field):
            notes = {"notes": result.notes} if result.notes else {}
            return line_of({"id": name, "resolved_text": result.resolved_text(**self.style.rewriting), **notes})
        text = records.render(result, format, self.style)
        return f"# {one_line(name)}\n{text}\n" if format == "text" else text


def _plain(value: Any) -> str | float:
    return value.digest if isinstance(value, Aliases) else float(value)


def _shows_its_place(document: Document, source: Source, rendering: str) -> bool:
    """A record without an id is named after its line, but passes through JSON Lines without that name."""
    if document.source is not None and document.source.named:
        return False
    return not document.name.endswith(line := f":{source.line}") or line in rendering
