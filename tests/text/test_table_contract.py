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
FRAMES = {
    "pandas": pandas.DataFrame,
    "polars": polars.DataFrame,
    "arrow": pyarrow.table,
    "batch": pyarrow.record_batch,
    "lazy": polars.LazyFrame,
}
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
    "judgements": (
        "query-id corpus-id score kind",
        evaluation.read_judgements,
        {query: {b: float(n) for a, b, n, _ in ROWS if a == query} for query, *_ in ROWS},
    ),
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


def edges_of(table, **options):
    return sorted(RandomWalks(table, directed=True, **options)._graph)


@pytest.mark.parametrize(
    "name, content, options, expected",
    [
        ("e.txt", "0\t1\n2\t3\n", {"columns": [0, 1]}, [("0", "1"), ("2", "3")]),
        ("e.csv", "a,b,NA\nc,d,1\n", {"weighted": False}, [("a", "b"), ("c", "d")]),
        ("e.csv", "who,whom,at\na,b,2024-01-31\n", {"columns": [0, 1]}, [("a", "b")]),
        ("e.tsv", "source\ttarget\n#\tb\nb\tc\n", {}, [("#", "b"), ("b", "c")]),
        ("e.csv", "source,target\nMambo No # 5,c\n", {}, [("Mambo No # 5", "c")]),
    ],
)
def test_no_row_is_lost_to_a_header_or_a_comment(name, content, options, expected, tmp_path):
    (tmp_path / name).write_text(content)
    assert edges_of(tmp_path / name, **options) == expected


def test_edges_that_could_be_read_in_two_ways_are_refused(tmp_path):
    (path := tmp_path / "edges.txt").write_text("sp|P1 sp|P2 0.5\nsp|P2 sp|P3 0.7\n")
    with pytest.raises(ValueError, match="or by spaces"):
        edges_of(path, columns=[0, 1])
    with pytest.raises(ValueError, match="multigraph's keys"):
        edges_of([(1, 2, 0), (1, 2, 1), (2, 3, 0)])
    with pytest.raises(ValueError, match="missing"):
        edges_of(polars.DataFrame({"source": ["a"], "target": ["NA"]}))


def test_a_tsv_from_pandas_may_have_cells_of_several_lines(tmp_path):
    pandas.DataFrame({"text": ["one\ntwo", "z"], "a": [1, 2]}).to_csv(
        tmp_path / "t.tsv", sep="\t", index=False
    )
    assert [*RawText(tmp_path / "t.tsv", field="text", tokenizer=str.split)] == [["one"], ["two"], ["z"]]
