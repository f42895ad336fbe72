"""What the page says about a comparison."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from matplotlib.axes import Axes
from tqdm import tqdm

from gensim_pmivec._pages import printable, render
from gensim_pmivec._pages.charts import ACCENT, FAINT, SECOND, chart
from gensim_pmivec.comparison import CorpusComparison, Keyness, Quote, Trajectory, WordChange
from gensim_pmivec.comparison._testing import SIGNIFICANT

# So many words have their evidence on the page: the most changed, and then the commonest.
MOST_CHANGED, EXPLAINED = 1000, 2000
# So many have their figures, beside any that the evidence names.
PAGE_WORDS = 100_000
RANKED, LIST_LENGTH, KEY_WORDS, DOTS = 100, 8, 15, 6000

Axis = tuple[str, str] | None


def comparison_page(
    result: CorpusComparison,
    asked: Sequence[str],
    near: Sequence[str],
    axis: Axis,
    cited: set[str | None],
    quiet: bool,
) -> str:
    table, keyness = result.table(), result.keyness()
    wanted = [result.row(word).word if word in result else word for word in asked]
    rows = {row.word: row for row in chain(table, (result.row(word) for word in wanted if word in result))}
    common = sorted(rows, key=lambda word: -_frequency(rows[word]))
    lists = {
        "keyness": [row for row in keyness if row.first_count and row.second_count][:KEY_WORDS],
        "appeared": result.appeared(KEY_WORDS),
        "vanished": result.vanished(KEY_WORDS),
    }
    followed = dict.fromkeys(
        chain(wanted, islice(rows, RANKED), (row.word for row in chain(*lists.values())))
    )
    explained = list(dict.fromkeys(chain(followed, islice(rows, MOST_CHANGED), common)))[:EXPLAINED]
    others = chain(common, (row.word for row in keyness))
    numbers = {
        word: number
        for number, word in enumerate(dict.fromkeys(chain(explained, islice(others, PAGE_WORDS))))
    }
    evidence = [
        _evidence(result, word, cited, lambda key: numbers.setdefault(key, len(numbers)))
        for word in tqdm(explained, "finding the evidence", unit=" words", delay=0.5, disable=quiet)
    ]
    has_courses = bool(near or axis or len(result.groups) > 2)
    courses = [
        _course(result, word, near if word in wanted else (), axis) for word in followed if has_courses
    ]
    step, by_word = len(table) // DOTS + 1, {row.word: row for row in keyness}
    dotted = dict.fromkeys(chain(wanted, islice(rows, RANKED), islice(rows, 0, None, step)))
    dots = [rows[word] for word in dotted if word in numbers and word in rows]
    sides = result.eras[0], result.eras[-1]
    return render(
        "gensim_pmivec._cli.compare",
        title=" and ".join(sides),
        result=result,
        sides=sides,
        compared=len(table),
        significant=sum(row.q_value <= SIGNIFICANT for row in table),
        step=step,
        chart=chart(
            "Change against evidence", partial(_draw, dots, numbers, not result.untested), (7.5, 4.4)
        ),
        data={
            "words": [printable(word) for word in numbers],
            "figures": [_figures(result, word, rows.get(word), by_word.get(word)) for word in numbers],
            "evidence": evidence,
            "courses": courses,
            "groups": [printable(group) for group in result.groups],
            "sides": [printable(side) for side in sides],
            "ranking": [numbers[row.word] for row in table[:RANKED]],
            "lists": {name: [numbers[row.word] for row in found] for name, found in lists.items()},
            "significant": SIGNIFICANT,
        },
    )


def _frequency(row: WordChange) -> float:
    """The harmonic mean, since the smaller count is what limits a comparison."""
    return 2 / (1 / max(row.first_count, 1) + 1 / max(row.second_count, 1))


def _rounded(values: Sequence[float]) -> list[float | None]:
    return [float(f"{value:.3g}") if math.isfinite(value) else None for value in values]


def _figures(result: CorpusComparison, word: Any, row: WordChange | None, key: Keyness | None) -> list[Any]:
    """Two counts; the change, its interval and its q-value; and the log ratio and its q-value."""
    counted = row or key
    counts = counted[1:3] if counted else [result.counts(word)[side] for side in (0, -1)]
    use = row and [round(row.change, 3), *_rounded([*result.interval(word)[1:], row.q_value])]
    return [*counts, use, key and _rounded([key.log_ratio, key.q_value])]


def _evidence(
    result: CorpusComparison, word: Any, cited: set[str | None], number_of: Callable[[Any], int]
) -> list[dict[str, Any]]:
    """For the first and the last era: neighbours, the collocates that are commoner there, and quotations."""
    lists: Any = [([], [])] * 2
    if word in result:
        lists = result.neighbours(word, LIST_LENGTH), result.collocates(word, LIST_LENGTH)
    first, *_, last = result.quotes(word)
    return [
        {
            "neighbours": [[number_of(other), round(cosine, 2)] for other, cosine in neighbours],
            "collocates": [[number_of(each.word), *each[2:]] for each in collocates],
            "quotes": [
                [printable(part) for part in (*quote[:3], _citation(quote, cited))] for quote in quotes
            ],
        }
        for neighbours, collocates, quotes in zip(*lists, (first, last), strict=True)
    ]


def _citation(quote: Quote, cited: set[str | None]) -> str:
    """A page gets passed on, so it shows only the columns that the user named."""
    kept = {name: value for name, value in quote.metadata.items() if name in cited}
    return quote._replace(metadata=kept).citation


def _course(result: CorpusComparison, word: Any, near: Sequence[str], axis: Axis) -> dict[str, Any]:
    """With no words to measure it against, its nearest in the first and the last era serve."""
    if not near and word in result:
        first, last = ([other for other, _ in side] for side in result.neighbours(word, LIST_LENGTH))
        near = [
            other
            for own, rest in ((first, last), (last, first))
            for other in [w for w in own if w not in rest][:1]
        ]
    course: Trajectory = result.trajectory(word, near, axis=axis, topn=4)
    series = {f"Similarity to {other}": each for other, each in course.similarity.items()}
    if axis and course.axis:
        series[f"From {axis[0]} (below 0) to {axis[1]} (above)"] = course.axis
    series["Uses in a million words"] = [(rate, math.nan, math.nan) for rate in course.per_million]  # type: ignore[misc]
    return {
        "series": [[printable(name), list(map(_rounded, each))] for name, each in series.items()],
        "counts": course.counts,
        "neighbours": [printable(", ".join(other for other, _ in each)) for each in course.neighbours],
        "turn": course.changed_most and printable(course.changed_most),
    }


def _draw(dots: list[WordChange], numbers: dict[Any, int], is_tested: bool, ax: Axes) -> None:
    for beyond, colour, label in (False, ACCENT, "within chance"), (True, SECOND, "beyond chance"):
        rows = [row for row in dots if (row.q_value <= SIGNIFICANT) == beyond]
        x = [max(row.q_value, 1e-30) if is_tested else _frequency(row) for row in rows]
        links = [f"#{numbers[row.word]}" for row in rows]
        look: dict[str, Any] = {"s": 12, "zorder": 3} if beyond else {"s": 6, "alpha": 0.4}
        ax.scatter(x, [row.change for row in rows], color=colour, lw=0, label=label, urls=links, **look)
    ax.set(
        xscale="log", xlabel="q-value" if is_tested else "uses in each text (harmonic mean)", ylabel="change"
    )
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.tick_params(axis="x", which="minor", labelbottom=False)
    if is_tested:
        ax.axvline(SIGNIFICANT, color=FAINT, lw=0.8, ls="--")
        ax.invert_xaxis()
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, labelcolor=FAINT)
