"""Sizes past which input is refused at once. docs/formats.md lists them for users."""

MAX_DOCUMENT_CHARACTERS = 20_000_000  # twice Proust's Recherche
MAX_MENTIONS = 2_000_000  # in a document, for the default system; prose of that length has about 1,300,000
MAX_MODEL_BYTES = 1_000_000_000

# Files are streamed, so these bound what is held at once, however far a compressed file expands.
MAX_LINE_CHARACTERS = 50_000_000  # a JSON record is one line, with escapes and other fields
MAX_ANNOTATED_CHARACTERS = 200_000_000  # of one document's lines in a column format
MAX_DOCUMENT_LINES = 3_000_000
MAX_ROW_CHARACTERS = 100_000  # of one word's row in a column format
MAX_EXPANSION = 500  # decompressed bytes for each compressed byte; corpora reach about 30
EXPANSION_GRACE_BYTES = 64_000_000  # a file that stays below this may expand by any factor
MAX_FILE_BYTES = 200_000_000  # of a PDF, Word file, EPUB or mail message, which is held whole
MAX_MARKUP_BYTES = 50_000_000  # of a web page, or the XML in a Word file or EPUB
MAX_ARCHIVE_MEMBERS = 1_000_000  # their names are held at once

MAX_OPEN_BRACKETS = 1_000  # mentions, named entities or constituents that are open at one token
MAX_RECORD_DEPTH = 100  # of JSON values and XML elements
