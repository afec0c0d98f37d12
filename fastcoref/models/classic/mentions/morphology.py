"""What a file itself says of a word's number, gender and semantic class."""

from functools import lru_cache

from fastcoref._ext.classic.mention_rows import codes
from fastcoref.core.clustering import IntArray
from fastcoref.core.document import Document
from fastcoref.models.classic.mentions.schema import Gender, Number, Rows, SemanticClass

# The named-entity types of OntoNotes and SemEval.
_TYPES = {
    SemanticClass.person: "person per",
    SemanticClass.organization: "org organization",
    SemanticClass.location: "gpe loc location fac",
    SemanticClass.date: "date",
    SemanticClass.time: "time",
    SemanticClass.money: "money",
    SemanticClass.percent: "percent",
    SemanticClass.artifact: "product work_of_art",
    SemanticClass.event: "event",
}
_CLASS_OF_TYPE = {name: semantic_class for semantic_class, names in _TYPES.items() for name in names.split()}
# Morphology as UD and SemEval write it, and Penn Treebank tags.
_NUMBERS = dict.fromkeys(["Number=Sing", "num=s", "NN", "NNP"], Number.singular) | dict.fromkeys(
    ["Number=Plur", "Number=Ptan", "num=p", "NNS", "NNPS"], Number.plural
)
_GENDERS = {"Gender=Masc": Gender.male, "gen=m": Gender.male, "Gender=Fem": Gender.female, "gen=f": Gender.female,
            "Gender=Neut": Gender.neuter}  # fmt: skip


def fill_given(rows: Rows, document: Document, heads: IntArray) -> None:
    tokens = heads.tolist()
    if document.feats:
        feats = [document.feats[token] for token in tokens]
        rows["number"], rows["gender"] = codes(feats, _number), codes(feats, _gender)
        rows["reflexive"] = codes(feats, _is_reflexive)
    if document.xpos:
        by_tag = codes([document.xpos[token] for token in tokens], _number)
        rows["number"] += by_tag * (rows["number"] == Number.unknown.value)
    if document.named_entities:
        types = [""] * len(document.words)
        for start, end, name in sorted(document.named_entities, key=lambda span: span[0] - span[1]):  # inner ones last
            types[start:end] = [name] * (end - start)
        rows["semantic_class"] = codes([types[token] for token in tokens], _class_of_type)


@lru_cache(maxsize=1024)
def _number(feats: str) -> int:
    return int(max(_NUMBERS.get(feat, Number.unknown) for feat in feats.split("|")))


@lru_cache(maxsize=1024)
def _gender(feats: str) -> int:
    return int(max(_GENDERS.get(feat, Gender.unknown) for feat in feats.split("|")))


def _is_reflexive(feats: str) -> int:
    return "Reflex=Yes" in feats


def _class_of_type(name: str) -> int:
    return _CLASS_OF_TYPE.get(name.lower(), SemanticClass.entity)
