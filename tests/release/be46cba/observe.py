"""What is recorded of each stored thing, as JSON, through the public interface alone.

Of a result, all that was decided is recorded. Of a resolver it is only that it works as it was set up, since a later
release may analyse a text better.
"""

from tests.release.f4e3cd3 import observe as first

PLAIN = "Peter left. He ran."
ALIASED = "Lizzy sat down. Then Eliza left."


def starts(cluster):
    return None if cluster is None else [mention.start for mention in cluster]


def quotation(one):
    return [one.start, one.end, one.text, starts(one.speaker), round(one.probability, 4), starts(one.addressee)]


def character(one):
    return [first.fields(one, "name aliases pronouns is_narrator"), starts(one.cluster), len(one.quotations)]


def result(one):
    one_, other = one.clusters[0][0], one.clusters[0][-1]
    works = [bool(one.edits(min_probability=0.0, replace=["pronouns", "speakers"])), bool(one.chunks(80))]
    return {
        "text": one.text,
        "document": first.document(one.document),
        **first.result(one),
        "names": [cluster.name for cluster in one.clusters[:2]],
        "characters": list(map(character, one.characters)),
        "quotations": list(map(quotation, one.quotations)),
        "probabilities": [round(one.probability(one_, each[-1]), 4) for each in one.clusters],
        "explanation": first.explanation(one.explain(one_, other)),
        "works": [*works, "<html" in one.to_html()],
    }


def document(one):
    """What is known of it shows in any model's answer."""
    import fastcoref

    linked = fastcoref.resolve(one).clusters[0]
    return [first.document(one), linked[0].text, linked[1].text]


def resolver(one):
    return [[cluster.name, starts(cluster)] for text in (PLAIN, ALIASED) for cluster in one.resolve(text).clusters]


def langchain(one):
    from langchain_core.documents import Document

    return [piece.page_content for piece in one.transform_documents([Document(PLAIN)])]


def llama_index(one):
    from llama_index.core import Document

    return [node.text for node in one([Document(text=PLAIN)])]


def component(one):
    import spacy

    return first.doc(one(spacy.blank("en")(PLAIN)))


# By the first word of a pickle's file name.
PICKLED = first.PICKLED | {
    "result": result,
    "document": document,
    "resolver": resolver,
    "character": character,
    "quotation": quotation,
    "chunk": lambda one: one.to_dict(),
    "summary": lambda one: [first.PICKLED["summary"](one), first.fields(one, "new changed gone")],
    "langchain": langchain,
    "llama": llama_index,
    "component": component,
}


def pickled(path, thing):
    return PICKLED[path.stem.partition("-")[0]](thing)
