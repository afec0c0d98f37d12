"""Deciding, for each pronoun or description of a text, what takes its place."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from fastcoref.analysis.entity_table import Entities
from fastcoref.analysis.rewrite import grammar, speakers, verbs
from fastcoref.analysis.rewrite.grammar import Change, Name
from fastcoref.analysis.rewrite.targets import Place, Targets
from fastcoref.analysis.rewrite.wording import Wording
from fastcoref.core.errors import UsageError
from fastcoref.core.numbers import as_float, brief
from fastcoref.stored import Stored
from fastcoref.text import english

KINDS = ("pronouns", "descriptions", "speakers")  # of what can be replaced


@dataclass(frozen=True)
class Edit(Stored):
    """One change: ``text[start:end]``, which is ``old``, became ``resolved[new_start:new_end]``, which is ``new``."""

    start: int
    end: int
    new_start: int
    new_end: int
    old: str
    new: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, text[position:]])


def moved(edits: Sequence[Edit], start: int) -> list[Edit]:
    """Those of a part of a text, with offsets that count from its start."""
    new = start + (edits[0].new_start - edits[0].start if edits else 0)
    return [Edit(e.start - start, e.end - start, e.new_start - new, e.new_end - new, e.old, e.new) for e in edits]


def kinds_to_replace(replace: object) -> tuple[str, ...]:
    """A user's choice, checked and in one order. A string lists them with commas, as the command line does."""
    chosen = [kind.strip() for kind in replace.split(",")] if isinstance(replace, str) else replace
    listed = list(chosen) if isinstance(chosen, Iterable) else [chosen]
    if unknown := [kind for kind in listed if kind not in KINDS]:
        raise UsageError(f"replace takes any of {', '.join(KINDS)}; not {unknown[0]!r}")
    return tuple(kind for kind in KINDS if kind in listed)


def check_level(min_probability: object) -> None:
    if min_probability is not None and not 0 <= as_float(min_probability) <= 1:
        raise UsageError(f"min_probability must be a number from 0 to 1, or None, not {brief(min_probability)}")


class Editor:
    """Makes the edits for what ``replace`` asks for. ``threshold`` is that of ``Targets``."""

    def __init__(self, entities: Entities, replace: Collection[str], threshold: float | None) -> None:
        if not entities.passage.is_english and not {"pronouns"}.issuperset(replace):
            raise UsageError("this model gives names only to pronouns; leave out descriptions and speakers")
        self._entities, self._passage = entities, entities.passage
        self._targets = Targets(entities, replace, threshold)
        self._wording = Wording(self._targets)

    def edits(self, keep_pronouns: bool) -> list[Edit]:
        """All that is written passes here, and is made fit for the text's markup."""
        passage, markup, text, shift, position = self._passage, self._passage.markup, self._passage.source, 0, 0
        keep_pronouns |= not passage.is_english  # another language's grammar is not tried
        groups = filter(None, self._groups(keep_pronouns))
        fit = (group for group in groups if not any(markup.is_label(passage.starts[first]) for first, *_ in group))
        edits = []
        for first, last, new in sorted(change for group in fit for change in group):
            start, end = passage.starts[first], passage.ends[last]
            if keep_pronouns:
                new = (
                    f"{text[start:end]} {markup.note(new, end)}" + " " * text[end : end + 1].isalpha()
                )  # l' [Anne] aime
            else:  # the stop of "Acme Inc." also ends a sentence
                new = markup.written(new.removesuffix("." * passage.text.startswith(".", end)), start, end)
            if start >= position and new != text[start:end]:
                edits.append(Edit(start, end, start + shift, start + shift + len(new), text[start:end], new))
                shift, position = shift + len(new) - (end - start), end
        return edits

    def _groups(self, keep: bool) -> Iterator[list[Change]]:
        """The changes for each mention, in plain words. With ``keep`` they are the names that follow."""
        for token, place in self._targets.pronouns.items():
            if self._targets.is_speaker(token):
                if "speakers" in self._targets.replace:
                    yield self._for_speaker(token, place, keep)
            elif "pronouns" in self._targets.replace:
                yield self._for_pronoun(token, place, keep)
        for tokens, place in self._targets.descriptions.values():
            yield self._for_description(tokens, place, keep)

    def _for_pronoun(self, token: int, place: Place, keep: bool) -> list[Change]:
        passage, ranked = self._passage, self._targets.ranked(place.entity)
        name = self._wording.name(place, token) if ranked else self._wording.names_of_members(place, token)
        if name is None or self._is_introduction(token, name):
            return []
        last, further = grammar.last_token(passage, token), list[Change]()
        if keep or not grammar.admits_name(passage, token):
            return [(token, last, name.text)] * keep
        if passage.keys[token] == "they" and not name.is_plural:
            found = verbs.agreeing(passage, self._entities.spans[place.member], token + 1 in self._targets.edges[1])
            # Only a person's or a firm's name is surely singular: not "my family", "a player" or "Mets".
            is_one = ranked[0].is_name and (ranked[0].span.is_person or not english.is_plural(name.text))
            if found is None or (found and not (is_one and name.text[0].isupper())):
                return []
            further = found
        new, verb = self._wording.inflected(token, name), last > token and grammar.spelled_out(passage, last, name)
        new = grammar.in_case_of(passage, token, f"{new} {verb}" if verb else new)
        return [(token, last if verb else token, new), *further]

    def _for_speaker(self, token: int, place: Place, keep: bool) -> list[Change]:
        if not (name := self._wording.trusted_speaker(place)):
            return []
        span, reflexive = self._entities.spans[place.member], self._entities.reflexive(place.entity)
        changes = speakers.changes(self._passage, span, name, reflexive, token + 1 in self._targets.edges[1])
        return [(token, grammar.last_token(self._passage, token), name.text)] if keep and changes else changes

    def _for_description(self, tokens: range, place: Place, keep: bool) -> list[Change]:
        passage, first, last = self._passage, tokens[0], tokens[-1]
        if not (name := self._wording.name(place, first)):
            return []
        mark = passage.after(last, 1)[0]
        if keep:
            return [(first, last + (mark == "'s"), name.text)]
        if passage.has_markup(passage.starts[first], passage.ends[last]):  # half of a link or a tag would be lost
            return []
        is_owner = mark == "'" and passage.keys[last].endswith("s")
        new = grammar.possessive(name, passage.apostrophe) if is_owner else name.text
        return [(first, last + is_owner, grammar.in_case_of(passage, first, new))]

    def _is_introduction(self, token: int, name: Name) -> bool:
        """True in "She is Anna", which must not become "Anna is Anna"."""
        passage = self._passage
        if passage.after(token, 1)[0] not in english.COPULAS or token + 2 == len(passage.keys):
            return False
        rest = passage.text[passage.starts[token + 2] : passage.starts[token + 2] + len(name.text) + 2].lower()
        return (
            rest.startswith(name.text.lower())
            and not rest[len(name.text) :][:1].isalnum()
            and rest[-2:] not in ("'s", "’s")
        )
