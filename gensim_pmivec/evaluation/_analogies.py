"""Analogies by vector offset (3CosAdd)."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core.linalg import unit
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.evaluation._inputs import check_count, factorize, fold, has_vector, look_up, word_index
from gensim_pmivec.evaluation._readers import load_items, read_analogies
from gensim_pmivec.evaluation._scores import Answers, Score, summarise

_COSINES_AT_A_TIME = 1 << 23


def analogy_accuracy(
    vectors: KeyedVectors,
    questions: FilePath | Iterable[tuple[str, str, str, str]],
    *,
    restrict_vocab: int | None = 30_000,
    case_sensitive: bool = False,
) -> Score:
    """Find how often, for "a is to b as c is to d", d is the word nearest to b - a + c.

    The vectors are scaled to length 1 first, and a, b and c cannot be the answer. The candidates are the
    `restrict_vocab` commonest stored words, and a question with any other word is left out, even if n-grams
    could give it a vector. A path or a data frame of `questions` goes to :func:`read_analogies`.
    """
    if restrict_vocab is not None:
        check_count("restrict_vocab", restrict_vocab)
    items = load_items(questions, read_analogies, "a", "b", "c", "d")
    index = word_index(vectors, case_sensitive, restrict_vocab)
    stored = sorted(index, key=index.__getitem__)
    matrix = unit(look_up(vectors, stored, index))
    candidates = {word: row for row, word in enumerate(compress(stored, has_vector(matrix)))}
    words = [fold(word, case_sensitive) for item in items for word in item]
    rows = np.array([candidates.get(word, -1) for word in words]).reshape(-1, 4)
    known = rows.min(axis=1) >= 0
    correct = np.zeros(len(items), dtype=bool)
    if known.any():
        correct[known] = _nearest(matrix[has_vector(matrix)], rows[known, :3]) == rows[known, 3]
    # Test sets combine each pair of words with many others, so one hard pair fails many questions.
    pairs = factorize(tuple(pair) for item in items for pair in (item[:2], item[2:])).reshape(-1, 2).T
    word_coverage = len(candidates.keys() & words) / len(set(words))
    return summarise("accuracy", Answers(correct, np.ones_like(correct), known, pairs, word_coverage))


def _nearest(matrix: np.ndarray, questions: np.ndarray) -> np.ndarray:
    answers = []
    step = max(_COSINES_AT_A_TIME // len(matrix), 1)
    for start in range(0, len(questions), step):
        a, b, c = batch = questions[start : start + step].T
        similarity = (matrix[b] - matrix[a] + matrix[c]) @ matrix.T
        similarity[np.arange(len(a)), batch] = -np.inf
        answers.append(similarity.argmax(axis=1))
    return np.concatenate(answers)
