"""Fitting a table of words, so that the mean of a text's rows is a good vector for it.

docs/documents.md gives the formulas. The documents are read twice, in blocks.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths, unit, used_columns, whitening_matrix
from gensim_pmivec._queries.sentences import Bags, bags_of


class _Statistics(NamedTuple):
    documents: int
    word_counts: np.ndarray
    idf: np.ndarray  # of each piece
    weights: np.ndarray  # of each piece in a word's row


class _Pairs(NamedTuple):
    """Samples for the contrastive steps: a span of a document, the words around it, and its step."""

    spans: Bags
    surroundings: Bags
    steps: np.ndarray


def fit_table(
    words: Sequence[Any],
    read: Callable[[str], Iterable[Bags]],
    word_vectors: KeyedVectors | None,
    size: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Return a row for each word. `read` gives a pass over the documents, and is told what it is for."""
    pieces = _pieces(words)
    statistics = _count(read("counting documents"), pieces)
    rows = _start(words, pieces, word_vectors, size, random)
    pairs: list[_Pairs] = []

    def sampled_pass() -> Iterable[Bags]:
        for bags in read("fitting the table"):
            pairs.append(_sample_pairs(bags, statistics.documents, random))
            yield bags

    _iterate_subspace(rows, sampled_pass(), _scaled(pieces, statistics.idf))
    weighted = _scaled(pieces, statistics.weights)
    _contrast(rows, pairs, weighted)
    table = weighted @ rows
    shares = (statistics.word_counts / statistics.word_counts.sum()).astype(np.float32)
    table -= np.float32(hp.CENTRING) * (shares @ table)
    return table


def _pieces(words: Sequence[Any]) -> sparse.csr_array:
    """Return the matrix of words by pieces, with rows of length 1. A word is itself and its prefixes."""
    column_of: dict[str, int] = {}
    columns = []
    bounds = [0]
    for row, word in enumerate(words):
        columns.append(row)
        # Numbers and codes that start alike need not mean alike.
        if isinstance(word, str) and (word.isalpha() or not any(map(str.isdigit, word))):
            for length in hp.PREFIX_LENGTHS:
                if len(word) >= length:
                    columns.append(len(words) + column_of.setdefault(word[:length], len(column_of)))
        bounds.append(len(columns))
    sizes = np.diff(bounds)
    values = np.repeat(sizes**-0.5, sizes).astype(np.float32)
    return sparse.csr_array(
        (values, np.array(columns, np.int32), np.array(bounds, np.int32)),
        shape=(len(words), len(words) + len(column_of)),
    )


