"""A comparison's web page, and the tables that a notebook shows."""

import html
import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from gensim_pmivec._io.outputs import checked_output
from gensim_pmivec._io.paths import FilePath, is_remote, normalize_path
from gensim_pmivec._io.tables import places_named
from gensim_pmivec._pages import printable, render, write_page
from gensim_pmivec._warning import warn
from gensim_pmivec.comparison._statistics import SIGNIFICANT
from gensim_pmivec.comparison._trajectory import Trajectory
from gensim_pmivec.comparison._vocabulary import Vocabulary

if TYPE_CHECKING:
    from gensim_pmivec.comparison._result import CorpusComparison, Keyness, WordChange

PAGE_WORDS = 100_000  # these have their figures, beside any that the evidence names
EVIDENCE_WORDS = 2000  # these have their evidence: the most changed, and then the commonest
MOST_CHANGED = 1000
RANKED = 100
KEYWORDS = 15
LIST_LENGTH = 8
DOTS = 6000


def comparison_view(result: "CorpusComparison") -> str:
    heading = ["word", "change", "95% interval", "q-value", f"in {result.eras[0]}", f"in {result.eras[-1]}"]
    rows = [
        [
            row["word"],
            f"{row['change']:.3f}",
            "" if result.untested else f"{row['low']:.3f} to {row['high']:.3f}",
            "" if result.untested else f"{row['q_value']:.2g}",
            f"{row['first_count']:,}",
            f"{row['second_count']:,}",
        ]
        for row in result.records(row.word for row in result.most_changed())
    ]
    table = result.table()
    verdict = result.untested or f"{_significant(table):,} of {len(table):,} words changed beyond chance"
    return _html_table(f"The most changed words: {verdict}", heading, rows)


def trajectory_view(trajectory: Trajectory) -> str:
    heading = ["group", "uses", *trajectory.measures, "neighbours"]
    columns = [[each.with_margin() for each in series] for series in trajectory.measures.values()]
    neighbours = (_listed(each[:LIST_LENGTH]) for each in trajectory.neighbours)
    rows = zip(trajectory.groups, trajectory.counts, *columns, neighbours, strict=True)
    change = f", changed most from {trajectory.changed_most}" if trajectory.changed_most else ""
    return _html_table(printable(trajectory.word) + change, heading, rows)


def _html_table(caption: str, heading: Iterable[Any], rows: Iterable[Iterable[Any]]) -> str:
    def element(tag: str, value: Any) -> str:
        return f"<{tag}><bdi>{html.escape(printable(value))}</bdi></{tag}>"

    lines = ["".join(element("th", name) for name in heading)]
    lines += ["".join(element("td", cell) for cell in row) for row in rows]
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    # The classes keep a notebook from typesetting what stands between dollar signs.
    return f'<table class="tex2jax_ignore mathjax_ignore">{element("caption", caption)}{body}</table>'


def write_comparison(
    result: "CorpusComparison",
    vocabulary: Vocabulary,
    path: FilePath,
    words: list[Any],
    similar_to: list[Any],
    axis: list[list[Any]] | None,
    cite: list[str],
    progress: bool,
) -> None:
    """Write the page. Its script knows a word by its place in the list "words"."""
    from gensim_pmivec._pages.charts import chart  # a notebook's view should not wait for matplotlib

    # A bad path or an unknown word is refused before the long work.
    if not is_remote(path):
        checked_output(path, force=True, inputs=[])
    result.trajectory(words, similar_to, axis=axis, topn=0)

    table = result.table()
    rows = {row.word: row for row in chain(table, (result.row(word) for word in words if word in result))}
    keyness = {row.word: row for row in result.keyness()}
    keywords = {
        "keyness": [row for row in keyness.values() if row.first_count and row.second_count][:KEYWORDS],
        "appeared": result.appeared(KEYWORDS),
        "vanished": result.vanished(KEYWORDS),
    }

    # Each of these lists starts with the one before, so that a word has the same place in all.
    commonest = sorted(rows, key=lambda word: -_frequency(rows[word]))
    followed = _distinct(words, islice(rows, RANKED), (row.word for row in chain(*keywords.values())))
    explained = _distinct(followed, islice(rows, MOST_CHANGED), commonest)
    explained = explained[: max(EVIDENCE_WORDS, len(followed))]
    listed = _distinct(explained, islice(chain(commonest, keyness), PAGE_WORDS))
    places = {word: place for place, word in enumerate(listed)}

    cited = _cited_columns(result, cite)
    evidence = [
        _evidence(result, word, cited, lambda other: places.setdefault(other, len(places)))
        for word in tqdm(explained, "finding the evidence", unit=" words", delay=0.5, disable=not progress)
    ]
    trajectories = []
    if similar_to or axis is not None or len(result.groups) > 2:
        trajectories = [_trajectory(result, w, similar_to if w in words else [], axis) for w in followed]
    step = len(table) // DOTS + 1
    drawn = _distinct(words, islice(rows, RANKED), islice(rows, 0, None, step))
    dots = [rows[word] for word in drawn if word in places and word in rows]
    sides = result.eras[0], result.eras[-1]
    page = render(
        "gensim_pmivec.comparison",
        title=" and ".join(sides),
        result=result,
        sides=sides,
        compared=len(table),
        significant=_significant(table),
        step=step,
        chart=chart("Change against evidence", partial(_draw, dots, places, not result.untested), (7.5, 4.4)),
        data={
            "words": list(map(printable, places)),
            "figures": [
                _figures(result, vocabulary, word, rows.get(word), keyness.get(word)) for word in places
            ],
            "evidence": evidence,
            "trajectories": trajectories,
            "groups": list(map(printable, result.groups)),
            "sides": list(map(printable, sides)),
            "ranking": [places[row.word] for row in table[:RANKED]],
            "lists": {name: [places[row.word] for row in found] for name, found in keywords.items()},
            "significant": SIGNIFICANT,
        },
    )
    write_page(normalize_path(path), page)


