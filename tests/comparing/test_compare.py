import pickle
from itertools import chain, islice

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st
from scipy import stats

from gensim_pmivec import RawText
from gensim_pmivec.callbacks import Checkpoint
from gensim_pmivec.comparison import compare


def count(word, corpus):
    return sum(sentence.count(word) for sentence in corpus)


def test_the_changed_word_comes_first_and_untouched_topics_are_not_significant(result, corpora):
    top, runner_up = result.most_changed(2)
    assert top[:4] == ("a3", count("a3", corpora[0]), count("a3", corpora[1]), result.change("a3"))
    assert top.q_value < 1e-4 and top.change > 3 * runner_up.change
    # The contexts of the other words of these three topics changed a little too.
    assert {row.word[0] for row in result.most_changed(200, max_q=0.05)} <= {*"abc"}


def test_the_table_has_every_shared_word_in_order(result, corpora):
    frame = pd.DataFrame(result.table())
    assert list(frame) == ["word", "first_count", "second_count", "change", "q_value"]
    assert set(frame.word) == {word for sentence in corpora[1] for word in sentence} - {"novel"}
    assert frame.change.is_monotonic_decreasing and frame.q_value.between(0, 1).all()
    common = frame[frame[["first_count", "second_count"]].min(axis=1) >= 300]
    assert [row.word for row in result.most_changed(5, min_count=300)] == list(common.word[:5])


@pytest.mark.parametrize("seed", range(2))
def test_random_halves_of_real_text_show_no_change(lee, settings, seed):
    order = np.random.default_rng(seed).permutation(len(lee))
    frame = pd.DataFrame(
        compare(*([lee[n] for n in half] for half in np.split(order, 2)), **settings).table()
    )
    assert (frame.q_value <= 0.05).mean() <= 0.01
    assert abs(stats.spearmanr(frame.change, frame.first_count + frame.second_count)[0]) <= 0.15


def test_more_of_a_topic_is_no_change(text, settings):
    later = text(1) + [words for words in text(2, 24_000) if words[0][0] == "a"]
    result = compare(text(0), np.random.default_rng(0).permutation(later).tolist(), **settings)
    assert result.most_changed(max_q=0.05) == []


def test_more_change_scores_higher(text, settings):
    random = np.random.default_rng(0)
    shares = {"a1": 0.1, "b1": 0.3, "c1": 0.9}
    gifts = {f"{donor}0": word for donor, word in zip("fgh", shares, strict=True)}
    later = [
        [gifts[w] if w in gifts and random.random() < shares[gifts[w]] else w for w in s] for s in text(1)
    ]
    result = compare(text(0), later, **settings)
    assert result.change("d1") < result.change("a1") < result.change("b1") < result.change("c1")


def test_one_books_use_of_a_word_is_no_change_but_the_same_uses_everywhere_are(text, settings):
    later = text(1)
    book = [["a9" if word == "b0" else word for word in words] for words in text(2, 1200) if "b0" in words]
    burst = compare(text(0), later[:1000] + book + later[1000:], **settings)
    spread = compare(text(0), np.random.default_rng(0).permutation(later + book).tolist(), **settings)
    first, *others = (row.word for row in spread.most_changed(max_q=0.01))
    assert first == "a9" and all(word[0] == "b" for word in others)  # which now meet a9, and so changed too
    assert burst.most_changed(max_q=0.2) == []
    assert burst.change("a9") < spread.change("a9") / 5


def test_the_evidence_shows_the_new_topic(result, corpora):
    before, after = result.neighbours("a3", 5)
    assert {word[0] for word, _ in before} == {"a"} and "b" in {word[0] for word, _ in after}
    lost, gained = result.collocates("a3", 5)
    assert (
        all(each.shift < 0 and (each.word[0] == "a" or each.word not in result.second) for each in lost)
        and len(lost) == 5
    )
    assert [(each.word[0], each.shift > 0) for each in gained] == [("b", True)] * 5
    assert gained[0].word == "b0"  # the commonest of its topic, and so the best supported
    stream = [word for words in corpora[1] for word in words]
    meetings = sum("b0" in stream[max(n - 7, 0) : n + 8] for n, word in enumerate(stream) if word == "a3")
    assert 0.95 * meetings <= gained[0].second_meetings <= meetings  # a few passages repeat by chance
    for sentences, corpus, topic in zip(result.examples("a3", 4), corpora, "ab", strict=True):
        assert len({tuple(sentence) for sentence in sentences}) == 4
        for sentence in sentences:
            assert sentence in corpus and "a3" in sentence
            assert {word[0] for word in sentence if word != "a3"} == {topic}


