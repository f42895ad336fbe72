"""The settings that a model may have."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

from gensim.models import Word2Vec

from gensim_pmivec._objective import PAIR_ENERGY
from gensim_pmivec._training import _kernel
from gensim_pmivec._weights import require_weights

MAX_WORKERS = 1024
MAX_RATE = 1e9

WHOLE_NUMBERS = {
    "vector_size": (2, _kernel.MAX_VECTOR_SIZE),
    "window": (1, _kernel.MAX_WINDOW),
    "negative": (1, _kernel.MAX_NEGATIVE),
    "shared_negatives": (2, _kernel.MAX_SHARED_NEGATIVES),
    "workers": (1, MAX_WORKERS),
    "epochs": (1, 10**9),
    "batch_words": (1, 10**18),
    "max_vocab_size": (0, 10**18),
    "max_final_vocab": (0, 10**18),
}
NUMBERS = {
    "alpha": (0, MAX_RATE),
    "min_alpha": (0, MAX_RATE),
    "pair_weight": (0, 1000),
    "init_angle": (0.01, 180),
    "ns_exponent": (-10, 10),
    "sample": (0, 10**18),
    "min_count": (0, 10**18),
}


def check_number(name: str, value: Any, least: float, most: float, *, whole: bool = False) -> None:
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not least <= float(value) <= most or (whole and float(value) % 1):
        kind = "a whole number" if whole else "a number"
        raise ValueError(f"{name} must be {kind} from {least:,} to {most:,.0f}, not {value!r}")


def check_settings(settings: dict[str, Any]) -> None:
    """Check the constructor's arguments, or a model's attributes, which have the same names."""
    if not settings["sg"]:
        raise ValueError("remove sg=0: PMIVec has no CBOW form")
    if settings["hs"]:
        raise ValueError("remove hs=1: PMIVec trains with noise words, not hierarchical softmax")
    if settings["negative"] == 0:
        raise ValueError("remove negative=0: PMIVec trains with noise words, and needs at least one")
    if settings["objective"] not in list(PAIR_ENERGY):
        raise ValueError(f"objective must be 'calibrated' or 'paper', not {settings['objective']!r}")
    # gensim takes None for "no subsampling" and "no limit".
    settings = settings | {
        name: settings[name] or 0 for name in ("sample", "max_vocab_size", "max_final_vocab")
    }
    for name, limits in (WHOLE_NUMBERS | NUMBERS).items():
        check_number(name, settings[name], *limits, whole=name in WHOLE_NUMBERS)


def check_run(
    model: Word2Vec, changes: dict[str, Any], total_examples: Any, total_words: Any, queue_factor: Any
) -> None:
    """Check the arguments of `train`, before they change the model."""
    if total_examples is None and total_words is None:
        raise ValueError(
            "train needs total_examples or total_words: usually total_examples=model.corpus_count"
        )
    if changes["epochs"] is None:
        raise ValueError("train needs a number of epochs: usually epochs=model.epochs")
    require_weights(model)
    check_settings(vars(model) | changes)
    check_number("total_examples", total_examples or 0, 0, 10**18)
    check_number("total_words", total_words or 0, 0, 10**18)
    check_number("queue_factor", queue_factor, 0, 10_000)


def checked_callbacks(callbacks: Iterable[Any] | None) -> list[Any]:
    """A missing method would otherwise come to light only after the work is done."""
    result = list(callbacks or ())
    for callback in result:
        methods = ["on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"]
        if isinstance(callback, type) or not all(hasattr(callback, method) for method in methods):
            raise TypeError(f"a callback must be an instance of a CallbackAny2Vec, not {callback!r}")
    return result
