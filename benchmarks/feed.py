"""Time the parts around the tile: the vocabulary scan, the feeds, and the tile's arithmetic rate."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec
from gensim_pmivec._adapter.state import trainable_state
from gensim_pmivec._native._kernel import Worker
from gensim_pmivec._text.iterables import IterableCorpus
from gensim_pmivec._text.line_files import LineFiles
from gensim_pmivec._training.kernel_inputs import changing_inputs, fixed_inputs, make_kernel

from .measure import machine, print_header, print_row, timed

LANES = 16


def best_time(function: Callable[[], object], repeats: int = 2) -> float:
    return min(timed(function)[0] for _ in range(repeats))


def compare_scans(corpus: Path) -> None:
    ours, theirs = PMIVec(), Word2Vec()
    our_time, their_time = (
        best_time(lambda model=model: model.scan_vocab(corpus_file=str(corpus))) for model in (ours, theirs)
    )
    same = list(ours.raw_vocab.items()) == list(theirs.raw_vocab.items())
    print(f"Scan: {our_time:.2f} s, gensim's {their_time:.2f} s ({their_time / our_time:.1f}x)", end="; ")
    print(f"same words, counts and order: {same}")


def time_tiles(model: PMIVec, corpus: Path) -> float:
    """Returns the seconds that one worker needs for an epoch whose words are already looked up."""
    batches = [
        pending()[:2] for pending in LineFiles([corpus]).batches(model.wv.key_to_index, model.batch_words)
    ]
    state = trainable_state(model)
    worker = Worker(make_kernel(changing_inputs(state), fixed_inputs(state), learn=True), 1, 16)
    seconds, kept = timed(
        lambda: sum(worker.train(ids, ends, 0.01, 0.01)["kept_words"] for ids, ends in batches)
    )
    tiles = [
        tile for ids, ends in batches[:: len(batches) // 20 + 1] for tile in worker.draws(ids, ends, 0, 0)
    ]
    rows = np.mean([len(tile["noise"] + tile["band"]) for tile in tiles])
    # Three products of rows x lanes x dimensions, at two operations for each multiply-add.
    rate = 6 * rows * kept * model.vector_size / seconds / 1e9
    square = np.ones((2048, 2048), np.float32)
    peak = 2 * len(square) ** 3 / best_time(lambda: square @ square, 5) / 1e9
    print(
        f"Tile: {1e6 * seconds * LANES / kept:.1f} microseconds, {rows:.0f} rows, {rate:.0f} GFLOP/s",
        end="; ",
    )
    print(f"that is {rate / peak:.0%} of BLAS's {peak:.0f} GFLOP/s on large matrices")
    updates = np.bincount(np.concatenate([np.unique(tile["noise"] + tile["band"]) for tile in tiles]))
    shares = np.sort(updates)[::-1] / len(tiles)
    print(f"Contention: the busiest row of O is in {shares[0]:.0%} of tiles", end="; ")
    print(f"two tiles have {shares @ shares - shares.sum() / len(tiles):.2f} rows in common\n")
    return seconds


def time_feeds(model: PMIVec, corpus: Path, tile_seconds: float) -> None:
    """Only the calling thread's part is timed: the rest of reading a file is shared among the workers."""
    print_header("Feed", "Words/s", "Workers that it keeps busy")
    feeds = {
        "corpus_file or LineSentence": LineFiles([corpus]),
        "A list of lists": IterableCorpus(list(LineSentence(str(corpus)))),
        "An iterable that splits lines": IterableCorpus(LineSentence(str(corpus))),
    }
    for name, feed in feeds.items():
        seconds = best_time(
            lambda feed=feed: sum(1 for _ in feed.batches(model.wv.key_to_index, model.batch_words))
        )
        print_row(name, f"{model.corpus_total_words / seconds:,.0f}", f"{tile_seconds / seconds:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.feed", description=__doc__)
    parser.add_argument("corpus", type=Path, help="text that fits in memory; set OPENBLAS_NUM_THREADS=1")
    corpus = parser.parse_args().corpus
    print(machine())
    compare_scans(corpus)
    model = PMIVec(corpus_file=corpus, epochs=1, workers=1)
    time_feeds(model, corpus, time_tiles(model, corpus))


if __name__ == "__main__":
    main()
