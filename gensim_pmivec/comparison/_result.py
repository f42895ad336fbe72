"""What `compare` returns."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, overload

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core import hyperparameters as hp
from gensim_pmivec._core.linalg import unit
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.recipe import set_recipe
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import adapt_to_keys
from gensim_pmivec.comparison._concordance import Concordance, Quote
from gensim_pmivec.comparison._files import Saved, read_result, write_csv, write_result
from gensim_pmivec.comparison._statistics import SIGNIFICANT, Analysis, Changes, Collocate, q_values
from gensim_pmivec.comparison._study import Study
from gensim_pmivec.comparison._trajectory import Embedding, Interval, Space, Trajectories, Trajectory
from gensim_pmivec.comparison._vocabulary import Vocabulary
from gensim_pmivec.errors import InputError, UnknownWordError

Neighbours = list[tuple[Any, float]]


class WordChange(NamedTuple):
    """A word's change of use. Of the words with a `q_value` up to 0.05, about 5% at most are false."""

    word: Any
    first_count: int
    second_count: int
    change: float
    q_value: float


class Keyness(NamedTuple):
    """A word's change of frequency. `log_ratio` is log2(second rate / first rate); `g2` is Dunning's G²."""

    word: Any
    first_count: int
    second_count: int
    log_ratio: float
    g2: float
    q_value: float


