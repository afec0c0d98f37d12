import copy
import json
import pickle
from types import SimpleNamespace

import pytest

import fastcoref
from fastcoref import conversation
from fastcoref.output.records import render

MESSAGES = [
    {"role": "system", "content": "You are helpful."},
    {
        "role": "user",
        "content": [{"type": "text", "text": "Who was Edda Marsh?"}, {"type": "image_url", "image_url": {}}],
    },
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
    {"role": "tool", "content": '{"born": 1901}'},
    {"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "Found."}]}]},
    {"type": "function_call", "name": "search"},
    SimpleNamespace(role="assistant", content="A chemist, I think."),
    {"role": "User", "name": "Ida", "content": "When did she die?"},
]
TEXT = 'You are helpful.\nUser: Who was Edda Marsh?\n{"born": 1901}\nFound.\nAssistant: A chemist, I think.\n'
TEXT += "Ida: When did she die?"


def test_messages_as_chat_apis_have_them():
    document = fastcoref.Document.from_messages(MESSAGES)
    assert document.text == TEXT
    assert [turn.speaker for turn in document.given_turns] == ["", "User", "", "", "Assistant", "Ida"]


def test_the_one_who_is_asked_is_not_she():
    document = fastcoref.Document.from_messages(MESSAGES)
    assert "Assistant die" not in fastcoref.resolve(document).resolved_text(min_probability=0)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ("Hello", "messages must be a list"),
        ({"role": "user"}, "not one object"),
        ([{"content": "Hi"}], "message 0: .* needs a role"),
        ([MESSAGES[0], {"role": "user", "content": 7}], "message 1: .* string or a list"),
        ([{"role": "user", "content": [7]}], "a part"),
    ],
)
def test_bad_messages(messages, cause):
    with pytest.raises(fastcoref.InputError, match=cause):
        fastcoref.Document.from_messages(messages)


def test_a_record_with_messages_gains_their_text_and_can_be_read_again(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"id": 1, "messages": MESSAGES}, default=vars))
    for _ in range(2):
        (document,) = fastcoref.read(path)
        path.write_text(render(fastcoref.resolve(document), "resolved"))
        assert json.loads(path.read_text())["text"] == TEXT and document.given_turns


def test_a_turn_comes_back_alone_with_its_own_offsets():
    chat = fastcoref.load().conversation()
    assert chat.add("user", "Who was Tom Reed? What did he build?").resolved_text.endswith("did Tom Reed build?")
    assert chat.add("assistant", None).edits == []
    turn = chat.add("user", "🎉 When did he die?")
    assert (turn.resolved_text, turn.edits) == (
        "🎉 When did Tom Reed die?",
        [fastcoref.Edit(11, 13, 11, 19, "he", "Tom Reed")],
    )


@pytest.mark.parametrize("keep", [False, True])
def test_a_name_is_handed_on_past_the_window(keep):
    chat = fastcoref.load().conversation(keep_pronouns=keep, min_probability=0)
    chat.add("user", "Tell me about Tom Reed.")
    for year in range(1900, 1930):
        chat.add("assistant", f"He built a bridge in {year}. " + "That was slow, and very costly too. " * 2)
        turn = chat.add("user", "What did he do next?")
    assert "Tom Reed" in turn.resolved_text


def test_a_name_from_long_ago_is_found_and_what_is_kept_has_a_bound(monkeypatch):
    chat, sizes = fastcoref.load().conversation(min_probability=0), []
    chat.add("user", "Tell me about Paul Zellweger.")
    for _ in range(3):
        for _ in range(30):
            chat.add("assistant", "Rain is due on the coast tomorrow.")
        sizes.append(len(json.dumps([list(chat._recent), chat._introductions])))
    assert len(set(sizes)) == 1
    chat.add("user", "What about Zellweger?")
    assert chat.add("user", "Where was he born?").resolved_text == "Where was Paul Zellweger born?"
    monkeypatch.setattr(conversation, "_MOST_WORDS", 2)
    chat.add("user", "And who is Tom Reed?")
    assert list(chat._introductions) == ["tom", "reed"]


@pytest.mark.parametrize("again", [copy.copy, lambda chat: pickle.loads(pickle.dumps(chat))])
def test_a_copy_carries_on_by_itself(again):
    chat = fastcoref.load().conversation()
    turn = chat.add("user", "Who was Tom Reed?")
    branch = again(chat)
    for _ in range(13):
        chat.add("user", "Who was Paul Ashby?")
    assert branch.add("user", "When did he die?").resolved_text == "When did Tom Reed die?" and again(turn) == turn


def test_a_bad_option_is_refused_at_once():
    with pytest.raises(fastcoref.UsageError, match="replace"):
        fastcoref.load().conversation(replace=["nouns"])
