"""Daily updates, inferred vectors, and starting from given vectors.

    python -m benchmarks.keep_learning updates SESSIONS
    python -m benchmarks.keep_learning infer TEXT
    python -m benchmarks.keep_learning start VECTORS TEXT

SESSIONS and TEXT have a sentence a line, split into words.
"""

import argparse
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

from benchmarks.measure import machine, peak_megabytes, print_header, print_row, timed
from gensim_pmivec import PMIVec, evaluation

DAYS, HIDDEN_WORDS = 400, 900


def median_length(wv: KeyedVectors) -> float:
    return float(np.median(np.linalg.norm(wv.vectors, axis=1)))


def updates(path: Path) -> None:
    """Half of the sessions come first, and the rest in 400 updates."""
    sessions, test = evaluation.hold_out_last(LineSentence(path), at_most=4000)
    half = len(sessions) // 2

    def hit_rate(model: Word2Vec) -> str:
        wv = model.wv
        hits = [past[-1] in wv and last in dict(wv.most_similar(past[-1])) for *past, last in test]
        return f"{np.mean(hits):.3f}"

    print_header(
        "Model", "Median length, over that at first", "Hit rate at first", "After the updates", "One run"
    )
    for name, kind in ("PMIVec", PMIVec), ("Skip-gram", Word2Vec):
        model = kind(sessions[:half], sg=1, workers=1)
        length, at_first = median_length(model.wv), hit_rate(model)
        for rows in np.array_split(np.arange(half, len(sessions)), DAYS):
            day = [sessions[row] for row in rows]
            model.build_vocab(day, update=True)
            model.train(day, total_examples=len(day), epochs=model.epochs)
        whole = kind(sessions, sg=1, workers=1)
        print_row(name, f"{median_length(model.wv) / length:.2f}", at_first, hit_rate(model), hit_rate(whole))


def infer(path: Path) -> None:
    """The last tenth of the text is held out. A word is hidden there under a new name."""
    text, random = list(LineSentence(path)), np.random.default_rng(0)
    model, held_out = PMIVec(text[: -len(text) // 10]), text[-len(text) // 10 :]
    uses: dict[str, list[list[str]]] = {word: [] for word in model.wv.index_to_key[200:20_000]}
    for sentence in held_out:
        for word in uses.keys() & sentence:
            uses[word].append(sentence)
    words = random.permutation([word for word, found in uses.items() if len(found) >= 10])[:HIDDEN_WORDS]
    print_header("Sentences", "Median rank of the true vector", "The same, for the mean of their other words")
    for count in 2, 10:
        chosen = {
            word: [uses[word][n] for n in random.permutation(len(uses[word]))[:count]] for word in words
        }
        hidden = ([f"<{w}>" if w == word else w for w in s] for word, each in chosen.items() for s in each)
        found = model.infer_vectors(hidden, [f"<{word}>" for word in words])
        means = [
            model.wv.get_mean_vector([w for s in chosen[word] for w in s if w != word]) for word in words
        ]
        ranks = []
        for vectors in found.vectors, means:
            cosines = model.wv.get_normed_vectors() @ np.transpose(vectors)
            own = cosines[[model.wv.get_index(word) for word in words], np.arange(len(words))]
            ranks.append(f"{np.median((cosines >= own).sum(axis=0)):.0f}")
        print_row(count, *ranks)


def start(vectors: Path, path: Path) -> None:
    """The last tenth of the text is held out."""
    seconds, given = timed(PMIVec.start_from, vectors)
    print(f"{len(given.wv):,} words started in {seconds:.0f} s, with a peak of {peak_megabytes():,.0f} MB")
    text = list(LineSentence(path))
    text, held_out = text[: -len(text) // 10], text[-len(text) // 10 :]
    alone, both = PMIVec(text, vector_size=given.vector_size), PMIVec.start_from(vectors, text)
    # All models score the same words, against the same counts.
    held_out = [[word for word in words if word in alone.wv and word in given.wv] for words in held_out]
    untrained = PMIVec.start_from(vectors)
    untrained.build_vocab(text, update=True)
    print_header("Model", "WordSim-353", "SimLex-999", "Held-out loss")
    for name, model in ("The given vectors", untrained), ("The text alone", alone), ("Both", both):
        sets = (datapath(name) for name in ("wordsim353.tsv", "simlex999.txt"))
        scores = (f"{model.wv.evaluate_word_pairs(each)[1][0]:.3f}" for each in sets)
        print_row(name, *scores, f"{model.held_out_loss(held_out):.3f}")


def main() -> None:
    jobs = {job.__name__: job for job in (updates, infer, start)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(machine())
    jobs[arguments.job](*arguments.files)


if __name__ == "__main__":
    main()
