"""From whatever a user gives as a corpus to a `Corpus`. Nothing is read here."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import narwhals
from gensim.interfaces import TransformedCorpus
from gensim.models.phrases import FrozenPhrases
from gensim.models.word2vec import (
    MAX_WORDS_IN_BATCH,
    BrownCorpus,
    LineSentence,
    PathLineSentences,
    Text8Corpus,
)

from gensim_pmivec._corpus.corpus import Corpus, Passes, Sentences
from gensim_pmivec._corpus.iterables import IterableCorpus, Phrased, from_arrow
from gensim_pmivec._corpus.line_files import LineFiles
from gensim_pmivec._corpus.raw import RawText
from gensim_pmivec._corpus.recipe import Recipe
from gensim_pmivec._io.paths import FilePath, normalize_path, redact_url
from gensim_pmivec._io.tables import is_frame
from gensim_pmivec._io.text_files import can_be_read_again
from gensim_pmivec.errors import InputTypeError


def as_corpus(sentences: Sentences | None, path: FilePath | None = None, *, strict: bool = False) -> Corpus:
    """The corpus of gensim's pair of arguments. `strict` is as for `IterableCorpus`."""
    if (sentences is None) == (path is None):
        raise InputTypeError("give the corpus either as an iterable of sentences or as corpus_file")
    if path is not None:
        if not isinstance(path, str | os.PathLike) or not can_be_read_again(path):
            # A TypeError is what gensim raises.
            raise InputTypeError(
                f"corpus_file must be the path or URL of a file, and there is no such file as "
                f"{redact_url(repr(path))}. For a folder or a pipe, use RawText"
            )
        return LineFiles([normalize_path(path)])
    if isinstance(sentences, str | bytes) or not isinstance(sentences, Iterable):
        raise InputTypeError(
            f"the corpus must be an iterable of lists of words, not {redact_url(repr(sentences)):.60}; "
            "a file's name goes in corpus_file="
        )
    # A user's subclass with an __iter__ of its own may give anything.
    if isinstance(sentences, Corpus) and type(sentences).__iter__.__module__.startswith("gensim_pmivec."):
        return sentences
    if is_frame(sentences):
        raise InputTypeError('the corpus is a table: name its column, as in RawText(frame, field="text")')
    texts = None if strict else _column_of_strings(sentences)
    if texts:
        corpus = IterableCorpus(texts, Passes.FIXED).splitting(Recipe())
        corpus.recipe = Recipe()
        return corpus
    return _of_gensim(sentences, strict) or IterableCorpus(sentences, _passes_of(sentences), strict=strict)


def _column_of_strings(given: Any) -> list[str] | None:
    """The cells that are not missing, if it is a column of raw text from pandas, polars or Arrow."""
    if not type(given).__module__.startswith(("pandas", "polars", "pyarrow")):
        return None
    column = narwhals.from_native(given, series_only=True, pass_through=True)
    if not isinstance(column, narwhals.Series):
        return None
    cells = column.drop_nulls()
    return cells.to_list() if len(cells) and isinstance(from_arrow(cells[0]), str) else None


def _of_gensim(given: Any, strict: bool) -> Corpus | None:
    """The corpus for one of gensim's readers of files, or frozen phrases on one. Its passes are alike."""
    kind = type(given)
    if kind is TransformedCorpus and type(given.obj) is FrozenPhrases:
        return Phrased(as_corpus(given.corpus, strict=strict), given.obj)
    attribute = {LineSentence: "source", Text8Corpus: "fname", BrownCorpus: "dirname"}.get(kind, "")
    names: list[Any] = given.input_files if kind is PathLineSentences else [getattr(given, attribute, None)]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        return None
    paths = [*map(normalize_path, names)]
    by_lines = kind in (LineSentence, PathLineSentences)
    if by_lines and given.limit is None and given.max_sentence_length == MAX_WORDS_IN_BATCH:
        return LineFiles(paths, cr_ends_line=False)
    corpus = IterableCorpus(given, Passes.FIXED)
    corpus.paths, corpus.recipe = paths, None if kind is BrownCorpus else LineFiles.recipe
    return corpus


def _passes_of(sentences: Any) -> Passes:
    """An iterator has one pass, unless its class has an __iter__ of its own, which may rewind it."""
    method = type(sentences).__iter__
    if isinstance(sentences, Iterator) and (method is Iterator.__iter__ or not hasattr(method, "__code__")):
        return Passes.ONCE
    if type(sentences) is TransformedCorpus and _passes_of(sentences.corpus) is Passes.ONCE:
        return Passes.ONCE
    return Passes.FIXED if type(sentences).__module__ == "pyarrow.lib" else Passes.FRESH


def by_recipe(source: Sentences | FilePath, recipe: Recipe | None) -> Corpus:
    """Text in the words of a model with this recipe. Lists of words are taken to be that already."""
    if isinstance(source, str | os.PathLike):
        source = RawText(source).following(recipe)
    corpus = as_corpus(source, strict=True)
    if recipe and isinstance(corpus, IterableCorpus) and not corpus.recipe:
        texts = _column_of_strings(corpus.sentences)
        return (IterableCorpus(texts, Passes.FIXED) if texts else corpus).splitting(recipe)
    return with_phrases(corpus, recipe)


def with_phrases(corpus: Corpus, recipe: Recipe | None) -> Corpus:
    """The corpus with the recipe's phrases joined, if it is known to have none yet."""
    lacks_phrases = recipe and recipe.phrases and corpus.recipe and not corpus.recipe.phrases
    return Phrased(corpus, *recipe.phrases) if recipe and lacks_phrases else corpus


def require_rereading(corpus: Corpus, why: str) -> None:
    if corpus.passes is Passes.ONCE:
        raise InputTypeError(
            f"this corpus can be read only once, which is too little {why}: "
            "pass a list, or an object whose __iter__ starts afresh"
        )
