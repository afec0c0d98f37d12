"""Writes CoNLL-U with CorefUD entities."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from fastcoref._ext.conllu_rows import Rows
from fastcoref.clustering import NONE, Clustering, IrregularMention, Node
from fastcoref.document import Document, Source
from fastcoref.io import brackets, conllu, corefud
from fastcoref.io.annotation import report_loss
from fastcoref.io.layers import cells, head_column, word_numbers

# Bridge and SplitAnte name entities by the ids that are being replaced.
_COREFERENCE = re.compile("(Entity|Bridge|SplitAnte|Split)=")
_RESERVED = re.compile(r"[-%()|=\s]")


def render(document: Document, clustering: Clustering | None) -> str:
    source = document.source
    if source is not None and source.format == "conllu":
        return _write_back(document, clustering, source)
    return _write_new(document, clustering)


def _write_back(document: Document, clustering: Clustering | None, source: Source) -> str:
    lines = [
        line.rstrip("\r\n") if line.startswith("#") else conllu.tidy(source, index)
        for index, line in enumerate(source.lines)
    ]
    fields = source.entity_fields
    if clustering is not document.gold:
        rows = Rows(list(source.lines), lines.__getitem__)
        if not f"{fields}-".startswith("eid-etype-head-"):
            fields = corefud.STANDARD_FIELDS
            lines = [f"# global.Entity = {fields}" if conllu.GLOBAL_ENTITY.match(line) else line for line in lines]
        empty_nodes = conllu.other_rows(rows, source)[1]
        numbering = corefud.RowNumbering(empty_nodes)
        entities = _entity_cells(document, clustering, numbering)
        for row, index in enumerate(sorted([*rows.lines.tolist(), *empty_nodes.values()])):
            before, _, misc = lines[index].rpartition("\t")
            if row in entities or _COREFERENCE.search(misc):
                lines[index] = f"{before}\t{_with_entity(misc, entities.get(row))}"
    elif document.gold is not None:
        fields = fields or corefud.STANDARD_FIELDS
    lines = [line for line in lines if line]
    # Documents may be joined in one file, so each says where it starts and how to read it.
    newdoc = next((index for index, line in enumerate(lines) if conllu.NEWDOC.match(line)), None)
    if newdoc is None:
        newdoc = int(lines[0].startswith("# global.columns"))
        lines.insert(newdoc, _newdoc(document))
    if fields and not any(map(conllu.GLOBAL_ENTITY.match, lines)):
        lines.insert(newdoc + 1, f"# global.Entity = {fields}")
    return _with_empty_lines(lines)


def _with_entity(misc: str, entity: str | None) -> str:
    items = [item for item in misc.split("|") if item != "_" and not _COREFERENCE.match(item)]
    if entity:
        place = next((index for index, item in enumerate(items) if item.lower() > "entity="), len(items))
        items.insert(place, f"Entity={entity}")
    return "|".join(items) or "_"


def _with_empty_lines(lines: Sequence[str]) -> str:
    """The lines with an empty one after each sentence, wherever the file had them."""
    written: list[str] = []
    comments: list[str] = []
    has_words = False
    for line in lines:
        if line.startswith("#"):
            comments.append(line)
            continue
        if has_words and line.startswith(("1\t", "1-", "0.")):
            written.append("")
            has_words = False
        written += comments
        written.append(line)
        comments = []
        has_words = has_words or line.startswith("1\t")
    return "".join("\n".join(block) + "\n\n" for block in (written, comments) if block)


def _newdoc(document: Document) -> str:
    return f"# newdoc id = {' '.join(document.name.split())}"


def _write_new(document: Document, clustering: Clustering | None) -> str:
    count = len(document.words)
    words = cells(document.words, count, spaces=True)
    gaps = [" "] * count
    if document.text is not None and document.offsets is not None:
        gaps[:-1] = [document.text[end:start] for (_, end), (start, _) in pairwise(document.offsets.tolist())]
    entities = _entity_cells(document, clustering, corefud.RowNumbering(()))
    misc = ["_" if gap else "SpaceAfter=No" for gap in gaps]
    for word, entity in entities.items():
        misc[word] = _with_entity(misc[word], entity)
    heads = head_column(document)
    columns = [
        word_numbers(document, 1),
        words,
        cells(document.lemmas, count, spaces=True),
        *(cells(layer, count) for layer in (document.upos, document.xpos, document.feats)),
        heads or ["0"] * count,  # as in CorefUD's own files without trees; not every tool takes "_"
        cells(document.deprels if heads else None, count),
        cells(None, count),
        misc,
    ]
    rows = list(map("\t".join, zip(*columns, strict=True)))
    lines = [_newdoc(document)]
    if clustering is not None:
        lines.append(f"# global.Entity = {corefud.STANDARD_FIELDS}")
    sentence_id = re.sub(r"[\s/]", "_", document.name)
    for sentence, (start, end) in enumerate(pairwise(document.sentence_starts.tolist())):
        if start and gaps[start - 1].count("\n") > 1:
            lines.append("# newpar")
        lines.append(f"# sent_id = {sentence_id}-{sentence + 1}")
        for key, names in (("speaker", document.speakers), ("addressee", document.addressees)):
            if names and names[sentence]:
                lines.append(f"# {key} = {' '.join(names[sentence].split())}")
        text = "".join(word + " " * bool(gap) for word, gap in zip(words[start:end], gaps[start:end], strict=True))
        lines += [f"# text = {text.rstrip()}", *rows[start:end]]
    return _with_empty_lines(lines)


def _all_mentions(clustering: Clustering) -> Iterable[IrregularMention]:
    """Ordinary mentions too, in the one form that can hold every kind."""
    stand_ins = {mention.stand_in for mention in clustering.irregular}
    mentions, types = clustering.mentions, clustering.types
    columns = (array.tolist() for array in (mentions.starts, mentions.ends, mentions.heads, clustering.labels))
    for index, (start, end, head, label) in enumerate(zip(*columns, strict=True)):
        if index not in stand_ins:
            parts = (((start, 0), (end - 1, 0)),)
            yield IrregularMention(parts, (head, 0) if head != NONE else None, label, types[index] if types else "")
    yield from clustering.irregular


def _entity_cells(document: Document, clustering: Clustering | None, numbering: corefud.RowNumbering) -> dict[int, str]:
    """The value of Entity for each row that has one."""
    if clustering is None:
        return {}
    mentions = _writable(document, list(_all_mentions(clustering.with_irregular_of(document.gold))), numbering)
    types = {mention.label: mention.type for mention in reversed(mentions) if mention.type}
    prefix = _id_prefix(document)
    spans = []
    for mention in mentions:
        parts = [(numbering.row(first), numbering.row(last)) for first, last in mention.parts]
        kind, head = _RESERVED.sub(_escaped, types.get(mention.label, "")), ""
        if mention.head is not None:
            row = numbering.row(mention.head)
            head = str(sum(min(row, last) - first + 1 for first, last in parts if first <= row))
        for number, (first, last) in enumerate(parts, 1):
            entity = f"{prefix}{mention.label + 1}" + (f"[{number}/{len(parts)}]" if len(parts) > 1 else "")
            spans.append((first, last, f"{entity}-{kind}-{head}".rstrip("-"), entity))
    return brackets.write(spans, "")


def _writable(
    document: Document, mentions: list[IrregularMention], numbering: corefud.RowNumbering
) -> list[IrregularMention]:
    sentence_of = document.sentence_of_tokens().tolist()
    within = [m for m in mentions if sentence_of[m.parts[0][0][0]] == sentence_of[m.parts[-1][1][0]]]
    report_loss(
        document, len(mentions) - len(within), "cross a sentence break, which CorefUD forbids, and are left out"
    )
    owners = [index for index, mention in enumerate(within) for _ in mention.parts]
    parts = [(numbering.row(first), numbering.row(last), str(m.label)) for m in within for first, last in m.parts]
    crossing = {owners[part] for part in brackets.unwritable(parts, may_touch=True)}
    # Parts are told apart by their entity alone, so its discontinuous mentions must not interleave.
    reach: dict[int, Node] = {}
    for parts_of, index in sorted((m.parts, index) for index, m in enumerate(within) if len(m.parts) > 1):
        if within[index].label in reach and parts_of[0][0] <= reach[within[index].label]:
            crossing.add(index)
        else:
            reach[within[index].label] = parts_of[-1][1]
    report_loss(
        document, len(crossing), "cross another mention of their entity, which conllu cannot show, and are left out"
    )
    return [mention for index, mention in enumerate(within) if index not in crossing]


def _id_prefix(document: Document) -> str:
    """An ``eid`` must be unique in the corpus, though documents are written one by one, even in separate processes."""
    content = "\t".join([document.name, *document.words]).encode(errors="replace")
    return f"d{hashlib.blake2b(content, digest_size=5).hexdigest()}.e"


def _escaped(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode())
