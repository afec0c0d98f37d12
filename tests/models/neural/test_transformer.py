"""The transformer encoder, on tiny random ones that `transformers` makes and also runs."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref.models.neural.training.vectors import empty_lexicon
from fastcoref.text.language import Language
from tests.models.neural.test_training import write_german

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")


from fastcoref.models.neural.encoders.transformer import Transformer, pretrained  # noqa: E402
from fastcoref.models.neural.encoders.transformer.in_torch import TorchRuntime, for_products  # noqa: E402
from fastcoref.models.neural.encoders.transformer.windows import FIRST_OVERLAP, OVERLAP, Cutter, pack  # noqa: E402
from fastcoref.models.neural.training.encoders.transformer import TrainableTransformer  # noqa: E402

torch.set_num_threads(
    1
)  # threads that spin while another test has their core make tiny products a hundred times slower

LEXICON = empty_lexicon(Language({}))
WORDS = "Otto Jan Kurt Uwe Ida Eva Ute Lena sah Dann ging er sie fort . - Haus ##boot".split()  # noqa: SIM905
PIECES = {piece: number for number, piece in enumerate(["[CLS]", "[PAD]", "[SEP]", "[UNK]", *WORDS])}
SENTENCES = [["Eva", "sah", "Hausboot", "."], ["Dann", "ging", "sie", "fort", "."]]


def tokeniser():
    made = tokenizers.Tokenizer(tokenizers.models.WordPiece(PIECES, unk_token="[UNK]"))
    made.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    made.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    return made


def save_encoder(folder, kind="roberta"):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(PIECES), max_position_embeddings=66, pad_token_id=1, initializer_range=0.1, **sizes
    )
    model = transformers.AutoModel.from_config(config).eval()
    with torch.no_grad():
        for weight in model.parameters():  # or all biases would be 0, and all norms alike
            weight += 0.03 * torch.randn_like(weight)
    model.save_pretrained(folder)
    tokeniser().save(str(folder / "tokenizer.json"))
    return model


def unmarked(sentences):
    tokens = LEXICON.read(fastcoref.Document.from_tokens(sentences))
    return tokens, np.zeros(len(tokens), np.int32)


def states(encoder, texts):
    return np.vstack([block for text in texts for _, block in encoder.blocks(*text, "cpu")])


def multiply_in_bfloat16(monkeypatch, wanted):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": wanted}, raising=False)


def trainable(folder, **sizes):
    options = {"pretrained": {"name": str(folder)}, "rank": 4, **sizes}
    return TrainableTransformer(options, LEXICON, 1).requires_grad_(False)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_an_untrained_encoder_gives_what_transformers_gives(tmp_path, monkeypatch, kind):
    multiply_in_bfloat16(monkeypatch, False)
    reference = save_encoder(tmp_path, kind)
    pieces = tokeniser().encode("Eva sah Hausboot. Dann ging sie fort.").ids
    by_piece = reference(torch.tensor([pieces])).last_hidden_state[0].detach()
    by_word = torch.cat([by_piece[1:3], by_piece[3:5].mean(0, keepdim=True), by_piece[5:-1]])
    torch.testing.assert_close(trainable(tmp_path)([unmarked(SENTENCES)], 0, None), by_word.tanh(), atol=1e-5, rtol=0)


@pytest.mark.parametrize("in_bfloat16", [False, True])
@pytest.mark.parametrize("sizes", [{}, {"frozen": 1}, {"depth": 2, "frozen": 1}], ids=str)
def test_both_runtimes_follow_the_encoder_that_is_trained(tmp_path, monkeypatch, sizes, in_bfloat16):
    multiply_in_bfloat16(monkeypatch, in_bfloat16)
    save_encoder(tmp_path)
    encoder = trainable(tmp_path, **sizes)
    texts = [unmarked(SENTENCES * 20), unmarked(SENTENCES[:1]), unmarked(SENTENCES[1:])]
    before = encoder(texts, 0, None).numpy()
    for name, weight in encoder.named_parameters():
        weight += 0.1 * torch.randn_like(weight) * (name != "markers" or not sizes)
    alone = np.vstack([encoder([text], 0, None) for text in texts])
    assert np.abs(alone - before).mean() > 0.2
    # Packed texts do not see each other. Beside frozen layers, products are rounded to 8 or 16 bits.
    np.testing.assert_allclose(encoder(texts, 0, None), alone, atol=0.05 if sizes or in_bfloat16 else 1e-5)

    running = Transformer(*encoder.export(), LEXICON, 1)
    assert np.abs(states(running, texts) - alone).mean() < 0.02
    files = running._pretrained
    running._runtimes["cpu"] = TorchRuntime(running._merged(files), files.architecture, "cpu")
    assert np.abs(states(running, texts) - alone).mean() < 0.01

    restored = TrainableTransformer.restored(*encoder.export(), LEXICON, 1).requires_grad_(False)
    assert np.abs(restored(texts, 0, None).numpy() - alone).mean() < 0.01


def test_a_model_keeps_the_overlap_that_it_was_trained_with(tmp_path):
    save_encoder(tmp_path)
    settings, arrays = trainable(tmp_path, overlap=OVERLAP).export()
    unnamed = {"pretrained": settings["pretrained"]}
    text = unmarked(SENTENCES * 40)
    new, old = (len(list(Transformer(each, arrays, LEXICON, 1).blocks(*text, "cpu"))) for each in (settings, unnamed))
    assert new < old == len(list(Cutter(tokeniser(), 64, FIRST_OVERLAP).windows(*text)))
    with pytest.raises(ValueError, match="overlap"):
        Transformer({**settings, "overlap": [0.5, 0.5]}, arrays, LEXICON, 1)


@pytest.mark.parametrize("overlap", [FIRST_OVERLAP, OVERLAP])
@given(st.lists(st.lists(st.sampled_from(["Eva", "Hausboot", "Haus" + "boot" * 20, "\0"]), min_size=1), min_size=1))
def test_each_token_is_in_the_core_of_one_window(overlap, sentences):
    tokens, markers = unmarked(sentences)
    windows = list(Cutter(tokeniser(), 32, overlap).windows(tokens, markers))
    assert [window.start for window in windows] == [0, *np.cumsum([w.edges.shape[1] for w in windows[:-1]])]
    assert all(len(window.pieces) <= 32 for window in windows)
    packed = pack(windows)
    firsts = packed.pieces.ravel()[packed.edges[0]]
    assert firsts.tolist() == [PIECES.get(word[:4], PIECES["[UNK]"]) for word in tokens.document.words]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accurate")
    save_encoder(folder / "encoder")
    corpus = write_german(folder / "train.jsonl", 60, 0)
    fastcoref.train("accurate", corpus, encoder=folder / "encoder", epochs=12).save(folder / "model")
    return folder


def test_a_corpus_trains_a_model_that_runs_without_pytorch(trained):
    test = write_german(trained / "test.jsonl", 10, 1)
    program = """
