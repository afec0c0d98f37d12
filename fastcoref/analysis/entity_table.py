"""The table of a text's entities. The cast, resolved text, chunks, records and the page all read it."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import repeat

from fastcoref._ext.core.entities import tabulate
from fastcoref._ext.neural.profiles import AT_FORM, AT_IS_PERSON, AT_IS_PLURAL, AT_NAME_END, AT_NAME_START, AT_ROLE
from fastcoref.analysis.participants import Participants
from fastcoref.analysis.rewrite.names import Referent, join
from fastcoref.analysis.rewrite.passage import Passage
from fastcoref.analysis.rewrite.phrases import Span
from fastcoref.core.clustering import NONE, Clustering, IntArray
from fastcoref.core.dialogue import Dialogue
from fastcoref.core.document import FILLER, Document
from fastcoref.models.registry import described
from fastcoref.text import english

_HABIT = 5  # uses from which a title and a surname are what someone is called


class Entities:
    """Each part is worked out when it is first read. An entity is its label in the clustering."""

    def __init__(self, document: Document, clustering: Clustering, text: str, offsets: IntArray) -> None:
        self._document, self.clustering, self.text, self.offsets = document, clustering, text, offsets
        self.labels = clustering.labels
        self.participants = Participants(document.by_speaker(), clustering) if document.speakers else None
        self.label_tokens = list(document.layout.labels) if document.layout else []
        self._referents: dict[int, Referent] = {}

    @cached_property
    def _described(self) -> tuple[Clustering, Dialogue | None]:
        """Clusters that come from elsewhere than a neural model have no attributes, so ``default`` reads them."""
        is_described = self.clustering.attributes is not None
        return (self.clustering, None) if is_described else described(self._document, self.clustering)

    @property
    def attributes(self) -> IntArray:
        attributes = self._described[0].attributes
        assert attributes is not None
        return attributes

    @property
    def late_dialogue(self) -> Dialogue | None:
        return self._described[1]

    @cached_property
    def table(self) -> IntArray:
        """A row for each entity, with the columns that _ext/core/entities.pxd lists."""
        return tabulate(self.labels, self.attributes)

    @cached_property
    def members(self) -> list[list[int]]:
        return self.clustering.clusters()

    @cached_property
    def passage(self) -> Passage:
        tags, layout = self._described[0].tags or {}, self._document.layout
        by_end = dict(zip(self.offsets[list(tags), 1].tolist(), tags.values(), strict=True))
        return Passage(self.text, layout.shown if layout else None, by_end)

    @cached_property
    def spans(self) -> list[Span]:
        """Every mention as ``rewrite`` takes it."""
        tokens, attributes, (starts, ends) = self._described[0].mentions, self.attributes, self.offsets.T
        is_named = (attributes[:, AT_NAME_START] != NONE) & (attributes[:, AT_IS_PERSON] > attributes[:, AT_IS_PLURAL])
        names = (
            starts[attributes[:, AT_NAME_START]] * is_named,
            ends[(attributes[:, AT_NAME_END] - 1) * is_named] * is_named,
        )
        columns = (
            column.tolist()
            for column in (
                starts[tokens.starts],
                ends[tokens.ends - 1],
                ends[tokens.heads],
                *names,
                attributes[:, AT_ROLE],
            )
        )
        return list(map(tuple.__new__, repeat(Span), zip(*columns, strict=True)))  # as _make

    def referent(self, entity: int) -> Referent:
        if entity not in self._referents:
            self._referents[entity] = Referent(self.passage, [self.spans[mention] for mention in self.members[entity]])
        return self._referents[entity]

    @cached_property
    def given_names(self) -> dict[int, str]:
        return self.clustering.given_names()

    def name(self, entity: int) -> str:
        """What the user or the layout calls it, or else its best phrase; "" if it has only pronouns or clauses."""
        labelled = self.participants.names if self.participants and self.participants.are_laid_out else {}
        if name := self.given_names.get(entity) or labelled.get(entity):
            return name
        words = next((phrase.words for phrase in self.referent(entity).ranked), [])
        return join(self.passage, words, (word.text for word in words))

    def type(self, entity: int) -> str | None:
        types = self.clustering.types
        votes = Counter(kind for mention in self.members[entity] if types and (kind := types[mention]))
        return votes.most_common(1)[0][0] if votes else None

    def aliases(self, entity: int) -> tuple[str, ...]:
        """A person's names, commonest first."""
        return tuple(self._uses_of_names(entity))

    def full_name(self, entity: int) -> str:
        """A person's commonest name; in full, if it is one bare word or a rare title, and the text has it in full."""
        uses = self._uses_of_names(entity)
        if entity in self.given_names or not uses:
            return self.given_names.get(entity, "")
        usual, *others = uses
        words = usual.split()
        if len(words) == 1 or (len(words) == 2 and uses[usual] < _HABIT and _is_titled(usual)):
            fuller = [name for name in others if words[-1] in name.split() and len(name.split()) > 1 + _is_titled(name)]
            fuller = [name for name in fuller if not name.isupper() and not name.split()[0].endswith(".")] or fuller
            return min((name for name in fuller if not name.isupper()), key=_is_titled, default=usual)
        return usual

    def _uses_of_names(self, entity: int) -> dict[str, int]:
        """Each form of its name in its usual spelling."""
        members, spellings = self.members[entity], defaultdict[int, Counter[str]](Counter)
        for mention, form in zip(members, self.attributes[members, AT_FORM].tolist(), strict=True):
            if (span := self.spans[mention]).name_end:
                written = self.passage.text[span.name_start : span.name_end]
                spellings[form][" ".join(written.replace(FILLER, "").replace("_", " ").split())] += 1
        forms = sorted(spellings.values(), key=lambda each: -each.total())
        return {max(each, key=lambda text: (not text.isupper(), each[text])): each.total() for each in forms}


def _is_titled(name: str) -> bool:
    return name.split()[0].lower() in english.NAME_TITLES
