"""The "it" that stands for nothing, as in "it seems that". A model may link one, but no name can take its place."""

import re
from collections.abc import Iterable

from fastcoref.analysis.rewrite.passage import Passage, Word
from fastcoref.text import english

_WORDS_AHEAD = 10


def _any_of(words: Iterable[str]) -> str:
    return f"(?:{'|'.join(sorted(words))})"


_BE = _any_of(english.COPULAS | {"remains", "seems", "seemed"})
_CLAUSE = _any_of({"that", "whether", "there", *english.SUBJECTS})
_OBJECT = _any_of(english.DETERMINERS | english.RELATIVES | {"how", "what", "whether", "if"})
_SPAN_OF_TIME = "(?:second|minute|hour|day|week|month|year|time|while|long|longer)s?"
# Both match the words that follow, less adverbs. "It is easy to use" refers, but "it is easy to use a saw" does not.
_AS_SUBJECT = re.compile(
    rf"""(?:{_any_of(english.AUXILIARIES - english.COPULAS)}[ ])*(?:
      {_any_of(english.SEEMING_VERBS)}[ ](?:to[ ](?:me|us)[ ])?(?:{_CLAUSE}|as[ ](?:if|though))
    | turn(?:s|ed)?[ ]out[ ](?:{_CLAUSE}|the|,)
    | (?:looks?|looked|sounds?|feels?|felt)[ ](?:like[ ]{_CLAUSE}|as[ ](?:if|though))
    | (?:takes?|took)[ ](?:\S+[ ]){{0,3}}{_SPAN_OF_TIME}[ ](?:to|for)
    | makes?[ ]sense[ ]to
    | (?:{_BE}[ ])?{_any_of(english.WEATHER)}
    | {_BE}[ ](?:(?:very|more|less|most)[ ])?(?:
        (?!(?:so|such|this|one|all|something)[ ])\w+[ ](?:that[ ](?:{_CLAUSE}|{_OBJECT}|["“])|whether)
      | (?:clear|unclear|unknown|uncertain)[ ](?:{_OBJECT})
      | {_any_of(english.JUDGEMENTS)}[ ](?:for[ ](?:\S+[ ]){{1,3}})?(?:to|that)
      | {_any_of(english.EFFORTS)}[ ]to[ ](?:say|tell|know|\w+[ ]{_OBJECT})
      | worth[ ]\w+ing[ ]{_OBJECT}))[ ]""",
    re.VERBOSE,
)
_AS_OBJECT = re.compile(rf"(?:more |very )?(?:{_any_of(english.JUDGEMENTS | english.EFFORTS)} (?:to|for)|clear that) ")
_DEEMING = ("find", "found", "mak", "made", "consider", "think", "thought")


def is_expletive(passage: Passage, word: Word) -> bool:
    following = " ".join(key for key in passage.after(word.end, _WORDS_AHEAD) if not _is_filler(key)) + " "
    is_deemed = passage.before(word.start, 1)[0].startswith(_DEEMING)
    return bool(_AS_SUBJECT.match(following) or (is_deemed and _AS_OBJECT.match(following)))


def _is_filler(key: str) -> bool:
    return key == "yet" or (english.is_adverb(key) and key not in ("there", "likely", "unlikely"))
