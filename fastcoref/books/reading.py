"""All that the words of a text say of its names and quotations, before any mention is linked."""

import numpy as np

from fastcoref.books.cues import find_cues, find_vocatives, letters_of, spoken
from fastcoref.books.marks import find_quotes
from fastcoref.books.names import find_names
from fastcoref.books.prose import CAPITALISED, Mask, Prose
from fastcoref.books.stand_ins import with_stand_ins
from fastcoref.books.turns import find_turns
from fastcoref.core.clustering import NONE, Clustering, IntArray, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.text import english, story_words

# Words that a model takes for names because they open a speech: "Nay".
_EXCLAMATIONS = story_words.NO_NAMES - story_words.TERMS_OF_ENDEARMENT - story_words.YOU_WORDS


class Reading:
    """Everything here is by token, so it holds for any clustering of the document."""

    def __init__(self, document: Document, clustering: Clustering) -> None:
        self.prose = prose = Prose(document)
        names = find_names(prose)
        heads = heads_of(clustering.mentions)
        self.is_person = np.zeros(len(prose), dtype=np.bool_)  # whether a token is the head of a mention of one
        self.is_person[heads[_are_people(prose, clustering)]] = True
        self.letters = letters_of(prose, names, heads, self.is_person)
        marked = find_quotes(prose)
        self.quotes = spoken(marked, prose, self.letters)
        self.is_quoted = marked.of_token != NONE
        self.turns = find_turns(prose, self.quotes, find_cues(prose, self.quotes, self.letters), self.letters)
        self.vocatives = find_vocatives(prose, self.quotes, self.letters)
        self.labels = list(document.layout.labels) if document.layout else []  # the tokens that head a turn or letter
        is_told = ~self.is_quoted
        is_told[: prose.body.start] = is_told[prose.body.stop :] = False
        if document.speakers:
            is_told &= np.array([not speaker for speaker in document.speakers], dtype=np.bool_)[prose.sentences]
        self.names = with_stand_ins(names, prose, is_told, self.turns.tags)

    def turn_of(self, tokens: np.ndarray) -> IntArray:
        """The turn in which each token is spoken, or NONE."""
        return int_array(np.append(self.turns.of_quote, NONE)[self.quotes.of_token[tokens]])

    def apposed_names(self, mentions: Mentions) -> IntArray:
        """For each mention, the name that follows its head and ends it, as in "her brother Tom"; or NONE."""
        names, heads = self.names, heads_of(mentions)
        next_to = names.of_tokens(heads + 1)
        is_apposed = self.is_person[heads] & (np.append(names.ends, NONE)[next_to] == mentions.ends)
        return int_array(np.where(is_apposed & (names.of_tokens(heads) == NONE), next_to, NONE))

    def mentions_of_names(self, mentions: Mentions) -> IntArray:
        """For each name, the shortest mention that has its head there and reaches the name's end, or NONE."""
        names = self.names
        rows = names.of_tokens(heads_of(mentions))
        rows = np.where(rows == NONE, self.apposed_names(mentions), rows)
        inside = np.flatnonzero(rows != NONE)
        rows, ends = rows[inside], mentions.ends[inside]
        following = np.minimum(names.ends[rows], len(self.prose) - 1)
        goes_on = self.prose.among(english.COORDINATORS, following)  # "Ida and Tom"
        fits = (ends == names.ends[rows]) | ((ends > names.ends[rows]) & ~goes_on)
        inside, rows = inside[fits], rows[fits]
        order = np.lexsort((mentions.ends[inside] - mentions.starts[inside], rows))
        named, first = np.unique(rows[order], return_index=True)
        found = np.full(len(names), NONE, dtype=np.int32)
        found[named] = inside[order[first]]
        return found


def heads_of(mentions: Mentions) -> IntArray:
    return int_array(np.where(mentions.heads == NONE, mentions.ends - 1, mentions.heads))


def _are_people(prose: Prose, clustering: Clustering) -> Mask:
    """For each mention, by the type that the model gave it; or by its head, if the model knows no people."""
    if clustering.types and "person" in clustering.types:
        typed = np.fromiter(map("person".__eq__, clustering.types), dtype=np.bool_, count=len(clustering.types))
        return typed & ~prose.among(_EXCLAMATIONS, heads_of(clustering.mentions))
    is_pronoun = prose.among(story_words.I_WORDS | story_words.YOU_WORDS | english.PERSON_PRONOUNS)
    if clustering.types and any(clustering.types):
        return is_pronoun[heads_of(clustering.mentions)]
    is_noun = prose.among(filter(english.is_person, prose.keys))
    is_noun |= prose.among(filter(english.is_first_name, prose.keys)) & prose.spelt(CAPITALISED)
    return (is_pronoun | is_noun)[heads_of(clustering.mentions)]
