"""Sentence classification by a cross-validated multi-layer perceptron."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation._checks import check_count, load_items
from gensim_pmivec.evaluation._labels import labelled
from gensim_pmivec.evaluation._lookup import Encoder, Sentence, encode, has_vector
from gensim_pmivec.evaluation._readers import read_labelled_sentences
from gensim_pmivec.evaluation._scores import Answers, Score, numbered, summarise

_HIDDEN_UNITS = 64
# With fewer sentences than this, the tenth that early stopping holds out is too small to steer by.
_FEWEST_FOR_EARLY_STOPPING = 2000


def sentence_classification(
    vectors: Encoder,
    examples: FilePath | Iterable[tuple[Sentence, Hashable]],
    *,
    folds: int = 5,
    seed: int = 0,
    case_sensitive: bool = False,
) -> Score:
    """Find the accuracy of a multi-layer perceptron on sentence vectors.

    Each sentence is classified once, by a perceptron that was trained on the other folds. Copies of a
    sentence share a fold. Sentences in which no word has a vector are left out, and so are those whose label
    is missing, such as None or NaN.

    Parameters
    ----------
    vectors, case_sensitive
        As for :func:`sentence_similarity`.
    examples : path, data frame, or iterable of (sentence, label)
        A path or a frame goes to :func:`read_labelled_sentences`.
    folds : int
        The number of stratified folds.
    seed : int
        Fixes the folds and the perceptron's start.
    """
    check_count("folds", folds, 2)
    items = labelled(load_items(examples, read_labelled_sentences, ("sentence", "label")))
    sentences, labels = zip(*items, strict=True)
    different = dict.fromkeys(
        (text if isinstance(text, str) else tuple(text), label) for text, label in items
    )
    sizes = Counter(label for _, label in different)
    rarest, size = sizes.most_common()[-1]
    if len(sizes) < 2:
        raise InputError(f"classification needs two classes or more, but every label is {rarest!r}")
    if size < folds:
        raise InputError(
            f"{folds} folds need {folds} sentences in each class, not counting copies, "
            f"but {rarest!r} has {size}"
        )
    matrix, places, word_coverage = encode(vectors, sentences, case_sensitive)
    classes = numbered(labels)
    known = has_vector(matrix)[places]
    _, originals, original_of = np.unique(places[known], return_index=True, return_inverse=True)
    found = np.full(len(items), -1)
    if np.bincount(classes[known][originals], minlength=len(sizes)).min() < folds:
        known[:] = False
    else:
        fold = _stratified_folds(classes[known][originals], folds, seed)[original_of]
        found[known] = _cross_validate(matrix[places[known]], classes[known], fold, seed)
    return summarise("accuracy", Answers(found, classes, known, np.stack([places, places]), word_coverage))


def _stratified_folds(classes: np.ndarray, folds: int, seed: int) -> np.ndarray:
    from sklearn.model_selection import StratifiedKFold

    fold = np.empty(len(classes), int)
    splits = StratifiedKFold(folds, shuffle=True, random_state=seed).split(classes, classes)
    for number, (_, held_out) in enumerate(splits):
        fold[held_out] = number
    return fold


def _cross_validate(features: np.ndarray, classes: np.ndarray, fold: np.ndarray, seed: int) -> np.ndarray:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    # The held-out tenth is stratified too, so it needs room for every class.
    if len(classes) >= _FEWEST_FOR_EARLY_STOPPING and np.bincount(classes).min() >= 30:
        training = {"early_stopping": True, "n_iter_no_change": 5, "learning_rate_init": 0.003}
    else:
        training = {"alpha": 1.0, "max_iter": 100, "learning_rate_init": 0.01}
    perceptron = MLPClassifier((_HIDDEN_UNITS,), random_state=seed, **training)
    splits = PredefinedSplit(fold)
    with warnings.catch_warnings():
        # The limit on passes is deliberate, and callers have no option to raise it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return cross_val_predict(make_pipeline(StandardScaler(), perceptron), features, classes, cv=splits)
