"""How many words `compare` calls significant where use does not differ, and where it does.

python -m benchmarks.false_findings speeches.csv --field text --by bloc --cluster country
"""

import argparse
import textwrap
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import machine, peak_megabytes, print_header, print_row, timed
from gensim_pmivec.comparison import compare

FOOTER = "Page {}. This record is subject to correction, and may be copied only with permission."


def with_reposts(texts: pd.Series, random: np.random.Generator) -> list[str]:
    """One paragraph in a hundred stands ten times, in documents drawn at random."""
    documents = [text.split("\n") for text in texts]
    paragraphs = [paragraph for document in documents for paragraph in document]
    for number in np.repeat(random.permutation(len(paragraphs))[: len(paragraphs) // 100], 9):
        document = documents[random.integers(len(documents))]
        document.insert(random.integers(len(document) + 1), paragraphs[number])
    return ["\n".join(document) for document in documents]


def as_pages(text: str) -> str:
    """Numbered lines, a footer on every page, and some words broken by a hyphen."""
    lines = textwrap.wrap(text, 60)
    for number in range(0, len(lines) - 1, 7):
        word, _, rest = lines[number + 1].partition(" ")
        if len(word) > 7 and word.isalpha():
            lines[number], lines[number + 1] = f"{lines[number]} {word[:4]}-", f"{word[4:]} {rest}"
    pages = ("\n".join(lines[at : at + 21]) for at in range(0, len(lines), 21))
    return "".join(f"{page}\n\n{FOOTER.format(number)}\n\n" for number, page in enumerate(pages, 1))


def cases(table: pd.DataFrame, seed: int) -> Iterator[tuple[str, pd.DataFrame, str | bool]]:
    random = np.random.default_rng(seed)
    halves = table.assign(side=random.choice(["a", "b"], len(table)))
    in_b, text = halves.side == "b", halves.text
    yield "One half is hard-wrapped", halves.assign(text=text.mask(in_b, text.map(textwrap.fill))), False
    yield "One half is set in pages", halves.assign(text=text.mask(in_b, text.map(as_pages))), False
    reposted = (half.assign(text=with_reposts(half.text, random)) for _, half in halves.groupby("side"))
    yield "Both have reposts", pd.concat(reposted), False
    yield "One has a tenth of the documents", table.assign(side=random.random(len(table)) < 0.1), False
    authors = random.permutation(table.author.unique())
    yield "Two random sets of authors", table.assign(side=table.author.isin(authors[::2])), "author"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    for name in "field", "by", "cluster":
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--epochs", type=int, default=5)
    arguments = parser.parse_args()
    names = {arguments.field: "text", arguments.by: "side", arguments.cluster: "author"}
    table = pd.read_csv(arguments.table, usecols=list(names)).rename(columns=names)
    print(machine())
    print_header("The two groups", "Words", "Significant in use", "Significant in frequency", "Seconds")
    runs = (case for seed in arguments.seeds for case in cases(table, seed))
    for name, frame, cluster in [(f"By {arguments.by}", table, "author"), *runs]:
        seconds, result = timed(
            compare, frame, by="side", field="text", cluster=cluster, epochs=arguments.epochs
        )
        found = result.most_changed(10**9, max_q=0.05), result.keyness(max_q=0.05)
        print_row(name, len(result.table()), *map(len, found), f"{seconds:.0f}")
    print(f"Peak memory: {peak_megabytes():,.0f} MB")


if __name__ == "__main__":
    main()
