"""Pretrained BERT as an encoder of words and sentences."""

from functools import cache
from typing import Any

import numpy as np

_NAME = "google-bert/bert-base-uncased"
_BATCH = 64


@cache
def _load() -> tuple[Any, Any]:
    try:
        import torch  # noqa: F401 (transformers imports without it, and fails later)
        from transformers import AutoModel, AutoTokenizer
    except ImportError as error:
        raise ImportError("run `pip install torch transformers`, or leave bert out of --models") from error
    return AutoTokenizer.from_pretrained(_NAME), AutoModel.from_pretrained(_NAME)


def encode(texts: list[str]) -> np.ndarray:
    """Return the mean of the last layer over each text's word pieces."""
    tokenizer, model = _load()
    model.requires_grad_(False)
    # Texts of like length share a batch, so that little time goes on padding.
    order = np.argsort([len(ids) for ids in tokenizer(texts, truncation=True)["input_ids"]], kind="stable")
    vectors = np.empty((len(texts), model.config.hidden_size), dtype=np.float32)
    for start in range(0, len(texts), _BATCH):
        places = order[start : start + _BATCH]
        batch = tokenizer(
            [texts[place] for place in places],
            padding=True,
            truncation=True,
            return_special_tokens_mask=True,
            return_tensors="pt",
        )
        is_piece = 1 - batch.pop("special_tokens_mask")[..., None]
        states = model(**batch).last_hidden_state
        vectors[places] = ((states * is_piece).sum(1) / is_piece.sum(1).clamp(min=1)).numpy()
    return vectors
