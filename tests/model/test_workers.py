import pickle
from collections import Counter

import joblib
import pytest
from checks import counts_of
from gensim.models import Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

from gensim_pmivec import PMIVec
from gensim_pmivec._corpus import line_files
from gensim_pmivec._training import threads


def test_the_default_is_the_usable_cores_of_whichever_machine_has_the_model(topics, monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 48)
    automatic, chosen = PMIVec(topics, epochs=1), PMIVec(topics, epochs=1, workers=7)
    assert automatic.workers == 48
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    assert [pickle.loads(pickle.dumps(model)).workers for model in (automatic, chosen)] == [2, 7]


def test_a_small_vocabulary_gets_few_threads(topics, monkeypatch):
    started, pool = [], threads.ThreadPoolExecutor
    monkeypatch.setattr(threads, "ThreadPoolExecutor", lambda count: started.append(count) or pool(count))
    PMIVec(topics, epochs=1, workers=64)
    assert started == [2]


def by_initial(word, count, min_count):
    return {"a": RULE_KEEP, "b": RULE_DISCARD}.get(word[0], RULE_DEFAULT)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize(
    "options", [{}, {"sorted_vocab": 0}, {"trim_rule": by_initial}, {"max_final_vocab": 500, "min_count": 1}]
)
def test_counting_in_parallel_gives_gensims_vocabulary(lee, tmp_path, monkeypatch, workers, options):
    monkeypatch.setattr(line_files, "BLOCK_BYTES", 3000)
    path = tmp_path / "lee.txt"
    path.write_text("".join(" ".join(story) + "\n" for story in lee), encoding="utf-8")
    ours, theirs = (
        kind(vector_size=4, workers=workers, sample=1e-3, **options) for kind in (PMIVec, Word2Vec)
    )
    for model in ours, theirs:
        model.build_vocab(corpus_file=str(path), trim_rule=options.get("trim_rule"), keep_raw_vocab=True)
    assert counts_of(ours) == counts_of(theirs)
    assert list(ours.raw_vocab.items()) == list(Counter(word for story in lee for word in story).items())
    assert (ours.corpus_count, ours.corpus_total_words) == (theirs.corpus_count, theirs.corpus_total_words)
