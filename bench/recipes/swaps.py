"""Training text with other genders and names, so that neither a job nor a known name decides a pronoun.

Words are replaced one for one, so every annotation still holds.
"""

import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from bench.recipes.patterns.slots import read_lists
from fastcoref._ext.neural.profiles import FEMININE, MASCULINE
from fastcoref._ext.text.words import CAPITAL, FUNCTION_WORD, LIKELY_GENDER, SHAPE, TITLE, VECTOR_ROW
from fastcoref.core.clustering import int_array
from fastcoref.core.document import Document
from fastcoref.text.english import OPEN_CLASSES
from fastcoref.text.lexicon import Lexicon

Changes = dict[int, str]  # new words, by token

# Subject, object, determiner, possessive and reflexive.
_HE, _SHE, _THEY, *_COINED = (
    forms.split()
    for forms in (
        "he him his his himself",
        "she her her hers herself",
        "they them their theirs themselves",
        "ze hir hir hirs hirself",
        "ze zir zir zirs zirself",
        "xe xem xyr xyrs xemself",
        "ey em eir eirs emself",
    )
)
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "'s": "'re", "’s": "’re"}
_ADVERBS = re.compile(r"also|then|now|still|later|never|often|first|just|always|again|\w+ly")
_AFTER_OBJECTS = re.compile(r"\W+|up|out|off|down|back|over|away|so|again|how|what|his|her|their|it|he|she|was|is|had")
_BEFORE_PLACES = frozenset(["in", "at", "the", "st", "st.", "saint", "san", "santa", "new", "west", "on", "since"])
_RARE = 6000  # from this rank on, a capitalised word is mostly a name and nothing else


