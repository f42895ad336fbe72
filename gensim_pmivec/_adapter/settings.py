"""Settings from gensim's arguments and attributes, which have the same names."""

import inspect
from collections.abc import Mapping
from typing import Any

from gensim.models import Word2Vec

from gensim_pmivec._core import from_skip_gram
from gensim_pmivec._core.settings import SETTINGS, Settings
from gensim_pmivec._warning import warn

GENSIMS_ARGUMENTS = list(inspect.signature(Word2Vec).parameters)


def as_skip_gram(arguments: dict[str, Any]) -> dict[str, Any]:
    """Libraries pass sg=0 and hs=1 for their users, who cannot remove them. So these only get a warning."""
    ignored = {
        name: value for name, value in [("sg", 1), ("hs", 0)] if bool(arguments.get(name, value)) != value
    }
    if "hs" in ignored and arguments.get("negative") == 0:
        ignored["negative"] = Settings.negative
    if ignored:
        given = " and ".join(f"{name}={arguments[name]}" for name in ignored)
        warn(f"PMIVec ignores {given}: it has no CBOW or hierarchical softmax, and trains as usual")
    return arguments | ignored


def checked_settings(values: Mapping[str, Any]) -> Settings:
    if values["negative"] == 0:
        raise ValueError("remove negative=0: PMIVec trains with noise words, and needs at least one")
    return Settings.checked(values)


def has_automatic_sample(model: Word2Vec) -> bool:
    """A model's `sample` is automatic for as long as it is the one that was chosen for it."""
    return model.sample == "auto" or (
        model._chosen_sample is not None and model.sample == model._chosen_sample
    )


def taken_over(source: Word2Vec, changes: dict[str, Any]) -> dict[str, Any]:
    """The arguments of a model that starts from a skip-gram model."""
    if not isinstance(source, Word2Vec) or hasattr(source, "objective"):
        raise TypeError(f"from_word2vec takes a Word2Vec model, not a {type(source).__name__}")
    if not source.sg or not source.negative:
        raise ValueError(
            "from_word2vec takes a skip-gram model with negative sampling: sg=1 and negative > 0"
        )
    if not getattr(source, "syn1neg", source.wv.vectors[:0]).any():
        raise ValueError("from_word2vec takes a trained model, with its output weights (syn1neg)")
    if changes.keys() & {"sentences", "corpus_file", "vector_size"}:
        raise TypeError("from_word2vec keeps the model's vector_size and takes no corpus: call train next")
    names = (SETTINGS.keys() & GENSIMS_ARGUMENTS | {"null_word", "sorted_vocab"}) - {"min_alpha"}
    return {name: getattr(source, name) for name in names} | {"alpha": from_skip_gram.ALPHA} | changes
