"""The files that people bring give their words, and never their markup."""

import json

import pyarrow as pa
import pytest
from pyarrow import parquet

from gensim_pmivec import PMIVec, RawText

SENTENCES = [["tom", "and", "jerry"], ["cats", "chased", "mice"]]
ARTICLE = "Tom and Jerry\n\nCats &lt;br&gt;chased &amp; mice.\n"
CONLLU = """# sent_id = 1
# text = Toms and Jerry
1-2\tTomand\t_\t_\t_\t_\t_\t_\t_\t_
1\tTom\tTom\tPROPN\t_\tNumber=Sing\t0\troot\t_\t_
2\tand\t_\tCCONJ\t_\t_\t3\tcc\t_\t_
2.1\tghost\tghost\tX\t_\t_\t_\t_\t_\t_
3\tJerry\tJerry\tPROPN\t_\t_\t1\tconj\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_

1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tchased\tchase\tVERB\t_\t_\t0\troot\t_\t_
3\tmice\tmouse\tNOUN\t_\t_\t2\tobj\t_\t_
"""
SRT = """1
00:00:01,000 --> 00:00:02,500
<i>Tom and</i>
{\\an8}Jerry

2
00:00:03,000 --> 00:00:04,000 X1:40
<font color="red">Cats</font> chased mice
"""
VTT = """WEBVTT - a title
Kind: captions

NOTE checked twice
by Ann

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start position:0%
<v Ann>Tom&nbsp;and <c.loud>Jerry</c>

00:03.000 --> 00:04.000
Cats chased mice
"""
SCROLLING = """WEBVTT

00:01.000 --> 00:02.000
 \nTom<00:01.500><c> and</c><00:01.700><c> Jerry</c>

00:02.000 --> 00:03.000
Tom and Jerry
Cats<00:02.500><c> chased mice</c>
"""
FILES = {
    "wiki_00": f'<doc id="12" url="https://a.example/?curid=12" title="Tom">\n{ARTICLE}</doc>\n',
    "wiki_01": json.dumps({"id": "12", "revid": "5", "url": "u", "title": "Tom", "text": ARTICLE}),
    "a.conllu": CONLLU,
    "a.srt": SRT,
    "a.vtt": VTT,
    "auto.vtt": SCROLLING,
}


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("spoil", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n"])
def test_each_format_is_known_by_its_name_or_by_its_start(save, name, spoil):
    for path in save(name, spoil(FILES[name])), save("renamed.txt", spoil(FILES[name])):
        assert list(RawText(path)) == SENTENCES
    assert list(RawText(path, format="text")) != SENTENCES


def test_lemmas(save):
    text = RawText(save("a.conllu", CONLLU), field="lemma")
    assert (list(text), text.recipe) == ([SENTENCES[0], ["cat", "chase", "mouse"]], None)
    with pytest.raises(ValueError, match="'form' or 'lemma'"):
        list(RawText(text.paths, field="upos"))
    with pytest.raises(ValueError, match="line 13: expected CoNLL-U's 10 columns"):
        list(RawText(save("a.conllu", CONLLU + "4 mice")))


def test_a_number_in_a_subtitle_is_text(save):
    cues = "1\n0:00:01,0 --> 0:00:02,0\n1984\n\nwas cold\n2\n0:00:03,0 --> 0:00:04,0\n7\n"
    assert list(RawText(save("a.srt", cues))) == [["1984", "was", "cold"], ["7"]]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.html", "Hello <b>there</b>", "is HTML"),
        ("page", "\n<!DOCTYPE html><p>Hello", "is HTML"),
        ("dump.txt", '<mediawiki xmlns="x">\n<page>', "is XML"),
        ("trec", "<DOC>\n<DOCNO>1</DOCNO>", "is XML"),
        ("a.txt", '<?xml version="1.0"?>', "is XML"),
        ("a.txt", r"{\rtf1\ansi Hello}", "is RTF"),
        ("a.ass", "[Script Info]", "is SubStation"),
        ("a.tex", "Hello $x$", "is LaTeX"),
        ("part-00000", '{"body": "Hello"}', "is taken for jsonl: give the field"),
        ("a.srt", "Only prose", "is taken for subtitles"),
    ],
)
def test_other_markup_is_refused_by_name(save, name, content, kind):
    with pytest.raises(ValueError, match=f"{name} {kind}"):
        list(RawText(save(name, content)))


@pytest.mark.parametrize(
    "text", ["<s> a b </s>", "<unk> b", "<3 you", "{a} b", "1\nchapter one", "<p-value> is"]
)
def test_prose_may_start_nearly_as_markup_does(save, text):
    assert list(RawText(save("a", text), tokenizer=str.split)) == [line.split() for line in text.split("\n")]


def test_parquet_gives_text_or_whole_tokens(tmp_path):
    table = pa.table(
        {"Text": ["Tom and Jerry", None, "Cats chased mice."], "tokens": [["New York", None], None, ["A-1"]]}
    )
    parquet.write_table(table, path := tmp_path / "part-0.snappy.parquet")
    assert list(RawText(tmp_path, field="text")) == SENTENCES
    assert list(RawText(path, field="tokens")) == [["New York"], ["A-1"]]
    with pytest.raises(ValueError, match=r"has no column 'body'.*'Text', 'tokens'"):
        list(RawText(path, field="body"))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(OSError, match=r"cannot read .*part-0"):
        list(RawText(path, field="text"))


@pytest.mark.parametrize("form", [lambda column: column, iter, list, pa.ChunkedArray.combine_chunks])
def test_an_arrow_column_gives_strings(form, small):
    column = pa.chunked_array([[["a", "b", None]] * 9, [None, ["b", "c"]]])
    model = PMIVec(form(column), **small)
    assert model.wv.index_to_key == ["b", "a", "c"]
    assert model.sentence_vectors(form(column)).any(axis=1).tolist() == [*[True] * 9, False, True]


def test_bad_bytes_follow_errors(save):
    path = save("scrape.txt", b"caf\xe9 one\ntwo")
    with pytest.raises(ValueError, match=r"scrape\.txt is not utf-8.*errors 'replace'"):
        list(RawText(path))
    for errors, word in ("replace", "caf\ufffd"), ("ignore", "caf"), ("surrogateescape", "caf\udce9"):
        assert list(RawText(path, errors=errors, tokenizer=str.split).count(99).by_word) == [
            word,
            "one",
            "two",
        ]
    with pytest.raises(ValueError, match="errors='skip'"):
        RawText(path, errors="skip")


def test_a_lone_surrogate_names_its_file(save):
    path = save("posts.jsonl", '{"t": "fine \\ud83d\\ude00"}\n{"t": "cut \\ud83d"}')
    for tokenizer in None, str.split:
        with pytest.raises(ValueError, match=r"posts\.jsonl, line 2: .*surrogate"):
            PMIVec(RawText(path, field="t", tokenizer=tokenizer))
    assert list(RawText(path, field="t", errors="ignore")) == [["fine"], ["cut"]]
