"""The driver's loop: send out the weights, train every partition, and merge."""

import logging
from itertools import pairwise
from time import perf_counter

import numpy as np
from gensim.models import Word2Vec
from pyspark import Broadcast
from pyspark.sql import DataFrame

from gensim_pmivec import _objective, _weights
from gensim_pmivec._training import epochs
from gensim_pmivec._training.blending import blend
from gensim_pmivec._training.setup_kernel import fixed_inputs
from gensim_pmivec._training.threads import Tally
from gensim_pmivec.spark import _merging, _plan
from gensim_pmivec.spark._partition import Round

logger = logging.getLogger(__name__)


def train(model: Word2Vec, sentences: DataFrame, partitions: int, rounds: int) -> None:
    """Train for `model.epochs`, with `rounds` merges in each."""
    started = perf_counter()
    epochs.start_run(model, model.corpus_count, model.corpus_total_words)
    model._run["start_loss"] = _objective.chance_loss(model)
    fixed = sentences.sparkSession.sparkContext.broadcast(fixed_inputs(model))
    rates = np.linspace(model.alpha * _plan.rate_factor(partitions), model.min_alpha, model.epochs + 1)
    try:
        for epoch, alphas in enumerate(pairwise(rates)):
            if epoch and model.objective == "calibrated":
                blend(model, np.ones(len(model.wv), bool), alphas[0])
            tally = Tally()
            for places in _plan.spans(epoch, rounds, partitions):
                tally.add(_train_round(model, sentences, partitions, fixed, alphas, places))
                logger.info("epoch %i is %.0f%% done; loss %.4f", epoch + 1, 100 * places[1], tally.mean_loss)
            _require_every_word_once(model, tally)
            model.loss_history.append(tally.mean_loss)
            model._run["epochs_done"] += 1
            epochs.refuse_divergence(model, tally)
    finally:
        fixed.destroy()
    model.train_count, model.total_train_time = 1, perf_counter() - started
    model.min_alpha_yet_reached = model.min_alpha
    model.add_lifecycle_event(
        "train", msg=f"on Spark, with {partitions} partitions and {rounds} rounds an epoch"
    )


def _train_round(
    model: Word2Vec,
    sentences: DataFrame,
    partitions: int,
    fixed: Broadcast,
    alphas: tuple[float, float],
    places: tuple[float, float],
) -> Tally:
    """Train on the sentences between two places of the epoch."""
    context = sentences.sparkSession.sparkContext
    weights = model.wv.vectors, model.syn1neg, model._normalisers
    task = Round(fixed, context.broadcast(weights), int(model.random.randint(2**31)), alphas)
    share = sentences.where((sentences.place >= places[0]) & (sentences.place < places[1]))
    tally = Tally()
    try:
        changed = share.mapInArrow(task.train, _merging.SCHEMA)
        for array, rows, values in _merging.summed(changed, min(partitions, context.defaultParallelism)):
            if array == _merging.TALLY:
                tally = Tally(*values[0].tolist())
            else:
                weights[array][rows] += _merging.merged(values)
    finally:
        task.weights.destroy()
    _weights.return_to_sphere(model.syn1neg)
    return tally


def _require_every_word_once(model: Word2Vec, tally: Tally) -> None:
    if tally.words != model.corpus_total_words:
        raise RuntimeError(
            f"an epoch had {tally.words:,.0f} words, but {model.corpus_total_words:,} were counted: "
            "the DataFrame gives other rows each time it is read, so write it out or checkpoint it first"
        )
