import numpy as np
import pytest
from scipy import sparse

from gensim_pmivec._queries import subwords


@pytest.mark.parametrize("weight", [0.2, 0.8])
def test_the_fit_follows_the_documented_formulas(monkeypatch, weight):
    monkeypatch.setattr(subwords, "TOLERANCE", 1e-6)
    random = np.random.default_rng(0)
    vectors = random.normal(1, 1, (40, subwords.COLUMNS_AT_A_TIME + 3)).astype(np.float32)
    counts = random.uniform(3, 300, 40)
    buckets = random.integers(90, size=(40, 6))  # some are unused, and some stand twice in a word
    ngrams = sparse.csr_array((np.ones(240, np.float32), buckets.ravel(), np.arange(0, 241, 6)), (40, 90))
    fit = subwords.fit_spelling(vectors, counts, ngrams, np.zeros(40, bool), weight, 1, lambda _: None)

    shares, uses = ngrams.toarray() / 6, ngrams.toarray().sum(axis=0)
    prior = uses**0.25 / (uses + 4)
    prior = np.diag(prior / np.average(prior, weights=uses))
    system = shares @ prior @ shares.T + np.diag(0.05 + 5 / counts)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    targets = vectors / lengths * np.median(lengths)
    table = prior @ shares.T @ np.linalg.solve(system, targets)
    np.testing.assert_allclose(fit.ngram_vectors, table, atol=1e-3)

    spelled = shares * (uses / (uses + 2)) @ table
    kept = (1 - weight) / (1 + min(2 * weight, 1) / counts[:, None])
    known = kept * targets + (1 - kept) * spelled
    known *= lengths / np.linalg.norm(known, axis=1, keepdims=True)
    np.testing.assert_allclose(fit.word_vectors, known, atol=1e-3)
