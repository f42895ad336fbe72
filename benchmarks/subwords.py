"""Subword vectors beside gensim's FastText and Facebook's fastText, each at its defaults on one thread."""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from time import process_time

import numpy as np
from gensim.models import FastText
from gensim.models.fasttext import FastTextKeyedVectors, load_facebook_vectors
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

from gensim_pmivec import PMIVec, evaluation
from gensim_pmivec._keyed_vectors import with_vectors

from .measure import in_new_process, machine, peak_megabytes, print_header, print_row
from .quality import sentence_score, similarity_score

Trained = Iterator[tuple[str, float, FastTextKeyedVectors]]


def pmivec(corpus: Path, seed: int) -> Trained:
    started = process_time()
    model = PMIVec(corpus_file=corpus, workers=1, seed=seed)
    training = process_time() - started
    for weight in "auto", 0, 0.9:
        started = process_time()
        vectors = model.subword_vectors(spelling_weight=weight)
        chosen = vectors.lifecycle_events[-1]["spelling_weight"]
        yield f"PMIVec, spelling_weight={weight!r} ({chosen})", training + process_time() - started, vectors


def gensim(corpus: Path, seed: int) -> Trained:
    started = process_time()
    vectors = FastText(LineSentence(corpus), sg=1, workers=1, seed=seed).wv
    yield "gensim's FastText", process_time() - started, vectors


def facebook(corpus: Path, seed: int) -> Trained:
    import fasttext

    started = process_time()
    model = fasttext.train_unsupervised(str(corpus), "skipgram", thread=1, verbose=0)
    seconds = process_time() - started
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/model.bin")
        yield "Facebook's fastText", seconds, load_facebook_vectors(f"{folder}/model.bin")


def english_scores(vectors: FastTextKeyedVectors, test_sets: Path) -> Iterator[str]:
    known = with_vectors(vectors, vectors.vectors)
    yield f"{similarity_score(known, test_sets):.3f}"
    yield f"{evaluation.word_similarity(vectors, test_sets / 'wordsim' / 'rw.txt').value:.3f}"
    yield f"{sentence_score(known, test_sets):.3f}"
    lines = Path(datapath("questions-words.txt")).read_text().splitlines()
    first_syntactic = next(number for number, line in enumerate(lines) if line.startswith(": gram"))
    for part in lines, lines[:first_syntactic], lines[first_syntactic:]:
        questions = [tuple(line.split()) for line in part if not line.startswith(":")]
        yield f"{evaluation.analogy_accuracy(known, questions).value:.3f}"


def fit_cost(corpus: Path, words: int) -> tuple[float, float, float]:
    """CPU seconds, and peak megabytes before and after, for compounds of the corpus's words.

    Training is only a token one.
    """
    random, parts = np.random.default_rng(0), sorted({word for line in LineSentence(corpus) for word in line})
    keys = sorted({parts[a][:5] + parts[b][-4:] for a, b in random.integers(len(parts), size=(2 * words, 2))})
    keys = [keys[place] for place in np.sort(random.permutation(len(keys))[:words])]
    related = [list(group) for _, group in groupby(keys, lambda key: key[:4])]
    model = PMIVec(related, min_count=1, epochs=1, workers=1)
    before, started = peak_megabytes(), process_time()
    model.subword_vectors()
    return process_time() - started, before, peak_megabytes()


def main() -> None:
    trainers = {trainer.__name__: trainer for trainer in (pmivec, facebook, gensim)}
    parser = argparse.ArgumentParser("python -m benchmarks.subwords", description=__doc__)
    parser.add_argument("corpus", type=Path, help="lower-case text, a sentence or paragraph a line")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--english", type=Path, metavar="TEST_SETS", help="the folder with wordsim/ and sts/")
    task.add_argument("--analogies", type=Path, metavar="FILE", help="questions in any language")
    task.add_argument("--sizes", type=int, nargs="+", metavar="WORDS", help="only time the fit")
    parser.add_argument("--trainers", nargs="+", choices=trainers, default=trainers)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print(machine())
    if arguments.sizes:
        print_header("Words", "CPU seconds", "Peak MB before the fit", "Peak MB")
        for words in arguments.sizes:
            print_row(
                f"{words:,}", *(f"{cost:,.1f}" for cost in in_new_process(fit_cost, arguments.corpus, words))
            )
        return
    english = "Similarity", "All Rare Words", "Sentences", "Analogies", "Semantic", "Syntactic"
    print_header("Vectors", "CPU seconds", "Table, MB", *(english if arguments.english else ["Analogies"]))
    for trainer in arguments.trainers:
        for name, seconds, vectors in trainers[trainer](arguments.corpus, arguments.seed):
            if arguments.english:
                scores = list(english_scores(vectors, arguments.english))
            else:
                scores = [f"{evaluation.analogy_accuracy(vectors, arguments.analogies).value:.3f}"]
            print_row(name, f"{seconds:.0f}", f"{vectors.vectors_ngrams.nbytes / 1e6:.0f}", *scores)


if __name__ == "__main__":
    main()
