"""Documents as people have them. A module for each kind takes out the text and its outline.

A file is cut into ``Source``s with no look inside, so that a batch's workers do the slow and risky part.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from typing import TYPE_CHECKING, BinaryIO

from fastcoref.core import limits
from fastcoref.core.document import Document, Source
from fastcoref.core.errors import FastcorefError, InputError, LimitError, MissingDependencyError
from fastcoref.io.archives import checked_members
from fastcoref.io.places import fallback_name, shown
from fastcoref.text.extract import Extract

if TYPE_CHECKING:
    from zipfile import ZipFile


class Unreadable(Exception):
    """Its message follows the file's name."""


def packed(format: str, path: str, line: int, data: bytes) -> Source:
    """Bytes travel as Latin-1, which takes no more room, and which a batch measures and digests as any other line."""
    return Source(format, path, line, [data.decode("latin-1")], named=False)


def unpacked(source: Source) -> bytes:
    if len(source.lines[0]) > limits.MAX_FILE_BYTES:
        raise LimitError(f"has more than {limits.MAX_FILE_BYTES:,} bytes; split it")
    return source.lines[0].encode("latin-1")


def split_whole(format: str, stream: BinaryIO, path: str) -> tuple[int, Iterator[Source]]:
    return 1, iter([packed(format, path, 1, stream.read(limits.MAX_FILE_BYTES + 1))])


def parser(kind: str, read: Callable[[Source, Extract], None]) -> Callable[[Source, str], Document]:
    """For a file that is one document, which from then on counts as plain text."""

    def parse(source: Source, text_field: str) -> Document:
        extract = Extract()
        with faults_named(source.path, None, kind):
            read(source, extract)
        document = extract.document(source.fields.get("id") or fallback_name(source.path))
        return replace(document, source=Source("text", source.path, named=False))

    return parse


@contextmanager
def faults_named(path: str, line: int | None, kind: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingDependencyError.of_extra("documents", f"{shown(path)}: reading {kind}", error) from error
    except Unreadable as error:
        raise InputError.at(shown(path), line, str(error)) from error
    except LimitError as error:
        raise LimitError.at(shown(path), line, str(error).removeprefix(f"{shown(path)}: ")) from error
    except (FastcorefError, MemoryError, Warning):
        raise
    except Exception as error:  # the libraries do not list what a damaged file makes them raise
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        problem = f"is damaged, or is not {kind} ({cause}); fetch it again, or save it anew"
        raise InputError.at(shown(path), line, problem) from error


def as_zip(source: Source) -> "ZipFile":
    """A Word file or an EPUB, within the limits."""
    from zipfile import ZipFile

    archive = ZipFile(BytesIO(data := unpacked(source)))
    members = checked_members(archive, len(data), source.path)
    markup = (member for member in members if member.filename.lower().endswith(("ml", ".htm", ".opf", ".rels")))
    if sum(member.file_size for member in markup) > limits.MAX_MARKUP_BYTES:
        raise LimitError(f"unpacks to more than {limits.MAX_MARKUP_BYTES:,} bytes of markup; split it")
    return archive
