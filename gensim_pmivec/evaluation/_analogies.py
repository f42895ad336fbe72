"""Analogies by vector offset (3CosAdd)."""

from collections.abc import Iterable

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.evaluation._checks import check_count, load_items
from gensim_pmivec.evaluation._lookup import Vocabulary, gather, has_vector, unit_rows
from gensim_pmivec.evaluation._readers import read_analogies
from gensim_pmivec.evaluation._scores import Answers, Score, numbered, summarise

_COSINES_AT_ONCE = 1 << 23


def analogy_accuracy(
    vectors: KeyedVectors,
    questions: FilePath | Iterable[tuple[str, str, str, str]],
    *,
    restrict_vocab: int | None = 30_000,
    case_sensitive: bool = False,
) -> Score:
    """Find how often, for "a is to b as c is to d", d is the word nearest to b - a + c.

    The vectors are scaled to length 1 first, and a, b and c cannot be the answer. Only stored words
    count, even in `FastTextKeyedVectors`, since the answer is chosen among them.

    Parameters
    ----------
    vectors : KeyedVectors
    questions : path, data frame, or iterable of (a, b, c, d)
        A path or a frame goes to :func:`read_analogies`.
    restrict_vocab : int or None
        Use only this many words, the commonest. A question with any other word is left out.
    case_sensitive : bool
        If false, the commonest spelling of a word stands for all.
    """
    if restrict_vocab is not None:
        check_count("restrict_vocab", restrict_vocab)
    items = load_items(questions, read_analogies, ("a", "b", "c", "d"))
    vocabulary = Vocabulary(vectors, case_sensitive, restrict_vocab)
    candidates = np.sort(np.fromiter(vocabulary.rows.values(), dtype=np.intp))
    unit = unit_rows(gather(vectors, candidates))
    candidates, unit = candidates[has_vector(unit)], unit[has_vector(unit)]
    spellings, places = vocabulary.distinct(word for item in items for word in item)
    found = vocabulary.find(spellings)
    is_candidate = np.isin(found, candidates)
    rows, known = found[places].reshape(-1, 4), is_candidate[places].reshape(-1, 4).all(axis=1)
    asked = np.searchsorted(candidates, rows[known])
    right = np.zeros(len(items), dtype=bool)
    if known.any():
        right[known] = _nearest(unit, asked[:, :3]) == asked[:, 3]
    # Test sets combine each pair of words with many others, so one hard pair fails many questions.
    members = numbered(tuple(half) for item in items for half in (item[:2], item[2:])).reshape(-1, 2).T
    return summarise(
        "accuracy", Answers(right, np.ones_like(right), known, members, float(is_candidate.mean()))
    )


def _nearest(unit: np.ndarray, given: np.ndarray) -> np.ndarray:
    answers = []
    step = max(_COSINES_AT_ONCE // len(unit), 1)
    for start in range(0, len(given), step):
        a, b, c = batch = given[start : start + step].T
        closeness = (unit[b] - unit[a] + unit[c]) @ unit.T
        closeness[np.arange(len(a)), batch] = -np.inf
        answers.append(closeness.argmax(axis=1))
    return np.concatenate(answers)
