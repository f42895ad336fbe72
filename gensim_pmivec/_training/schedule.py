"""The learning rate through one epoch."""

from threading import Lock

from gensim.models import Word2Vec

from gensim_pmivec._text.corpus import Batch
from gensim_pmivec._vocabulary import counts


class Schedule:
    """Hands each batch its stretch of the straight line from `alpha` to `min_alpha`."""

    def __init__(self, model: Word2Vec, epoch: int, total_words: int | None, total_examples: int | None):
        self._first, self._last = max(model.alpha, model.min_alpha), model.min_alpha
        self._epoch, self._epochs = epoch, model.epochs
        self._by_sentences = bool(total_examples and not total_words)
        # build_vocab_from_freq leaves both totals at 0.
        self._total = total_words or total_examples or counts(model).sum()
        self._done = 0.0
        self._lock = Lock()

    def share_done(self, words: float, sentences: float) -> float:
        """Never more than 1, so that a wrong total cannot take the rate out of the epoch's range."""
        return min((sentences if self._by_sentences else words) / self._total, 1)

    @property
    def alpha(self) -> float:
        progress = min((self._epoch + min(self._done, 1)) / self._epochs, 1)
        return self._last + (self._first - self._last) * (1 - progress)

    def claim(self, batch: Batch) -> tuple[float, float]:
        with self._lock:
            before = self.alpha
            self._done += self.share_done(len(batch.ids), batch.sentences)
            return before, self.alpha
