"""What the page says about a comparison."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from tqdm import tqdm

from gensim_pmivec._cli.compare import SIGNIFICANT
from gensim_pmivec._cli.pages import render
from gensim_pmivec._cli.pages.charts import ACCENT, FAINT, SECOND, chart
from gensim_pmivec._cli.terminal import printable
from gensim_pmivec.comparison import CorpusComparison, WordChange

# So many words have their evidence on the page: the most changed, and then the commonest.
MOST_CHANGED, EXPLAINED = 1000, 4000
# So many have their figures, beside any that the evidence names.
PAGE_WORDS = 100_000
RANKED, LIST_LENGTH, DOTS = 100, 8, 6000
# The band of chance holds this share of the words that did not change.
BAND = 0.99


def comparison_page(
    names: tuple[str, str], result: CorpusComparison, wanted: Sequence[Any], quiet: bool
) -> str:
    table = result.table()
    rows = {row.word: row for row in table}
    common = sorted(rows, key=lambda word: -_frequency(rows[word]))
    explained = list(dict.fromkeys(chain(wanted, islice(rows, MOST_CHANGED), common)))[:EXPLAINED]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(explained + common[:PAGE_WORDS]))}
    evidence = [
        _evidence(result, word, lambda key: numbers.setdefault(key, len(numbers)))
        for word in tqdm(explained, "finding the evidence", unit=" words", delay=0.5, disable=quiet)
    ]
    significant = [row.word for row in table if row.q_value <= SIGNIFICANT]
    step = len(common) // DOTS + 1
    dotted = dict.fromkeys(chain(wanted, islice(rows, RANKED), significant[:DOTS], common[::step]))
    dots = [rows[word] for word in dotted if word in numbers]
    return render(
        "gensim_pmivec._cli.compare",
        title=" and ".join(names),
        names=names,
        compared=len(table),
        significant=len(significant),
        step=step,
        band=BAND,
        chart=chart("Change against frequency", partial(_draw, dots, numbers, result._chance), (7.5, 4.4)),
        data={
            "words": [printable(word) for word in numbers],
            "figures": [_figures(rows.get(word), word, result) for word in numbers],
            "evidence": evidence,
            "ranking": [numbers[row.word] for row in table[:RANKED]],
            "significant": SIGNIFICANT,
        },
    )


def _frequency(row: WordChange) -> float:
    """The harmonic mean, since the smaller count is what limits a comparison."""
    return 2 / (1 / row.first_count + 1 / row.second_count)


def _figures(row: WordChange | None, word: Any, result: CorpusComparison) -> list[float]:
    if row is None:
        return [*result._counts_of(word)]
    return [row.first_count, row.second_count, round(row.change, 3), float(f"{row.q_value:.3g}")]


def _evidence(result: CorpusComparison, word: Any, number_of: Callable[[Any], int]) -> list[dict[str, Any]]:
    """For each corpus: the word's neighbours, the collocates that it has more of there, and sentences."""
    parts = result.neighbours(word, LIST_LENGTH), result.collocates(word, LIST_LENGTH), result.examples(word)
    return [
        {
            "neighbours": [[number_of(other), round(cosine, 2)] for other, cosine in neighbours],
            "collocates": [[number_of(each.word), round(abs(each.shift), 1)] for each in collocates],
            "sentences": [printable(" ".join(sentence)) for sentence in sentences],
        }
        for neighbours, collocates, sentences in zip(*parts, strict=True)
    ]


def _draw(dots: list[WordChange], numbers: dict[Any, int], chance: np.ndarray, ax: Axes) -> None:
    frequencies, low, high = np.transpose(list(_band(chance)))
    ax.fill_between(
        frequencies, low, high, color=FAINT, alpha=0.3, lw=0, label="the band of chance", zorder=2
    )
    for beyond, colour, label in (False, ACCENT, "within chance"), (True, SECOND, "beyond chance"):
        rows = [row for row in dots if (row.q_value <= SIGNIFICANT) == beyond]
        links = [f"#{numbers[row.word]}" for row in rows]
        look: dict[str, Any] = {"s": 12, "zorder": 3} if beyond else {"s": 6, "alpha": 0.4}
        x, y = [_frequency(row) for row in rows], [row.change for row in rows]
        ax.scatter(x, y, color=colour, lw=0, label=label, urls=links, **look)
    ax.set(xscale="log", xlabel="uses in each text (harmonic mean)", ylabel="change")
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.tick_params(axis="x", which="minor", labelbottom=False)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, labelcolor=FAINT)


def _band(chance: np.ndarray) -> Iterator[tuple[float, float, float]]:
    """Limits at some frequencies. Groups are narrower among common words, which are few and far apart."""
    frequencies, scores = chance[:, np.argsort(-chance[0])]
    edges = (200 * 1.6 ** np.arange(30)).astype(int)
    groups = np.split(np.arange(len(scores)), edges[edges < len(scores) - 100])
    limits = [np.quantile(scores[group], [(1 - BAND) / 2, (1 + BAND) / 2]) for group in groups]
    yield frequencies[0], *limits[0]
    yield from ((np.median(frequencies[group]), *each) for group, each in zip(groups, limits, strict=True))
    yield frequencies[-1], *limits[-1]
