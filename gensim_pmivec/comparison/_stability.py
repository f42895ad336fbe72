"""How much of what a model says would stand on another sample of such text, with another seed."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy import stats

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.corpus import Sentences
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._corpus.sources import by_recipe
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import nearest
from gensim_pmivec.comparison._documents import shared_recipe
from gensim_pmivec.comparison._text import read_text
from gensim_pmivec.comparison._training import Trainer
from gensim_pmivec.errors import UnknownWordError

RESAMPLED_BLOCKS = 100


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def stability(
    corpus: Sentences | FilePath, *, runs: int = 10, recipe: Recipe | None = None, **settings: Any
) -> "Stability":
    """Train several models, each on blocks of the corpus that are drawn at random, with replacement.

    The corpus, `recipe` and `settings` are as for `compare`.
    """
    check_number("runs", runs, 2, 10_000, whole=True)
    trainer = Trainer(settings)
    text = read_text(by_recipe(corpus, shared_recipe({"the corpus": corpus}, recipe) or Recipe()))
    blocks = text.cut(text.whole, RESAMPLED_BLOCKS)
    return Stability(
        [trainer.train(text, trainer.random.choice(blocks, len(blocks))).wv for _ in range(int(runs))]
    )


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
        """The mean cosine of two words, and the interval in which one more run would put it."""
        check_number("confidence", confidence, 0.5, 0.9999)
        # gensim's `similarity` would take bytes or a tuple for a list of keys.
        pairs = ([run.get_vector(word, norm=True) for word in (a, b)] for run in self._knowing(a, b))
        cosines = np.array([first @ second for first, second in pairs], np.float64)
        spread = cosines.std(ddof=1) * np.sqrt(1 + 1 / len(cosines))
        reach = spread * stats.t.ppf((1 + confidence) / 2, len(cosines) - 1)
        return Interval(*np.clip(cosines.mean() + np.array([0, -reach, reach]), -1, 1).tolist())

    def neighbours(self, word: Any, topn: int = 10) -> list[tuple[Any, float]]:
        """Each word that is among the `topn` nearest in some run, with the share of runs in which it is."""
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
