"""From a model to the arrays and numbers that the native routine takes."""

from typing import Any

import numpy as np
from gensim.models import Word2Vec

from gensim_pmivec import _arguments, _objective, _vocabulary, _weights
from gensim_pmivec._training import rates
from gensim_pmivec._training._kernel import Kernel, alias_table
from gensim_pmivec._training.instruction_sets import get_instruction_set


def kernel_for(model: Word2Vec, *, learn: bool) -> Kernel:
    """Everything is checked afresh, since users and their callbacks may change any attribute."""
    _arguments.check_settings(vars(model))
    _weights.make_trainable(model)
    return Kernel(
        context=model.wv.vectors,
        word=model.syn1neg,
        normalisers=model._normalisers,
        build=get_instruction_set(),
        learn=learn,
        **fixed_inputs(model),
    )


def fixed_inputs(model: Word2Vec) -> dict[str, Any]:
    """The kernel's arguments that depend neither on the weights nor on the machine."""
    terms = np.empty((len(model.wv), 4), np.float32)
    terms[:, 0] = _objective.offsets(model)
    terms[:, 1:] = rates.word_rates(_vocabulary.kept_counts(model), model.objective, model.shared_negatives)
    terms[:, 1] *= _weights.locks(model)
    return {
        "terms": terms,
        "noise": alias_table(_vocabulary.noise_shares(model)),
        "keep": _vocabulary.keep_thresholds(model),
        "window": int(model.window),
        "shrink_windows": model.shrink_windows,
        "negative": int(model.negative),
        "shared_negatives": int(model.shared_negatives),
        "pair_weight": model.pair_weight,
        "pair_energy": _objective.PAIR_ENERGY[model.objective],
    }
