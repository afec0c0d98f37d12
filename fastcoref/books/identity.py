"""Who is who: the person whom each name in a text stands for."""

from collections import Counter, defaultdict
from itertools import product

import numpy as np

from fastcoref.books.forms import Forms, Group
from fastcoref.books.likeness import compare
from fastcoref.books.names import NARRATOR, Kind
from fastcoref.books.namesakes import choose_among_namesakes
from fastcoref.books.reading import Reading
from fastcoref.books.usage import Usage
from fastcoref.core.clustering import NONE, Clustering, IntArray, int_array
from fastcoref.text import english

_MOST_NAMES = 20


def who_is_who(reading: Reading, clustering: Clustering, usage: Usage) -> IntArray:
    """For each name in the text, the number of the person, or NONE."""
    forms = Forms(reading.names.table, usage)
    groups = _with_epithets(forms, _joined_by_answers(forms, forms.cluster()), clustering)
    entities = np.append(clustering.labels, NONE)[usage.mentions]
    if not reading.prose.is_book:
        groups = _joined_by_model(forms, groups, reading.names.forms, entities)
    usual = np.full(len(forms.table), NONE, dtype=np.int32)
    for person, group in enumerate(groups):
        usual[group] = person
    persons = int_array(np.where(usage.is_used_for_one, usual[reading.names.forms], NONE))
    return choose_among_namesakes(persons, forms, groups, reading, entities)


def _joined_by_model(forms: Forms, groups: list[Group], used: IntArray, entities: np.ndarray) -> list[Group]:
    """In a short text the model's word stands, if nothing speaks against it: "Lady Gaga" may be "Germanotta"."""
    persons = {form: person for person, group in enumerate(groups) for form in group}
    firsts: dict[int, int] = {}
    for form, entity in dict.fromkeys(zip(used.tolist(), entities.tolist(), strict=True)):
        if form in persons and entity != NONE:
            one, other = persons[firsts.setdefault(entity, form)], persons[form]
            if one != other and len(groups[one]) < _MOST_NAMES and not _conflict(forms, groups[one], groups[other]):
                persons.update(dict.fromkeys(groups[other], one))
                groups[one], groups[other] = groups[one] + groups[other], []
    return list(filter(None, groups))


def _conflict(forms: Forms, ones: Group, others: Group) -> bool:
    if forms.differ_in_gender(ones + others) or forms.apart(ones, others) > 1:
        return True
    for one, other in product(ones, others):
        parts = forms.parts[one], forms.parts[other]
        are_two_names = all(part.titles or english.is_first_name(part.given) for part in parts)
        if (are_two_names or parts[0].surname == parts[1].surname != "") and compare(*parts) < -0.1:
            return True
        if any(part.titles for part in parts) and len({part.surname for part in parts} - {""}) > 1:
            return True
    has_narrator = any(forms.table[form] == NARRATOR for form in ones + others)
    return has_narrator and all(forms.usage.spoke[group].any() for group in (ones, others))


def _joined_by_answers(forms: Forms, groups: list[Group]) -> list[Group]:
    """Names with no word in common are one person's, if a call by one is mostly answered under the other."""
    persons = {form: person for person, group in enumerate(groups) for form in group}
    answers: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for (called, answering), count in forms.answered.items():
        if called in persons and answering in persons and not forms.differ_in_gender([called, answering]):
            answers[called][answering] += count

    def move(called: Group, most_at_home: float) -> None:
        counts: Counter[int] = Counter()
        for form in called:
            for answering, count in answers[form].items():
                counts[persons[answering]] += count
        home, total = persons[called[0]], counts.total()
        at_home = counts.pop(home, 0)
        for person, count in counts.most_common(1):
            if at_home <= most_at_home * count and _answers_to(forms, called, groups[person], count, total):
                groups[home] = [form for form in groups[home] if form not in called]
                groups[person] = groups[person] + called
                persons.update(dict.fromkeys(called, person))

    for group in filter(None, groups):
        move(group, 2.0)
    for form in forms.numbers:  # "Trotwood" is not Miss Trotwood, if she never answers to it
        if answers[form].total() >= 8:
            move([form], 0.1)
    return list(filter(None, groups))


def _answers_to(forms: Forms, called: Group, answering: Group, count: int, total: int) -> bool:
    """``count`` of the ``total`` answers to some forms came from one person."""
    if count < max(3, 0.3 * total) or forms.apart(called, answering) > 0.7 * count:
        return False
    if forms.differ_in_gender(called + answering):
        return False
    told = int(forms.usage.told[called].sum()) / forms.count(called)  # a pet name stays within quotations
    if any(forms.table[form] == NARRATOR for form in answering):
        return told < 0.2 or (told < 0.5 and count > 0.6 * total)
    if count < 5 and all(forms.table[form].kind == Kind.EPITHET for form in answering):
        return False
    may_be_one = all(compare(forms.parts[a], forms.parts[b]) >= -0.1 for a, b in product(called, answering))
    return may_be_one or (told < 0.3 and 2 * count > total)


def _with_epithets(forms: Forms, groups: list[Group], clustering: Clustering) -> list[Group]:
    """ "The doctor" is the one who bears that title, and "the beadle" whoever the model mostly takes him for.

    An epithet that fits no one is left to the model.
    """
    epithets = [group[0] for group in groups if len(group) == 1 and forms.table[group[0]].kind == Kind.EPITHET]
    if not epithets:
        return groups
    groups = [group for group in groups if group[0] not in epithets]
    persons = {form: person for person, group in enumerate(groups) for form in group}
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for (epithet, form), count in forms.usage.linked(clustering).items():
        if form in persons:
            votes[epithet][persons[form]] += count
    for epithet in epithets:
        counts = votes[epithet]
        for form, person in persons.items():
            if forms.parts[epithet].titles & forms.parts[form].titles:
                counts[person] += round(
                    2 * min(forms.counts[form], 10) * forms.usage.nearness([epithet], groups[person])
                )
        for person, count in counts.most_common(1):
            group = groups[person]
            is_clear = count >= 3 and 2 * count > counts.total() and forms.apart([epithet], group) < 3 + count / 2
            if (
                is_clear
                and not forms.differ_in_gender([epithet, *group])
                and forms.usage.nearness([epithet], group) > 0.7
            ):
                group.append(epithet)
    return groups
