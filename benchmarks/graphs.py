"""From an edge list to vectors: beside training on a file of walks, beside PecanPy, and on a large graph.

    python -m benchmarks.graphs EDGES --pecanpy PROGRAM

EDGES has two nodes on each line, with a tab between them.
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.measure import machine, peak_megabytes, print_header, print_row, timed
from gensim_pmivec import PMIVec, RandomWalks

# node2vec's, which are also PecanPy's.
SETTINGS: dict[str, Any] = {"vector_size": 128, "window": 10, "epochs": 1, "min_count": 0, "workers": 1}


def on_a_graph(edges: Path, bias: float, pecanpy: str | None, folder: Path) -> None:
    file = folder / "walks.txt"
    file.write_text("".join(" ".join(walk) + "\n" for walk in RandomWalks(edges, bias, bias)), "utf-8")
    calls = (
        lambda: PMIVec(RandomWalks(edges, bias, bias), **SETTINGS),
        lambda: PMIVec(corpus_file=file, **SETTINGS),
    )
    ours, from_file = np.median([[timed(call)[0] for call in calls] for _ in range(3)], axis=0)
    theirs = ""
    if pecanpy:
        options = {
            "input": edges,
            "output": folder / "vectors",
            "workers": 1,
            "p": bias,
            "q": bias,
        }
        options["mode"] = "FirstOrderUnweighted" if bias == 1 else "SparseOTF"
        command = [pecanpy, *(f"--{name}={value}" for name, value in options.items())]
        seconds = timed(subprocess.run, command, check=True, capture_output=True)[0]
        theirs = f"{seconds:.0f} ({seconds / ours:.0f}x)"
    print_row(bias, f"{ours:.1f}", f"{from_file:.1f}", f"{ours / from_file:.2f}", theirs)


def on_ten_million_edges() -> None:
    """A million nodes, whose degrees are as uneven as in a social network. Each has one walk."""
    edges = (10**6 * np.random.default_rng(0).random((10**7, 2)) ** 2).astype(np.int32)
    reading, walks = timed(RandomWalks, edges, num_walks=1)
    training = timed(PMIVec, walks, **SETTINGS | {"workers": None})[0]
    print(
        f"Ten million edges: {reading:.0f} s to read, {training:.0f} s to train, {peak_megabytes():,.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("edges", type=Path)
    parser.add_argument("--pecanpy", metavar="PROGRAM", help="its command, which trains with gensim")
    arguments = parser.parse_args()
    print(machine())
    print_header(
        "p and q", "Edges to vectors, s", "From a file of walks, s", "Ratio", "PecanPy and gensim, s"
    )
    for bias in 1, 0.25:
        with TemporaryDirectory() as folder:
            on_a_graph(arguments.edges, bias, arguments.pecanpy, Path(folder))
    on_ten_million_edges()


if __name__ == "__main__":
    main()
