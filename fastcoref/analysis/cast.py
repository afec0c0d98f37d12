"""Which entities are the characters of a text."""

import re

import numpy as np

from fastcoref._ext.core import entities as columns
from fastcoref._ext.neural.profiles import ADDRESSEE, AT_ANCHOR, AT_FORM, AT_GROUP, FEMININE, MASCULINE, SPEAKER
from fastcoref.analysis.entity_table import Entities
from fastcoref.core.clustering import IntArray
from fastcoref.core.dialogue import Part

_PRONOUNS = {MASCULINE: ("he", "him"), FEMININE: ("she", "her")}
_NOTICEABLE = 0.01  # of all mentions of people. Someone with no name who has fewer, and hardly speaks, is left out
_SPEAKING_PART = 3  # quotations
_GUTENBERG_START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{0,3}|\*END\*THE SMALL PRINT.*"
)
_GUTENBERG_CREDIT = re.compile(
    r"\s*(?:Produced|E-?text prepared|Transcribed|This e\w+ was) .{0,600}?\n[^\S\n]*\n", re.S
)
_GUTENBERG_END = re.compile(r"END OF TH(?:E|IS) PROJECT GUTENBERG|End of (?:the |this |The )?Project Gutenberg")
_BYLINE = re.compile(r"^[ \t]*(?:(?:an? |written |translated |edited |illustrated )\w* ?)?by\s+\S.{0,60}$", re.I | re.M)
_TITLE_PAGE = 1000  # characters


def body_of(text: str, offsets: IntArray) -> range:
    """The tokens between Project Gutenberg's header and its licence."""
    start, end = 0, len(text)
    if header := _GUTENBERG_START.search(text):
        start = (_GUTENBERG_CREDIT.match(text, header.end()) or header).end()
    if licence := _GUTENBERG_END.search(text, start):
        end = licence.start()
    return range(*np.searchsorted(offsets[:, 0], [start, end]).tolist())


def find_cast(entities: Entities, body: range, speakers: IntArray) -> list[Part]:
    """``speakers`` has the entity of each quotation that has one."""
    table, labels, attributes = entities.table[:-1], entities.labels, entities.attributes
    anchors, groups = attributes[:, AT_ANCHOR], attributes[:, AT_GROUP]
    is_counted = (anchors >= body.start) & (anchors < body.stop)
    is_counted &= ((groups != SPEAKER) & (groups != ADDRESSEE)) | (
        attributes[:, AT_FORM] >= 0
    )  # the narrator's "I" counts
    opening = int(entities.offsets[body.start, 0]) if body else 0
    if byline := _BYLINE.search(entities.text, opening, opening + _TITLE_PAGE):
        is_counted &= ~np.isin(anchors, range(*np.searchsorted(entities.offsets[:, 0], byline.span()).tolist()))
    counts = np.bincount(labels[is_counted], minlength=len(table))
    is_person, is_described = table[:, columns.IS_ONE_PERSON] > 0, table[:, columns.IS_DESCRIBED] > 0
    least, lines = _NOTICEABLE * counts[is_person].sum(), np.bincount(speakers, minlength=len(table))
    is_someone = (table[:, columns.PRONOUNS] > 0) | ((lines > 0) & is_described)
    is_someone |= (table[:, columns.GENDER] > 0) & (counts > 1)
    is_listed = is_someone & ((counts >= least) | (is_described & (lines >= _SPEAKING_PART)))
    # A novel names in passing many who take no part: a poet, a king.
    names = table[:, columns.NAMES]
    is_listed |= (names > 0) & ((names > 1) | (lines > 0) | (counts >= least / 20))
    is_listed &= is_person
    is_listed[labels[np.isin(anchors, entities.label_tokens)]] = True
    return [
        Part(
            int(table[entity, columns.REPRESENTATIVE]),
            "narrator" if table[entity, columns.IS_NARRATOR] and not aliases else "",
            aliases,
            _PRONOUNS.get(table[entity, columns.GENDER], ()),
            bool(table[entity, columns.IS_NARRATOR]),
        )
        for entity in np.flatnonzero(is_listed & (counts > 0)).tolist()
        for aliases in [entities.aliases(entity)]
    ]
