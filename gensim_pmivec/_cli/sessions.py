"""Tables of events as options, `pmivec recommend` and `pmivec evaluate-sessions`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import click

from gensim_pmivec import evaluation
from gensim_pmivec._cli.models import load_model, model_argument
from gensim_pmivec._cli.options import grouped, refuse_idle_options, refuse_together
from gensim_pmivec._cli.queries import top_option
from gensim_pmivec._cli.settings import checked_options, setting_options
from gensim_pmivec._cli.terminal import columns, json_option, show
from gensim_pmivec._cli.text import Reader, name_or_place, table_options, text_files
from gensim_pmivec._corpus.events import Events
from gensim_pmivec._io.paths import FilePath, normalize_path
from gensim_pmivec._io.text_files import Decoding, lines_of
from gensim_pmivec._pages import printable, spelled
from gensim_pmivec._warning import warn
from gensim_pmivec.callbacks import ProgressBar
from gensim_pmivec.errors import InputError
from gensim_pmivec.model import PMIVec


@dataclass(frozen=True)
class EventColumns:
    item: str | None
    session: str | None
    time: str | None
    since: str | None

    def __post_init__(self) -> None:
        refuse_idle_options({"item": "session", "session": "item", "time": "item", "since": "time"})
        refuse_together("item", ["tokenized", "paragraphs", "field"])

    def open(self, files: Sequence[FilePath], reader: Reader) -> Events:
        if self.item is None or self.session is None:
            raise click.UsageError("name the table's columns with --item and --session")
        decoding: dict[str, Any] = {name: getattr(reader, name) for name in ("format", "encoding", "errors")}
        item, session = name_or_place(self.item), name_or_place(self.session)
        time = None if self.time is None else name_or_place(self.time)
        return Events(files, item=item, session=session, time=time, since=self.since, **decoding)


event_options = grouped(
    "events",
    EventColumns,
    [
        click.option(
            "--item",
            metavar="COLUMN",
            help="Read tables of events, with the item in this column: a name, or a place from 0.",
        ),
        click.option("--session", metavar="COLUMN", help="The column of each event's visit or customer."),
        click.option(
            "--time", metavar="COLUMN", help="The column of its time.  [default: the order of the rows]"
        ),
        click.option("--since", metavar="TIME", help="Leave out events before this date, or this number."),
    ],
)
keep_seen_option = click.option(
    "--keep-seen", is_flag=True, help="Also recommend a history's own items, as for things bought again."
)


@click.command(short_help="Recommend the next items for a history, or for many.")
@model_argument
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@click.option("--histories", metavar="FILE", multiple=True, help="A table of events, in place of ITEM.")
@event_options
@click.option("--candidates", metavar="FILE", help="Recommend only these items, one on each line.")
@keep_seen_option
@top_option
@table_options
@json_option
def recommend(
    model_path: str,
    items: tuple[str, ...],
    histories: tuple[str, ...],
    events: EventColumns,
    candidates: str | None,
    keep_seen: bool,
    top: int,
    reader: Reader,
    as_json: bool,
) -> None:
    """Recommend what comes after ITEM..., oldest first, or after each session in a table of events."""
    refuse_idle_options({"item": "histories"})
    if bool(items) == bool(histories):
        raise click.UsageError("give either the items of one history, or a table of events as --histories")
    model = load_model(model_path)
    table = events.open(text_files(histories, [model_path]), reader) if histories else None
    sessions = dict(table.sessions()) if table else {"": list(items)}
    keys = {spelled(key): key for key in model.wv.index_to_key}
    if unknown := [item for item in items if item not in keys]:
        warn(f"the model does not know {', '.join(map(repr, unknown))}")
    known = [[keys[item] for item in history if item in keys] for history in sessions.values()]
    if table and 2 * sum(map(len, known)) < sum(map(len, sessions.values())):
        warn("the model does not know most of the items in these histories")
    allowed = None if candidates is None else _read_candidates(candidates, keys, reader)
    found = model.recommend(known, top, exclude_seen=not keep_seen, candidates=allowed)
    lists = dict(zip(sessions, found, strict=True))
    data = {name: [{"item": item, "score": score} for item, score in best] for name, best in lists.items()}
    if table:
        rows = ((name, item, f"{score:.3f}") for name, best in lists.items() for item, score in best)
        show({"sessions": data}, "\n".join("\t".join(map(printable, row)) for row in rows), as_json)
    else:
        text = columns((item, f"{score: .3f}") for item, score in lists[""])
        show({"history": list(items), "recommended": data[""]}, text, as_json)


def _read_candidates(path: str, keys: dict[str, Any], reader: Reader) -> list[Any]:
    lines = lines_of(Decoding(reader.encoding, reader.errors).read(normalize_path(path)))
    found = [keys[name] for name in (line.strip().strip('"') for line in lines) if name in keys]
    if not found:
        raise InputError(f"no line of {normalize_path(path)} is an item that the model knows")
    return found


@click.command(short_help="Find how well a table of events can be recommended from.")
@click.argument("tables", metavar="TEXT...", nargs=-1, required=True)
@event_options
@keep_seen_option
@top_option
@table_options
@json_option
@setting_options
def evaluate_sessions(
    tables: tuple[str, ...],
    events: EventColumns,
    keep_seen: bool,
    top: int,
    reader: Reader,
    as_json: bool,
    **options: Any,
) -> None:
    """Hide the last item of some sessions, train on the rest, and score the recommendations.

    Popularity and plain counts are scored beside the model, which is not saved.
    """
    settings: dict[str, Any] = checked_options(options)
    training, test = evaluation.hold_out_last(events.open(text_files(tables, []), reader))
    model = PMIVec(iter(training), callbacks=[] if reader.quiet else [ProgressBar()], **settings)
    report = evaluation.next_item(model, test, training, topn=top, exclude_seen=not keep_seen)
    show({"top": top, "scores": report.to_dict()}, str(report), as_json)
