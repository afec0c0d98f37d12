"""Mail: a message, or a mailbox of them. Each is a record, whose text starts with its headers as a reader sees them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, BinaryIO

from fastcoref.core import limits
from fastcoref.core.document import Document, Source
from fastcoref.io.decoding import declared_encoding
from fastcoref.io.formats.documents import Unreadable, faults_named, packed, unpacked
from fastcoref.io.places import fallback_name
from fastcoref.text.extract import LINE, PARAGRAPH, Extract
from fastcoref.text.visible import read_html

if TYPE_CHECKING:
    from email.message import EmailMessage

_SEPARATOR = re.compile(
    rb"(?:\xef\xbb\xbf)?From (?:-?\r?\n|\S{0,300} +[A-Z][a-z]{2},? "
    rb"(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d+) +\d\d?:\d\d)"
)
_FIRST_HEADER = re.compile(rb"(?i:Return-Path|Received|Delivered-To|Message-ID|MIME-Version):")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<!\n--) \n(?:>+ ?)?")
_LOCKED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_PLAIN_NAME = re.compile(r"[\w .'’-]*")


def is_message(start: bytes) -> bool:
    return bool(_FIRST_HEADER.match(start))


def is_mailbox(start: bytes) -> bool:
    return bool(_SEPARATOR.match(start))


def split(stream: BinaryIO, path: str) -> tuple[int, Iterator[Source]]:
    """Python's ``mailbox`` takes only a file on disk, and cuts at any line that starts with "From "."""
    count = sum(block.count(b"\n") for block in iter(lambda: stream.read(1 << 20), b""))
    stream.seek(0)
    return count, _messages(stream, path)


def _messages(stream: BinaryIO, path: str) -> Iterator[Source]:
    message, first = bytearray(), 1
    for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_FILE_BYTES + 1), b""), 1):
        if _SEPARATOR.match(line):
            if message.strip():
                yield packed("mbox", path, first, _ESCAPED.sub(rb"\1", message))
            message, first = bytearray(), number
        elif len(message) <= limits.MAX_FILE_BYTES:  # a larger one fails when it is parsed, and spoils no other
            message += line
    if message.strip():
        yield packed("mbox", path, first, _ESCAPED.sub(rb"\1", message))


def parse(source: Source, text_field: str) -> Document:
    from email import message_from_bytes, policy  # this takes longer to import than a short text to resolve

    extract, is_alone = Extract(), source.format == "eml"
    with faults_named(source.path, None if is_alone else source.line, "a mail message"):
        message = message_from_bytes(unpacked(source).removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
        if not message.keys():
            raise Unreadable("is no mail message, for it has no headers; read it with --from text")
        fields = _write_headers(message, extract)
        _write_body(message, extract)
        attached = [part.get_filename() or part.get_content_type() for part in message.walk() if _is_attached(part)]
    name = source.fields.get("id") or fallback_name(source.path) + ("" if is_alone else f":{source.line}")
    document = extract.document(name)
    record = {"id": name, **fields, "attachments": attached, "text": document.text}
    return replace(document, source=Source("jsonl", source.path, source.line, (), record, "text", named=False))


def _write_headers(message: "EmailMessage", extract: Extract) -> dict[str, Any]:
    writers, to, cc = (_people(message, header) for header in ("from", "to", "cc"))
    extract.title = subject = _decoded(message.get("subject", ""))
    date = getattr(message["date"], "datetime", None)
    lines = {"From": writers, "To": to, "Cc": cc, "Date": [f"{date:%Y-%m-%d %H:%M}"] if date else []}
    for header, values in {**{key: values for key, values in lines.items() if values}, "Subject": [subject]}.items():
        extract.write(f"{header}: {', '.join(values)}".rstrip())
        extract.leave(LINE)
    extract.leave(PARAGRAPH)
    fields = {"from": ", ".join(writers), "to": to, "cc": cc, "date": date and date.isoformat(), "subject": subject}
    return fields | {
        "message_id": _decoded({key.lower(): value for key, value in message.raw_items()}.get("message-id", "")) or None
    }


def _people(message: "EmailMessage", header: str) -> list[str]:
    """From the raw header: the parser of ``email.policy.default`` fails on many that mail programs write."""
    from email.headerregistry import HeaderRegistry
    from email.utils import getaddresses

    unstructured, found = HeaderRegistry(use_default_map=False), []
    for value in (" ".join(value.split()) for key, value in message.raw_items() if key.lower() == header):
        pairs = [pair for pair in getaddresses([value]) if any(pair)]
        for encoded, address in pairs if all("@" in address for _, address in pairs) and pairs else [(value, "")]:
            name, address = _decoded(unstructured("name", encoded)), _decoded(address)
            name = name if _PLAIN_NAME.fullmatch(name) or not address else '"' + name.replace('"', "'") + '"'
            found.append(f"{name} <{address}>" if name and address else name or address)
    return list(filter(None, found))


def _decoded(header: object) -> str:
    """On one line. Bytes that a header should not have are UTF-8, as RFC 6532 allows."""
    return " ".join(str(header).encode(errors="surrogateescape").decode(errors="replace").split())


def _write_body(message: "EmailMessage", extract: Extract) -> None:
    if message.get_content_type() in _LOCKED:
        raise Unreadable("is encrypted, or wrapped in a signature; save its text from your mail program")
    for part in _shown_parts(message):
        if part.get_content_type() == "message/rfc822":  # forwarded in line
            title, forwarded = extract.title, next(part.iter_parts())
            _write_headers(forwarded, extract)
            _write_body(forwarded, extract)
            extract.title = title
            continue
        charset, data = part.get_content_charset(), part.get_payload(decode=True)
        assert isinstance(data, bytes)
        text = data.decode(declared_encoding(charset) or "utf-8", "replace")
        if part.get_content_subtype() == "html":
            read_html(text, extract)
        elif text.strip():
            text = text.replace("\r\n", "\n")
            if str(part.get_param("delsp")).lower() == "yes":  # then a line may be wrapped inside a word
                text = _SOFT_BREAK.sub("", text)
            extract.write(text.strip("\n").rstrip())
        extract.leave(PARAGRAPH)


def _is_attached(part: Any) -> bool:
    return part.is_attachment() or bool(part.get_filename() and part.get_content_maintype() == "application")


def _shown_parts(part: Any) -> Iterator[Any]:
    """A picture may stand between two pieces of the text. Of alternatives, the plain one keeps who wrote which line."""
    if part.is_attachment():
        return
    if part.get_content_type() in ("text/plain", "text/html", "message/rfc822"):
        yield part
    elif part.get_content_type() == "multipart/alternative":
        choices = ([*_shown_parts(each)] for each in part.iter_parts())
        yield from next(
            (parts for parts in choices if any((each.get_payload(decode=True) or b"").strip() for each in parts)), []
        )
    elif part.get_content_maintype() == "multipart":
        if not part.is_multipart():
            raise ValueError("its parts cannot be told apart")
        for each in part.iter_parts():
            yield from _shown_parts(each)
