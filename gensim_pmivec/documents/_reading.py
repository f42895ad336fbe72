"""Whole documents as lists of words, from strings, lists, columns or any corpus."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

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
from gensim_pmivec.errors import InputTypeError

# From a string to its words. None is the built-in tokenizer.
Tokenizer = Callable[[str], Iterable[Any]] | None


class Documents(Corpus):
    """One list of words for each document, even an empty or a missing one, so that rows stay in step."""

    passes = Passes.ONCE

    def __init__(self, given: Any, tokenizer: Tokenizer) -> None:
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
        is_plain = isinstance(self._corpus, IterableCorpus) and not self._corpus.paths
        for number, document in enumerate(self._given if is_plain else self._corpus):
            yield document if type(document) in (str, list) else _checked(number, from_arrow(document))

    def _split(self, texts: Iterator[str]) -> Iterator[list[Any]]:
        if self.tokenizer is None:
            for block in _blocks(texts):
                yield from Recipe().split(block)
            return
        for text in texts:
            words = self.tokenizer(text)
            if isinstance(words, str) or not isinstance(words, Iterable):
                raise InputTypeError(f"the tokenizer must return a list of words, not {words!r:.60}")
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
        for word in (word for word in words if word not in self._known) if self._checks_left > 0 else ():
            self._checks_left -= 1
            if any(part in self._known for part in built_in_words(word)):
                warn(
                    f"{word!r:.60} is left out as unknown: the encoder was fitted to lists of words, so it "
                    "splits strings at white space only. Pass lists of words, or fit it with tokenizer="
                )
                self._checks_left = 0
            if not self._checks_left:
                break
        return words


def _checked(number: int, document: Any) -> Any:
    """Return a document's string or words. A missing cell has no words."""
    if is_missing(document):
        return []
    if hasattr(document, "tags") and hasattr(document, "words"):
        raise InputTypeError(f"document {number} has tags: pass its words, or use PMIDoc2Vec")
    if isinstance(document, bytes | bytearray | Mapping) or not hasattr(document, "__len__"):
        raise InputTypeError(f"document {number} is {document!r:.60}, not a string or a list of words")
    return document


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
