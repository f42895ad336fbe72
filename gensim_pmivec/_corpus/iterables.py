"""Sentences that Python code gives."""

import copy
import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models.phrases import FrozenPhrases
from gensim.models.word2vec import LineSentence

from gensim_pmivec._core.run import UNCHECKED, Fingerprint
from gensim_pmivec._corpus.corpus import Corpus, Passes, Sentences, WordIds
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._io.paths import Url, naming_failure, redacted
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputTypeError

gensims_logger = logging.getLogger(LineSentence.__module__)


class IterableCorpus(Corpus):
    """Lists of words. With `strict`, a string or a dict in a list's place is an error, and not a warning."""

    _splitter: Recipe | None = None

    def __init__(self, sentences: Sentences, passes: Passes = Passes.FRESH, *, strict: bool = False) -> None:
        if strict and isinstance(sentences, Mapping):
            raise InputTypeError(
                "the sentences must be lists of words, not a dict of them: pass its values()"
            )
        self.sentences = sentences
        self.passes = passes
        self._strict = strict
        self._has_warned = False

    def splitting(self, recipe: Recipe) -> "IterableCorpus":
        """The same sentences, of which any string is raw text that `recipe` splits."""
        result = copy.copy(self)
        result._splitter = recipe  # noqa: SLF001
        return result

    def __iter__(self) -> Iterator[Any]:
        url = next((path for path in self.paths if isinstance(path, Url)), None)  # of one of gensim's readers
        with naming_failure("read", url) if url else nullcontext():
            for number, sentence in enumerate(self.sentences):
                if type(sentence) is list:
                    yield sentence
                    continue
                sentence = from_arrow(sentence)
                if isinstance(sentence, str) and self._splitter:
                    yield from filter(None, map(self._splitter.words, sentence.splitlines()))
                else:
                    yield self._checked(number, sentence)

    @property
    def is_container(self) -> bool:
        return type(self.sentences) in (list, tuple, np.ndarray)

    def fingerprint(self, rows: WordIds) -> Fingerprint:
        """A hash, unless an extra pass could change what the later ones give."""
        is_plain = self.passes is not Passes.FRESH or self.is_container
        return super().fingerprint(rows) if is_plain else UNCHECKED

    def _checked(self, number: int, sentence: Any) -> Any:
        if not hasattr(sentence, "__len__"):
            raise InputTypeError(f"sentence {number} of the corpus is {sentence!r:.60}, not a list of words")
        if isinstance(sentence, str | bytes | bytearray):
            mistake = "a string, whose letters would be the words: split it"
        elif isinstance(sentence, Mapping):
            mistake = "a dict, whose keys would be the words: split the field that holds its text"
        else:
            return sentence
        if self._strict:
            cure = ", or for sentence_vectors set model.recipe" if isinstance(sentence, str) else ""
            found = f"{redacted(repr(sentence)):.60} is {mistake}"
            raise InputTypeError(f"each sentence must be a list of words, and {found}{cure}")
        if len(sentence) and not self._has_warned:
            # gensim's words come first, since its users and its tests look for them in its log.
            advice = "Each 'sentences' item should be a list of words (usually unicode strings)."
            gensims_logger.warning("%s One is %s.", advice, mistake)
            warn(f"{advice} One is {mistake}.")
            self._has_warned = True
        return sentence


def from_arrow(value: Any) -> Any:
    """A cell of an Arrow column as Python has it, without nulls. Anything else is left as it is."""
    if not type(value).__module__.startswith("pyarrow"):
        return value
    plain = value.as_py() if hasattr(value, "as_py") else value.to_pylist()
    return [word for word in plain or () if word is not None] if isinstance(plain, list | None) else plain


def is_missing(cell: Any) -> bool:
    """Tell whether it is None, NaN or pandas' NA."""
    return cell is None or (isinstance(cell, float) and math.isnan(cell)) or type(cell).__name__ == "NAType"


class Phrased(Corpus):
    """Another corpus, with its phrases joined."""

    def __init__(self, source: Corpus, *phrases: FrozenPhrases) -> None:
        self._source, self._joiner = source, Recipe(phrases=phrases)
        self.passes, self.paths = source.passes, source.paths

    @property
    def recipe(self) -> Recipe | None:  # type: ignore[override]
        before = self._source.recipe
        return before and replace(before, phrases=before.phrases + self._joiner.phrases)

    @property
    def is_container(self) -> bool:
        return self._source.is_container

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._joiner.joined, self._source)

    def fingerprint(self, rows: WordIds) -> Fingerprint:
        is_plain = self.passes is not Passes.FRESH or self.is_container
        return super().fingerprint(rows) if is_plain else UNCHECKED
