"""gensim's vocabulary: building it, and the statistics that training takes from it."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.utils import keep_vocab_item

from gensim_pmivec._adapter.settings import has_automatic_sample
from gensim_pmivec._core.trimming import Trimmed, trim
from gensim_pmivec._core.words import ALWAYS_KEPT, WordStatistics, automatic_sample, keep_thresholds
from gensim_pmivec._text.recipe import ATTRIBUTE as RECIPE
from gensim_pmivec._vectors.keyed import counts

TrimRule = Callable[[Any, int, int], int] | None


def word_statistics(model: Word2Vec) -> WordStatistics:
    count = counts(model.wv)
    thresholds = np.ascontiguousarray(model.wv.expandos["sample_int"], np.uint32)
    return WordStatistics(count, thresholds, model.ns_exponent, _corpus_size(model, count))


def _corpus_size(model: Word2Vec, count: np.ndarray) -> float | None:
    """build_vocab_from_freq leaves `corpus_total_words` at 0."""
    return count.sum() if model.corpus_total_words else None


def set_subsampling(model: Word2Vec, sample: float | None = None) -> None:
    """Use all the counts: after an update, gensim uses only the new text's."""
    count = counts(model.wv)
    if not sample and has_automatic_sample(model):
        model.sample = model._chosen_sample = automatic_sample(len(count), _corpus_size(model, count))
    model.wv.expandos["sample_int"] = keep_thresholds(count, sample or model.sample)
    model._built_with = model._built_with | {"sample": model.sample}


def prepare(
    model: Word2Vec,
    update: bool,
    keep_raw_vocab: bool,
    trim_rule: TrimRule,
    min_count: float | None,
    sample: float | None,
    dry_run: bool,
) -> dict[str, int]:
    """gensim's `prepare_vocab`, on whole arrays. Its own loops over words would keep many cores waiting."""
    counted, min_count = model.raw_vocab, min_count or model.min_count
    most = None if model.max_final_vocab is None else int(model.max_final_vocab)
    reading = getattr(model, "_reading", None)  # ends with the corpus that build_vocab has counted
    least = 1 if reading and reading[-1].keeps_rare_words else min_count
    kept = trim(counted, least, most, trim_rule and partial(keep_vocab_item, trim_rule=trim_rule))
    model.effective_min_count = kept.min_count
    chances = keep_thresholds(kept.counts.clip(1e-30), sample or model.sample) / ALWAYS_KEPT
    report = {
        "drop_unique": len(counted) - len(kept.words),
        "retain_total": kept.counts.sum().item(),
        "downsample_unique": int(np.count_nonzero(chances < 1)),
        "downsample_total": int(chances @ kept.counts),
        "num_retained_words": len(kept.words),
    }
    if dry_run:
        return report
    if not update:
        _require_words(model, kept, min_count, trim_rule)
        vars(model.wv).update(
            vars(KeyedVectors(model.vector_size)), **{RECIPE: getattr(model.wv, RECIPE, None)}
        )
        model.min_count, model.sample = min_count, sample or model.sample
    add_counts(model.wv, kept.words, kept.counts)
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
        msg=f"effective_min_count={kept.min_count} retains {len(kept.words)} unique words, drops "
        f"{report['drop_unique']}, and leaves {report['retain_total']} word corpus",
    )
    return report


def add_counts(wv: KeyedVectors, words: list[Any], added: np.ndarray) -> None:
    """New words come last, and have no vectors yet."""
    rows = [wv.key_to_index.setdefault(word, len(wv.key_to_index)) for word in words]
    wv.index_to_key += [word for word, row in zip(words, rows, strict=True) if row >= len(wv.index_to_key)]
    wv.allocate_vecattrs()
    before = wv.expandos.get("count", np.zeros(len(wv), np.int64))
    wv.expandos["count"] = before.astype(np.result_type(before, added.dtype if len(added) else np.int64))
    wv.expandos["count"][rows] += added.astype(wv.expandos["count"].dtype)


def _require_words(model: Word2Vec, kept: Trimmed, min_count: float, trim_rule: TrimRule) -> None:
    # Sentences that are strings, and so count as letters, get only a warning here, as in gensim.
    if kept.words or all(isinstance(word, str) and len(word) == 1 for word in model.raw_vocab):
        return
    cause = f"min_count={min_count}"
    if kept.min_count > min_count:
        cause = f"max_final_vocab={model.max_final_vocab}, which needs a count of {kept.min_count},"
    raise RuntimeError(
        f"the vocabulary is empty: {cause}{' with trim_rule' if trim_rule else ''} leaves no words, "
        f"as the highest count is {max(model.raw_vocab.values())}"
    )


def text_size(model: Word2Vec) -> tuple[int, int]:
    """The words and sentences of all the text that was counted. gensim keeps only the last update's."""
    words, sentences = getattr(model, "_earlier_text", (0, 0))
    return words + int(model.corpus_total_words), sentences + int(model.corpus_count)
