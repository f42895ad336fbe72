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
    refuse_idle_options,
    refuse_together,
    setting_options,
)
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, reader_options, text_files
from gensim_pmivec._io.outputs import checked_output
from gensim_pmivec._io.paths import redact_url
from gensim_pmivec._io.tables import Column, places_named
from gensim_pmivec._pages import printable, write_page
from gensim_pmivec._warning import warn
from gensim_pmivec.callbacks import ProgressBar
from gensim_pmivec.comparison import CorpusComparison, Trajectory
from gensim_pmivec.comparison._testing import SIGNIFICANT
from gensim_pmivec.errors import InputError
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
    settings, files = checked_options(options), [name for name in (output, csv, save) if name]
    paths = {name: checked_output(name, force, [*texts, *([load] if load else [])]) for name in files}
    if len({path.resolve() for path in paths.values()}) < len(files):
        raise InputError("the page, the table and the saved result need different names")
    if load:
        result = CorpusComparison.load(load)
    else:
        corpora = [reader.open(text_files(each, files)) for each in ([texts] if has_groups else zip(texts))]
        settings |= {} if has_groups else {"names": _names(texts)}
        result = comparison.compare(
            *corpora,
            by=by,
            cluster=False if cluster == "" else cluster,
            periods=cuts or periods,
            callbacks=[] if reader.quiet else [ProgressBar()],
            **settings,
        )
    if save:
        result.save(paths[save])
    if csv:
        result.to_csv(paths[csv])
    wanted, near = _known(result, words), tuple(_known(result, near))
    axis = axis if axis and len(_known(result, axis)) == 2 else None
    is_followed = bool(near or axis or len(result.groups) > 2)
    courses = [result.trajectory(word, near, axis=axis, topn=5) for word in wanted if is_followed]
    if output:
        # The page's libraries take seconds to import, which other commands should not wait for.
        from gensim_pmivec._cli.compare.contents import comparison_page

        cited = _cited_columns(result, cite)
        write_page(paths[output], comparison_page(result, wanted, near, axis, cited, reader.quiet))
    facts = _facts(result, top, wanted) | {"files": files, "trajectories": list(map(_as_data, courses))}
    lines = [*_summary(facts), *map(_course_lines, courses), *(printable(f"wrote {name}") for name in files)]
    show(facts, "\n".join(lines), as_json)


def _check_usage(texts: int, by: bool, load: str | None, has_words: bool, has_cuts: bool) -> None:
    refuse_idle_options({"periods": "by", "cite": "output"})
    refuse_together("load", ["by", "cluster", "field", *COMMAND_SETTINGS])
    if has_cuts and (not by or is_given("periods")):
        raise click.UsageError("--cut needs --by, and does not go with --periods")
    if not has_words and (is_given("near") or is_given("axis")):
        raise click.UsageError("--near and --axis need --word")
    if not (texts == 0 if load else texts > 0 if by else texts == 2):
        raise click.UsageError("give two texts, or a table with --by, or a saved result with --load")


def _names(texts: Sequence[str]) -> list[str]:
    whole = [redact_url(text) for text in texts]
    choices = [Path(name).name for name in whole], whole, ["the first text", "the second text"]
    return next(names for names in choices if all(names) and names[0] != names[1])


def _cited_columns(result: CorpusComparison, cite: Sequence[str]) -> set[str | None]:
    """Those that the user named, now or when the result was made."""
    for name in (name for name in cite if not places_named(name, result.columns)):
        warn(f"there is no column {name!r} to cite, only {result.columns!r:.200}")
    # A result of an earlier release does not say whether its column of clusters was named or found.
    named = result.settings.get("named_columns", [result.settings["by"]])
    return {*named, *(result.columns[place] for name in cite for place in places_named(name, result.columns))}


def _known(result: CorpusComparison, words: Sequence[str]) -> list[str]:
    """A word that the text lacks gets only a warning, since the long work is done by now."""
    known = [word for word in words if any(result.counts(word))]
    for word in (word for word in words if word not in known):
        warn(f"the text does not have {word!r}")
    return known


def _facts(result: CorpusComparison, top: int, wanted: Sequence[str]) -> dict[str, Any]:
    table = result.table()
    listed = {row.word: row for row in table[:top]}
    for word in wanted:
        try:
            listed.setdefault((row := result.row(word)).word, row)
        except KeyError as error:
            warn(error.args[0])
    frequencies = {
        "keyness": result.keyness(top),
        "appeared": result.appeared(top),
        "vanished": result.vanished(top),
    }
    return {
        **{name: getattr(result, name) for name in ("groups", "eras", "unit", "clusters", "untested")},
        "compared": len(table),
        "significant": sum(row.q_value <= SIGNIFICANT for row in table),
        "words": result.records(sorted(listed, key=lambda word: -listed[word].change)),
        **{name: [row._asdict() for row in rows] for name, rows in frequencies.items()},
        "version": result.settings["version"],
        "seed": result.settings["seed"],
        "settings": result.settings,
    }


def _summary(facts: dict[str, Any]) -> Iterator[str]:
    def figures(row: dict[str, Any]) -> str:
        test = (
            "" if facts["untested"] else f"{row['low']:6.3f} to {row['high']:6.3f}  {row['q_value']:7.2g}  "
        )
        return f"{row['change']:6.3f}  {test}{row['first_count']:,} and {row['second_count']:,}"

    heading = f"change  {'' if facts['untested'] else '    95% interval  q-value  '}counts"
    first, *_, last = facts["eras"]
    heading += printable(f" in {first} and {last}")
    yield columns([("word", heading), *((row["word"], figures(row)) for row in facts["words"])])
    yield printable(
        facts["untested"] or f"{facts['significant']:,} of {facts['compared']:,} words changed beyond chance"
    )
    witnesses = (f"{count:,} in {era}" for era, count in zip(facts["eras"], facts["clusters"], strict=True))
    yield printable(f"witnesses, by {facts['unit']}: {', '.join(witnesses)}")
    for name, title in (
        ("keyness", "frequency changed"),
        ("appeared", f"in {last}, but not {first}"),
        ("vanished", f"in {first}, but not {last}"),
    ):
        if found := [row["word"] for row in facts[name] if row["q_value"] <= SIGNIFICANT][:10]:
            yield printable(f"{title}: {', '.join(found)}")


def _as_data(course: Trajectory) -> dict[str, Any]:
    return asdict(course) | {
        "similarity": {word: [each._asdict() for each in row] for word, row in course.similarity.items()},
        "axis": [each._asdict() for each in course.axis] if course.axis else None,
    }


def _course_lines(course: Trajectory) -> str:
    series = course.similarity | ({"axis": course.axis} if course.axis else {})
    rows = []
    for number, group in enumerate(course.groups):
        places = (
            f"{name} {each[number].mean: .2f} ± {each[number].high - each[number].mean:.2f}"
            for name, each in series.items()
        )
        neighbours = ", ".join(word for word, _ in course.neighbours[number])
        rows.append(
            (
                group,
                "  ".join([f"{course.counts[number]:5,} uses", *places, neighbours]).replace(" ± nan", ""),
            )
        )
    turn = f", changed most from {course.changed_most}" if course.changed_most else ""
    return f"\n{printable(course.word + turn)}\n{columns(rows)}"
