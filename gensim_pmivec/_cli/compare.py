"""`pmivec compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gensim_pmivec import comparison
from gensim_pmivec._cli.options import (
    checked_options,
    force_option,
    is_given,
    name_or_place,
    refuse_together,
    require_companions,
    setting_options,
)
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, reader_options, text_files
from gensim_pmivec._io.outputs import checked_output
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.tables import Column
from gensim_pmivec._pages import printable
from gensim_pmivec._warning import warn
from gensim_pmivec.callbacks import ProgressBar
from gensim_pmivec.comparison import CorpusComparison, Trajectory
from gensim_pmivec.comparison._statistics import SIGNIFICANT
from gensim_pmivec.errors import InputError, UnknownWordError
from gensim_pmivec.workflows._models import COMMAND_SETTINGS


@click.command(short_help="Find the words that changed between texts, groups or periods.")
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option(
    "--by", metavar="NAME", type=name_or_place, help="The column of each row's group, number or date."
)
@click.option(
    "--cluster", metavar="NAME", type=name_or_place, help="The column of its author or source; '' for none."
)
@click.option(
    "--periods", metavar="N", type=int, help="Cut --by into so many periods.  [default: one a value]"
)
@click.option("--cut", "cuts", metavar="VALUE", multiple=True, help="Start a period here. May be repeated.")
@click.option("-n", "--top", metavar="N", type=click.IntRange(min=1), default=20, help="How many to list.")
@click.option(
    "--word", "words", metavar="WORD", multiple=True, help="List this word or phrase too. May be repeated."
)
@click.option("--near", metavar="WORD", multiple=True, help="Follow each --word's similarity to this one.")
@click.option("--axis", metavar="WORD WORD", nargs=2, help="Follow each --word's place between these two.")
@click.option("-o", "--output", metavar="FILE", help="Where to write a web page with the evidence.")
@click.option(
    "--cite", metavar="NAME", multiple=True, help="Show this column with the page's quotations too."
)
@click.option("--csv", metavar="FILE", help="Where to write the table of all words.")
@click.option("--save", metavar="FILE", help="Where to save the result.")
@click.option("--load", metavar="FILE", help="Query a saved result, in place of TEXT.")
@force_option
@json_option
@reader_options
@setting_options
def compare(
    texts: tuple[str, ...],
    by: Column | None,
    cluster: Column | None,
    periods: int | None,
    cuts: tuple[str, ...],
    top: int,
    words: tuple[str, ...],
    near: tuple[str, ...],
    axis: tuple[str, str] | None,
    output: str | None,
    cite: tuple[str, ...],
    csv: str | None,
    save: str | None,
    load: str | None,
    force: bool,
    as_json: bool,
    reader: Reader,
    **options: Any,
) -> None:
    """List the words that are used most differently in two TEXTs, or in a table's groups, --by a column.

    A TEXT is a file, a folder or a URL. A q-value under 0.05 marks a change as beyond chance, and allows for
    the number of words.
    """
    has_groups = by not in (None, "")
    _check_usage(len(texts), has_groups, load, bool(words), bool(cuts))
    settings = checked_options(options)
    files = [name for name in (output, csv, save) if name]
    paths = {name: checked_output(name, force, [load] if load else texts) for name in files}
    if len({path.resolve() for path in paths.values()}) < len(files):
        raise InputError("the page, the table and the saved result need different names")

    if load:
        result = CorpusComparison.load(load)
    else:
        sources = [texts] if has_groups else [[text] for text in texts]
        if not has_groups:
            settings["names"] = _names(texts)
        result = comparison.compare(
            *(reader.open(text_files(each, files)) for each in sources),
            by=by,
            cluster=False if cluster == "" else cluster,
            periods=cuts or periods,
            callbacks=[] if reader.quiet else [ProgressBar()],
            **settings,
        )

    known = _known(result, words)
    similar_to = _known(result, near)
    axis = axis if axis and len(_known(result, axis)) == 2 else None
    if save:
        result.save(paths[save])
    if csv:
        result.to_csv(paths[csv])
    if output:
        progress = not reader.quiet
        result.to_html(paths[output], known, similar_to=similar_to, axis=axis, cite=cite, progress=progress)

    is_followed = similar_to or axis or len(result.groups) > 2
    trajectories = result.trajectory(known if is_followed else [], similar_to, axis=axis, topn=5)
    facts = _facts(result, top, known) | {"files": files, "trajectories": list(map(_as_data, trajectories))}
    lines = [*_summary(facts), *map(_as_text, trajectories), *(printable(f"wrote {name}") for name in files)]
    show(facts, "\n".join(lines), as_json)


def _check_usage(texts: int, by: bool, load: str | None, has_words: bool, has_cuts: bool) -> None:
    require_companions({"periods": "by", "cite": "output"})
    refuse_together("load", ["by", "cluster", "field", *COMMAND_SETTINGS])
    if has_cuts and (not by or is_given("periods")):
        raise click.UsageError("--cut needs --by, and does not go with --periods")
    if not has_words and (is_given("near") or is_given("axis")):
        raise click.UsageError("--near and --axis need --word")
    if not (texts == 0 if load else texts > 0 if by else texts == 2):
        raise click.UsageError("give two texts, or a table with --by, or a saved result with --load")


def _names(texts: Sequence[str]) -> list[str]:
    """Name two texts as briefly as tells them apart."""
    whole = [redact_url(text) for text in texts]
    choices = [Path(name).name for name in whole], whole, ["the first text", "the second text"]
    return next(names for names in choices if all(names) and names[0] != names[1])


def _known(result: CorpusComparison, words: Sequence[str]) -> list[str]:
    """Keep the words that the text has. Another gets only a warning, since the long work is done by now."""
    known = []
    for word in words:
        if any(result.counts(word)):
            known.append(word)
        else:
            warn(f"the text does not have {word!r}")
    return known


def _facts(result: CorpusComparison, top: int, words: Sequence[str]) -> dict[str, Any]:
    table = result.table()
    rows = table[:top]
    for word in words:
        try:
            rows.append(result.row(word))
        except UnknownWordError as error:
            warn(error.args[0])
    rows.sort(key=lambda row: -row.change)
    return {
        **{name: getattr(result, name) for name in ("groups", "eras", "unit", "clusters", "untested")},
        "compared": len(table),
        "significant": sum(row.q_value <= SIGNIFICANT for row in table),
        "words": result.records(dict.fromkeys(row.word for row in rows)),
        "keyness": [row._asdict() for row in result.keyness(top)],
        "appeared": [row._asdict() for row in result.appeared(top)],
        "vanished": [row._asdict() for row in result.vanished(top)],
        "version": result.settings["version"],
        "seed": result.settings["seed"],
        "settings": result.settings,
    }


def _summary(facts: dict[str, Any]) -> Iterator[str]:
    untested = facts["untested"]
    first, *_, last = facts["eras"]
    rows = [
        ("word", f"change  {'' if untested else '    95% interval  q-value  '}counts in {first} and {last}")
    ]
    for row in facts["words"]:
        test = "" if untested else f"{row['low']:6.3f} to {row['high']:6.3f}  {row['q_value']:7.2g}  "
        counts = f"{row['first_count']:,} and {row['second_count']:,}"
        rows.append((row["word"], f"{row['change']:6.3f}  {test}{counts}"))
    yield columns(rows)
    yield printable(
        untested or f"{facts['significant']:,} of {facts['compared']:,} words changed beyond chance"
    )
    clusters = (f"{count:,} in {name}" for name, count in zip(facts["eras"], facts["clusters"], strict=True))
    yield printable(f"clusters, by {facts['unit']}: {', '.join(clusters)}")
    titles = {
        "keyness": "frequency changed",
        "appeared": f"in {last}, but not {first}",
        "vanished": f"in {first}, but not {last}",
    }
    for name, title in titles.items():
        found = [printable(row["word"]) for row in facts[name] if row["q_value"] <= SIGNIFICANT]
        if found:
            yield printable(f"{title}: {', '.join(found[:10])}")


def _as_data(trajectory: Trajectory) -> dict[str, Any]:
    return asdict(trajectory) | {
        "similarity": {word: [each._asdict() for each in row] for word, row in trajectory.similarity.items()},
        "axis": [each._asdict() for each in trajectory.axis] if trajectory.axis else None,
    }


def _as_text(trajectory: Trajectory) -> str:
    series = trajectory.similarity | ({"axis": trajectory.axis} if trajectory.axis else {})
    rows = []
    for number, group in enumerate(trajectory.groups):
        count = trajectory.counts[number]
        measured = {name: each[number].with_margin() for name, each in series.items()}
        values = [f"{name} {value}" for name, value in measured.items() if value]
        neighbours = ", ".join(printable(word) for word, _ in trajectory.neighbours[number])
        rows.append((group, "  ".join([f"{count:5,} uses", *values, neighbours])))
    change = f", changed most from {trajectory.changed_most}" if trajectory.changed_most else ""
    return f"\n{printable(trajectory.word + change)}\n{columns(rows)}"
