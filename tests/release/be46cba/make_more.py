"""Wrote ``more.pickle``, under release be46cba: things with private parts that those in ``pickles/`` lack."""

import pickle
from pathlib import Path

import fastcoref

HERE = Path(__file__).parent
STORY = (
    "“You are late, Hugh,” said Mrs. Thorne. “Did you see Mr. Crane?”\n\n“I saw him,” said Hugh.\n\n"
    "“And what did he want?”\n\n“Money,” he said.\n\nMrs. Thorne sighed. “Go away,” she said.\n\n"
) * 3
CHAT = "[09:14] Dana: I saw Peter. He ran.\n[09:15] Luis: Did you see Pete?\n[09:16] Dana: I did. Peter left."

if __name__ == "__main__":
    story = fastcoref.resolve(STORY)
    assert story._story.cast
    chat = fastcoref.load(HERE / "models/ilp.model", aliases={"Peter": ["Pete"]}).resolve(CHAT)
    explanations = [chat.explain(cluster[0], cluster[-1]) for cluster in chat.clusters]
    stored = pickle.dumps((story, explanations))  # before the evidence is read
    said = [(one.text, one.speaker and one.speaker[0].start) for one in story.quotations]
    cast = [(one.name, one.aliases, one.pronouns, one.is_narrator) for one in story.characters]
    evidence = [[link.evidence for link in one.links] for one in explanations]
    (HERE / "more.pickle").write_bytes(pickle.dumps((stored, said, cast, evidence)))