def _scaled(pieces: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    values = pieces.data * factors[pieces.indices].astype(np.float32)
    return sparse.csr_array((values, pieces.indices, pieces.indptr), shape=pieces.shape)


def _count(blocks: Iterable[Bags], pieces: sparse.csr_array) -> _Statistics:
    documents = 0
    word_counts = np.zeros(pieces.shape[0])
    document_counts = np.zeros(pieces.shape[1])
    for bags in blocks:
        documents += int(np.count_nonzero(np.diff(bags.indptr)))
        word_counts += np.bincount(bags.indices, minlength=len(word_counts))
        document_counts += np.bincount((bags @ pieces).indices, minlength=len(document_counts))
    idf = np.log((documents + 1) / (document_counts + 0.5))
    # Residual IDF: a piece that is in fewer documents than a Poisson model expects tells their topic.
    expected = documents * -np.expm1(-(word_counts @ (pieces > 0)) / documents)
    burstiness = np.maximum(expected / np.maximum(document_counts, 1), 1)
    return _Statistics(documents, word_counts, idf, idf**hp.IDF_POWER * burstiness)


def _start(
    words: Sequence[Any],
    pieces: sparse.csr_array,
    word_vectors: KeyedVectors | None,
    size: int,
    random: np.random.Generator,
) -> np.ndarray:
    """Return a row for each piece: the mean direction of its words' vectors, and noise beyond that."""
    rows = random.random((pieces.shape[1], size), np.float32)
    rows -= np.float32(0.5)
    rows *= np.float32((12 / size) ** 0.5)  # a length of about 1
    if word_vectors is not None:
        vector_rows = np.array([word_vectors.key_to_index.get(word, -1) for word in words])
        known = np.flatnonzero(vector_rows >= 0)
        vectors = word_vectors.vectors[vector_rows[known]]
        used, of_known = used_columns(pieces[known])
        rows[used, : vectors.shape[1]] = unit(of_known.T @ unit(vectors - vectors.mean(axis=0)))
    return rows


def _iterate_subspace(rows: np.ndarray, blocks: Iterable[Bags], idf_pieces: sparse.csr_array) -> None:
    """Take one step of subspace iteration on the TF-IDF matrix T: rows = unit(T' whiten(unit(T rows)))."""
    word_rows = idf_pieces @ rows
    word_squares = idf_pieces.power(2).sum(axis=1)
    sums = np.zeros_like(word_rows)
    word_totals = np.zeros(len(sums), np.float32)
    documents = 0
    total = np.zeros(rows.shape[1])
    products = np.zeros((rows.shape[1], rows.shape[1]))
    for bags in blocks:
        tf = bags[np.diff(bags.indptr) > 0]
        tf.sum_duplicates()
        tf.data = np.log1p(tf.data)
        tf.data /= np.repeat(np.sqrt(tf.power(2) @ word_squares), np.diff(tf.indptr))
        vectors = unit(tf @ word_rows)
        used, tf = used_columns(tf)
        sums[used] += tf.T @ vectors
        word_totals[used] += tf.sum(axis=0)
        documents += len(vectors)
        total += vectors.sum(axis=0, dtype=np.float64)
        products += vectors.T @ vectors
    del word_rows
    mean = total / documents
    sums -= np.outer(word_totals, mean.astype(np.float32))
    covariance = products / documents - np.outer(mean, mean)
    sums = sums @ whitening_matrix(covariance, _deviations)
    rows *= np.float32(hp.START_SHARE)
    rows += idf_pieces.T @ sums
    rows /= row_lengths(rows)[:, None]


def _deviations(variances: np.ndarray) -> np.ndarray:
    return (variances.clip(0) + hp.LEAST_VARIANCE) ** hp.WHITENING_POWER


def _sample_pairs(bags: Bags, documents: int, random: np.random.Generator) -> _Pairs:
    """Draw this block's share of each step's batch. A pair is cut from one window of a document."""
    lengths = np.diff(bags.indptr)
    share = min(hp.CONTRASTIVE_BATCH / documents, hp.CONTRASTIVE_SHARE)
    is_drawn = random.random((len(lengths), hp.CONTRASTIVE_STEPS)) < share
    chosen, steps = np.nonzero(is_drawn & (lengths > 1)[:, None])
    window = np.minimum(lengths[chosen], hp.WINDOW_WORDS)
    span = np.minimum(window // 2, hp.SPAN_WORDS)
    window_start = bags.indptr[chosen] + random.integers(lengths[chosen] - window + 1)
    before = random.integers(window - span + 1)
    span_start = window_start + before
    around = _slices(bags, window_start, before) + _slices(bags, span_start + span, window - span - before)
    return _Pairs(_slices(bags, span_start, span), around, steps)


def _slices(bags: Bags, starts: np.ndarray, lengths: np.ndarray) -> Bags:
    """Return a row for each stretch of the block's words."""
    ends = lengths.cumsum()
    places = np.repeat(starts - (ends - lengths), lengths) + np.arange(lengths.sum())
    return bags_of(bags.indices[places], ends, bags.shape[1])


def _contrast(rows: np.ndarray, pairs: list[_Pairs], weighted: sparse.csr_array) -> None:
    """Train each span to pick its own surroundings among a batch's: the InfoNCE loss, with AdaGrad."""
    spans = sparse.vstack([each.spans for each in pairs], "csr")
    surroundings = sparse.vstack([each.surroundings for each in pairs], "csr")
    steps = np.concatenate([each.steps for each in pairs])
    squares = np.full(len(rows), 1e-12, np.float32)
    for step in range(hp.CONTRASTIVE_STEPS):
        batch = np.flatnonzero(steps == step)
        if len(batch) < 2:
            continue
        words, texts = used_columns(sparse.vstack([spans[batch], surroundings[batch]], "csr"))
        used, word_pieces = used_columns(weighted[words])
        used_rows = rows[used]
        gradient = word_pieces.T @ (texts.T @ _loss_gradient(texts @ (word_pieces @ used_rows)))
        squares[used] += np.einsum("ij,ij->i", gradient, gradient)
        rate = np.float32(hp.CONTRASTIVE_RATE * (1 - step / hp.CONTRASTIVE_STEPS))
        gradient *= (rate / np.sqrt(squares[used]))[:, None]
        used_rows -= gradient
        rows[used] = used_rows


def _loss_gradient(sums: np.ndarray) -> np.ndarray:
    """Differentiate InfoNCE, up to a factor. The first half of `sums` is spans, and the rest surroundings."""
    lengths = np.maximum(row_lengths(sums), np.float32(1e-20))[:, None]
    directions = sums / lengths
    spans, surroundings = np.split(directions, 2)
    errors = np.exp((spans / np.float32(hp.TEMPERATURE)) @ surroundings.T)
    errors /= errors.sum(axis=1, keepdims=True)
    errors[np.diag_indices(len(errors))] -= 1
    gradient = np.vstack([errors @ surroundings, errors.T @ spans])
    gradient -= directions * np.einsum("ij,ij->i", gradient, directions)[:, None]
    return gradient / lengths
