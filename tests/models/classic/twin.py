"""Every feature in plain Python, from words and attributes, with none of the kernel's keys, tables or shortcuts."""

from collections import Counter

from fastcoref.models.classic.mentions.schema import Determiner, Form, Gender, Kind, Number, Role, SemanticClass

ENUMS = {"kind": Kind, "form": Form, "number": Number, "gender": Gender, "determiner": Determiner, "role": Role,
         "semantic_class": SemanticClass}  # fmt: skip
MODIFIER_TAGS = {"NOUN", "SYM", "PROPN", "NUM", "ADJ", "NN", "NNS", "NNP", "CD", "JJ"}
PARENT_CLASS = {"entity": None, "person": "entity", "object": "entity", "male": "person", "female": "person"}


class Twin:
    """One mention."""

    def __init__(self, document, table, index):
        row = table.rows[index]
        for column in row.dtype.names:
            setattr(self, column, ENUMS[column](row[column]).name if column in ENUMS else int(row[column]))
        head = table.mentions.heads[index]
        self.head_word = document.words[head].lower()
        self.words = [word.lower() for word in document.words[self.start : self.end]]
        self.string = self.words[:-1] if self.words[1:] and self.words[-1] in ("'s", "’s", "'", "’") else self.words
        self.bare = [word for word in self.string if word not in ("a", "an", "the", "this", "that", "these", "those")]
        tags = document.upos or document.xpos
        self.modifiers = sorted(
            word for token, word in enumerate(self.string, self.start) if token != head and tags[token] in MODIFIER_TAGS
        )
        self.pronoun, self.proper = self.kind == "pronoun", self.kind == "proper"
        self.classes, above = [], self.semantic_class
        while above:
            self.classes.append(above)
            above = PARENT_CLASS.get(above, "object")
        self.animacy = "animate" if "person" in self.classes else "inanimate"
        if self.semantic_class in ("entity", "organism"):
            self.animacy = "unknown"
        self.person = self.form if self.form in ("i", "you", "we") else "other"


def _compare(applicable, compatible):
    return "not applicable" if not applicable else "compatible" if compatible else "incompatible"


def _agree(a, b):
    return _compare("unknown" not in (a, b), a == b)


def _bin(distance):
    limits = {20: "20+", 10: "10-19", 6: "6-9", 4: "4-5"}
    return next((name for limit, name in limits.items() if distance >= limit), str(distance))


def _holds(outer, inner):
    return any(outer[first : first + len(inner)] == inner for first in range(len(outer)))


def _text(value):
    if isinstance(value, tuple):
        return "/".join(map(_text, value))
    return value if isinstance(value, str) else "yes" if value else "no"


def pair_features(a, b):
    """Name -> value, for a candidate and a later mention."""
    same_head, same_string = a.head_word == b.head_word, a.string == b.string
    distance = _bin(b.sentence - a.sentence)
    number, gender = _agree(a.number, b.number), _agree(a.gender, b.gender)
    same_branch = a.semantic_class in b.classes or b.semantic_class in a.classes
    keys = (a.name, b.name), (a.surname, b.surname), (a.initials, b.name), (a.name, b.initials)
    alias = any(one == other >= 0 for one, other in keys) and len({a.year, b.year} - {0}) < 2
    apposition = b.appositive_of == a.index or a.appositive_of == b.index
    features = {
        "sentences apart": distance,
        "candidate is a pronoun": a.pronoun,
        "mention is a pronoun": b.pronoun,
        "same words but for articles": a.bare and a.bare == b.bare,
        "candidate is definite": a.determiner == "definite",
        "mention is definite": b.determiner == "definite",
        "candidate is demonstrative": a.determiner == "demonstrative",
        "mention is demonstrative": b.determiner == "demonstrative",
        "same number": number == "compatible",
        "semantic classes agree": same_branch,
        "both male or both female": _compare(gender != "not applicable", a.gender == b.gender != "neuter"),
        "both are names": a.proper and b.proper,
        "one is an alias": alias,
        "one is an appositive": apposition,
        "candidate pronoun": a.pronoun,
        "candidate subject": a.role == "subject",
        "candidate nested": a.nested,
        "head match": same_head,
        "string match": same_string,
        "substring match": _holds(a.words, b.words) or _holds(b.words, a.words),
        "pronoun string match": same_string and a.pronoun and b.pronoun,
        "name string match": same_string and a.proper and b.proper,
        "non-pronoun string match": same_string and not a.pronoun and not b.pronoun,
        "modifier match": _compare(a.modifiers and b.modifiers, a.modifiers == b.modifiers),
        "pronoun match": _compare(a.pronoun and b.pronoun, a.form == b.form),
        "number": number,
        "gender": gender,
        "number and gender": number if number == gender else "not applicable",
        "animacy": _agree(a.animacy, b.animacy),
        "both pronouns": _compare(a.pronoun == b.pronoun, a.pronoun),
        "both names": _compare(a.proper == b.proper, a.proper),
        "same maximal phrase": a.outermost == b.outermost,
        "one spans the other": a.start <= b.start and b.end <= a.end,
        "indefinite and no appositive": b.determiner == "indefinite" and not apposition,
        "apposition": apposition,
        "copula": b.predicate_of == a.index or a.predicate_of == b.index,
        "semantic class": _compare("entity" not in (a.semantic_class, b.semantic_class), same_branch),
        "alias": alias,
        "sentence distance": distance,
        "candidate role": a.role,
        "mention role": b.role,
        "mention kind/determiner": (b.kind, b.determiner),
        "mention kind/candidate kind/head match": (b.kind, a.kind, same_head),
        "mention determiner/head match": (b.determiner, same_head),
        "mention kind/sentence distance": (b.kind, distance),
        "mention kind/mentions between": (b.kind, _bin(b.index - a.index - 1)),
        "mention person/candidate person/same speaker": (b.person, a.person, a.speaker == b.speaker),
        "reflexive/same governor": (b.reflexive, a.governor == b.governor >= 0 and b.role != "possessor"),
        "modifiers of one head word": _compare(same_head and b.modifiers, a.modifiers == b.modifiers),
    }
    for name in ("number", "gender", "pronoun", "nested", "semantic class", "animacy", "pronoun form"):
        column = {"semantic class": "semantic_class", "pronoun form": "form"}.get(name, name)
        features[f"mention {name}"] = getattr(b, column)
        features[f"{name.replace('nested', 'nesting')} of mention/candidate"] = getattr(b, column), getattr(a, column)
    return {name: _text(value) for name, value in features.items()}


def columns(feature_set, members, mention):
    """The names of the columns for a mention and a group of earlier ones."""
    names = {feature.name for feature in feature_set.features}
    counts = Counter(item for member in members for item in pair_features(member, mention).items() if item[0] in names)
    shares = {f"{name}={value}": count / len(members) for (name, value), count in counts.items()}
    return {
        f"{form}:{'ALL' if share == 1 else 'MOST-TRUE' if share >= 0.5 else 'MOST-FALSE'}"
        for form, share in shares.items()
    }
