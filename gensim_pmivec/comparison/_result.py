"""What `compare` returns."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core.linalg import unit
from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.recipe import Recipe, set_recipe
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._keyed_vectors import adapt_to_keys
from gensim_pmivec.comparison import _evidence, _saving
from gensim_pmivec.comparison._change import Changes, changes
from gensim_pmivec.comparison._contexts import Contexts
from gensim_pmivec.comparison._evidence import Collocate, Quote
from gensim_pmivec.comparison._groups import LEAST_CLUSTERS
from gensim_pmivec.comparison._keyness import Keyness, keyness
from gensim_pmivec.comparison._stability import Interval
from gensim_pmivec.comparison._study import Study
from gensim_pmivec.comparison._testing import SIGNIFICANT, cells_of, q_values
from gensim_pmivec.comparison._trajectory import Embedded, Space, Trajectory, nearest_words
from gensim_pmivec.comparison._uses import Places, Uses
from gensim_pmivec.errors import InputError, UnknownWordError

Neighbours = list[tuple[Any, float]]


class WordChange(NamedTuple):
    """Of all words with a `q_value` up to 0.05, about 5% at most are expected to be there by chance."""

    word: Any
    first_count: int
    second_count: int
    change: float
    q_value: float


class CorpusComparison:
    """What `compare` returns. A word may also be a phrase, such as "human rights" or "self-determination".

    Every pair that it gives is for the first and the last of `eras`.

    Attributes
    ----------
    groups : list of str
        The corpora, categories or periods, in order.
    eras : list of str
        What the test compares: the groups, or if they are more than four periods, four runs of them.
    unit : str
        What counts as one witness: a column's name, "document" or "stretch of text".
    clusters : list of int
        The number of those in each era.
    columns : list of str
        Those of the table that quotations have as their metadata.
    untested : str or None
        Why all q-values and intervals are NaN, if they are.
    settings : dict
        Those that made the result, with the seed and the version.
    """

    def __init__(
        self, study: Study, space: Space, repeats: np.ndarray, settings: dict[str, Any], found: Any = None
    ) -> None:
        self._study, self._space, self._repeats, self.settings = study, space, repeats, settings
        self.groups, self.eras, self.unit = study.groups, study.eras, study.unit
        self.columns = list(dict.fromkeys(name for _, _, metadata in study.sources for name in metadata))
        self._uses, self._cells = Uses(study, repeats), cells_of(study.era, study.cluster)
        self._contexts = Contexts(space.word, space.ids, self._uses.fresh_counts)
        self._in_cells = self._uses.counts_in(self._cells.of_passage, len(self._cells.era))
        self._ids = {word: id for id, word in enumerate(study.text.words)}
        self._min_count = max(settings["min_count"], 1)
        spans = study.spans(study.era, len(study.eras))
        self.clusters = [len(np.unique(study.cluster[first:end])) for first, end in spans]
        self.untested = _too_few(self.eras, self.clusters, self.unit)
        is_compared = self._has_enough(self._uses.counts, self._uses.fresh_counts) & ~self._uses.is_numeral
        compared = space.ids[is_compared[space.ids]]
        if not len(compared):
            raise InputError("no word is left to compare, once repeated passages count only once")
        self._found = Changes(*found) if found else self._changes(compared[:, None])
        self._numbers = {study.text.words[id]: number for number, id in enumerate(compared)}
        columns = (
            *self._uses.counts[[0, -1]][:, compared],
            self._found.scores,
            self._q_values(self._found.p_values),
        )
        self._rows = list(map(WordChange, self._numbers, *(column.tolist() for column in columns)))

    def __contains__(self, word: Any) -> bool:
        return word in self._numbers or self._why_not_compared(word) is None

    def __repr__(self) -> str:
        return f"<CorpusComparison of {len(self._rows):,} words in {len(self.groups)} groups>"

    # Changes of use

    def table(self) -> list[WordChange]:
        """Every compared word, the most changed first. `pandas.DataFrame` takes it as it is."""
        return sorted(self._rows, key=lambda row: -row.change)

    def most_changed(self, topn: int = 20, *, min_count: int = 0, max_q: float = 1.0) -> list[WordChange]:
        """The top of `table`, among the words with `min_count` uses in each corpus and q up to `max_q`."""
        return _chosen(self.table(), topn, max_q, min_count)

    def row(self, word: Any) -> WordChange:
        """A word's row of `table`. A phrase gets the one that it would have there."""
        if word in self._numbers:
            return self._rows[self._numbers[word]]
        ids = self._compared_ids(word)
        if len(ids) == 1 and (key := self._study.text.words[ids[0]]) in self._numbers:
            return self.row(key)
        found, counts = self._changes([ids]), self._in_eras(self._uses.every(ids)).tolist()
        q_value = self._q_values(np.append(self._found.p_values, found.p_values))[-1]
        return WordChange(word, counts[0], counts[-1], float(found.scores[0]), float(q_value))

    def change(self, word: Any) -> float:
        """How far its contexts moved, beyond what chance gives. With no change it is about 0."""
        return self.row(word).change

    def interval(self, word: Any) -> Interval:
        """The change, with its 95% interval over clusters."""
        is_listed = word in self._numbers
        found, number = (
            (self._found, self._numbers[word])
            if is_listed
            else (self._changes([self._compared_ids(word)]), 0)
        )
        low, high = (np.nan, np.nan) if self.untested else (found.lows[number], found.highs[number])
        return Interval(float(found.scores[number]), float(low), float(high))

    def counts(self, word: Any) -> list[int]:
        """Its uses in each of `groups`."""
        ids = self._ids_of(word)
        groups = self._study.group[self._uses.every(ids).passages if ids else []]
        return np.bincount(groups, minlength=len(self.groups)).tolist()

    # Changes of frequency

    def keyness(self, topn: int | None = None, *, max_q: float = 1.0) -> list[Keyness]:
        """The words with `min_count` uses in any era, by how surely their frequency differs."""
        return _chosen(self._keyness, len(self._keyness) if topn is None else topn, max_q)

    def appeared(self, topn: int = 20, *, max_q: float = 1.0) -> list[Keyness]:
        """The top of `keyness`, among the words that the first era lacks and the last has."""
        return _chosen(
            [row for row in self._keyness if row.second_count and not row.first_count], topn, max_q
        )

    def vanished(self, topn: int = 20, *, max_q: float = 1.0) -> list[Keyness]:
        """The top of `keyness`, among the words that the first era has and the last lacks."""
        return _chosen(
            [row for row in self._keyness if row.first_count and not row.second_count], topn, max_q
        )

    @cached_property
    def _keyness(self) -> list[Keyness]:
        counts = self._uses.counts
        ids = np.flatnonzero((counts.max(axis=0) >= self._min_count) & ~self._uses.is_numeral)
        ratios, g2, p_values = keyness(ids, self._in_cells, self._cells)
        columns = *counts[[0, -1]][:, ids], ratios, g2, self._q_values(p_values)
        rows = list(
            map(Keyness, (self._study.text.words[id] for id in ids), *(each.tolist() for each in columns))
        )
        is_significant = columns[-1] <= SIGNIFICANT
        return [rows[number] for number in np.lexsort([-g2, ~is_significant])]

    # Evidence

    def neighbours(self, word: Any, topn: int = 10) -> tuple[Neighbours, Neighbours]:
        """The words that it is used most like in each era, with their cosines."""
        ids = self._compared_ids(word)
        embedded = self._space.embed(self._uses, self._uses.sample(ids), self._uses.era, len(self.eras))
        first, last = self._nearest(ids, embedded.means()[[0, -1]], [0, -1], topn)
        return first, last

    def collocates(self, word: Any, topn: int = 10) -> tuple[list[Collocate], list[Collocate]]:
        """The collocates that it lost, and those that it gained, the best supported first."""
        places = self._uses.fresh(self._uses.every(self._compared_ids(word)))
        return _evidence.collocates(self._uses, places, self._cells, _checked(topn))

    def examples(self, word: Any, topn: int = 3) -> tuple[list[list[Any]], list[list[Any]]]:
        """Uses from each era that show the difference, as lists of up to twelve words on each side."""
        first, *_, last = self._telling(self._compared_ids(word), topn)
        return _evidence.examples(self._study, first), _evidence.examples(self._study, last)

    def quotes(self, word: Any, topn: int = 3) -> list[list[Quote]]:
        """Such uses as they were written, with their sources: a list for each of `eras`, for any word."""
        return [_evidence.quotes(self._study, each) for each in self._telling(self._known_ids(word), topn)]

    def trajectory(
        self, word: Any, similar_to: Iterable[Any] = (), *, axis: Sequence[Any] | None = None, topn: int = 10
    ) -> Trajectory:
        """The word in each of `groups`, with 95% intervals over clusters.

        `similar_to` lists words to measure it against. `axis` has two poles, each a word or a list of words.
        """
        if axis is not None and (isinstance(axis, str) or len(axis) != 2):
            raise InputError(f"an axis has two poles, such as ('war', 'peace'), not {axis!r:.60}")
        ids, study, counts = self._known_ids(word), self._study, self.counts(word)
        others = [similar_to] if isinstance(similar_to, str) else list(similar_to)
        embedded, places = self._embedded(ids), None
        if axis is not None:
            poles = [
                unit(np.sum([*map(self._direction, each if isinstance(each, list) else [each])], axis=0))
                for each in axis
            ]
            places = embedded.along(poles[1] - poles[0])
        sizes = np.diff(study.text.bounds[study.spans(study.group, len(self.groups))])[:, 0]
        has_changed = study.are_periods and word in self and self.row(word).q_value <= SIGNIFICANT
        turn = embedded.greatest_change() if has_changed else None
        return Trajectory(
            word,
            list(self.groups),
            counts,
            (1e6 * np.array(counts) / sizes).tolist(),
            {other: embedded.along(self._direction(other)) for other in others},
            places,
            self._nearest(ids, embedded.means(), study.era_of_group, topn),
            None if turn is None else self.groups[turn],
        )

    @cached_property
    def first(self) -> KeyedVectors:
        """Each word as the first era uses it, in the space of the pooled model."""
        return self._vectors_of(0)

    @cached_property
    def second(self) -> KeyedVectors:
        """The same for the last era."""
        return self._vectors_of(len(self.eras) - 1)

    # Files

    def records(self, words: Iterable[Any] | None = None) -> list[dict[str, Any]]:
        """The rows of `table`, or of these words, with each interval's "low" and "high"."""
        rows = self.table() if words is None else map(self.row, words)
        return [
            row._asdict() | dict(zip(("low", "high"), self.interval(row.word)[1:], strict=True))
            for row in rows
        ]

    def to_csv(self, path: FilePath) -> None:
        """Write a row for each word, with its change and its keyness. Spreadsheets show the words as text."""
        rows = {row["word"]: row for row in self.records()}
        for word, first, second, ratio, g2, q_value in self._keyness:
            row = rows.setdefault(word, {"word": word, "first_count": first, "second_count": second})
            row |= {"log_ratio": ratio, "g2": g2, "frequency_q_value": q_value}
        _saving.write_csv(path, list(rows.values()))

    def save(self, path: FilePath) -> None:
        """Save the result, with the whole text, as one file."""
        _saving.save(path, self._study, self._space, self._repeats, self.settings, self._found)

    @classmethod
    def load(cls, path: FilePath) -> "CorpusComparison":
        """Open a saved result. This unpickles, so use it only on files that you trust."""
        return cls(*_saving.load(path))

    def _changes(self, phrases: Any) -> Changes:
        return changes(phrases, self._uses, self._contexts, self._cells, self._in_cells)

    def _q_values(self, p_values: np.ndarray) -> np.ndarray:
        return np.full(len(p_values), np.nan) if self.untested else q_values(p_values)

    def _embedded(self, ids: list[int]) -> Embedded:
        places = self._uses.fresh(self._uses.every(ids))
        return self._space.embed(self._uses, places, self._study.group, len(self.groups))

    def _direction(self, word: Any) -> np.ndarray:
        ids = self._known_ids(word)
        if len(ids) == 1 and (row := self._space.rows_of(np.array(ids))[0]) >= 0:
            return self._space.directions[row]
        embedded = self._embedded(ids)
        return unit(embedded.weights @ embedded.vectors)

    def _nearest(self, ids: list[int], vectors: np.ndarray, eras: Any, topn: int) -> list[Neighbours]:
        allowed = self._neighbourly[eras] & ~np.isin(self._space.ids, ids)
        return nearest_words(self._space, self._study.text.words, vectors, allowed, _checked(topn))

    @cached_property
    def _neighbourly(self) -> np.ndarray:
        """For each era, the pooled model's words that it has."""
        return ((self._uses.counts >= self._min_count) & ~self._uses.is_numeral)[:, self._space.ids]

    def _telling(self, ids: list[int], topn: int) -> list[Places]:
        places = self._uses.sample(ids)
        places = places if len(places.starts) else self._uses.every(ids)
        return _evidence.telling_uses(self._uses, self._contexts, places, self._cells, _checked(topn))

    def _vectors_of(self, era: int) -> KeyedVectors:
        uses, ids = self._uses, self._space.ids
        ids = ids[self._neighbourly[era] & (uses.fresh_counts[era, ids] > 0)]
        result = KeyedVectors(self._space.word.shape[1])
        rows = [
            self._space.embed(uses, uses.sample([id]), uses.era, len(self.eras)).means()[era] for id in ids
        ]
        result.add_vectors(
            [self._study.text.words[id] for id in ids], np.reshape(rows, (-1, result.vector_size))
        )
        adapt_to_keys(result).expandos["count"] = uses.counts[era, ids]
        set_recipe(result, self._study.text.recipe)
        return result

    def _ids_of(self, word: Any) -> list[int]:
        """The word as it is, or else split as the text was. It is empty if the text lacks a part."""
        readings = [[word]]
        if isinstance(word, str):
            recipe = self._study.text.recipe or Recipe(tokenized=True)
            readings += [recipe.words(word), Recipe(phrases=recipe.phrases).words(word)]
        for parts in readings:
            if parts and all(part in self._ids for part in parts):
                return [self._ids[part] for part in parts]
        return []

    def _known_ids(self, word: Any) -> list[int]:
        if not (ids := self._ids_of(word)) or (len(ids) > 1 and not len(self._uses.every(ids).starts)):
            raise UnknownWordError(f"the text does not have {word!r}")
        return ids

    def _compared_ids(self, word: Any) -> list[int]:
        if word not in self._numbers and (reason := self._why_not_compared(word)):
            raise UnknownWordError(f"{word!r} is not compared: {reason}")
        return self._ids_of(word)

    def _why_not_compared(self, word: Any) -> str | None:
        if not (ids := self._ids_of(word)):
            return "the text lacks it"
        counts = self._in_eras(places := self._uses.every(ids))
        if self._has_enough(counts, self._in_eras(self._uses.fresh(places))):
            is_left_out = len(ids) == 1 and self._space.rows_of(np.array(ids))[0] < 0
            return "the vocabulary leaves it out" if is_left_out else None
        lacks = [
            f"{name} has a count of {count}, under min_count={self._min_count}"
            if count
            else f"{name} lacks it"
            for name, count in zip(self.eras, counts, strict=True)
            if count < self._min_count
        ]
        return " and ".join(lacks[:4]) or "its uses are in passages that are repeated elsewhere"

    def _in_eras(self, places: Places) -> np.ndarray:
        return np.bincount(self._uses.era[places.passages], minlength=len(self.eras))

    def _has_enough(self, counts: np.ndarray, fresh_counts: np.ndarray) -> np.ndarray:
        return ((counts >= self._min_count) & (fresh_counts > 0)).sum(axis=0) > 1


def _checked(topn: int) -> int:
    check_number("topn", topn, 0, whole=True)
    return int(topn)


def _chosen(rows: list[Any], topn: int, max_q: float, min_count: int = 0) -> list[Any]:
    check_number("min_count", min_count, 0)
    check_number("max_q", max_q, 0, 1)
    kept = (row for row in rows if max_q == 1 or row.q_value <= max_q)
    return [row for row in kept if min(row.first_count, row.second_count) >= min_count][: _checked(topn)]


def _too_few(eras: list[str], clusters: list[int], unit: str) -> str | None:
    if min(clusters) >= LEAST_CLUSTERS:
        return None
    return (
        f"there are no q-values, since {eras[int(np.argmin(clusters))]} has {min(clusters)} independent "
        f"witnesses (by {unit}), and it takes {LEAST_CLUSTERS} to tell their habits from the group's"
    )
