"""All text that shipped weights may learn from or be tuned on, with its licence. Recipes read it only through here."""

from pathlib import Path

from fastcoref.core.document import Document
from fastcoref.io import read

WEIGHTS_LICENCE = "CC BY-SA 4.0"
# Each allows commercial use, and adaptations under the weights' licence.
LICENCES = {
    "craft": "CC BY 3.0",
    "dutch/train": "CC BY 4.0",
    "entities/train.jsonl.gz": "CC BY 3.0",
    "gap": "Apache 2.0; Wikipedia's text, CC BY-SA",
    "languages/de/train.jsonl.gz": "CC0",
    "languages/es": "CC BY 4.0",
    "languages/fr": "CC BY-SA",
    "languages/no": "CC0",
    "litbank": "CC BY 4.0",
    "nicknames.csv": "Apache 2.0",
    "novels": "public domain",
    "text/meetings.jsonl.gz": "MIT",
    "text/wikinews.jsonl.gz": "CC BY 2.5",
    **{
        f"text/{name}.jsonl.gz": "Open American National Corpus: free for any use"
        for name in ("reports", "science", "slate", "travel-and-essays")
    },
    "tne": "MIT; Wikinews' text, CC BY 2.5",
}
# GUM's annotations are CC BY 4.0, and its texts differ by genre. Those of the five other genres are non-commercial.
GUM_LICENCES = {
    **dict.fromkeys(("academic", "conversation", "court", "speech", "textbook", "vlog"), "CC BY"),
    **dict.fromkeys(("bio", "voyage"), "CC BY-SA 3.0"),
    **dict.fromkeys(("interview", "news"), "CC BY 2.5"),
}
# Novels of the Project Dialogism Novel Corpus, on which names and speakers are measured.
HELD_OUT = """alices_adventures anne_of_green age_of_innocence the_awakening daisy_miller emma_brat howards_end
    man_who_was_thursday night_and_day oliver_twist persuasion dorian_gray pride_and_prejudice room_with_a_view
    sense_and_sensibility sport_of_the_gods invisible_man""".split()  # noqa: SIM905


def licensed(data: Path, source: str) -> Path:
    if source not in LICENCES:
        raise ValueError(f"{source} has no recorded licence; add it to LICENCES if that allows commercial use")
    return data / source


def gum(data: Path, part: str) -> list[Document]:
    return [document for document in read(data / "gum" / part) if document.name.split("_")[1] in GUM_LICENCES]


def novels(data: Path) -> list[Path]:
    paths = sorted(licensed(data, "novels").iterdir())
    return [path for path in paths if not any(title in path.name for title in HELD_OUT)]
