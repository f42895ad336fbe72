"""`pmivec info`, and the facts that the other commands also give about a model."""

from typing import Any

import click
import numpy as np

from gensim_pmivec._cli.models import load_model, model_argument
from gensim_pmivec._cli.settings import COMMAND_SETTINGS
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._gensim.state import text_size
from gensim_pmivec._gensim.training import latest_run
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec.model import PMIVec


@click.command(short_help="Show a model's size, settings and loss.")
@model_argument
@json_option
def info(model_path: str, as_json: bool) -> None:
    """Show a model's size, settings and loss. MODEL may be a checkpoint."""
    facts = describe(load_model(model_path))
    text = f"{columns(overview(facts))}\n\n{columns(setting_rows(facts))}"
    show({"model": redact_url(model_path), **facts}, text, as_json)


def describe(model: PMIVec) -> dict[str, Any]:
    phrases = model.recipe.phrases if model.recipe else ()
    held_out: list[float] = next(iter(latest_run(model).early_stopping.values()), [])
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
        # A setting may have been given as a NumPy number, which JSON cannot hold.
        "settings": {name: np.asarray(getattr(model, name)).item() for name in COMMAND_SETTINGS},
    }


def overview(facts: dict[str, Any]) -> list[tuple[str, str]]:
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
