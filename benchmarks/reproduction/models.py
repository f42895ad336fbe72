"""Every model of the comparison, and the rows of the tables that it gives."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec
from gensim_pmivec._queries.sentences import sif_weights

from . import bert
from .experiment import PMI_WORDS, SETTINGS, Experiment
from .linear import positive_pmi_svd, refine
from .suite import SENTENCE_SETS, TESTS, rated_words

IMPORTED = ("glove", "jose")
_SGE_SETTINGS: dict[str, Any] = {"epochs": 15, "negative": 30}


class Model(NamedTuple):
    rows: dict[str, str]  # the name of each set of vectors, and its label
    make: Callable[[Experiment], Sequence[KeyedVectors]]  # in the order of `rows`; any more are not used
    needs: Sequence[str] = ()
    skips: Collection[str] = ()  # tests that mean nothing for it


def _keyed(words: Sequence[str], matrix: np.ndarray) -> KeyedVectors:
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(words, matrix)
    return vectors


def _settings(experiment: Experiment, changes: dict[str, Any]) -> dict[str, Any]:
    return SETTINGS | {"min_count": experiment.min_count, "workers": experiment.workers} | changes


def _pmivec(experiment: Experiment, **changes: Any) -> list[KeyedVectors]:
    model = PMIVec(corpus_file=experiment.corpus, **_settings(experiment, changes))
    return [model.wv, model.word_vectors]


def _gensim(experiment: Experiment, kind: type[Word2Vec] = Word2Vec, **changes: Any) -> list[KeyedVectors]:
    model = kind(LineSentence(str(experiment.corpus)), **_settings(experiment, changes))
    return [_keyed(model.wv.index_to_key, matrix) for matrix in (model.wv.vectors, model.syn1neg)]


def _refined_skip_gram(experiment: Experiment) -> list[KeyedVectors]:
    output, other = experiment.vectors("sg-I"), experiment.vectors("sg-O")
    counts = np.array([experiment.counts[word] for word in output.index_to_key])
    return [
        _keyed(output.index_to_key, refine(output.vectors, other.vectors, counts, by_length=by_length))
        for by_length in (True, False)
    ]


def _sif(experiment: Experiment) -> list[KeyedVectors]:
    """Scale vectors so that their plain mean is the smooth inverse frequency mean."""
    words = list(experiment.counts)
    weights = sif_weights(np.array(list(experiment.counts.values())))[:, None]
    return [_keyed(words, weights * experiment.vectors(row)[words]) for row in ("calibrated-O", "sg-I")]


def _svd(experiment: Experiment) -> list[KeyedVectors]:
    words = list(experiment.counts)
    return [_keyed(words, positive_pmi_svd(experiment.corpus, words))]


def _imported(experiment: Experiment, name: str) -> list[KeyedVectors]:
    file = experiment.imported[name]
    try:
        return [KeyedVectors.load_word2vec_format(str(file))]
    except (ValueError, EOFError) as error:
        raise ValueError(f"{file} must be word2vec text, with its header line: {error}") from error


def _bert(experiment: Experiment) -> list[KeyedVectors]:
    # Keeping to the corpus's vocabulary scores BERT on the same pairs of words as the others.
    rated = rated_words(experiment.test_sets)
    words = [word for rank, word in enumerate(experiment.counts) if rank < PMI_WORDS or word in rated]
    return [_keyed(words, bert.encode(words))]


def _variant(name: str, label: str, **settings: Any) -> dict[str, Model]:
    return {name: Model({f"{name}-O": label}, partial(_pmivec, **settings))}


MODELS = {
    "paper": Model(
        {"paper-O": "PMIVec paper (O)", "paper-I": "PMIVec paper (I)"}, partial(_pmivec, objective="paper")
    ),
    "calibrated": Model(
        {"calibrated-O": "PMIVec calibrated (O)", "calibrated-I": "PMIVec calibrated (I)"}, _pmivec
    ),
    "sg": Model({"sg-I": "SG (I)", "sg-O": "SG (O)"}, partial(_gensim, sg=1)),
    "sg-refined": Model(
        {"sg-refined": "SG, refined", "sg-refined-plain": "SG, refined without lengths"},
        _refined_skip_gram,
        needs=["sg"],
    ),
    "sif": Model(
        {"calibrated-sif": "PMIVec calibrated, SIF", "sg-sif": "SG, SIF"},
        _sif,
        needs=["calibrated", "sg"],
        skips=TESTS.keys() - SENTENCE_SETS.keys(),
    ),
    "cbow": Model({"cbow-I": "CBOW"}, partial(_gensim, sg=0, alpha=0.05)),
    "svd": Model({"svd": "SVD of positive PMI"}, _svd),
    "fasttext": Model({"fasttext-I": "fastText"}, partial(_gensim, kind=FastText, sg=1)),
    "glove": Model({"glove": "GloVe"}, partial(_imported, name="glove")),
    "jose": Model({"jose": "JoSE"}, partial(_imported, name="jose")),
    # BERT has no vocabulary of the corpus's commonest words to answer analogies from.
    "bert": Model({"bert": "BERT"}, _bert, skips=["Analogy"]),
    **_variant("paper-no-pairs", "PMIVec paper (O), no pair loss", objective="paper", pair_weight=0),
    **_variant("paper-wide-start", "PMIVec paper (O), no narrow start", objective="paper", init_angle=180),
    **_variant("calibrated-no-pairs", "PMIVec calibrated (O), no pair loss", pair_weight=0),
    **_variant("calibrated-seed-2", "PMIVec calibrated (O), seed 2", seed=2),
    **_variant("calibrated-as-sge", "PMIVec calibrated (O), SGE's settings", **_SGE_SETTINGS),
    # Last, because it takes longer than all of the others together.
    "sge": Model({"sge-I": "SGE (I)", "sge-O": "SGE (O)"}, partial(_gensim, sg=1, **_SGE_SETTINGS)),
}
LABELS = {row: label for model in MODELS.values() for row, label in model.rows.items()}
