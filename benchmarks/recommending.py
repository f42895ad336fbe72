"""`recommend` beside plain counts, `predict_output_word` and the library implicit; and on a million items.

    python -m benchmarks.recommending SESSIONS...

Each file has a session a line. The last item of 4,000 sessions is held out, and seen items are left out.
The rows of implicit are printed only if it is installed.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from gensim.models.word2vec import LineSentence
from scipy import sparse

from benchmarks.measure import machine, peak_megabytes, print_header, print_row, timed
from gensim_pmivec import PMIVec, evaluation


def on_sessions(path: Path) -> None:
    training, test = evaluation.hold_out_last(LineSentence(path), at_most=4000)
    histories = [session[:-1] for session in test]
    seconds, model = timed(PMIVec, training, min_count=1, workers=1)
    report, rows = evaluation.next_item(model, test, training), model.wv.key_to_index

    def show(method: str, hit_rate: float, fitting: float | None, asking: float | None) -> None:
        times = (f"{fitting:.1f}" if fitting else "", f"{1000 * asking:.3f}" if asking else "")
        print_row(path.stem, method, f"{hit_rate:.3f}", *times)

    show(
        "recommend",
        report.scores["Hit rate"].value,
        seconds,
        timed(model.recommend, histories)[0] / len(test),
    )
    for baseline in "counts", "popularity":
        show(baseline, report.scores[f"Hit rate, {baseline}"].value, None, None)
    asking, lists = timed(list, (model.predict_output_word(each[-1:], 10 + len(each)) for each in histories))
    unseen = (
        [item for item, _ in found if item not in past][:10]
        for found, past in zip(lists, histories, strict=True)
    )
    hits = [session[-1] in found for session, found in zip(test, unseen, strict=True)]
    show("predict_output_word", np.mean(hits), None, asking / len(test))

    if not find_spec("implicit"):
        return
    from implicit.als import AlternatingLeastSquares
    from implicit.nearest_neighbours import BM25Recommender

    def table(sessions: list[list[str]]) -> sparse.csr_matrix:
        pairs = np.array([(number, rows[item]) for number, each in enumerate(sessions) for item in each])
        return sparse.csr_matrix((np.ones(len(pairs)), tuple(pairs.T)), (len(sessions), len(rows)))

    events, asked = table(training), table(histories)
    targets, users = np.array([rows.get(session[-1], -2) for session in test]), np.arange(len(test))
    als = AlternatingLeastSquares(factors=100, alpha=10, regularization=0.05, num_threads=1, random_state=1)
    for name, peer in ("implicit's ALS", als), ("implicit's BM25", BM25Recommender(K=100, num_threads=1)):
        fitting = timed(peer.fit, events, show_progress=False)[0]
        if peer is als:  # so that only the ranking is timed
            peer.user_factors = peer.recalculate_user(users, asked)
        asking, (found, _) = timed(peer.recommend, users, asked, N=10)
        show(name, (found == targets[:, None]).any(axis=1).mean(), fitting, asking / len(test))


def on_a_million_items() -> None:
    model, random = PMIVec(min_count=1), np.random.default_rng(0)
    model.build_vocab_from_freq({item: 1 + 10**6 // (item + 1) for item in range(10**6)})
    random.standard_normal(dtype=np.float32, out=model.wv.vectors)
    histories = random.integers(10**6, size=(2000, 5)).tolist()
    before, (preparing, recommender) = peak_megabytes(), timed(model.recommender)
    ours = timed(recommender.recommend, histories)[0] / len(histories)
    theirs = timed(list, map(model.predict_output_word, histories[:20]))[0] / 20
    print(f"A million items: {preparing:.1f} s to prepare, and {1000 * ours:.2f} ms a history")
    print(
        f"predict_output_word: {1000 * theirs:.0f} ms. Peak MB: {before:,.0f}, then {peak_megabytes():,.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sessions", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(machine())
    print_header("Data", "Method", "Hit rate at 10", "Training, s", "A history, ms")
    for path in arguments.sessions:
        on_sessions(path)
    on_a_million_items()


if __name__ == "__main__":
    main()
