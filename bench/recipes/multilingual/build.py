"""The size and the schedule of `multilingual`, and its stages."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from bench.recipes import sources
from bench.recipes.english import kept, nickname_keys, unbiased_lexicon
from bench.recipes.multilingual import corpora
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.encoders.transformer.windows import OVERLAP
from fastcoref.models.neural.training.examples import Dataset
from fastcoref.models.neural.training.fitting import Schedule, fit, repeatable
from fastcoref.models.neural.training.network import Design, Network
from fastcoref.models.neural.training.tuning import tuned
from fastcoref.models.registry import SHIPPED
from fastcoref.text.language import Language
from fastcoref.text.lexicon import Lexicon

_CREDITS = "GUM's licensed genres, GAP, NARC, AnCora, Democrat, French LitBank, GerDraCor and OpenBoek"
_XLM_R = {"name": "FacebookAI/xlm-roberta-base", "revision": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089"}
_ENCODER = {
    "name": "transformer.v1", "pretrained": _XLM_R, "rank": 64, "depth": 10, "frozen": 5, "overlap": OVERLAP,
    "tight": True,
}  # fmt: skip
_LEVEL = 0.88  # about the lowest at which at most 6% of the names are wrong, in `bench.languages`
DESIGN = Design(_ENCODER, 128, 256, 256, scheme="gum", schemes=corpora.SCHEMES)

Stage = tuple[Schedule, Mapping[str, int]]  # with the thousands of tokens that an epoch takes of each corpus
_FIRST = {"english": 30, "gap": 3, "norwegian": 36, "french": 7, "french novels": 6, "german": 10, "dutch": 8}
_SECOND = {
    "english": 26, "gap": 4, "norwegian": 24, "spanish": 16, "french": 8, "french novels": 6, "german": 14, "dutch": 7,
}  # fmt: skip
_THIRD = _SECOND | {"german patterns": 4}
STAGES: list[Stage] = [
    (Schedule(8, 400, 9e-4, 7e-4, 0.02, dropout=0.05, ranker_dropout=0.15, link_weight=2), _FIRST),
    (Schedule(17, 400, 8e-4, 6e-4, 0.02, dropout=0.05, ranker_dropout=0.15, link_weight=2, seed=1), _SECOND),
    (Schedule(2, 400, 2e-4, 1.5e-4, 0.02, dropout=0.05, ranker_dropout=0.15, link_weight=2, seed=2), _THIRD),
]


class Build:
    def __init__(self, data: Path, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        english = unbiased_lexicon()
        self.data, self.work = data, work
        self.lexicon = Lexicon(Language.read(corpora.WORDS), english.hashes, english.vectors, english.genders)
        self.labels = corpora.labels_of(data, self.lexicon.language)

    @cached_property
    def corpora(self) -> dict[str, list[Dataset]]:
        return corpora.datasets(self.data, self.lexicon, self.labels)

    @cached_property
    def network(self) -> Network:
        with repeatable(0):
            return Network(DESIGN, self.lexicon, self.labels, nickname_keys(self.data))

    def mixed(self, thousands: Mapping[str, int]) -> list[Dataset]:
        return [
            replace(each, share=1000 * count / len(parts) / sum(len(example.tokens) for example in each.examples))
            for name, count in thousands.items()
            for parts in [self.corpora[name]]
            for each in parts
        ]

    def finished(self) -> NeuralModel:
        """It answers in GUM's scheme alone."""

        def calibrated() -> NeuralModel:
            record, language = self.after(len(STAGES)).to_record(), self.lexicon.language
            arrays = {name: array for name, array in record.arrays.items() if ".schemes." not in name}
            model = NeuralModel(replace(record, settings=record.settings | {"schemes": {}}, arrays=arrays))
            model = tuned(model, corpora.dev(self.data, language), "conll")
            return model.changed(naming=model.to_record().settings["naming"] | {"level": _LEVEL})

        return kept(self.work / f"{SHIPPED['multilingual']}.model", calibrated)

    def after(self, stages: int) -> NeuralModel:
        def trained() -> NeuralModel:
            with repeatable(0):
                for number, (schedule, thousands) in enumerate(STAGES[:stages], 1):
                    checkpoint = self.work / f"multilingual.{number}.checkpoint"
                    fit(self.network, self.mixed(thousands), schedule, f"stage {number}", checkpoint)
            about = {
                "licence": sources.WEIGHTS_LICENCE,
                "trained on": f"{_CREDITS}; see the model card",
                "stages": [{**asdict(schedule), "thousands of tokens": mix} for schedule, mix in STAGES[:stages]],
            }
            return NeuralModel(self.network.to_record(about, corpora.SCHEMES))

        return kept(self.work / f"multilingual.{stages}.model", trained)
