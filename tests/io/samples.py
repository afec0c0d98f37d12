"""One small story in every format. The tests and the fuzzer's seeds both come from here."""

import json
import tarfile
import zipfile
from io import BytesIO

from fastcoref import io

WORDS = ["Zoë", "Aliyev", "oiled", "her", "bicycle", ".", "She", "did", "n't", "ride", "it", "."]
SENTENCE_STARTS = [0, 6, 12]
ENTITIES = {frozenset({(0, 2), (3, 4), (6, 7)}), frozenset({(3, 5), (10, 11)})}
TEXT = "Zoë Aliyev oiled her bicycle. She didn't ride it."


def tabbed(lines):
    """Rows are written here with spaces."""
    return "".join(line if line.startswith("#") else line.replace(" ", "\t") for line in lines.splitlines(True))


CONLLU = tabbed("""\
# newdoc id = story
# global.Entity = eid-etype-head-other
# sent_id = story-1
# speaker = Ann Lee
# addressee = Bo
# text = Zoë Aliyev oiled her bicycle.
1 Zoë Zoë PROPN NNP Number=Sing 3 nsubj _ Entity=(e1-person-1
2 Aliyev Aliyev PROPN NNP Number=Sing 1 flat _ Entity=e1)
3 oiled oil VERB VBD _ 0 root _ _
4 her her PRON PRP$ Gender=Fem 5 nmod:poss _ Bridge=e1<e2|Entity=(e2-object-2(e1-person-1)
5 bicycle bicycle NOUN NN Number=Sing 3 obj _ Entity=e2)|SpaceAfter=No
6 . . PUNCT . _ 3 punct _ _

# sent_id = story-2
# text = She didn't ride it.
1 She she PRON PRP Gender=Fem 4 nsubj _ Entity=(e1-person-1)
2-3 didn't _ _ _ _ _ _ _ _
2 did do AUX VBD _ 4 aux _ _
3 n't not PART RB _ 4 advmod _ _
4 ride ride VERB VB _ 0 root _ _
5 it it PRON PRP Gender=Neut 4 obj _ Entity=(e2-object-1)|SpaceAfter=No
6 . . PUNCT . _ 4 punct _ _

""")

# A dropped subject, an empty node inside a mention, and a mention in two parts.
IRREGULAR = tabbed("""\
# newdoc id = gaps
# global.Entity = eid-etype-head-other
# sent_id = gaps-1
1 A a DET _ _ 2 det _ Entity=(e1[1/2]-person-2
2 man man NOUN _ _ 3 nsubj _ Entity=e1[1/2])
3 came come VERB _ _ 0 root _ _
4 from from ADP _ _ 5 case _ Entity=(e1[2/2]-person-2
4.1 old old ADJ _ _ _ _ 5:amod _
5 Oslo Oslo PROPN _ _ 2 nmod _ Entity=(e2-place-1)e1[2/2])

# sent_id = gaps-2
0.1 he he PRON _ _ _ _ 1:nsubj Entity=(e1-person-1)
1 Missed miss VERB _ _ 0 root _ _
2 it it PRON _ _ 1 obj _ Entity=(e2-place-1)

""")

CONLL2012 = """\
#begin document (story); part 000
story   0   0       Zoë    NNP  (TOP(S(NP*     -    -   -   Ann   (PERSON*   (ARG0*   (0
story   0   1    Aliyev    NNP           *)    -    -   -   Ann          *)       *)   0)
story   0   2     oiled    VBD        (VP*   oil   01   -   Ann          *      (V*)   -
story   0   3       her   PRP$        (NP*     -    -   -   Ann          *   (ARG1*   (1|(0)
story   0   4   bicycle     NN          *))    -    -   -   Ann          *        *)   1)
story   0   5         .      .          *))    -    -   -   Ann          *        *    -

story   0   0       She    PRP  (TOP(S(NP*)    -    -   -     -          *   (0)
story   0   1       did    VBD        (VP*    do    -   -     -          *    -
story   0   2       n't     RB           *     -    -   -     -          *    -
story   0   3      ride     VB        (VP*     -    -   -     -          *    -
story   0   4        it    PRP      (NP*)))    -    -   -     -          *   (1)
story   0   5         .      .          *))    -    -   -     -          *    -

#end document
"""

SEMEVAL = tabbed("""\
#begin document story
1 Zoë Zoë zoe NNP NN gen=f|num=s _ 3 2 SBJ NMOD (person (org _ _ arg0 _ (0
2 Aliyev Aliyev aliyev NNP NN _ _ 1 3 NAME SBJ person) org) _ _ _ _ 0)
3 oiled oil oil VBD VBN _ _ 0 0 ROOT ROOT _ _ oil.01 _ _ _ _
4 her her her PRP$ PRP _ _ 5 3 NMOD OBJ _ _ _ _ _ _ (1|(0)
5 bicycle bicycle bicycle NN NN _ _ 3 3 OBJ OBJ _ _ _ _ arg1 _ 1)
6 . . . . . _ _ 3 3 P P _ _ _ _ _ _ _

1 She she she PRP PRP _ _ 2 2 SBJ SBJ _ _ _ _ (0)
2 did do do VBD VBD _ _ 0 0 ROOT ROOT _ _ _ _ _
3 n't not not RB RB _ _ 2 2 ADV ADV _ _ _ _ _
4 ride ride ride VB NN _ _ 2 2 VC OBJ _ _ _ _ _
5 it it it PRP PRP _ _ 4 4 OBJ OBJ _ _ _ _ (1)
6 . . . . . _ _ 2 2 P P _ _ _ _ _

#end document story
""")

