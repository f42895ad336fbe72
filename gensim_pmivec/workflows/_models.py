"""Opening a model that a user names, and describing one."""

from typing import Any

import numpy as np

from gensim_pmivec._core.settings import SETTINGS
from gensim_pmivec._gensim.state import text_size
from gensim_pmivec._gensim.training import latest_run
from gensim_pmivec._io.paths import FilePath, redact_url
from gensim_pmivec._io.vector_files import check_pickle_name
from gensim_pmivec.documents._folder import is_encoder
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.model import PMIVec

COMMAND_SETTINGS = {name: setting for name, setting in SETTINGS.items() if not setting.python_only}


def load_model(path: FilePath) -> PMIVec:
    """Open a model that has vectors. A file that holds anything else is an `InputError`."""
    refuse_encoder(path)
    check_pickle_name(path)
    model = PMIVec.load(path)
    if not len(model.wv.vectors):
        raise InputError(f"the model {redact_url(path)} has no vectors: it was saved before it had any")
    return model


def refuse_encoder(path: FilePath) -> None:
    if is_encoder(path):
        raise InputError(
            f"{path} is an encoder of documents, for encode, search and evaluate-search. "
            "This needs a word model, which train makes"
        )


def describe(model: PMIVec) -> dict[str, Any]:
    """Return a model's size, losses and settings, as plain values that JSON can hold."""
    if not isinstance(model, PMIVec):
        raise InputTypeError(f"describe takes a PMIVec model, not {model!r:.60}")
    phrases = model.recipe.phrases if model.recipe else ()
    run = latest_run(model)
    held_out: list[float] = next(iter(run.early_stopping.values()), [])
    words, sentences = text_size(model)
    # A model that was given its counts, or was updated by release 0.1, knows its text only by those counts.
    in_vocabulary = int(np.sum(model.wv.expandos.get("count", 0))) - bool(model.null_word)
    return {
        "vocabulary": len(model.wv),
        "phrases": len({key for each in phrases for key in each.phrasegrams} & model.wv.key_to_index.keys()),
        "corpus_words": max(words, in_vocabulary),
        "corpus_sentences": sentences if words >= in_vocabulary else 0,
        "loss_history": [float(loss) for loss in model.loss_history],
        "held_out_losses": [float(loss) for loss in held_out],
        "stopped_early": bool(held_out and run.epochs < model.epochs),
        # A setting may have been given as a NumPy number.
        "settings": {name: np.asarray(getattr(model, name)).item() for name in COMMAND_SETTINGS},
    }


def overview_rows(facts: dict[str, Any]) -> list[tuple[str, str]]:
    """Word the result of `describe` for a reader."""
    done, planned = len(facts["loss_history"]), facts["settings"]["epochs"]
    phrases = f", of which {facts['phrases']:,} are phrases" if facts["phrases"] else ""
    words, sentences = f"{facts['corpus_words']:,} words", facts["corpus_sentences"]
    rows = [
        ("text", f"{words} in {sentences:,} sentences" if sentences else f"at least {words}"),
        ("vocabulary", f"{facts['vocabulary']:,} words{phrases}"),
        ("dimensions", f"{facts['settings']['vector_size']:,}"),
        ("epochs", f"{done} of {planned}" if done < planned else str(done)),
    ]
    for name, losses in [("loss", facts["loss_history"]), ("held-out loss", facts["held_out_losses"])]:
        if losses:
            rows.append((name, f"{losses[0]:.4f} to {losses[-1]:.4f}" if losses[1:] else f"{losses[0]:.4f}"))
    return rows


def setting_rows(facts: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in facts["settings"].items() if value is not None]
