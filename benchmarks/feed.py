"""Time the parts around the kernel: the vocabulary scan and the feeds."""

import argparse
from collections.abc import Callable
from pathlib import Path

from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec
from gensim_pmivec._corpus.iterables import IterableCorpus
from gensim_pmivec._corpus.line_files import LineFiles

from .measure import machine, print_header, print_row, timed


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


def time_feeds(model: PMIVec, corpus: Path) -> None:
    """Only the calling thread's part is timed: the rest of reading a file is shared among the workers."""
    print_header("Feed", "Words/s")
    feeds = {
        "corpus_file or LineSentence": LineFiles([corpus]),
        "A list of lists": IterableCorpus(list(LineSentence(str(corpus)))),
        "An iterable that splits lines": IterableCorpus(LineSentence(str(corpus))),
    }
    for name, feed in feeds.items():
        seconds = best_time(
            lambda feed=feed: sum(1 for _ in feed.batches(model.wv.key_to_index, model.batch_words))
        )
        print_row(name, f"{model.corpus_total_words / seconds:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.feed", description=__doc__)
    parser.add_argument("corpus", type=Path, help="text that fits in memory")
    corpus = parser.parse_args().corpus
    print(machine())
    compare_scans(corpus)
    model = PMIVec()
    model.build_vocab(corpus_file=corpus)
    time_feeds(model, corpus)


if __name__ == "__main__":
    main()
