"""gensim's vocabulary: building it, and the statistics that training takes from it."""

from collections import defaultdict
from itertools import compress
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_pmivec._adapter.settings import has_automatic_sample
from gensim_pmivec._core.rare_counts import RareCounts
from gensim_pmivec._core.trimming import TrimRule, trim
from gensim_pmivec._core.words import ALWAYS_KEPT, WordStatistics, automatic_sample, keep_thresholds
from gensim_pmivec._text.recipe import ATTRIBUTE as RECIPE
from gensim_pmivec._vectors.int_keys import fitted_to_keys
from gensim_pmivec._vectors.keyed import counts


def word_statistics(model: Word2Vec) -> WordStatistics:
    count = counts(model.wv)
    thresholds = np.ascontiguousarray(model.wv.expandos["sample_int"], np.uint32)
    return WordStatistics(count, thresholds, model.ns_exponent, _corpus_size(model, count), _new_share(model))


def _new_share(model: Word2Vec) -> float:
    """After an update to a trained model, the size of the latest run's text over that of all the text."""
    if not (model._is_updated and model._run and model.corpus_count):
        return 1
    words = (
        model._run.total_words
        or (model._run.total_examples or 0) * model.corpus_total_words / model.corpus_count
    )
    return min(words / (text_size(model)[0] + model._assumed_words), 1) if words else 1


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
    words, in_text = list(counted), np.array(list(counted.values()))
    found, is_old, rare = in_text, np.zeros(len(words), bool), RareCounts()
    if update:
        is_old, rare = np.array([word in model.wv.key_to_index for word in words], bool), model._rare_counts
        found = in_text + rare.of(words) * ~is_old
    trimmed = trim(words, found, least, most, trim_rule)
    is_kept, model.effective_min_count = trimmed.is_kept | is_old, trimmed.min_count
    kept, kept_counts = list(compress(words, is_kept.tolist())), found[is_kept]
    chances = keep_thresholds(kept_counts.clip(1e-30), sample or model.sample) / ALWAYS_KEPT
    report = {
        "drop_unique": len(words) - len(kept),
        "retain_total": kept_counts.sum().item(),
        "downsample_unique": int(np.count_nonzero(chances < 1)),
        "downsample_total": int(chances @ kept_counts),
        "num_retained_words": len(kept),
    }
    if dry_run:
        return report
    if not update:
        if not kept:
            _refuse_empty(model, trimmed.min_count, min_count, trim_rule)
        vars(model.wv).update(
            vars(KeyedVectors(model.vector_size)), **{RECIPE: getattr(model.wv, RECIPE, None)}
        )
        model.min_count, model.sample = min_count, sample or model.sample
    add_counts(model.wv, kept, kept_counts)
    fitted_to_keys(model.wv)
    is_rare = ~is_kept & ~trimmed.is_discarded
    model._rare_counts = rare.after(words, list(compress(words, is_rare.tolist())), in_text[is_rare])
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


def add_counts(wv: KeyedVectors, words: list[Any], added: np.ndarray) -> None:
    """New words come last, and have no vectors yet."""
    rows = [wv.key_to_index.setdefault(word, len(wv.key_to_index)) for word in words]
    wv.index_to_key += [word for word, row in zip(words, rows, strict=True) if row >= len(wv.index_to_key)]
    wv.allocate_vecattrs()
    before = wv.expandos.get("count", np.zeros(len(wv), np.int64))
    wv.expandos["count"] = before.astype(np.result_type(before, added.dtype if len(added) else np.int64))
    wv.expandos["count"][rows] += added.astype(wv.expandos["count"].dtype)


def _refuse_empty(model: Word2Vec, needed: float, min_count: float, trim_rule: TrimRule) -> None:
    # Sentences that are strings, and so count as letters, get only a warning here, as in gensim.
    if all(isinstance(word, str) and len(word) == 1 for word in model.raw_vocab):
        return
    cause = f"min_count={min_count}"
    if needed > min_count:
        cause = f"max_final_vocab={model.max_final_vocab}, which needs a count of {needed},"
    raise RuntimeError(
        f"the vocabulary is empty: {cause}{' with trim_rule' if trim_rule else ''} leaves no words, "
        f"as the highest count is {max(model.raw_vocab.values())}"
    )


def text_size(model: Word2Vec) -> tuple[int, int]:
    """The words and sentences of all the text that was counted. gensim keeps only the last update's."""
    words, sentences = getattr(model, "_earlier_text", (0, 0))
    return words + int(model.corpus_total_words), sentences + int(model.corpus_count)
