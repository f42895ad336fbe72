"""Checks that are too slow or too large for the tests. The last needs 20 GB of memory."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gensim_pmivec import PMIVec

from .measure import in_new_process, machine, peak_megabytes, print_header, print_row, timed


def cost_of_file(corpus: Path, min_count: int) -> tuple[int, int, float, float]:
    seconds, model = timed(PMIVec, corpus_file=corpus, min_count=min_count, epochs=1, workers=1)
    return model.corpus_total_words, len(model.wv), seconds, peak_megabytes()


def cost_of_vocabulary(words: int, vector_size: int, tokens: int) -> tuple[int, int, float, float]:
    """Trains on the last rows, whose offsets are the largest."""
    model = PMIVec(vector_size=vector_size, min_count=1, workers=1, sorted_vocab=0, sample=0)
    model.build_vocab_from_freq({f"w{number}": 1 for number in range(words)})
    text = np.reshape(model.wv.index_to_key[-tokens:], (-1, 50)).tolist()
    before = model.wv.vectors[[0, -1]]
    seconds, _ = timed(model.train, text, total_examples=len(text), epochs=1)
    first_moved, last_moved = (model.wv.vectors[[0, -1]] != before).any(axis=1)
    if not last_moved or first_moved != (tokens == words):
        raise SystemExit(f"the wrong rows moved, in {words:,} words of {vector_size} dimensions")
    return tokens, words, seconds, peak_megabytes()


def report(name: str, tokens: int, words: int, seconds: float, megabytes: float) -> None:
    print_row(name, f"{tokens:,}", f"{words:,}", f"{seconds:.1f}", f"{megabytes:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.stress", description=__doc__)
    parser.add_argument("corpus", type=Path, help="about 10 MB of uncompressed text")
    text = parser.parse_args().corpus.read_bytes() + b"\n"
    print(machine())
    print_header("One epoch on", "Tokens", "Vocabulary", "Seconds", "Peak MB")
    files = {
        "The corpus": (1, text),
        "Ten copies": (10, text),
        "Twelve copies in one line": (12, b" ".join(text.split()) + b" "),
    }
    with TemporaryDirectory() as folder:
        for name, (copies, content) in files.items():
            path = Path(folder, "corpus.txt")
            path.write_bytes(content * copies)
            report(
                f"{name} ({path.stat().st_size / 1e6:.0f} MB)",
                *in_new_process(cost_of_file, path, 5 * copies),
            )
    report("2 million words", *in_new_process(cost_of_vocabulary, 2_000_000, 100, 2_000_000))
    report("Over 2^31 numbers in the matrix", *in_new_process(cost_of_vocabulary, 2_100_000, 1024, 1000))


if __name__ == "__main__":
    main()
