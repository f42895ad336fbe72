"""Random walks as options, and `pmivec evaluate-graph`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import click

from gensim_pmivec import evaluation
from gensim_pmivec._cli.options import grouped
from gensim_pmivec._cli.settings import checked_options, setting_options
from gensim_pmivec._cli.terminal import json_option, quiet_option, show
from gensim_pmivec._cli.text import encoding_option, text_files
from gensim_pmivec._graphs.graph import Graph
from gensim_pmivec._graphs.sources import graph_of_files
from gensim_pmivec._graphs.walks import RandomWalks
from gensim_pmivec._io.paths import FilePath
from gensim_pmivec.callbacks import ProgressBar
from gensim_pmivec.model import PMIVec


@dataclass(frozen=True)
class Walking:
    directed: bool | None
    weighted: bool | None
    columns: str | None
    p: float
    q: float
    num_walks: int
    walk_length: int

    def read(self, files: Sequence[FilePath], encoding: str) -> Graph:
        return graph_of_files(files, self.directed, self.weighted, _columns(self.columns), encoding)

    def on(self, graph: Graph) -> RandomWalks:
        return RandomWalks(graph, self.p, self.q, num_walks=self.num_walks, walk_length=self.walk_length)


def _columns(option: str | None) -> list[str | int] | None:
    names = [name.strip() for name in option.split(",")] if option else []
    return [int(name) if name.isdecimal() else name for name in names] or None


WALK_OPTIONS = [field.name for field in fields(Walking)]
_BIAS: dict[str, Any] = {"metavar": "X", "type": click.FloatRange(min=0, min_open=True), "default": 1.0}
walk_options = grouped(
    "walking",
    Walking,
    [
        click.option(
            "--directed/--no-directed",
            default=None,
            help="Walk an edge only from its source to its target.  [default: if the format says]",
        ),
        click.option(
            "--weighted/--no-weighted",
            default=None,
            help="Use weights.  [default: if the header or format names them]",
        ),
        click.option(
            "--columns", metavar="A,B[,W]", help="The source, target and weight, by name or from 0."
        ),
        click.option("--p", **_BIAS, help="node2vec's p. Lower steps back more often."),
        click.option("--q", **_BIAS, help="node2vec's q. Lower moves away more often."),
        click.option("--num-walks", metavar="N", default=10, help="Walks from each node in an epoch."),
        click.option("--walk-length", metavar="N", default=80, help="The nodes in a walk."),
    ],
)


@click.command(short_help="Find how well a graph's vectors predict its links and labels.")
@click.argument("edge_lists", metavar="TEXT...", nargs=-1, required=True)
@click.option("--labels", metavar="FILE", help="Rows of a node and a label, to score classification too.")
@click.option("--label-columns", metavar="NODE,LABEL", help="The columns of --labels, by name or from 0.")
@walk_options
@encoding_option
@quiet_option
@json_option
@setting_options
def evaluate_graph(
    edge_lists: tuple[str, ...],
    labels: str | None,
    label_columns: str | None,
    walking: Walking,
    encoding: str,
    quiet: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Hide a tenth of an edge list, train on the rest, and score link prediction beside degree alone.

    The model is not saved.
    """
    settings = checked_options(options)
    pairs = (
        evaluation.read_node_labels(labels, columns=_columns(label_columns), encoding=encoding)
        if labels
        else None
    )
    graph = walking.read(text_files(edge_lists, [labels] if labels else []), encoding)
    shown, hidden = evaluation.hide_edges(graph)
    vectors = PMIVec(walking.on(shown), callbacks=[] if quiet else [ProgressBar()], **settings).wv
    scores = evaluation.link_prediction(vectors, shown, hidden).scores
    if pairs is not None:
        scores |= evaluation.node_classification(vectors, pairs).scores
    report = evaluation.Report(scores)
    show({"scores": report.to_dict()}, str(report), as_json)