import sys, fastcoref
sys.modules["torch"] = None
results = list(fastcoref.load(sys.argv[1]).pipe(fastcoref.read(sys.argv[2])))
print(fastcoref.score(sys.argv[2], results)["conll"])
"""
    printed = subprocess.run([sys.executable, "-c", program, trained / "model", test], capture_output=True, text=True)
    assert float(printed.stdout) > 0.95, printed.stderr


def test_training_carries_on_from_such_a_model(trained):
    test = write_german(trained / "more.jsonl", 5, 2)
    with pytest.warns(fastcoref.FastcorefWarning, match="held out"):
        resolver = fastcoref.train("accurate", test, start=trained / "model", epochs=1)
    assert fastcoref.score(test, list(resolver.pipe(fastcoref.read(test))))["conll"] > 0.95
    with pytest.raises(fastcoref.UsageError, match="start from one of default"):
        fastcoref.train("default", test, start=trained / "model")


@pytest.mark.parametrize("text", ["", " \n", ".", "\ud800 [CLS] \0", "Haus" * 5000, "Eva " * 700])
def test_any_text_is_resolved(trained, text):
    assert fastcoref.load(trained / "model").resolve(text).text == text


@pytest.mark.parametrize("name", pretrained.FILES)
def test_a_local_folder_serves_only_with_the_recorded_files(trained, tmp_path, monkeypatch, name):
    monkeypatch.setenv("FASTCOREF_ENCODER", str(shutil.copytree(trained / "encoder", tmp_path / "copy")))
    assert fastcoref.load(trained / "model").resolve("Eva sah Kurt. Dann ging sie fort.").clusters
    with (tmp_path / "copy" / name).open("ab") as stream:
        stream.write(b" ")
    with pytest.raises(fastcoref.ModelError, match=f"{name}: not the file"):
        fastcoref.load(trained / "model")
    (tmp_path / "copy" / name).unlink()
    with pytest.raises(fastcoref.ModelError, match=f"{name}: cannot be read"):
        fastcoref.load(trained / "model")


def test_a_download_is_announced_and_its_failure_says_what_to_do(monkeypatch, capsys):
    def offline(*arguments, **options):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(fastcoref.ModelError, match=r"no route.*FASTCOREF_ENCODER"):
        pretrained.Pretrained(pretrained.Origin("nobody/nothing", "0" * 40, {"config.json": "0"}))
    assert "downloading the encoder nobody/nothing" in capsys.readouterr().err


def test_another_architecture_is_refused_by_name(tmp_path):
    save_encoder(tmp_path, "electra")
    with pytest.raises(fastcoref.ModelError, match="it is electra"):
        trainable(tmp_path)


def test_a_gpu_that_is_not_there_is_named(trained):
    with pytest.raises(fastcoref.UsageError, match="no device 'cuda:99'"):
        fastcoref.load(trained / "model", device="cuda:99")
    with pytest.raises(fastcoref.UsageError, match="device"):
        fastcoref.load(device="cuda")


@pytest.mark.parametrize(
    ("capability", "dtype"), [((7, 0), torch.float32), ((7, 5), torch.float32), ((8, 0), torch.bfloat16)]
)
def test_only_a_gpu_that_has_bfloat16_is_given_it(monkeypatch, capability, dtype):
    class OnGpu(torch.Tensor):
        is_cuda = True

    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    assert for_products(torch.ones(2, 2).as_subclass(OnGpu)).dtype == dtype


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_same_clusters(trained):
    (document,) = fastcoref.read(write_german(trained / "long.jsonl", 1, 3, scenes=6))
    results = [fastcoref.load(trained / "model", device=device).resolve(document) for device in ("cpu", "cuda")]
    on_cpu, on_gpu = ([[mention.tokens for mention in cluster] for cluster in result.clusters] for result in results)
    assert on_cpu and on_gpu == on_cpu


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_after_a_text_resolves_and_exits(trained):
    program = """
import os, signal, sys, fastcoref
os.environ.pop("OMP_NUM_THREADS", None)
resolver = fastcoref.load(sys.argv[1])
def show():
    print([mention.text for mention in resolver.resolve("Eva sah Kurt. Dann ging sie fort.").clusters[0]], flush=True)
show()
if child := os.fork():
    print(os.waitpid(child, 0)[1])
else:
    signal.alarm(30)  # or a child that hangs would outlive the tests
    show()
"""
    printed = subprocess.run([sys.executable, "-c", program, trained / "model"], capture_output=True, text=True)
    assert printed.stdout.splitlines() == ["['Eva', 'sie']", "['Eva', 'sie']", "0"], printed.stderr