_CELLS = ["(0", "0)", "", "(1|(0)", "1)", "", "(0)", "", "", "", "(1)", ""]
LITBANK = (
    "#begin document (story); part 0\n"
    + "".join(
        "\t".join(["story", "0", str(index % 6), word, *"________", cell]) + "\n" * (1 + (word == "."))
        for index, (word, cell) in enumerate(zip(WORDS, _CELLS, strict=True))
    )
    + "#end document\n"
)
GUM_COLUMNS = (
    "# begin document story\n"
    + "".join(
        f"{index}\t{word}\t{cell.replace('|', '').replace('0', 'person-3').replace('1', 'object-4') or '_'}\n"
        for index, (word, cell) in enumerate(zip(WORDS, _CELLS, strict=True))
    )
    + "# end document\n"
)


def json_line(**record):
    return json.dumps(record, ensure_ascii=False) + "\n"


TOKENS = json_line(
    doc_key="story",
    genre="nw",
    sentences=[WORDS[:6], WORDS[6:]],
    speakers=[["Ann"] * 6, ["-"] * 6],
    clusters=[[[0, 1], [3, 3], [6, 6]], [[3, 4], [10, 10]]],
)
SUBWORDS = json_line(
    doc_key="story",
    sentences=[["[CLS]", "Zoë", "Ali", "##yev", *WORDS[2:], "[SEP]"]],
    subtoken_map=[0, 0, 1, 1, *range(2, 12), 11],
    sentence_map=[0] * 8 + [1] * 7,
    clusters=[[[1, 3], [5, 5], [8, 8]], [[5, 6], [12, 12]]],
)
RECORD = json_line(id="story", text=TEXT, year=2020, clusters=[[[0, 10], [17, 20], [30, 33]], [[17, 28], [46, 48]]])

SGM = """\
<DOC>
<DOCID> story </DOCID>
<BODY><TEXT><QUOTE PREVIOUSPOST="left
open">
Zoë Aliyev of R&D oiled her
bicycle. AT&amp;T's boss rode it.
</TEXT></BODY>
</DOC>
"""
APF = """\
<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="story.sgm" SOURCE="newswire" TYPE="text">
<document DOCID="story">
<entity ID="E1" TYPE="PER">
  <entity_mention ID="E1-1" TYPE="NAM">
    <extent><charseq START="10" END="26">Zoë Aliyev of R&amp;D</charseq></extent>
    <head><charseq START="10" END="19">Zoë Aliyev</charseq></head>
  </entity_mention>
  <entity_mention ID="E1-2" TYPE="PRO">
    <extent><charseq START="34" END="36">her</charseq></extent>
    <head><charseq START="34" END="36">her</charseq></head>
  </entity_mention>
  <entity_attributes><name NAME="Zoë"><charseq START="10" END="12">Zoë</charseq></name></entity_attributes>
</entity>
<entity ID="E2" TYPE="VEH">
  <entity_mention ID="E2-1" TYPE="NOM">
    <extent><charseq START="34" END="44">her
bicycle</charseq></extent>
    <head><charseq START="38" END="44">bicycle</charseq></head>
  </entity_mention>
  <entity_mention ID="E2-2" TYPE="PRO">
    <extent><charseq START="68" END="69">it</charseq></extent>
    <head><charseq START="68" END="69">it</charseq></head>
  </entity_mention>
</entity>
<entity ID="E3" TYPE="ORG">
  <entity_mention ID="E3-1" TYPE="NAM">
    <extent><charseq START="47" END="54">AT&amp;T</charseq></extent>
    <head><charseq START="47" END="54">AT&amp;T</charseq></head>
  </entity_mention>
</entity>
<timex2 ID="T1"><timex2_mention ID="T1-1">
  <extent><charseq START="0" END="1">x</charseq></extent></timex2_mention></timex2>
</document>
</source_file>
"""

# By name: the format and the content. Each holds WORDS and ENTITIES.
ANNOTATED = {
    "conllu": ("conllu", CONLLU),
    "ontonotes": ("conll2012", CONLL2012),
    "litbank": ("conll2012", LITBANK),
    "gum-columns": ("conll2012", GUM_COLUMNS),
    "semeval": ("semeval", SEMEVAL),
    "tokens": ("jsonl", TOKENS),
    "subwords": ("jsonl", SUBWORDS),
}
ANNOTATED_FORMATS = ("conllu", "conll2012", "semeval", "jsonl")


def saved(folder, content, name="sample"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def packed(path, files):
    """An archive of the kind that its name says."""
    contents = {name: content if isinstance(content, bytes) else content.encode() for name, content in files.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in contents.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w:" + {".tar": "", ".tgz": "gz"}.get(path.suffix, path.suffix[1:])) as archive:
        for name, content in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return path


def read_lines(lines, format):
    return map(io.parse, io.FORMATS[format].reader.split(lines, "sample", 1))


def parsed(content, format):
    """The one document in some content."""
    (document,) = read_lines(content.splitlines(True), format)
    return document


def entities(clustering):
    spans = list(zip(clustering.mentions.starts.tolist(), clustering.mentions.ends.tolist(), strict=True))
    return {frozenset(spans[mention] for mention in cluster) for cluster in clustering.clusters()}
