"""The saved folder, as we, model2vec and sentence-transformers read it."""

import errno
import json
import os
import shutil
import unicodedata

import numpy as np
import pytest
from gensim.models import Phrases
from gensim.models.word2vec import LineSentence
from hypothesis import given, settings
from hypothesis import strategies as st
from model2vec import StaticModel
from tokenizers import Tokenizer

from gensim_pmivec import DocumentEncoder, Recipe
from gensim_pmivec._io import writing
from gensim_pmivec.errors import InputError

# ruff: noqa: RUF001
AWKWARD = [
    "The U.S. raised rates by 3.5% in İstanbul, ISTANBUL and ıstanbul.",
    "Don’t say ‘can't’ or rock 'n' roll: the dogs’ O'Brien, ʼtis Hawaiʼi.",
    "snake_case, e-mail@example.org, co\u00adoperate, zero\u200bwidth, 1,000 and ½ x²",
    "CAFE\u0301 Café STRAẞE ǅ ﬁne",
    "ΟΔΟΣ ΟΔΟΣ.ΣΟΦΟΣ Σ ΟΔΌΣ",
    "हिन्दी भाषा می\u200cخواهم 東京タワー ภาษาไทย 한국어",
    "צה\"ל ג'ירפה וכו' col·lecció ❤\ufe0f 1\ufe0f\u20e3",
    "tab\tline\nbreak\x1funit\xa0space [unknown word]",
]


@pytest.fixture(scope="module", params=[None, str.split], ids=["built-in", "white space"])
def fitted(request, articles):
    return DocumentEncoder(articles[:40] + AWKWARD, 32, tokenizer=request.param, workers=1)


@pytest.fixture(scope="module")
def texts(articles):
    """With unknown words, and one text that is longer than model2vec's own limit."""
    return [*AWKWARD, *" ".join(AWKWARD).split(), *articles[35:45], " ".join(articles[:20]), "", "zzz"]


@pytest.fixture
def folder(encoder, tmp_path):
    encoder.save(tmp_path / "encoder")
    return tmp_path / "encoder"


def assert_same_directions(theirs, ours):
    is_known = ours.any(axis=1)
    assert is_known.mean() > 0.8
    assert np.einsum("ij,ij->i", theirs, ours)[is_known].min() > 0.999
    assert not theirs[~is_known].any()


@pytest.mark.parametrize("bits", [32, 16, 8])
def test_we_and_model2vec_give_the_same_vectors(fitted, texts, bits, tmp_path):
    fitted.save(tmp_path, bits)
    ours = fitted.encode(texts)
    assert_same_directions(DocumentEncoder.load(tmp_path).encode(texts), ours)
    assert_same_directions(StaticModel.from_pretrained(tmp_path).encode(texts), ours)
    bytes_a_number = (tmp_path / "model.safetensors").stat().st_size / fitted.table.vectors.size
    assert bits / 8 < bytes_a_number < bits / 8 + 0.2


@pytest.mark.skipif(not os.environ.get("PMIVEC_ALL_EXAMPLES"), reason="needs torch and sentence-transformers")
@pytest.mark.parametrize("bits", [32, 16, 8])
def test_sentence_transformers_gives_the_same_vectors(fitted, texts, bits, tmp_path):
    from sentence_transformers import SentenceTransformer

    fitted.save(tmp_path, bits)
    assert_same_directions(SentenceTransformer(str(tmp_path)).encode(texts), fitted.encode(texts))


@pytest.fixture(scope="module")
def split_by_the_file(fitted, tmp_path_factory):
    fitted.save(folder := tmp_path_factory.mktemp("encoder"))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def split(text):
        text = tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text
        return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)]

    return split, Recipe(tokenized=tokenizer.normalizer is None).words


@settings(max_examples=500)
@given(st.text("aZ3 '’ʼ\"·._\n\x1c\u0301\u0307\u200c\u200b\u00ad\ufe0f‿İIΣΑא׳״あ゛ก\u0e31", max_size=8))
def test_the_files_tokenizer_splits_as_ours(split_by_the_file, text):
    theirs, ours = split_by_the_file
    assert theirs(text) == ours(text)