class Swapper:
    def __init__(self, lexicon: Lexicon, seed: int) -> None:
        self._lexicon, self._random, self._lists = lexicon, random.Random(seed), read_lists()
        pairs = [pair for row in self._lists["gendered"] for pair in zip(row["man"], row["woman"], strict=False)]
        pairs = [(man.lower(), woman.lower()) for man, woman in reversed(pairs) if man != woman and man != "guy"]
        self._opposites = dict(pairs) | {woman: man for man, woman in pairs}
        self._opposites |= {"men": "women", "women": "men", "mrs.": "mr.", "mrs": "mr", "miss": "mr."}
        nouns = json.loads(OPEN_CLASSES.read_text(encoding="utf-8"))["nouns"]
        self._nouns = {noun.title() for listed in nouns.values() for noun in listed.split()}

    def __call__(self, document: Document, mirrored: float = 0.6, renamed: float = 0.5, they: float = 0.12) -> Document:
        """Each kind of swap is made with that probability."""
        document, chance = document.with_text(), self._random.random
        if chance() < mirrored:
            document = _reworded(document, self._mirrored(document))
        if chance() < renamed:
            document = _reworded(document, self._renamed(document))
        return _reworded(document, self._with_they(document)) if chance() < they else document

    def _draw(self, name: str) -> str:
        return self._random.choice(self._lists[name])[""][0]

    def _forms(self, document: Document) -> Iterator[tuple[int, list[str], int]]:
        """Each "he" or "she" word: its token, its set of forms and its place in them."""
        words, listed = [*map(str.lower, document.words), "."], self._lexicon.read(document).listed(FUNCTION_WORD)
        for token, word in enumerate(words):
            for forms in (_HE, _SHE):
                if word == "her" and forms is _SHE:
                    is_object = _AFTER_OBJECTS.fullmatch(words[token + 1]) or listed[token + 1]
                    yield token, forms, 1 if (document.xpos[token] == "PRP" if document.xpos else is_object) else 2
                elif word in forms:
                    yield token, forms, forms.index(word)

    def _first_names(self, document: Document) -> dict[str, int]:
        """With their likely genders. Not those that the text first uses as surnames or places, nor plain words."""
        tokens, words, found = self._lexicon.read(document), document.words, dict[str, int]()
        genders, is_title = tokens.listed(LIKELY_GENDER), tokens.listed(TITLE)
        may_open = np.append(True, (tokens.listed(FUNCTION_WORD) | is_title)[:-1] > 0)
        for token in np.flatnonzero((genders > 0) & (is_title == 0)).tolist():
            before = words[token - 1] if token else ""
            if words[token].istitle() and words[token].lower() not in self._opposites:
                is_first = (may_open[token] or not before.istitle()) and before.lower() not in _BEFORE_PLACES
                found.setdefault(words[token], genders[token] * is_first)
        plain = {word.title() for word in words if word.islower()} | self._nouns
        return {name: gender for name, gender in found.items() if gender and name not in plain}

    def _mirrored(self, document: Document) -> Changes:
        lists = {MASCULINE: "woman", FEMININE: "man"}
        names = {name: self._draw(lists[gender]) for name, gender in self._first_names(document).items()}
        changes = {
            token: new
            for token, word in enumerate(document.words)
            if word != "miss" and (new := names.get(word) or self._opposites.get(word.lower()))
        }
        return changes | {token: (_SHE if forms is _HE else _HE)[n] for token, forms, n in self._forms(document)}

    def _renamed(self, document: Document) -> Changes:
        """Rare names become invented ones, of firms and of people alike."""
        tokens = self._lexicon.read(document)
        kept = {word.title() for word in document.words if word.islower()} | self._nouns
        rows = tokens.words[tokens.index]
        is_name = (
            (rows[:, SHAPE] & np.uint64(CAPITAL) > 0) & (rows[:, VECTOR_ROW] > _RARE) & (tokens.listed(TITLE) == 0)
        )
        is_name &= tokens.listed(LIKELY_GENDER) == 0
        is_name[document.sentence_starts[:-1]] = False
        names = {document.words[token] for token in np.flatnonzero(is_name).tolist()} - kept
        names = {name for name in names if name.istitle() and not name.endswith(("s", "an", "ish", "ese"))}
        new = {name: self._draw("root") + self._draw("ending") for name in sorted(names)}
        return {token: new[word] for token, word in enumerate(document.words) if word in new}

    def _with_they(self, document: Document) -> Changes:
        """One person's pronouns become "they", or at times a coined set. So do all of that gender that no cluster
        holds."""
        entities: Mapping[int, int] = defaultdict(int)
        if (gold := document.gold) is not None:
            single = gold.mentions.ends - gold.mentions.starts == 1
            entities = defaultdict(
                lambda: -1, zip(gold.mentions.starts[single].tolist(), gold.labels[single].tolist(), strict=True)
            )
        found = [(token, (entities[token], forms[0]), n) for token, forms, n in self._forms(document)]
        if not (counts := Counter(who for _, who, _ in found if who[0] >= 0)):
            return {}
        chosen, words, changes = counts.most_common(1)[0][0], [*document.words, ".", "."], {}
        forms = _THEY if self._random.random() < 0.85 else self._random.choice(_COINED)
        for token, who, n in found:
            if who in (chosen, (-1, chosen[1])):
                changes[token], verb = forms[n], token + 1 + bool(_ADVERBS.fullmatch(words[token + 1]))
                if n == 0 and forms is _THEY and words[verb].endswith("s"):
                    stem = re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", re.sub(r"(?<=\w\w)ies$", "y", words[verb]))
                    changes[verb] = _PLURAL_VERBS.get(words[verb], stem)
        return changes


def _reworded(document: Document, changes: Changes) -> Document:
    assert document.text is not None and document.offsets is not None
    words, pieces, place = list(document.words), [], 0
    growth = np.zeros(len(words), np.int32)
    for token, new in sorted(changes.items()):
        start, end = document.offsets[token].tolist()
        words[token] = new[:1].upper() + new[1:] if words[token][0].isupper() else new
        pieces += [document.text[place:start], words[token]]
        growth[token], place = len(new) - (end - start), end
    shifts = np.cumsum(growth)
    offsets = int_array(document.offsets + np.stack([shifts - growth, shifts], axis=1))
    text = "".join(pieces) + document.text[place:]
    return replace(document, words=words, text=text, offsets=offsets, layout=None, source=None)
