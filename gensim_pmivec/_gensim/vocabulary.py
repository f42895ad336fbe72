"""gensim's steps from a corpus to a vocabulary, on whole arrays. Its own loops would keep cores waiting."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_pmivec._core.rare_counts import RareCounts
from gensim_pmivec._core.vocabulary import ALWAYS_KEPT, TrimRule, keep_thresholds, trim
from gensim_pmivec._corpus.checks import check_key_types, warn_if_unsegmented
from gensim_pmivec._corpus.corpus import Corpus
from gensim_pmivec._corpus.recipe import recipe_of, set_recipe
from gensim_pmivec._gensim.state import Model, follow_vocabulary, set_subsampling
from gensim_pmivec._keyed_vectors import adapt_to_keys
from gensim_pmivec.errors import ModelError


def count_text(model: Model, corpus: Corpus, progress_per: int, trim_rule: TrimRule) -> None:
    """The first half of `build_vocab`, which fills `raw_vocab`."""
    totals = model.scan_vocab(corpus, progress_per=progress_per, trim_rule=trim_rule)
    model.corpus_total_words, model.corpus_count = totals


def admit_counted_words(model: Model, corpus: Corpus, update: bool, options: dict[str, Any]) -> None:
    """The second half, which gives the words that are kept their rows."""
    if corpus.keeps_rare_words:
        min_count = model.min_count
        model.prepare_vocab(update=update, **options | {"min_count": 1})
        model.min_count = min_count
    else:
        model.prepare_vocab(update=update, **options)
    model.prepare_weights(update=update)
    model.add_lifecycle_event("build_vocab", update=update, trim_rule=str(options["trim_rule"]))


def prepare(
    model: Model,
    update: bool,
    keep_raw_vocab: bool,
    trim_rule: TrimRule,
    min_count: float,
    sample: float | None,
    dry_run: bool,
) -> dict[str, int]:
    """Turn `raw_vocab` into the vocabulary, as `prepare_vocab` does, and return its report."""
    counted = model.raw_vocab or {}
    _check_counted(model, update)
    words, in_text = list(counted), np.array(list(counted.values()))
    rare = model._state.rare_counts if update else RareCounts()
    is_old = np.zeros(len(words), bool)
    if update:
        is_old[:] = [word in model.wv.key_to_index for word in words]
    found = in_text + rare.of(words) * ~is_old

    most_words = None if model.max_final_vocab is None else int(model.max_final_vocab)
    trimmed = trim(words, found, min_count, most_words, trim_rule)
    model.effective_min_count = trimmed.min_count
    is_kept = trimmed.is_kept | is_old
    kept, kept_counts = list(compress(words, is_kept.tolist())), found[is_kept]
    report = _report(len(words), kept_counts, sample or model.sample)
    if dry_run:
        return report

    if not update:
        if not kept:
            _refuse_empty(model, trimmed.min_count, min_count, trim_rule)
        recipe = recipe_of(model.wv)
        model.wv.__dict__.update(vars(KeyedVectors(model.vector_size)))
        set_recipe(model.wv, recipe)
        model.min_count, model.sample = min_count, sample or model.sample
    _add_counts(model.wv, kept, kept_counts)
    is_rare = ~is_kept & ~trimmed.is_discarded
    rare = rare.after(words, list(compress(words, is_rare.tolist())), in_text[is_rare])
    model._state = replace(model._state, rare_counts=rare)
    if model.null_word:
        model.add_null_word()
    if model.sorted_vocab and not update:
        model.wv.sort_by_descending_frequency()
    if len(model.wv):
        set_subsampling(model, sample)
    model.make_cum_table()
    model.raw_vocab = counted if keep_raw_vocab else defaultdict(int)
    model.add_lifecycle_event(
        "prepare_vocab",
        msg=f"effective_min_count={trimmed.min_count} retains {len(kept)} unique words, drops "
        f"{report['drop_unique']}, and leaves {report['retain_total']} word corpus",
    )
    return report


def _check_counted(model: Model, update: bool) -> None:
    counted = model.raw_vocab or {}
    if update and not model._state.weights.keys:
        raise ModelError("update=True needs a vocabulary to update: call build_vocab without it first")
    if not update and not counted:
        raise ModelError("cannot build a vocabulary: the corpus is empty")
    warn_if_unsegmented(counted)
    if update:
        follow_vocabulary(model)
        check_key_types(counted, model.wv.key_to_index)


def _report(counted_words: int, kept_counts: np.ndarray, sample: float | None) -> dict[str, int]:
    probabilities = keep_thresholds(kept_counts.clip(1e-30), sample) / ALWAYS_KEPT
    return {
        "drop_unique": counted_words - len(kept_counts),
        "retain_total": kept_counts.sum().item(),
        "downsample_unique": int(np.count_nonzero(probabilities < 1)),
        "downsample_total": int(probabilities @ kept_counts),
        "num_retained_words": len(kept_counts),
    }


def _add_counts(wv: KeyedVectors, words: list[Any], added: np.ndarray) -> None:
    """Add to these words' counts. New words come last, and have no vectors yet."""
    rows = [wv.key_to_index.setdefault(word, len(wv.key_to_index)) for word in words]
    wv.index_to_key += [word for word, row in zip(words, rows, strict=True) if row >= len(wv.index_to_key)]
    adapt_to_keys(wv).allocate_vecattrs()
    before = wv.expandos.get("count", np.zeros(len(wv), np.int64))
    wv.expandos["count"] = before.astype(np.result_type(before, added.dtype if len(added) else np.int64))
    wv.expandos["count"][rows] += added.astype(wv.expandos["count"].dtype)


def _refuse_empty(model: Model, needed: float, min_count: float, trim_rule: TrimRule) -> None:
    # Sentences that are strings, and so count as letters, get only a warning here, as in gensim.
    if all(isinstance(word, str) and len(word) == 1 for word in model.raw_vocab):
        return
    cause = f"min_count={min_count}"
    if needed > min_count:
        cause = f"max_final_vocab={model.max_final_vocab}, which needs a count of {needed},"
    raise ModelError(
        f"the vocabulary is empty: {cause}{' with trim_rule' if trim_rule else ''} leaves no words, "
        f"as the highest count is {max(model.raw_vocab.values())}"
    )
