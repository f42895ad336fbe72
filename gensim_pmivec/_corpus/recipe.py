"""How raw text becomes a model's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gensim.models.phrases import FrozenPhrases

from gensim_pmivec._corpus.tokenizer import built_in_words, lower_case, separate_words
from gensim_pmivec.errors import InputTypeError

# The attribute of `wv` that holds a recipe, as plain values, so that the vectors open without this package.
ATTRIBUTE = "pmivec_recipe"


@dataclass(frozen=True)
class Recipe:
    """How raw text becomes a model's words. A model keeps the recipe of its corpus, as `model.recipe`.

    Parameters
    ----------
    tokenized : bool
        The text is split at white space only. Otherwise it gets `RawText`'s lower-cased words.
    paragraphs : bool
        In files, a sentence ends at a blank line, and not at every line's end.
    phrases : tuple of FrozenPhrases
        These then join words, each in turn.

    Examples
    --------
    >>> Recipe().words("Don't re-use")
    ["don't", 're', 'use']
    """

    tokenized: bool = False
    paragraphs: bool = False
    phrases: tuple[FrozenPhrases, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.phrases, tuple) or not all(isinstance(p, FrozenPhrases) for p in self.phrases):
            raise InputTypeError(
                f"phrases must be a tuple, such as (phrases.freeze(),), not {self.phrases!r:.60}"
            )

    def words(self, text: str) -> list[str]:
        """The words of one sentence."""
        return self.joined(text.split() if self.tokenized else built_in_words(text))

    def split(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """The words of each text, without phrases. Many short texts are quicker together."""
        lines = "\n".join(text.replace("\n", " ") for text in texts)
        return map(str.split, (lines if self.tokenized else lower_case(separate_words(lines))).split("\n"))

    def joined(self, words: list[str]) -> list[str]:
        """The words, with the phrases among them joined."""
        for phrases in self.phrases if len(words) else ():
            words = phrases[list(words)]
        return words


def recipe_of(vectors: Any) -> Recipe | None:
    values = getattr(vectors, ATTRIBUTE, None)
    return Recipe(**values) if values else None


def set_recipe(vectors: Any, recipe: Recipe | None) -> None:
    if not isinstance(recipe, Recipe | None):
        raise InputTypeError(f"a recipe must be a Recipe or None, not {recipe!r:.60}")
    setattr(vectors, ATTRIBUTE, recipe and dict(vars(recipe)))
