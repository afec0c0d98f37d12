"""Terms that a text defines for a name."""

import pytest

import fastcoref
from fastcoref.text.definitions import definitions_in

ALL = ["pronouns", "descriptions", "speakers"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('Halden Robotics, Inc. (the "Company") makes arms.', [("Halden Robotics", ["Company"])]),
        (
            "Halden Robotics Corp. and its subsidiaries (collectively, “Halden,” “we” or “our”) sell.",
            [("Halden", ["Halden", "we"])],
        ),
        ('Orchard PLC, a firm with its seat at 4 King Street, London ("Buyer"), buys.', [("Orchard", ["Buyer"])]),
        (
            'Here "we," "us" and "the Group" refer to Acme Mining Corporation.',
            [("Acme Mining Corporation", ["we", "Group"])],
        ),
        ('"Supplier" means Brightline Ltd.', [("Brightline", ["Supplier"])]),
        ('Tom Lee ("Tenant") signs. Tenant pays. Tenant mows.', [("Tom Lee", ["Tenant"])]),
        ('Acme Inc. and Borg LLC (each a "Party" and together the "Parties") agree.', []),
        ('Tom Lee of 4 King Street, London (the "Tenant") signs. The Tenant pays. The Tenant mows.', []),
        ('They named it Alto Verde ("Green Hill") in 1900.', []),
        ('East Tarvik (which some call the "Capital") grew. The Capital is large.', []),
        ('It is due on May 1, 2024 (the "Closing Date"). The Closing Date is fixed.', []),
    ],
)
def test_what_counts_as_a_definition(text, found):
    assert [(each.called, each.terms) for each in definitions_in(text)] == found


def test_a_firms_words_get_its_name_and_the_verbs_agree():
    text = (
        "Halden Robotics, Inc. (“we” or the “Company”) builds robots. We design, manufacture and sell arms. "
        "Our customers pay us monthly. We do not expect dividends. "
        "The Company has no debt. A critic wrote, “We doubt it.”"
    )
    assert fastcoref.resolve(text).resolved_text(replace=["descriptions", "speakers"]) == (
        "Halden Robotics, Inc. (“we” or the “Company”) builds robots. Halden Robotics designs, manufactures and sells "
        "arms. Halden Robotics’s customers pay Halden Robotics monthly. Halden Robotics does not expect dividends. "
        "Halden Robotics has no debt. A critic wrote, “We doubt it.”"
    )


def test_a_term_keeps_its_meaning_until_it_is_defined_again():
    text = 'Acme Ltd (the "Seller") sells. The Seller ships.\n\nBorg LLC (the "Seller") sells too. The Seller waits.'
    assert [edit.new for edit in fastcoref.resolve(text).edits(replace=ALL)] == ["Acme", "Borg"]


def test_aliases_say_the_same_and_outrank_the_text():
    aliases = {"Tessera": ["we", "the Company", "Tile Works Ltd"]}
    result = fastcoref.resolve("We make tiles. Our plant is new. The Company grew.", aliases=aliases)
    assert result.resolved_text(replace=ALL) == "Tessera makes tiles. Tessera's plant is new. Tessera grew."
    result = fastcoref.resolve('Tile Works Ltd (the "Seller") sells. The Seller ships.', aliases=aliases)
    assert result.resolved_text(replace=ALL).endswith("Tessera ships.")


def test_a_we_that_nothing_defines_stays():
    assert fastcoref.resolve("Acme Ltd makes tiles. We sell them.").edits(replace=["speakers"], min_probability=0) == []
