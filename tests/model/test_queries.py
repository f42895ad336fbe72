import numpy as np
import pytest
from checks import train
from gensim.models import KeyedVectors

from gensim_pmivec import PMIVec
from gensim_pmivec.evaluation import corpus_pmi


@pytest.fixture(scope="module")
def skewed():
    """Topics that overlap, over words of very different frequency."""
    random = np.random.default_rng(0)
    shares = random.gamma(0.7, size=(6, 30)) / np.arange(1, 31)
    shares /= shares.sum(axis=1, keepdims=True)
    return [[f"w{n}" for n in random.choice(30, 10, p=shares[line % 6])] for line in range(6000)]


@pytest.fixture(scope="module", params=["calibrated", "paper"])
def fitted(request, skewed, small):
    """Without the pair loss, which shares the vectors and so pulls the single energies off their best."""
    return PMIVec(skewed, objective=request.param, pair_weight=0, **small | {"epochs": 15, "alpha": 0.1})


def test_pmi_estimates_the_corpus_pmi_in_nats(fitted, skewed):
    words = np.array(fitted.wv.index_to_key)
    truth = corpus_pmi(skewed, words.tolist()).matrix(min_count=100).tocoo()
    estimates = fitted.pmi(words[truth.row], words[truth.col])
    assert np.corrcoef(estimates, truth.data)[0, 1] > 0.9
    assert np.polyfit(estimates, truth.data, 1) == pytest.approx([1, 0], abs=0.15)


def test_predict_output_word_gives_real_probabilities(fitted, skewed):
    chances = dict(fitted.predict_output_word(["w3", "unknown"], topn=99))
    assert sum(chances.values()) == pytest.approx(1)
    counts = corpus_pmi(skewed, list(chances)).counts.toarray()[list(chances).index("w3")]
    np.testing.assert_allclose(list(chances.values()), counts / counts.sum(), atol=0.02)
    assert fitted.predict_output_word(["unknown"]) is None


@pytest.mark.parametrize("settings", [{}, {"objective": "paper", "pair_weight": 0}], ids=str)
def test_pmi_is_that_of_the_distribution_that_made_the_text(small, settings):
    """A token is of its sentence's topic with probability 0.7, and of each of three others with 0.1."""
    random = np.random.default_rng(0)
    steps = random.choice(4, (20_000, 8), p=[0.7, 0.1, 0.1, 0.1])
    topic = (np.arange(20_000)[:, None] + steps) % 4
    text = (topic + 4 * random.integers(3, size=topic.shape)).tolist()
    model = PMIVec(text, **small | settings | {"epochs": 5})
    one, other = np.triu_indices(12)
    same = 0.7**2 + 3 * 0.1**2  # the probability that two tokens of a sentence share a topic
    expected = np.log(4 * np.where(one % 4 == other % 4, same, (1 - same) / 3))
    errors = model.pmi(one, other) - expected
    assert abs(errors).mean() < 0.05
    assert abs(errors).max() < 0.15


def test_pmi_takes_words_or_equal_sequences(model):
    assert model.pmi("a1", "a2") == model.pmi("a2", "a1") > 0 > model.pmi("a1", "b1")
    singly = [model.pmi("a1", "a2"), model.pmi("a1", "b1")]
    assert model.pmi(["a1", "a1"], ("a2", "b1")) == pytest.approx(singly, abs=1e-5)  # computed in float32
    assert model.pmi([], []).shape == (0,)
    with pytest.raises(KeyError, match="'zebra' is not in the vocabulary"):
        model.pmi("a1", "zebra")
    with pytest.raises(ValueError, match="equal length"):
        model.pmi(["a1"], ["a1", "a2"])
    with pytest.raises(TypeError, match="two words, or two sequences"):
        model.pmi("a1", ["a2"])


def test_collocates_are_not_substitutes(small):
    pairs = [[drink, verb] for drink in ("tea", "milk") for verb in ("brew", "pour")]
    pairs += [[car, verb] for car in ("van", "bus") for verb in ("park", "ride")]
    model = PMIVec(pairs * 2000, **small | {"epochs": 10})
    assert model.wv.most_similar("tea")[0][0] == "milk"
    assert dict(model.most_associated("tea", topn=2)) == pytest.approx(
        {v: model.pmi("tea", v) for v in ("brew", "pour")}, abs=1e-5
    )
    assert set(dict(model.most_associated("tea", topn=99))) == {"brew", "pour"}


def test_rare_words_do_not_swamp_the_collocates(model):
    model.build_vocab([["rare"]], update=True)
    model.wv.vectors[-1] = 1.3 * model.wv["a1"]
    model._state.weights.scalars[-1] = model._state.weights.scalars[model.wv.get_index("a1")]
    model.wv.expandos["count"][:-1] = 10_000
    assert model.pmi("a1", "rare") > model.most_associated("a1")[0][1]
    assert {word[0] for word, _ in model.most_associated("a1", topn=9)} == {"a"}


def test_word_vectors_are_current_and_cannot_be_spoiled(model, topics):
    before = model.word_vectors["a1"].copy()
    train(model, topics)
    assert type(model.word_vectors) is KeyedVectors
    assert (model.word_vectors["a1"] == model.syn1neg[model.wv.get_index("a1")]).all()
    assert (model.word_vectors["a1"] != before).any()
    with pytest.raises(ValueError, match="read-only"):
        model.word_vectors.vectors[0] = 0


def test_sentence_vectors_are_weighted_means(model):
    words = ["a1", "b2", "a1"]
    vectors, shares = model.wv[words], np.array([model.wv.get_vecattr(w, "count") for w in words]) / 7200
    weights = {
        "uniform": np.ones(3),
        "length": np.linalg.norm(vectors, axis=1),
        "sif": 1e-3 / (1e-3 + shares),
    }
    for weighting, weight in weights.items():
        rows = model.sentence_vectors(iter([[], [*words, "unknown"], ["unknown"]]), weighting=weighting)
        np.testing.assert_allclose(rows, [np.zeros(12), weight @ vectors / 3, np.zeros(12)], atol=1e-6)
    assert model.sentence_vectors([]).shape == (0, 12)
    with pytest.raises(TypeError, match="list of words"):
        model.sentence_vectors(["a1 b2"])
    with pytest.raises(ValueError, match="weighting"):
        model.sentence_vectors([], weighting="tf-idf")


def test_a_sentence_vector_is_the_plain_mean_by_default(model):
    words = ["a1", "b2", "a1"]
    np.testing.assert_allclose(model.sentence_vectors([words])[0], model.wv[words].mean(axis=0), atol=1e-6)


def test_fewer_collocates_are_the_start_of_more(lee):
    model = PMIVec(lee, epochs=20, workers=1, vector_size=50)
    many = model.most_associated("west", topn=10**6)
    assert many[:3] == model.most_associated("west", topn=3)
    words = model.wv.index_to_key
    truth = corpus_pmi(lee, words).matrix(min_count=1).toarray()[words.index("west")]
    assert min(truth[words.index(word)] for word, _ in many[:3]) > 3.5
    assert many[-1][1] > 0


def test_queries_that_need_lengths_refuse_normalised_vectors(model):
    model.wv.unit_normalize_all()
    for query in lambda: model.pmi("a1", "a2"), lambda: model.most_associated("a1"):
        with pytest.raises(RuntimeError, match="normalised in place"):
            query()


def test_held_out_loss_refuses_unsplit_text(model):
    with pytest.raises(TypeError, match="list of words"):
        model.held_out_loss(sentences=["a1 a2 a3"])
