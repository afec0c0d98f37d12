"""Messages in the forms that chat APIs use, as turns."""

from collections.abc import Iterator, Mapping
from typing import Any

from fastcoref.core.errors import InputError

ASSISTANT = "Assistant"
# The others, such as "system" and "tool", take no part in the talk: they get no label, and "you" never means them.
_SPEAKERS = {"user": "User", "human": "User", "assistant": ASSISTANT, "ai": ASSISTANT, "model": ASSISTANT}
_CONTENT_KEYS = ("content", "parts", "text", "message")
_BYSTANDERS = ("system", "developer", "tool", "function")


def speaker_of(role: object, name: object = None) -> str:
    if not isinstance(role, str) or not role.strip():
        raise InputError(f'a message needs a role, such as "user" or "assistant", not {role!r:.40}')
    if (key := role.strip().lower()) in _BYSTANDERS:
        return ""
    return name if isinstance(name, str) and name.strip() else _SPEAKERS.get(key, role)


def text_of(content: object, depth: int = 0) -> str:
    """Parts that are not text, such as pictures and calls of tools, are passed over."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list | tuple) or depth > 1:
        raise InputError(f"a message's content must be a string or a list of parts, not {content!r:.40}")
    texts = (part if isinstance(part, str) else _text_of_part(part, depth) for part in content)
    return "\n".join(filter(None, texts))


def _text_of_part(part: object, depth: int) -> str:
    if _field(part, "type") == "tool_result":
        return text_of(_field(part, "content"), depth + 1)
    text = _field(part, "text")
    if not isinstance(text, str | None) or (
        text is None and not isinstance(part, Mapping) and not _field(part, "type")
    ):
        raise InputError(f'a part of a message must be like {{"type": "text", "text": "..."}}, not {part!r:.60}')
    return "" if _field(part, "thought") else text or ""


def turns_of(messages: list[Any]) -> Iterator[tuple[str, str]]:
    for index, message in enumerate(messages):
        role, kind = _field(message, "role"), _field(message, "type")
        if role is None and isinstance(kind, str) and kind != "message":  # LangChain's name for the role
            if kind not in (*_SPEAKERS, *_BYSTANDERS):
                continue  # an item such as a tool's call, or reasoning
            role, message = kind, _field(message, "data") or message
        content = next(filter(None, (_field(message, key) for key in _CONTENT_KEYS)), None)
        is_from_tool = isinstance(content, list) and all(_field(part, "type") == "tool_result" for part in content)
        try:
            speaker, text = speaker_of(role, _field(message, "name")), text_of(content)
        except InputError as error:
            raise InputError(f"message {index}: {error}") from None
        if text.strip():
            yield "" if is_from_tool else speaker, text


def _field(thing: object, name: str) -> Any:
    """The APIs' clients give objects as well as dicts."""
    found = thing.get(name) if isinstance(thing, Mapping) else getattr(thing, name, None)
    return None if callable(found) and not isinstance(found, str) else found
