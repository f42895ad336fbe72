"""`pmivec compare`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import comparison
from gensim_pmivec._cli.outputs import checked_output, force_option, write_page
from gensim_pmivec._cli.settings import checked_options, setting_options
from gensim_pmivec._cli.terminal import columns, json_option, printable, show
from gensim_pmivec._cli.text import Reader, reader_options, text_files
from gensim_pmivec._core.settings import DEFAULTS
from gensim_pmivec._paths import shown
from gensim_pmivec._text.cache import Cache
from gensim_pmivec._text.raw_words import lower_case
from gensim_pmivec._text.unspaced import refuse_unsegmented
from gensim_pmivec._warning import warn
from gensim_pmivec.callbacks import ProgressBar

SIGNIFICANT = 0.05


@click.command(short_help="Find the words that changed between two texts.")
@click.argument("first")
@click.argument("second")
@click.option("-o", "--output", metavar="FILE", help="Where to write a web page with the evidence.")
@click.option("-n", "--top", metavar="N", type=click.IntRange(min=1), default=20, help="How many to list.")
@click.option("--word", "words", metavar="WORD", multiple=True, help="List this word too. May be repeated.")
@force_option
@json_option
@reader_options
@setting_options
def compare(
    first: str,
    second: str,
    output: str | None,
    top: int,
    words: tuple[str, ...],
    force: bool,
    as_json: bool,
    reader: Reader,
    **options: Any,
) -> None:
    """List the words that are used most differently in FIRST and SECOND: files, folders or URLs.

    A q-value under 0.05 marks a change as beyond chance, and allows for the number of words.
    """
    settings = checked_options(options)
    outputs = [checked_output(output, force, [first, second])] if output else []
    texts = [reader.open(text_files([name], outputs)) for name in (first, second)]
    first, second = shown(first), shown(second)
    callbacks = [] if reader.quiet else [_Stages(first, second), ProgressBar()]
    with Cache(texts[0], DEFAULTS["batch_words"]) as early, Cache(texts[1], DEFAULTS["batch_words"]) as late:
        for name, corpus in (first, early), (second, late):
            by_word = reader.count(corpus, DEFAULTS["batch_words"])
            if not reader.tokenized:
                refuse_unsegmented(by_word, name)
        result = comparison.compare(early, late, callbacks=callbacks, **settings)
    wanted, table = list(_compared(result, words)), result.table()
    for path in outputs:
        # The page's libraries take seconds to import, which other commands should not wait for.
        from gensim_pmivec._cli.compare.contents import comparison_page

        names = (Path(first).name, Path(second).name)
        names = names if all(names) and names[0] != names[1] else (first, second)
        write_page(path, comparison_page(names, result, wanted, reader.quiet))
    listed = [row for rank, row in enumerate(table) if rank < top or row.word in wanted]
    significant = sum(row.q_value <= SIGNIFICANT for row in table)
    lines = [
        columns([("word", "change  q-value  counts"), *((row.word, _figures(row)) for row in listed)]),
        f"{significant:,} of {len(table):,} words changed beyond chance",
        *([printable(f"wrote {output}")] if output else []),
    ]
    facts = {"files": [output] if output else [], "compared": len(table), "significant": significant}
    show(facts | {"words": [row._asdict() for row in listed]}, "\n".join(lines), as_json)


def _figures(row: comparison.WordChange) -> str:
    return f"{row.change:6.3f}  {row.q_value:7.2g}  {row.first_count:,} and {row.second_count:,}"


def _compared(result: comparison.CorpusComparison, words: Sequence[str]) -> Iterator[str]:
    """A word that is not compared gets only a warning, since the long work is done by now."""
    for typed in words:
        word = typed if typed in result else lower_case(typed)
        try:
            result.change(word)
            yield word
        except KeyError as error:
            warn(error.args[0])


class _Stages(CallbackAny2Vec):
    def __init__(self, first: str, second: str) -> None:
        self._titles = iter(["1 of 3, on both texts", f"2 of 3, on {first}", f"3 of 3, on {second}"])

    def on_train_begin(self, model: Any) -> None:
        click.echo(printable(f"training model {next(self._titles)}"), err=True)