def test_the_vectors_are_each_corpuss_own_in_one_space(result, corpora):
    assert type(result.first) is type(result.second) is KeyedVectors
    assert "novel" in result.second and "novel" not in result.first
    assert result.second.get_vecattr("a3", "count") == count("a3", corpora[1])
    for topic in "defgh":
        assert result.first.similar_by_vector(result.second[f"{topic}0"], 1)[0][0][0] == topic


def test_a_lost_collocate_has_fewer_meetings_and_a_gained_one_more(text, settings):
    result = compare(text(0, 1000), text(1, 2000), **settings)
    lost, gained = (
        list(chain(*side)) for side in zip(*map(result.collocates, result.first.index_to_key), strict=True)
    )
    assert lost and all(each.first_meetings > each.second_meetings and each.shift < 0 for each in lost)
    assert gained and all(each.first_meetings < each.second_meetings and each.shift > 0 for each in gained)


def test_changes_are_ranked_by_size_and_not_by_frequency_in_unequal_corpora(text, settings):
    """In the second corpus, words of topics a to d have a share of their uses in the other topics."""
    random = np.random.default_rng(0)
    shares = {f"{topic}{n}": random.uniform(0.1, 0.7) for topic in "abcd" for n in range(1, 25, 2)}
    second = np.array(text(1, 4000), object)
    elsewhere = iter(random.permutation(np.flatnonzero(second.ravel() >= "e")))
    for word, share in shares.items():
        second.flat[list(islice(elsewhere, round((second == word).sum() * share / (1 - share))))] = word
    result = compare(text(0, 800), second.tolist(), **settings)
    assert stats.spearmanr(list(map(result.change, shares)), list(shares.values())).statistic > 0.8


def test_g2_is_that_of_the_whole_table(settings):
    """One word is so common that the cells of the other words matter."""
    random = np.random.default_rng(1)
    words = random.integers(1000, 1400, (2, 100, 20)).astype(str).astype(object) + "x"
    words[0, :, ::4] = "the"
    words[1, :, ::2] = "the"
    row = compare(*words.tolist(), **settings).keyness(1)[0]
    expected = stats.chi2_contingency([[500, 1500], [1000, 1000]], correction=False, lambda_="log-likelihood")
    assert (row.word, row.g2) == ("the", pytest.approx(expected.statistic))


@pytest.mark.parametrize("ask", ["change", "neighbours", "collocates", "examples"])
def test_a_missing_word_names_the_corpus(result, ask):
    for word, message in ("novel", "the first corpus lacks it"), ("b2", "the second corpus lacks it"):
        assert word not in result
        with pytest.raises(KeyError, match=f"'{word}' is not compared: {message}"):
            getattr(result, ask)(word)


def test_a_rare_word_names_min_count(text, settings):
    result = compare([*text(0, 300), ["rare"] * 9], [*text(1, 300), ["rare"] * 2], **settings)
    with pytest.raises(KeyError, match="the second corpus has a count of 2, under min_count=5"):
        result.change("rare")


def test_every_kind_of_corpus_gives_the_same_result(result, corpora, settings, tmp_path):
    paths = tmp_path / "first.txt", tmp_path / "second.txt"
    for path, corpus in zip(paths, corpora, strict=True):
        path.write_text(
            "\ufeff" + "".join(" ".join(words).upper() + ".\r\n\r\n" for words in corpus), "utf-8"
        )
    assert compare(iter(corpora[0]), map(tuple, corpora[1]), **settings).table() == result.table()
    from_files = compare(*paths, **settings).table()
    assert {row[:3] for row in from_files} == {row[:3] for row in result.table()} and from_files[
        0
    ].word == "a3"
    for path, corpus in zip(paths, corpora, strict=True):
        path.write_text(" ".join(word for words in corpus for word in words))
    assert compare(str(paths[0]), RawText(paths[1]), **settings).table() == from_files
    assert pickle.loads(pickle.dumps(result)).examples("a3") == result.examples("a3")