class CorpusComparison:
    """What `compare` returns. A word may also be a phrase, such as "human rights" or "self-determination".

    Every pair that it gives is for the first and the last of `eras`.

    Attributes
    ----------
    groups : list of str
        The corpora, categories or times, in order.
    eras : list of str
        The periods that the test compares: the groups, or four runs of them if they are a longer timeline.
    unit : str
        What counts as one cluster: a column's name, "document" or "stretch of text".
    clusters : list of int
        The number of those in each period.
    columns : list of str
        Those of the table that quotations have as their metadata.
    untested : str or None
        Why all q-values and intervals are NaN, if they are.
    settings : dict
        Those that made the result, with the seed and the version.
    """

    def __init__(
        self,
        study: Study,
        space: Space,
        repeats: np.ndarray,
        settings: dict[str, Any],
        changes: Changes | None = None,
    ) -> None:
        self.groups = study.groups
        self.eras = study.periods
        self.unit = study.unit
        self.clusters = [len(np.unique(study.cluster[study.period == n])) for n in range(len(self.eras))]
        self.columns = list(dict.fromkeys(name for _, _, metadata in study.sources for name in metadata))
        self.untested = _why_untested(self.eras, self.clusters, self.unit)
        self.settings = settings
        self._study = study
        self._space = space
        self._repeats = repeats
        self._concordance = Concordance(study, repeats)
        self._analysis = Analysis(self._concordance, space)
        self._vocabulary = Vocabulary(self._concordance, space, settings["min_count"])
        self._words = study.text.words

        is_compared = self._vocabulary.is_testable.sum(axis=0) > 1
        ids = space.ids[is_compared[space.ids]]
        if not len(ids):
            raise InputError("no word is left to compare, once repeated passages count only once")
        self._changes = changes or self._analysis.changes(ids[:, None])
        words = [self._words[id] for id in ids]
        q = self._q_values(self._changes.p_values)
        self._results = self._tabulated(words, study.counts[:, ids], self._changes, q)

    def __contains__(self, word: Any) -> bool:
        return word in self._results or self._vocabulary.why_not_compared(word) is None

    def __repr__(self) -> str:
        return f"<CorpusComparison of {len(self._results):,} words in {len(self.groups)} groups>"

    def _repr_html_(self) -> str:
        from gensim_pmivec.comparison._page import comparison_view

        return comparison_view(self)

    # Changes of use

    def table(self) -> list[WordChange]:
        """List every compared word, the most changed first. `pandas.DataFrame` takes the list as it is."""
        return sorted((row for row, _ in self._results.values()), key=lambda row: -row.change)

    def most_changed(self, topn: int = 20, *, min_count: int = 0, max_q: float = 1.0) -> list[WordChange]:
        """Return the top of `table`, among words with `min_count` uses on each side and q up to `max_q`."""
        check_number("min_count", min_count, 0)
        rows = [row for row in self.table() if min(row.first_count, row.second_count) >= min_count]
        return _top(rows, topn, max_q)

    def row(self, word: Any) -> WordChange:
        """Return a word's row of `table`. A phrase gets the one that it would have there."""
        return self._result(word)[0]

    def change(self, word: Any) -> float:
        """Return how far a word's contexts moved, beyond what chance gives. With no change it is about 0."""
        return self.row(word).change

    def interval(self, word: Any) -> Interval:
        """Return the change, with its 95% interval over clusters."""
        return self._result(word)[1]

    def records(self, words: Iterable[Any] | None = None) -> list[dict[str, Any]]:
        """Return the rows of `table`, or of these words, as dicts with each interval's "low" and "high"."""
        results = map(self._result, (row.word for row in self.table()) if words is None else words)
        return [row._asdict() | {"low": interval.low, "high": interval.high} for row, interval in results]

    # Changes of frequency

    def counts(self, word: Any) -> list[int]:
        """Count a word's uses in each of `groups`."""
        ids = self._vocabulary.ids_of(word)
        groups = self._study.group[self._concordance.every(ids).passages if ids else []]
        return np.bincount(groups, minlength=len(self.groups)).tolist()

    def keyness(self, topn: int | None = None, *, max_q: float = 1.0) -> list[Keyness]:
        """List the words with `min_count` uses in any period, by how surely their frequency differs."""
        return _top(self._keyness, len(self._keyness) if topn is None else topn, max_q)

    def appeared(self, topn: int = 20, *, max_q: float = 1.0) -> list[Keyness]:
        """Return the top of `keyness`, among the words that the first period lacks and the last has."""
        return _top([row for row in self._keyness if row.second_count and not row.first_count], topn, max_q)

    def vanished(self, topn: int = 20, *, max_q: float = 1.0) -> list[Keyness]:
        """Return the top of `keyness`, among the words that the first period has and the last lacks."""
        return _top([row for row in self._keyness if row.first_count and not row.second_count], topn, max_q)

    @cached_property
    def _keyness(self) -> list[Keyness]:
        ids = np.flatnonzero(self._vocabulary.is_common.any(axis=0))
        ratios, g2, p_values = self._analysis.keyness(ids)
        q = self._q_values(p_values)
        columns = *self._study.counts[[0, -1]][:, ids], ratios, g2, q
        rows = list(map(Keyness, (self._words[id] for id in ids), *(each.tolist() for each in columns)))
        return [rows[number] for number in np.lexsort([-g2, ~(q <= SIGNIFICANT)])]

    # Evidence

    def neighbours(self, word: Any, topn: int = 10) -> tuple[Neighbours, Neighbours]:
        """List the words that a word is used most like on each side, with their cosines."""
        ids = self._compared_ids(word)
        first, last = self._nearest(ids, self._vectors_in_periods(ids)[[0, -1]], [0, -1], topn)
        return first, last

    def collocates(self, word: Any, topn: int = 10) -> tuple[list[Collocate], list[Collocate]]:
        """List the collocates that a word lost, and those that it gained, the best supported first."""
        return self._analysis.collocates(self._compared_ids(word), _checked(topn))

    def examples(self, word: Any, topn: int = 3) -> tuple[list[list[Any]], list[list[Any]]]:
        """Give uses from each side that show the difference, with up to twelve words before and after."""
        first, *_, last = self._analysis.distinctive_uses(self._compared_ids(word), _checked(topn))
        return self._concordance.examples(first), self._concordance.examples(last)

    def quotes(self, word: Any, topn: int = 3) -> list[list[Quote]]:
        """Give such uses of any word as they were written, with their sources: a list for each of `eras`."""
        uses = self._analysis.distinctive_uses(self._vocabulary.known_ids(word), _checked(topn))
        return list(map(self._concordance.quotes, uses))

    @overload
    def trajectory(
        self, word: list[Any], similar_to: Any = (), *, axis: Any = None, topn: int = 10
    ) -> Trajectories: ...
    @overload
    def trajectory(
        self, word: Hashable, similar_to: Any = (), *, axis: Any = None, topn: int = 10
    ) -> Trajectory: ...
    def trajectory(self, word: Any, similar_to: Any = (), *, axis: Any = None, topn: int = 10) -> Any:
        """Follow a word, or each of a list of words, through `groups`, with 95% intervals over clusters.

        `similar_to` lists words to measure it against. `axis` has two poles, each a word or a list of words.
        """
        targets = {other: self._direction(other) for other in self._vocabulary.as_list(similar_to)}
        if axis is not None:
            start, end = (
                unit(np.sum(list(map(self._direction, pole)), axis=0)) for pole in self._poles(axis)
            )
            axis = end - start
        if self._vocabulary.is_one_word(word):
            return self._trajectory(word, targets, axis, topn)
        return Trajectories(self._trajectory(each, targets, axis, topn) for each in word)

    @cached_property
    def first(self) -> KeyedVectors:
        """Each word as the first period uses it, in the space of the pooled model."""
        return self._keyed_vectors(0)

    @cached_property
    def second(self) -> KeyedVectors:
        """Each word as the last period uses it, in the same space."""
        return self._keyed_vectors(-1)

    # Files

    def to_html(
        self,
        path: FilePath,
        words: Iterable[Any] = (),
        *,
        similar_to: Iterable[Any] = (),
        axis: Sequence[Any] | None = None,
        cite: Iterable[str] = (),
        progress: bool = False,
    ) -> None:
        """Write a web page with the figures and the evidence, as one file that needs no network.

        Parameters
        ----------
        words : list
            Words or phrases whose evidence the page must have. It opens on the first.
        similar_to, axis
            As for `trajectory`. Each of `words` is measured against `similar_to`.
        cite : list of str
            Columns to show with the quotations. Others may be private, so beside these the page shows only
            those that were given as `by` and `cluster`.
        progress : bool
            Show a progress bar.
        """
        from gensim_pmivec.comparison._page import write_comparison

        vocabulary = self._vocabulary
        words = list(map(vocabulary.normalized, vocabulary.as_list(words)))
        similar_to = vocabulary.as_list(similar_to)
        poles = None if axis is None else self._poles(axis)
        cite = [cite] if isinstance(cite, str) else list(cite)
        write_comparison(self, vocabulary, path, words, similar_to, poles, cite, progress)

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each word, with its change and its keyness. Spreadsheets show the words as text."""
        rows = {row["word"]: row for row in self.records()}
        for word, first, second, ratio, g2, q_value in self._keyness:
            row = rows.setdefault(word, {"word": word, "first_count": first, "second_count": second})
            row |= {"log_ratio": ratio, "g2": g2, "frequency_q_value": q_value}
        write_csv(path, list(rows.values()))

    def save(self, path: FilePath) -> None:
        """Save the result, with the whole text, as one file."""
        write_result(path, Saved(self._study, self._space, self._repeats, self.settings, self._changes))

    @classmethod
    def load(cls, path: FilePath) -> "CorpusComparison":
        """Open a saved result. This unpickles, so use it only on files that you trust."""
        return cls(*read_result(path))

    # Measuring one word

    def _q_values(self, p_values: np.ndarray) -> np.ndarray:
        return np.full(len(p_values), np.nan) if self.untested else q_values(p_values)

    def _tabulated(
        self, words: list[Any], counts: np.ndarray, changes: Changes, q: np.ndarray
    ) -> dict[Any, tuple[WordChange, Interval]]:
        rows = map(WordChange, words, *(each.tolist() for each in (counts[0], counts[-1], changes.scores, q)))
        limits = np.where(bool(self.untested), np.nan, [changes.lows, changes.highs]).T.tolist()
        return {row.word: (row, Interval(row.change, *each)) for row, each in zip(rows, limits, strict=True)}

    def _result(self, word: Any) -> tuple[WordChange, Interval]:
        key = word if word in self._results else self._vocabulary.normalized(word)
        if key in self._results:
            return self._results[key]
        changes = self._analysis.changes([self._compared_ids(word)])
        q = self._q_values(np.append(self._changes.p_values, changes.p_values))[-1:]
        counts = self._vocabulary.counts_in_periods(word)
        return self._tabulated([word], counts[:, None], changes, q)[word]

    def _trajectory(self, word: Any, targets: dict[Any, np.ndarray], axis: Any, topn: int) -> Trajectory:
        study = self._study
        ids = self._vocabulary.known_ids(word)
        embedding = self._embedding(ids)
        counts = self.counts(word)
        has_changed = study.is_timeline and word in self and self.row(word).q_value <= SIGNIFICANT
        change_point = embedding.change_point() if has_changed else None
        return Trajectory(
            word,
            list(self.groups),
            counts,
            (1e6 * np.array(counts) / np.diff(study.extents(study.group))[:, 0]).tolist(),
            {other: embedding.along(direction) for other, direction in targets.items()},
            None if axis is None else embedding.along(axis),
            self._nearest(ids, embedding.means(), study.period_of_group, topn),
            None if change_point is None else self.groups[change_point],
        )

    def _embedding(self, ids: list[int]) -> Embedding:
        return self._space.embed(self._concordance, self._concordance.original(ids), self._study.group)

    def _vectors_in_periods(self, ids: list[int]) -> np.ndarray:
        return self._space.embed(self._concordance, self._concordance.sample(ids), self._study.period).means()

    def _direction(self, word: Any) -> np.ndarray:
        """Return a word's unit vector: the model's own, or else one that is inferred from all its uses."""
        ids = self._vocabulary.known_ids(word)
        row = self._space.rows_of(ids[0])
        if len(ids) == 1 and row >= 0:
            return self._space.directions[row]
        embedding = self._embedding(ids)
        return unit(embedding.weights @ embedding.vectors)

    def _poles(self, axis: Any) -> list[list[Any]]:
        """Return the words of each pole of an axis."""
        is_sequence = isinstance(axis, Iterable) and not isinstance(axis, str | bytes)
        poles = list(map(self._vocabulary.as_list, axis)) if is_sequence else []
        if len(poles) != 2:
            raise InputError(f"an axis has two poles, such as ('war', 'peace'), not {axis!r:.60}")
        if not all(poles):
            raise InputError("each pole of an axis needs a word")
        return poles

    def _nearest(self, ids: list[int], vectors: np.ndarray, periods: Any, topn: int) -> list[Neighbours]:
        allowed = self._may_be_neighbour[periods] & ~np.isin(self._space.ids, ids)
        found = self._space.nearest(vectors, allowed, _checked(topn))
        return [[(self._words[id], cosine) for id, cosine in each] for each in found]

    @cached_property
    def _may_be_neighbour(self) -> np.ndarray:
        return self._vocabulary.is_common[:, self._space.ids]

    def _keyed_vectors(self, period: int) -> KeyedVectors:
        ids = self._space.ids[self._vocabulary.is_testable[period, self._space.ids]]
        result = KeyedVectors(self._space.word.shape[1])
        rows = [self._vectors_in_periods([id])[period] for id in ids]
        result.add_vectors([self._words[id] for id in ids], np.reshape(rows, (-1, result.vector_size)))
        adapt_to_keys(result).expandos["count"] = self._study.counts[period, ids]
        set_recipe(result, self._study.text.recipe)
        return result

    def _compared_ids(self, word: Any) -> list[int]:
        if word not in self:
            raise UnknownWordError(f"{word!r} is not compared: {self._vocabulary.why_not_compared(word)}")
        return self._vocabulary.ids_of(word)


def _checked(topn: int) -> int:
    check_number("topn", topn, 0, whole=True)
    return int(topn)


def _top(rows: list[Any], topn: int, max_q: float) -> list[Any]:
    check_number("max_q", max_q, 0, 1)
    return [row for row in rows if max_q == 1 or row.q_value <= max_q][: _checked(topn)]


def _why_untested(periods: list[str], clusters: list[int], unit: str) -> str | None:
    if min(clusters) >= hp.LEAST_CLUSTERS:
        return None
    return (
        f"there are no q-values, since {periods[int(np.argmin(clusters))]} has {min(clusters)} independent "
        f"clusters (by {unit}), and it takes {hp.LEAST_CLUSTERS} to tell their habits from the group's"
    )