def test_the_files_tokenizer_knows_every_character(split_by_the_file):
    theirs, ours = split_by_the_file
    # Each library has its own version of Unicode, so only characters that all of them know can agree.
    known = (c for c in map(chr, range(0x3400)) if unicodedata.ucd_3_2_0.category(c) != "Cn")
    text = " ".join(f"a{c}b {c}" for c in known)
    assert theirs(text) == ours(text)


def test_32_bits_keep_the_table_exactly_and_nothing_is_pickled(encoder, folder, articles):
    loaded = DocumentEncoder.load(str(folder))
    assert loaded.table.index_to_key == encoder.table.index_to_key
    np.testing.assert_array_equal(loaded.encode(articles), encoder.encode(articles))
    assert {path.suffix for path in folder.iterdir()} == {".json", ".safetensors"}


def test_a_folder_that_model2vec_shrank_opens(folder, articles, tmp_path):
    model = StaticModel.from_pretrained(folder, dimensionality=8, vocabulary_quantization=20)
    model.save_pretrained(tmp_path / "small")
    assert_same_directions(DocumentEncoder.load(tmp_path / "small").encode(articles), model.encode(articles))


def test_what_the_format_cannot_express_is_refused(topics_file, tmp_path):
    corpus = LineSentence(topics_file)
    for cause, encoder in {
        "your own tokenizer": DocumentEncoder(["ab"], tokenizer=list),
        "phrases": DocumentEncoder(Phrases(corpus).freeze()[corpus], 4),
        "not 7": DocumentEncoder([[7, 8]]),
        "Unicode text": DocumentEncoder([["a\udc80"]]),
    }.items():
        with pytest.raises(InputError, match=cause):
            encoder.save(tmp_path / "encoder")
    assert not (tmp_path / "encoder").exists()


def test_words_with_spaces_are_kept_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="other programs split at spaces.*'new york'"):
        DocumentEncoder([["new york", "city"]]).save(tmp_path)
    assert DocumentEncoder.load(tmp_path).encode([["new york"]]).any()


def test_save_replaces_only_an_encoder(encoder, folder, tmp_path):
    (folder / "README.md").write_text("mine")
    (folder / "tokenizer.json").chmod(0o600)
    DocumentEncoder(["a b"], 4).save(folder)
    assert DocumentEncoder.load(folder).table.index_to_key == ["a", "b"]
    assert (folder / "README.md").read_text() == "mine"
    assert (folder / "tokenizer.json").stat().st_mode & 0o777 == 0o600

    (tmp_path / "config.json").write_text("{}")
    with pytest.raises(InputError, match=r"another program's config\.json"):
        encoder.save(tmp_path)
    with pytest.raises(InputError, match="that is a file"):
        encoder.save(tmp_path / "config.json")
    with pytest.raises(InputError, match="bits"):
        encoder.save(folder, bits=4)


def test_a_full_disk_leaves_the_old_encoder_whole(folder, monkeypatch):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    room = iter(range(3))

    def flush(file):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writing, "_flush", flush)
    with pytest.raises(OSError, match="No space"):
        DocumentEncoder(["a b"], 4).save(folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_files_of_two_saves_are_refused(tmp_path):
    DocumentEncoder(["a b"], 4).save(tmp_path / "one")
    DocumentEncoder(["b a"], 4).save(tmp_path / "other")
    shutil.copy(tmp_path / "other/tokenizer.json", tmp_path / "one")
    with pytest.raises(InputError, match="not of one save"):
        DocumentEncoder.load(tmp_path / "one")


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_cut_file_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-10])
    with pytest.raises(InputError, match="damaged"):
        DocumentEncoder.load(folder)


def test_other_folders_are_refused(folder, tmp_path):
    with pytest.raises(FileNotFoundError, match="no local folder"):
        DocumentEncoder.load(tmp_path / "missing")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"gensim_pmivec": {"format": 99}}))
    with pytest.raises(InputError, match="upgrade"):
        DocumentEncoder.load(folder)
    (folder / "config.json").write_text("{}")
    with pytest.raises(InputError, match="not a folder that DocumentEncoder saved"):
        DocumentEncoder.load(folder)
