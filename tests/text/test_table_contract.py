"""Every way of saving one table gives every caller the same result."""

import gzip
import json

import pandas
import polars
import pyarrow
import pytest

from gensim_pmivec import Events, RandomWalks, RawText, evaluation

ROWS = [[f"café{n % 5}", f"b{n % 7}", f"{n + 1}.5", f"d{n % 3}"] for n in range(12)]


def lines(header, separator=",", cell="{}"):
    return [separator.join(map(cell.format, row)) for row in [header, *ROWS]]


def text(rows, end="\n"):
    return "".join(row + end for row in rows).encode()


def columns(header):
    return {name: [row[place] for row in ROWS] for place, name in enumerate(header)}


FILES = {
    "semicolons.csv": lambda h: text(lines(h, ";")),
    "bars.csv": lambda h: text(lines(h, "|")),
    "tabs.tsv": lambda h: text(lines(h, "\t")),
    "tabs.csv": lambda h: text(lines(h, "\t")),
    "spaced.csv": lambda h: text(lines(h, ", ")),
    "quoted.csv": lambda h: text(lines(h, cell='"{}"')),
    "crlf.csv": lambda h: text(lines(h), "\r\n"),
    "cr.csv": lambda h: text(lines(h), "\r"),
    "bom.csv": lambda h: b"\xef\xbb\xbf" + text(lines(h)),
    "no-last-end.csv": lambda h: text(lines(h))[:-1],
    "blank-lines.csv": lambda h: b"\n" + text(lines(h), "\n\n"),
    "empty-rows.csv": lambda h: text([*lines(h), ",,,", ",,,"]),
    "title.csv": lambda h: text(["Exported on Monday", "", *lines(h)]),
    "notes.csv": lambda h: text(["# one note", "# and another", *lines(h)]),
    "sep.csv": lambda h: text(["sep=;", *lines(h, ";")]),
    "capitals.csv": lambda h: text(lines([name.upper() for name in h])),
    "index.csv": lambda h: pandas.DataFrame(columns(h)).to_csv().encode(),
    "joined.csv": lambda h: text([*lines(h)[:5], lines(h)[0], *lines(h)[5:]]),
    "packed.csv.gz": lambda h: gzip.compress(text(lines(h))),
    "records.jsonl": lambda h: text(json.dumps(dict(zip(h, row, strict=True))) for row in ROWS),
    "table.parquet": lambda h: pandas.DataFrame(columns(h)).to_parquet(),
}
FRAMES = {"pandas": pandas.DataFrame, "polars": polars.DataFrame, "arrow": pyarrow.table}
# Each caller's header, what it reads, and the right result.
CALLERS = {
    "text": ("text a b c", lambda table: [*RawText(table, field="text")], [row[:1] for row in ROWS]),
    "events": (
        "item other time user",
        lambda table: [*Events(table, item="item", session="user", time="time")],
        [[row[0] for row in ROWS[start::3]] for start in range(3)],
    ),
    "edges": (
        "source target weight kind",
        lambda table: sorted(RandomWalks(table, directed=True)._graph),
        sorted((a, b, float(weight)) for a, b, weight, _ in ROWS),
    ),
    "pairs": (
        "word1 word2 score kind",
        evaluation.read_word_pairs,
        [(a, b, float(n)) for a, b, n, _ in ROWS],
    ),
    "analogies": ("a b c d", evaluation.read_analogies, [*map(tuple, ROWS)]),
    "sentences": ("text label x y", evaluation.read_labelled_sentences, [(a, b) for a, b, *_ in ROWS]),
    "labels": ("node label x y", evaluation.read_node_labels, [(a, b) for a, b, *_ in ROWS]),
}


@pytest.mark.parametrize("spelling", [*FILES, *FRAMES])
@pytest.mark.parametrize("caller", CALLERS)
def test_every_spelling_gives_every_caller_the_same(caller, spelling, tmp_path):
    header, read, expected = CALLERS[caller]
    if spelling in FRAMES:
        table = FRAMES[spelling](columns(header.split()))
    else:
        (table := tmp_path / spelling).write_bytes(FILES[spelling](header.split()))
    assert read(table) == expected


@pytest.mark.parametrize("share", [2, 1])
def test_a_quoted_semicolon_is_no_separator_in_a_table_without_a_header(share, tmp_path):
    items = ["a;b" if n % share == 0 else "c" for n in range(6)]
    (path := tmp_path / "events.csv").write_text("".join(f'u{n},"{item}"\n' for n, item in enumerate(items)))
    assert [*Events(path, item=1, session=0)] == [[item] for item in items]
