"""The stages that a model does not learn from its own corpus, for names, speakers and turns, come from ``default``.

So a model trained from nothing has them in its file. One that was stored without them gets them as it loads.
"""

from dataclasses import replace
from typing import Any

from fastcoref.models.base import ModelRecord
from fastcoref.models.neural.features import FIRST_FEATURES, FIRST_SEARCH
from fastcoref.models.registry import SHIPPED, shipped_record

STAGES = ("names.", "speakers.")
_FIRST_RULES = (
    "a book's narrator is no other character",
    "a title fixes gender",
    "one noun with two names is two things",
    "a piece of a phrase is not the phrase",
)
_NOW_STAGES = ("a recurring name is one person", "a quotation's I is its speaker")  # they were rules of the ranker
_WITH_NAMES = ("only a name calls back a person who has left the scene",)
# The scorer of names has learned from English. Elsewhere, and untuned, it gets only the names that recur.
RECURRING = 5


def completed(record: ModelRecord) -> ModelRecord:
    if "pairs" in record.settings:
        return record
    default, arrays = shipped_record(SHIPPED["default"]), dict(record.arrays)
    settings = {name: default.settings[name] for name in ("pairs", "turns")} | record.settings
    if "names" in settings:
        return replace(record, settings=settings)
    arrays |= {name: array for name, array in default.arrays.items() if name.startswith(STAGES)}
    ranker = settings.get("ranker", {"features": FIRST_FEATURES, "rules": _FIRST_RULES, "search": FIRST_SEARCH})
    rules = dict.fromkeys(rule for rule in (*ranker["rules"], *_WITH_NAMES) if rule not in _NOW_STAGES)
    settings["ranker"] = {**ranker, "rules": list(rules)}
    settings["names"] = default.settings["names"] | {"fewest_uses": RECURRING}
    if str(settings["language"].get("name")).lower() == "english":
        settings["language"] = _with_words(settings["language"], default.settings["language"])
        # A user may have trained an English model further on any language, and not every model file says which.
        is_adapted = {"started from", "training documents"} <= settings["about"].keys()
        if settings.setdefault("english_only", not is_adapted):
            settings["names"] = default.settings["names"]
        if not len(arrays.get("ranker.nicknames", ())):
            arrays["ranker.nicknames"] = default.arrays["ranker.nicknames"]
    return replace(record, settings=settings, arrays=arrays)


def _with_words(own: Any, more: Any) -> Any:
    """Word lists with those that they lack. A list of lists stays as it is, for weights depend on its order."""
    if isinstance(own, dict):
        return more | {name: _with_words(words, more.get(name, words)) for name, words in own.items()}
    is_plain = isinstance(own, list) and all(isinstance(word, str) for word in own)
    return list(dict.fromkeys(own + more)) if is_plain else own
