"""The options that shape what is written, for every way of driving a resolver."""

from dataclasses import dataclass
from typing import Any

from fastcoref.analysis.chunks import MAX_CHARACTERS, check_size
from fastcoref.analysis.rewrite.editor import check_level, kinds_to_replace
from fastcoref.core.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class OutputStyle:
    replace: tuple[str, ...] = ("pronouns",)
    keep_pronouns: bool = False
    min_probability: float | None = None
    max_characters: int = MAX_CHARACTERS
    details: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "replace", kinds_to_replace(self.replace))  # one spelling, for a batch's records
        check_size(self.max_characters)
        check_level(self.min_probability)

    @property
    def rewriting(self) -> dict[str, Any]:
        """The arguments of ``Result.edits``."""
        return {name: getattr(self, name) for name in ("replace", "keep_pronouns", "min_probability")}

    def check_for(self, format: str | None) -> None:
        """Refuse an option that the format would ignore."""
        if self.rewriting != OutputStyle().rewriting and format not in ("resolved", "chunks"):
            raise UsageError(
                "--replace, --keep-pronouns and --min-probability shape resolved text: add --to resolved or --to chunks"
            )
        if self.max_characters != MAX_CHARACTERS and format != "chunks":
            raise UsageError("--max-characters is the size of a chunk: add --to chunks")
        if self.details and format not in (None, "jsonl", "resolved", "chunks"):
            raise UsageError(
                f"--details adds to JSON records, and {format} has none: use --to jsonl, resolved or chunks"
            )
