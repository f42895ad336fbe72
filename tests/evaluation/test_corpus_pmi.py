import gzip
import io
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import _pylab_helpers
from matplotlib.figure import Figure
from scipy.stats import pearsonr

from gensim_pmivec.evaluation import corpus_pmi, plot_pmi, pmi_correlation


def count_by_hand(sentences, words, window):
    counts = np.zeros((len(words), len(words)), dtype=int)
    for sentence in sentences:
        for k, centre in enumerate(sentence):
            for other in sentence[max(k - window, 0) : k] + sentence[k + 1 : k + window + 1]:
                if centre in words and other in words:
                    counts[words.index(centre), words.index(other)] += 1
    return counts


def test_a_corpus_worked_out_on_paper():
    pmi = corpus_pmi([["a", "b", "a", "c"], ["c", "rare", "b"], ["b", "b"]], ["a", "b", "c"], window=1)
    assert pmi.counts.toarray().tolist() == [[0, 2, 1], [2, 2, 0], [1, 0, 0]]
    # The rows sum to 3, 4 and 1, of 8 in all.
    ab, ac, bb = math.log((2 / 3) / (4 / 8)), math.log((1 / 3) / (1 / 8)), math.log((2 / 4) / (4 / 8))
    np.testing.assert_allclose(pmi.matrix().toarray(), [[0, ab, ac], [ab, bb, 0], [ac, 0, 0]])
    assert pmi.matrix().nnz == 5
    np.testing.assert_allclose(pmi.matrix(min_count=2).toarray(), [[0, ab, 0], [ab, bb, 0], [0, 0, 0]])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    sentences=st.lists(st.lists(st.sampled_from(["a", "b", "é", "other"]), max_size=9), max_size=6),
    window=st.sampled_from([1, 2, 5, 10_000]),
    line_end=st.sampled_from(["\n", "\r\n", " \n\n"]),
)
def test_files_and_lists_give_the_counts_of_the_definition(tmp_path_factory, sentences, window, line_end):
    sentences, words = [*sentences, ["a", "b"]], ["b", "é", "a", "absent"]
    path = tmp_path_factory.getbasetemp() / "property.txt"
    path.write_bytes(line_end.join(map(" ".join, sentences)).encode("utf-8-sig"))
    expected = count_by_hand(sentences, words, window)
    for corpus in path, iter(sentences):
        np.testing.assert_array_equal(corpus_pmi(corpus, words, window=window).counts.toarray(), expected)


@pytest.mark.parametrize("repeats", [1, 200_000])
def test_windows_follow_lines_through_a_long_file(tmp_path, repeats):
    lines = 400_000 // repeats
    path = tmp_path / "long.txt.gz"
    path.write_bytes(gzip.compress((b"a bb c " * repeats + b"\n") * lines, 1))
    counts = corpus_pmi(path, ["a", "bb", "c"], window=5).counts
    # "a" has "bb" 1 and 4 places on and 2 and 5 places back, less what the ends of the line cut off.
    assert counts[0, 1] == lines * (repeats + 2 * (repeats - 1) + max(repeats - 2, 0))
    assert counts.sum() == lines * 2 * sum(max(3 * repeats - gap, 0) for gap in range(1, 6))


def test_a_vocabulary_whose_square_is_beyond_32_bits():
    words = [f"w{n}" for n in range(70_000)]
    counts = corpus_pmi([words], words, window=1).counts
    assert counts.nnz == 2 * 69_999
    assert counts[69_999, 69_998] == 1


@pytest.mark.parametrize(
    ("corpus", "words", "options", "error", "cause"),
    [
        (["a b"], ["a", "b"], {}, TypeError, "list of words"),
        ([["a", "b"]], 100, {}, TypeError, "index_to_key"),
        ([["a", "b"]], [], {}, ValueError, "empty"),
        ([["a", "b"]], ["a", "b", "a"], {}, ValueError, "'a' more than once"),
        ([["a", "b"]], ["A", "B"], {}, ValueError, "no two of the words"),
        ([["a", "b"]], ["a", "b"], {"window": 0}, ValueError, "window"),
    ],
)
def test_bad_input_is_named(corpus, words, options, error, cause):
    with pytest.raises(error, match=cause):
        corpus_pmi(corpus, words, **options)


@pytest.fixture(scope="module")
def news_pmi(news, news_vectors):
    return corpus_pmi(news, [*news_vectors.index_to_key[:150], "ethnic", "zimbabwe", "flee"])


@pytest.mark.parametrize("similarity", ["dot", "cosine"])
@pytest.mark.parametrize("min_count", [1, 5])
def test_the_criterion_matches_a_dense_calculation(news_vectors, news_pmi, similarity, min_count):
    vectors = news_vectors.vectors_for_all(news_pmi.words[:150])
    rows = vectors.get_normed_vectors() if similarity == "cosine" else vectors.vectors
    seen = np.triu(news_pmi.counts.toarray() >= min_count, 1)
    known = seen[:150, :150]
    expected = pearsonr((rows @ rows.T)[known], news_pmi.matrix().toarray()[:150, :150][known]).statistic
    score = pmi_correlation(vectors, news_pmi, similarity=similarity, min_count=min_count)
    assert score.value == pytest.approx(expected, abs=1e-5)
    assert (score.covered, score.total) == (known.sum(), seen.sum())
    assert score.low < score.value < score.high


def test_the_plot_shows_the_score_and_leaves_pyplot_alone(news_vectors, news_pmi):
    before = _pylab_helpers.Gcf.get_num_fig_managers()
    figure = plot_pmi(news_vectors, news_pmi, title=r"costs $\nonsense{ $")
    figure.savefig(io.BytesIO(), dpi=30)  # the title is not a valid formula
    axes = figure.axes[0]
    score = pmi_correlation(news_vectors, news_pmi)
    assert f"r = {score.value:.3f}" in axes.get_legend().get_texts()[0].get_text()
    assert np.nansum(axes.collections[0].get_array()) == score.covered
    assert _pylab_helpers.Gcf.get_num_fig_managers() == before


def test_the_plot_draws_on_given_axes(news_vectors, news_pmi):
    figure = Figure()
    _, right = figure.subplots(1, 2)
    assert plot_pmi(news_vectors, news_pmi, similarity="cosine", bins=7, ax=right) is figure
    assert right.collections[0].get_array().size == 49
    assert right.get_xlabel() == "cosine"


def test_nothing_to_plot(keyed, news_pmi):
    with pytest.raises(ValueError, match="know 0 of the pairs"):
        plot_pmi(keyed({"unseen": [1, 0]}), news_pmi)
