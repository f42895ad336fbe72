"""Sentence classification by a cross-validated multi-layer perceptron."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.errors import InputError
from gensim_pmivec.evaluation import _inputs
from gensim_pmivec.evaluation._readers import drop_unlabelled, load_items, read_labelled_sentences
from gensim_pmivec.evaluation._scores import Answers, Score, summarise

_HIDDEN_UNITS = 64
# Early stopping validates on a stratified tenth, which is too noisy with fewer sentences than these.
_EARLY_STOPPING_SENTENCES = 2000
_EARLY_STOPPING_CLASS_SIZE = 30


def sentence_classification(
    vectors: _inputs.Encoder,
    examples: FilePath | Iterable[tuple[_inputs.Sentence, Hashable]],
    *,
    folds: int = 5,
    seed: int = 0,
    case_sensitive: bool = False,
) -> Score:
    """Find the cross-validated accuracy of a multi-layer perceptron on standardised sentence vectors.

    A path or a data frame of `examples` goes to :func:`read_labelled_sentences`. Sentences get their vectors
    as in :func:`sentence_similarity`, and those without a vector or a label are left out. The folds are
    stratified, and copies of a sentence share one. The perceptron has 64 hidden units. From 2,000 sentences,
    with 30 in each class, it stops early; with fewer it takes an L2 penalty. `seed` fixes it and the folds.
    """
    _inputs.check_count("folds", folds, 2)
    items = drop_unlabelled(load_items(examples, read_labelled_sentences, "sentence", "label"))
    sentences, labels = zip(*items, strict=True)
    matrix, rows, word_coverage = _inputs.encode_sentences(vectors, sentences, case_sensitive)
    sizes = Counter(label for _, label in dict.fromkeys(zip(rows.tolist(), labels, strict=True)))
    rarest, size = sizes.most_common()[-1]
    if len(sizes) < 2:
        raise InputError(f"classification needs two classes or more, but every label is {rarest!r}")
    if size < folds:
        raise InputError(
            f"{folds} folds need {folds} sentences in each class, not counting copies, "
            f"but {rarest!r} has {size}"
        )
    classes = _inputs.factorize(labels)
    known = _inputs.has_vector(matrix)[rows]
    _, first_copies = np.unique(rows[known], return_index=True)
    predicted = np.full(len(items), -1)
    if np.bincount(classes[known][first_copies], minlength=len(sizes)).min() < folds:
        known[:] = False
    else:
        predicted[known] = _cross_validate(matrix, rows[known], classes[known], folds, seed)
    return summarise("accuracy", Answers(predicted, classes, known, np.stack([rows, rows]), word_coverage))


def _cross_validate(
    matrix: np.ndarray, rows: np.ndarray, classes: np.ndarray, folds: int, seed: int
) -> np.ndarray:
    # scikit-learn takes a second to import, which other tasks should not wait for.
    from sklearn import exceptions, model_selection, neural_network, pipeline, preprocessing

    distinct, first_copies = np.unique(rows, return_index=True)
    splitter = model_selection.StratifiedKFold(folds, shuffle=True, random_state=seed)
    splits = [
        [np.flatnonzero(np.isin(rows, distinct[part])) for part in split]
        for split in splitter.split(distinct, classes[first_copies])
    ]
    if len(classes) >= _EARLY_STOPPING_SENTENCES and np.bincount(classes).min() >= _EARLY_STOPPING_CLASS_SIZE:
        options = {"early_stopping": True, "n_iter_no_change": 5, "learning_rate_init": 0.003}
    else:
        options = {"alpha": 1.0, "max_iter": 100, "learning_rate_init": 0.01}
    perceptron = neural_network.MLPClassifier((_HIDDEN_UNITS,), random_state=seed, **options)
    classifier = pipeline.make_pipeline(preprocessing.StandardScaler(), perceptron)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", exceptions.ConvergenceWarning)  # the limit on epochs is deliberate
        return model_selection.cross_val_predict(classifier, matrix[rows], classes, cv=splits)
