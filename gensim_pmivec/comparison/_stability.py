"""Comparing models: aligning two, and how much of one would stand on another sample, with another seed."""

import copy
from collections import Counter
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from scipy import stats
from scipy.linalg import orthogonal_procrustes

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import row_lengths
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._corpus.sources import by_recipe
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import nearest
from gensim_pmivec._warning import warn
from gensim_pmivec.comparison._documents import LONGEST_SENTENCE, open_corpora
from gensim_pmivec.comparison._study import Text, Trainer
from gensim_pmivec.comparison._trajectory import Interval
from gensim_pmivec.errors import InputError, InputTypeError, UnknownWordError


def align(vectors: KeyedVectors, onto: KeyedVectors) -> KeyedVectors:
    """Return a copy of `vectors`, rotated to fit `onto` by orthogonal Procrustes on their shared words.

    Lengths and cosines within `vectors` stay as they are, and every shared word has the same weight.
    """
    for name, value in ("vectors", vectors), ("onto", onto):
        if not isinstance(value, KeyedVectors):
            raise InputTypeError(
                f"{name} must be KeyedVectors, such as model.wv, not a {type(value).__name__}"
            )
    if vectors.vector_size != onto.vector_size:
        raise InputError(f"cannot align {vectors.vector_size} dimensions onto {onto.vector_size}")
    shared = [word for word in vectors.key_to_index if word in onto.key_to_index]
    if len(shared) < 2:
        raise InputError(f"aligning needs two shared words or more, and these vectors share {len(shared)}")
    if len(shared) < min(vectors.vector_size, len(vectors)):
        warn(
            f"{len(shared)} shared words are too few to fix where others lie in {onto.vector_size} dimensions"
        )
    rotation, _ = orthogonal_procrustes(_units(vectors, shared), _units(onto, shared))
    result = copy.deepcopy(vectors)
    tables = ["vectors_vocab", "vectors_ngrams"] if isinstance(result, FastTextKeyedVectors) else []
    for name in "vectors", *tables:
        table = getattr(result, name)
        setattr(result, name, table @ rotation.astype(table.dtype))
    return result


def _units(vectors: KeyedVectors, words: list[object]) -> np.ndarray:
    rows = vectors.vectors[[vectors.key_to_index[word] for word in words]].astype(np.float64)
    return rows / row_lengths(rows).clip(1e-30)[:, None]


def stability(
    corpus: Sentences | FilePath, *, runs: int = 10, recipe: Recipe | None = None, **settings: Any
) -> "Stability":
    """Train several models, each on a block bootstrap sample of the corpus.

    The corpus, `recipe` and `settings` are as for `compare`.
    """
    check_number("runs", runs, 2, 10_000, whole=True)
    trainer = Trainer(settings)
    corpora, recipe = open_corpora({"the corpus": corpus}, None, recipe)
    text = Text.read(by_recipe(corpora["the corpus"], recipe or Recipe()), LONGEST_SENTENCE)
    if not len(text.ids):
        raise InputError("the corpus has no words")
    blocks = text.cut(hp.BOOTSTRAP_BLOCKS)
    samples = (text.taking(trainer.random.choice(blocks, len(blocks)).tolist()) for _ in range(int(runs)))
    return Stability([trainer.train(sample).wv for sample in samples])


class Stability:
    """What `stability` returns. An answer comes from the runs that know its words, and needs two of them.

    Attributes
    ----------
    runs : list of KeyedVectors
        The vectors of each run, each in a space of its own.
    """

    def __init__(self, runs: list[KeyedVectors]) -> None:
        self.runs = runs

    def __repr__(self) -> str:
        return f"<Stability over {len(self.runs)} runs>"

    def similarity(self, a: Any, b: Any, *, confidence: float = 0.95) -> Interval:
        """Return the mean cosine of two words, with the prediction interval for one more run."""
        check_number("confidence", confidence, 0.5, 0.9999)
        # gensim's `similarity` would take bytes or a tuple for a list of keys.
        pairs = ([run.get_vector(word, norm=True) for word in (a, b)] for run in self._knowing(a, b))
        cosines = np.array([first @ second for first, second in pairs], np.float64)
        spread = cosines.std(ddof=1) * np.sqrt(1 + 1 / len(cosines))
        margin = spread * stats.t.ppf((1 + confidence) / 2, len(cosines) - 1)
        return Interval(*np.clip(cosines.mean() + np.array([0, -margin, margin]), -1, 1).tolist())

    def neighbours(self, word: Any, topn: int = 10) -> list[tuple[Any, float]]:
        """List the words that are among the `topn` nearest in some run, each with its share of the runs."""
        check_number("topn", topn, 0, whole=True)
        runs = self._knowing(word)
        found = Counter(other for run in runs for other, _ in nearest(run, [word], [], int(topn)))
        return [(other, times / len(runs)) for other, times in found.most_common()]

    def _knowing(self, *words: Any) -> list[KeyedVectors]:
        runs = [run for run in self.runs if all(word in run.key_to_index for word in words)]
        if len(runs) < 2:
            named = " and ".join(map(repr, words))
            raise UnknownWordError(
                f"only {len(runs)} of the {len(self.runs)} runs have {named} in their vocabulary"
            )
        return runs