def _distinct(*words: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(chain(*words)))


def _significant(table: list["WordChange"]) -> int:
    return sum(row.q_value <= SIGNIFICANT for row in table)


def _frequency(row: "WordChange") -> float:
    """Return the harmonic mean of the counts, since the smaller one is what limits a comparison."""
    return 2 / (1 / max(row.first_count, 1) + 1 / max(row.second_count, 1))


def _rounded(values: Iterable[float]) -> list[float | None]:
    return [float(f"{value:.3g}") if math.isfinite(value) else None for value in values]


def _listed(neighbours: Iterable[tuple[Any, float]]) -> str:
    return ", ".join(printable(word) for word, _ in neighbours)


def _cited_columns(result: "CorpusComparison", cite: list[str]) -> set[str]:
    """Return the columns that the user named, now or when the result was made."""
    # A result of an earlier release does not say whether its column of clusters was named or found.
    cited = set(result.settings.get("named_columns", [result.settings["by"]]))
    for name in cite:
        places = places_named(name, result.columns)
        if not places:
            warn(f"there is no column {name!r} to cite, only {result.columns!r:.200}")
        cited.update(result.columns[place] for place in places)
    return cited


def _figures(
    result: "CorpusComparison",
    vocabulary: Vocabulary,
    word: Any,
    row: "WordChange | None",
    key: "Keyness | None",
) -> list:
    """Return two counts; the change, its interval and its q-value; and the log ratio and its q-value."""
    counted = row or key
    counts = counted[1:3] if counted else vocabulary.counts_in_periods(word)[[0, -1]].tolist()
    use = row and [round(row.change, 3), *_rounded([*result.interval(word)[1:], row.q_value])]
    return [*counts, use, key and _rounded([key.log_ratio, key.q_value])]


def _evidence(result: "CorpusComparison", word: Any, cited: set[str], place_of: Callable[[Any], int]) -> list:
    """Return each side's neighbours, the collocates that are commoner there, and quotations."""
    lists: Any = [([], [])] * 2
    if word in result:
        lists = result.neighbours(word, LIST_LENGTH), result.collocates(word, LIST_LENGTH)
    first, *_, last = result.quotes(word)

    def shown(quote: Any) -> list[str]:
        metadata = {name: value for name, value in quote.metadata.items() if name in cited}
        return list(map(printable, [*quote[:3], quote._replace(metadata=metadata).citation]))

    return [
        {
            "neighbours": [[place_of(other), round(cosine, 2)] for other, cosine in neighbours],
            "collocates": [[place_of(each.word), *each[2:]] for each in collocates],
            "quotes": list(map(shown, quotes)),
        }
        for neighbours, collocates, quotes in zip(*lists, (first, last), strict=True)
    ]


def _trajectory(result: "CorpusComparison", word: Any, similar_to: list[Any], axis: Any) -> dict[str, Any]:
    """Return a word's series. By default it is measured against the nearest word that only one side has."""
    if not similar_to and word in result:
        first, last = (dict(side) for side in result.neighbours(word, LIST_LENGTH))
        similar_to = [w for w in first if w not in last][:1] + [w for w in last if w not in first][:1]
    found: Trajectory = result.trajectory(word, similar_to, axis=axis, topn=4)
    series: dict[str, Any] = {f"Similarity to {printable(w)}": each for w, each in found.similarity.items()}
    if found.axis:
        start, end = (", ".join(map(printable, pole)) for pole in axis)
        series[f"From {start} (below 0) to {end} (above)"] = found.axis
    series["Uses in a million words"] = [(rate, math.nan, math.nan) for rate in found.per_million]
    return {
        "series": [[printable(name), list(map(_rounded, each))] for name, each in series.items()],
        "counts": found.counts,
        "neighbours": list(map(_listed, found.neighbours)),
        "changePoint": found.changed_most and printable(found.changed_most),
    }


def _draw(dots: list["WordChange"], places: dict[Any, int], is_tested: bool, ax: Any) -> None:
    from gensim_pmivec._pages.charts import ACCENT, FAINT, SECOND

    for is_beyond, colour, label in (False, ACCENT, "within chance"), (True, SECOND, "beyond chance"):
        rows = [row for row in dots if (row.q_value <= SIGNIFICANT) == is_beyond]
        x = [max(row.q_value, 1e-30) if is_tested else _frequency(row) for row in rows]
        links = [f"#{places[row.word]}" for row in rows]
        look = {"s": 12, "zorder": 3} if is_beyond else {"s": 6, "alpha": 0.4}
        ax.scatter(x, [row.change for row in rows], color=colour, lw=0, label=label, urls=links, **look)
    ax.set(xscale="log", ylabel="change")
    ax.set_xlabel("q-value" if is_tested else "uses in each text (harmonic mean)")
    ax.xaxis.set_major_formatter("{x:,g}")
    ax.tick_params(axis="x", which="minor", labelbottom=False)
    if is_tested:
        ax.axvline(SIGNIFICANT, color=FAINT, lw=0.8, ls="--")
        ax.invert_xaxis()
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, labelcolor=FAINT)
