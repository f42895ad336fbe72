"""Whole evaluations: of vectors on test files, and of a model that is trained on part of some data."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from gensim.models import KeyedVectors

from gensim_pmivec import evaluation
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._graphs.walks import RandomWalks
from gensim_pmivec._io.paths import FilePath, redact_url
from gensim_pmivec._io.tables import Column
from gensim_pmivec.errors import InputTypeError
from gensim_pmivec.evaluation import Report
from gensim_pmivec.model import PMIVec

Files = FilePath | Iterable[FilePath]


def evaluate_vectors(
    vectors: KeyedVectors,
    *,
    word_pairs: Files = (),
    pair_columns: Sequence[Column] | None = None,
    analogies: Files = (),
    analogy_columns: Sequence[Column] | None = None,
    corpus: Sentences | FilePath | None = None,
    window: int = 5,
) -> Report:
    """Score vectors as `evaluation.evaluate` does, and on your own files of rated pairs and of analogies.

    The columns are as for `read_word_pairs` and `read_analogies`. Each score is named after its file.
    """
    own = {}
    for path in _listed(word_pairs):
        pairs = evaluation.read_word_pairs(path, columns=pair_columns)
        own[f"{redact_url(path)}, Spearman"] = evaluation.word_similarity(vectors, pairs)
    for path in _listed(analogies):
        questions = evaluation.read_analogies(path, columns=analogy_columns)
        own[f"{redact_url(path)}, accuracy"] = evaluation.analogy_accuracy(vectors, questions)
    standard = evaluation.evaluate(vectors, corpus=corpus, window=window)
    return Report(standard.scores | own, standard.left_out)


def _listed(files: Files | None) -> list[FilePath]:
    paths = [files] if isinstance(files, str | os.PathLike) else list(files or ())
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputTypeError("word_pairs and analogies take paths; gensim_pmivec.evaluation scores lists")
    return paths


def evaluate_sessions(
    sessions: Sentences, *, topn: int = 10, exclude_seen: bool = True, **settings: Any
) -> Report:
    """Hide the last item of some sessions, train on the rest, and score the model's recommendations.

    `sessions` is `Events`, or lists of items. `topn` and `exclude_seen` are as for `evaluation.next_item`,
    and `settings` as for `PMIVec`.
    """
    if isinstance(sessions, str | os.PathLike):
        raise InputTypeError("for a file of sessions, pass Events(path, item=..., session=...)")
    check_number("topn", topn, 1, whole=True)
    PMIVec(**settings)  # so that a bad setting shows before the reading
    training, test = evaluation.hold_out_last(sessions)
    model = PMIVec(iter(training), **settings)  # an iterator is read once, and a list for each epoch
    return evaluation.next_item(model, test, training, topn=topn, exclude_seen=exclude_seen)


def evaluate_graph(edges: Any, *, labels: Any = None, **options: Any) -> Report:
    """Hide a tenth of a graph's links, train on the rest, and score link prediction.

    With `labels`, as for `evaluation.node_classification`, that is scored too. `edges` is as for
    `RandomWalks`, and `options` are those of `RandomWalks` and of `PMIVec`.
    """
    reading = _take(options, ["directed", "weighted", "columns", "encoding"])
    walking = _take(options, ["p", "q", "num_walks", "walk_length"])
    PMIVec(**options)  # so that a bad setting shows before the reading
    shown, hidden = evaluation.hide_edges(edges, **reading)
    vectors = PMIVec(RandomWalks(shown, **walking), **options).wv
    scores = evaluation.link_prediction(vectors, shown, hidden).scores
    if labels is not None:
        scores |= evaluation.node_classification(vectors, labels).scores
    return Report(scores)


def _take(options: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}
