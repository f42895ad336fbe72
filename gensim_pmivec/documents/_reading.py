"""Whole documents as lists of words, from strings, lists, columns or any corpus."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._corpus.corpus import Corpus, Passes, WordIds
from gensim_pmivec._corpus.iterables import IterableCorpus, from_arrow, is_missing
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.recipe import Recipe, recipe_of
from gensim_pmivec._corpus.sources import as_corpus
from gensim_pmivec._corpus.tokenizer import built_in_words
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.tables import is_frame
from gensim_pmivec._io.text_files import BLOCK_CHARACTERS
from gensim_pmivec._warning import warn
from gensim_pmivec.errors import InputError, InputTypeError

# From a string to its words. None is the built-in tokenizer.
Tokenizer = Callable[[str], Iterable[Any]] | None


class Documents(Corpus):
    """One list of words for each document, even an empty or a missing one, so that rows stay in step.

    `known` is the vocabulary, once there is one.
    """

    passes = Passes.ONCE

    def __init__(self, given: Any, tokenizer: Tokenizer, known: Collection[Any] | None = None) -> None:
        if isinstance(given, str | bytes | os.PathLike):
            raise InputTypeError(
                f"expected several documents, not {redact_url(repr(given)):.60}: "
                "put a text in a list, and a file's name in RawText"
            )
        if isinstance(given, Mapping):
            raise InputTypeError("expected documents, not a dict of them: pass its values()")
        if is_frame(given):
            raise InputTypeError('the documents are a table: pass its column, as in frame["text"]')
        if not isinstance(given, Iterable):
            raise InputTypeError(f"expected strings, lists of words or a corpus, not {given!r:.60}")
        if not (tokenizer is None or callable(tokenizer)):
            raise InputTypeError(f"tokenizer must be a function from a string to words, not {tokenizer!r}")
        self._given = given
        self._known = known
        self._corpus = as_corpus(given, strict=True)
        self.tokenizer = tokenizer
        self._has_strings = False
        if isinstance(self._corpus, RawText):
            self.tokenizer = self._corpus.tokenizer or tokenizer

    def recipe_for(self, words: list[Any]) -> Recipe | None:
        """Say, after the pass, how further strings become such words. None means that it is unknown."""
        if self.tokenizer is not None:
            return Recipe(tokenized=True) if self.tokenizer is str.split else None
        if self._has_strings:
            return Recipe()
        if self._corpus.recipe and self._corpus.recipe.phrases:
            return self._corpus.recipe
        are_strings = all(isinstance(word, str) for word in words)
        return Recipe() if are_strings and built_in_words("\n".join(words)) == words else None

    def __iter__(self) -> Iterator[Any]:
        for is_text, run in groupby(self._contents(), lambda content: isinstance(content, str)):
            self._has_strings |= is_text
            yield from (self._split if is_text else iter)(run)

    def _contents(self) -> Iterator[Any]:
        if isinstance(self._corpus, RawText):
            yield from (record.content for _, record in self._corpus.texts())
            return
        if not isinstance(self._corpus, IterableCorpus) or self._corpus.paths:
            yield from self._corpus
            return
        table = _TableOfTexts(self._known)
        for number, given in enumerate(self._given):
            document = given if isinstance(given, str) else _checked(number, given)
            table.add(document)
            yield document
        table.refuse()

    def _split(self, texts: Iterator[str]) -> Iterator[list[Any]]:
        if self.tokenizer is None:
            for block in _blocks(texts):
                yield from Recipe().split(block)
            return
        for text in texts:
            words = self.tokenizer(text)
            if isinstance(words, str) or not isinstance(words, Iterable):
                raise InputError(f"the tokenizer must return a list of words, not {words!r:.60}")
            yield list(words)


def tokenizer_of(table: KeyedVectors) -> Tokenizer:
    """Return what splits strings into a table's words, for one pass."""
    recipe = recipe_of(table)
    if recipe is None:
        return _WhiteSpace(table.key_to_index)
    if recipe.phrases:
        return recipe.words
    return str.split if recipe.tokenized else None


class _WhiteSpace:
    """Splits strings for words of unknown origin, and warns if the first strings need more than that."""

    def __init__(self, known: WordIds) -> None:
        self._known = known
        self._checks_left = 100

    def __call__(self, text: str) -> list[str]:
        words = text.split()
        unknown = (word for word in words if word not in self._known)
        for word in islice(unknown, self._checks_left):
            self._checks_left -= 1
            if any(part in self._known for part in built_in_words(word)):
                warn(
                    f"{word!r:.60} is left out as unknown: the encoder was fitted to lists of words, so it "
                    "splits strings at white space only. Pass lists of words, or fit it with tokenizer="
                )
                self._checks_left = 0
                break
        return words


def _checked(number: int, document: Any) -> str | list[Any]:
    """Return a document's string or words. A missing cell has no words."""
    if type(document) is not list:
        document = from_arrow(document)
        if isinstance(document, str):
            return document
        if is_missing(document):
            return []
        if hasattr(document, "tags") and hasattr(document, "words"):
            raise InputError(f"document {number} has tags: pass its words, or use PMIDoc2Vec")
        if isinstance(document, bytes | bytearray | Mapping) or not isinstance(document, Iterable):
            raise InputError(f"document {number} is {document!r:.60}, not a string or a list of words")
        document = list(document)
    first = document[0] if document else ""
    if isinstance(first, float | np.floating) and first % 1 > 0:
        raise InputError(f"document {number} is a vector: search takes those as one array, from np.stack")
    if not isinstance(first, Hashable):
        raise InputError(f"document {number} holds {first!r:.60}, where a word was expected")
    return document


class _TableOfTexts:
    """Tells rows of whole texts, such as [(id, text), (id, text)], from lists of words that hold spaces.

    A table's rows are all of one length, and it has a cell of several words. Before there is a vocabulary,
    that cell must be alone in its row, or longer than any name. After, its row must have no known word,
    and it must hold one, and be longer than any.
    """

    _LONGEST_NAME = 20
    _MOST_COLUMNS = 20

    def __init__(self, known: Collection[Any] | None) -> None:
        self._known = known
        self._widths: set[int] = set()
        self._longest = ""

    def add(self, row: Sequence[Any]) -> None:
        if row:
            self._widths.add(0 if isinstance(row, str) else len(row))
        may_be_row = isinstance(row, list) and len(self._widths) == 1 and len(row) <= self._MOST_COLUMNS
        if may_be_row and not any(cell in (self._known or ()) for cell in row):
            self._longest = max(self._longest, *row, "", key=_word_count)

    def refuse(self) -> None:
        words = _word_count(self._longest)
        if len(self._widths) != 1 or words < 2:
            return
        if self._known is None:
            is_text = self._widths == {1} or words > self._LONGEST_NAME
        else:
            parts = self._longest.split() + built_in_words(self._longest)
            has_known = any(part in self._known for part in parts)
            is_text = has_known and words > max(map(_word_count, self._known))
        if is_text:
            raise InputError(
                "the documents must be one column, [text, text], not rows of texts, [[text], [text]]: "
                f"a list is taken for a document's words, and {self._longest!r:.60} is not one"
            )


def _word_count(word: Any) -> int:
    return len(word.split()) if isinstance(word, str) else 0


def _blocks(texts: Iterator[str]) -> Iterator[list[str]]:
    """Group short texts, as the built-in tokenizer is quick only on many characters at once."""
    block: list[str] = []
    size = 0
    for text in texts:
        block.append(text)
        size += len(text) + 1
        if size >= BLOCK_CHARACTERS // 2:
            yield block
            block = []
            size = 0
    if block:
        yield block