@pytest.mark.parametrize("order", [1, -1])
def test_corpora_of_very_different_sizes(text, settings, order):
    little = [["a0" if word == "b0" else word for word in sentence] for sentence in text(1, 300)]
    result = compare(*[text(0, 15_000), little][::order], **settings)
    assert result.most_changed(1)[0].word == "a0"
    assert {row.word[0] for row in result.most_changed(200, max_q=0.05)} <= {*"ab"}


def test_keys_need_not_be_text_and_a_corpus_may_be_one_long_line(corpora, settings):
    numbers = {word: 500 - n for n, word in enumerate(sorted({w for c in corpora for s in c for w in s}))}
    result = compare(
        *([[numbers[word] for words in corpus for word in words]] for corpus in corpora), **settings
    )
    word = result.most_changed(1)[0].word
    assert word == numbers["a3"]
    assert {other for other, _ in result.neighbours(word)[0]} <= {numbers[f"a{n}"] for n in range(25)}
    assert [len(sentences[0]) for sentences in result.examples(word)] == [25, 25]


@pytest.mark.parametrize("key", [str.encode, lambda word: (word, "NOUN")])
def test_bytes_and_tuples_have_the_neighbours_that_strings_have(result, corpora, settings, key):
    other = compare(*([list(map(key, words)) for words in corpus] for corpus in corpora), **settings)
    expected = [[(key(word), cosine) for word, cosine in side] for side in result.neighbours("a3")]
    assert list(other.neighbours(key("a3"))) == expected
    similarity = other.trajectory(key("a3"), key("b0")).similarity
    assert similarity == {key("b0"): result.trajectory("a3", "b0").similarity["b0"]}


def test_a_word_that_a_limited_vocabulary_leaves_out_says_so(corpora, settings):
    result = compare(*corpora, max_final_vocab=50, **settings)
    assert len(result.table()) <= 50 and all(all(result.neighbours(row.word)) for row in result.table())
    with pytest.raises(KeyError, match="'h24' is not compared: the vocabulary leaves it out"):
        result.change("h24")


def test_too_little_shared_vocabulary_is_refused(text, settings):
    with pytest.raises(ValueError, match=r"too little vocabulary: their words overlap by 0%.*one language"):
        compare(text(0, 200), [[word.upper() for word in words] for words in text(1, 200)], **settings)
    with pytest.raises(ValueError, match=r"too little vocabulary: 0 words have min_count=999"):
        compare(text(0, 200), text(1, 200), min_count=999)


def test_strings_are_split_as_raw_text(text, settings):
    first, second = text(0, 200), text(1, 200)
    written = [" ".join(words).upper() + "." for words in first]
    assert compare(written, second, **settings).table() == compare(first, second, **settings).table()


def test_mistakes_are_named_before_the_corpus_is_read(text, result, tmp_path):
    corpus = iter(text(0, 10))
    for error, message, second, settings in [
        (ValueError, "window", [["a"]], {"window": 0}),
        (TypeError, "windw", [["a"]], {"windw": 2}),
        (TypeError, "corpus_file", [["a"]], {"corpus_file": "x"}),
        (ValueError, "Checkpoint", [["a"]], {"callbacks": [Checkpoint(tmp_path / "run")]}),
        (FileNotFoundError, "absent", tmp_path / "absent", {}),
        (TypeError, "iterable", 5, {}),
        (TypeError, "the second corpus must be a path or an iterable", None, {}),
    ]:
        with pytest.raises(error, match=message):
            compare(corpus, second, **settings)
    assert len(list(corpus)) == 10
    with pytest.raises(ValueError, match="the second corpus has no words"):
        compare(text(0, 10), [[]])
    with pytest.raises(ValueError, match="topn"):
        result.most_changed(-1)


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@trials(max_examples=25)
@given(*[st.lists(st.lists(st.sampled_from("uvwxyz"), max_size=30), max_size=20)] * 2)
def test_any_tiny_corpora_give_finite_answers(first, second):
    first, second = [*first, [*"uvwxyz"]], [*second, [*"zyxwvu"]]
    result = compare(first, second, min_count=1, vector_size=8, epochs=1, workers=1)
    for word, _, _, change, q_value in result.table():
        assert np.isfinite(change) and (np.isnan(q_value) if result.untested else 0 <= q_value <= 1)
        assert all(np.isfinite(each.shift) for found in result.collocates(word) for each in found)
        assert all(found and all(word in sentence for sentence in found) for found in result.examples(word))
