import bz2
import csv
import gzip
import json
import lzma
import pickle
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_pmivec import RawText

SENTENCES = [["one", "fish"], ["don't", "count", "2", "cafés"]]
LINES = ["One fish.", "“Don\u2019t count”, 2 cafés!"]


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="text.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(RawText(tmp_path / name, **options))

    return write_and_read


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("'Tis rock'n'roll, the dogs' day", "tis rock'n'roll the dogs day"),
        ("B2B in 1999: well-known under_score", "b2b in 1999 well known under score"),
        ("हिन्दी भाषा। दूसरा", "हिन्दी भाषा दूसरा"),
        ("ПРИВЕТ, мир", "привет мир"),
        ("İstanbul", "istanbul"),
        ("Col·lecció, paral·lel · a· ·b 2·3", "col·lecció paral·lel a b 2 3"),
        ('צה״ל, צה"ל "שָׁלוֹם" תנָ"ךְ a"b ״כן״', 'צה״ל צה"ל שָׁלוֹם תנָ"ךְ a b כן'),
        ("ג\u05f3ורג\u05f3 ג'ורג' פרופ\u05f3.", "ג\u05f3ורג\u05f3 ג'ורג' פרופ\u05f3"),  # noqa: RUF001
        ("Ինչո՞ւ գնա՛ ինչպե՜ս", "ինչո՞ւ գնա՛ ինչպե՜ս"),  # noqa: RUF001
        ("列夫·托尔斯泰 hy\u2027phen ma\u02e5\u02e9", "列夫 托尔斯泰 hy\u2027phen ma\u02e5\u02e9"),
        ("a stray\0 NUL", "a stray nul"),
        ("a.b c:d 3.14", "a b c d 3 14"),
        ("cafe\u0301 soft\u00adhyphen", "café softhyphen"),
        ("no\u00a0break\u200bhere 👍🏽 \u0301x", "no break here x"),
    ],
)
def test_words(read, text, words):
    assert read(text) == [words.split()]


@settings(max_examples=60)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30))
def test_any_text_gives_words_that_stay_the_same_when_read_again(tmp_path, text):
    path = tmp_path / "text.txt"
    path.write_bytes(text.encode())
    sentences = list(RawText(path))
    for word in sum(sentences, []):  # noqa: RUF017
        assert unicodedata.category(word[0])[0] in "LN"
    path.write_bytes("\n".join(map(" ".join, sentences)).encode())
    assert list(RawText(path)) == sentences


@pytest.mark.parametrize("start", ["", "\ufeff", "\n\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n \n"])
def test_files_as_people_save_them(read, start, line_end):
    assert read(start + line_end.join(LINES)) == SENTENCES


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed(read, suffix, module):
    packed = module.compress("\n".join(json.dumps({"text": line}) for line in LINES).encode())
    assert read(packed, f"a.jsonl.{suffix}", field="text") == SENTENCES
    with pytest.raises(OSError, match=f"cut.jsonl.{suffix}"):
        read(packed[:-12], f"cut.jsonl.{suffix}", field="text")


def test_a_folder_is_read_in_order_again_and_again(tmp_path):
    for name in ["b.txt", "a/z.txt", ".hidden", ".git/config"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    text = RawText(str(tmp_path))
    assert list(text) == list(pickle.loads(pickle.dumps(text))) == [["a", "z", "txt"], ["b", "txt"]]
    assert text.count(99).by_word == {"a": 1, "z": 1, "txt": 2, "b": 1}


def test_a_folder_that_spark_wrote(tmp_path):
    files = {
        "part-00000-1f-c000.csv": f'id,text\n1,"{LINES[0]}"\n',
        "part-00001-1f-c000.csv": "",
        "year=2020/part-00002-1f-c000.csv": f'id,text\n2,"{LINES[1]}"\n',
        ".part-00000-1f-c000.csv.crc": "crc\0",
        "._SUCCESS.crc": "crc\0",
        "_SUCCESS": "",
        "_committed_71": '{"added": []}',
        "_started_71": "",
        "_temporary/0/part-00003.csv": "id,text\n3,unfinished",
        "_spark_metadata/0": "v1",
        "_posts/a.md": "Real text",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    for paths in tmp_path, sorted(tmp_path.glob("[!.]*")):
        assert list(RawText(paths, field="text")) == [["real", "text"], *SENTENCES]


def test_paragraphs_of_any_length(read):
    paragraphs = [[f"w{number}" for number in range(length)] for length in (3, 9000, 1, 9500)]
    text = "\r\n \r\n".join("\r\n".join(words) for words in paragraphs)
    assert read(text, paragraphs=True) == paragraphs


def test_a_very_long_line_loses_no_word(read):
    words = [f"w{number}" for number in range(300_000)]
    sentences = read(" ".join(words))
    assert [word for sentence in sentences for word in sentence] == words
    assert max(map(len, sentences)) == 10_000


def test_another_tokenizer(read):
    assert read("A-b;c\nD", tokenizer=lambda line: line.split(";")) == [["A-b", "c"], ["D"]]
    with pytest.raises(TypeError, match="list of words"):
        read("a", tokenizer=str.lower)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_the_encoding_is_an_argument(read, encoding):
    content = "\n".join(LINES).encode(encoding)
    assert read(content, encoding=encoding) == SENTENCES
    with pytest.raises(ValueError, match=r"text\.txt is not utf-8"):
        read(content)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("top", ["", "\ufeff", "My export\n\n"])
def test_a_column_of_a_table(tmp_path, separator, top):
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(top)
        csv.writer(file, delimiter=separator).writerows([["id", "Text"], [1, "\n".join(LINES)], [], [2, ""]])
    assert list(RawText(tmp_path / "a.csv", field="text")) == SENTENCES


def test_quotes_are_text_in_tsv_and_null_is_empty_in_json(read):
    assert read('id\ttext\n1\t"a\n2\tb"', "a.tsv", field="text") == [["a"], ["b"]]
    assert read('{"t": null}\n\n{"t": "a"}', field="t", format="jsonl") == [["a"]]


@pytest.mark.parametrize(
    ("name", "content", "field", "reason"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": ', "text", r"a\.jsonl, line 2"),
        ("a.jsonl", '{"body": "a"}', "text", "no field 'text', only .'body'."),
        ("a.jsonl", '{"text": 5}', "text", "not a string"),
        ("a.json", '[{"text": "a"}]', "text", "one object a line"),
        ("a.csv", "id,body\n1,a", "text", "no header with the field 'text'"),
        ("a.csv", "id,text\n1,a,b", "text", "line 2.*3 cells"),
        ("a.csv", 'id,text\n1,"a\n2,b', "text", "line 2.*malformed"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,c,d', "text", "line 4.*3 cells"),
        ("a.csv", "id,day,text\n1,2,a\nrest of it", "text", "line 3.*1 cells"),
        ("a.csv", "id,text\n1\n2,b", "text", "line 2.*1 cells"),
        ("a.csv", "text,text\na,b", "text", "2 columns"),
        ("a.csv", "text\na", None, "give the field"),
        ("a.txt", "a", "text", "plain text"),
        pytest.param("a.txt", "a" * 5_000_000, None, "no white space", id="unbroken"),
    ],
)
def test_a_fault_is_named(read, name, content, field, reason):
    with pytest.raises(ValueError, match=reason):
        read(content, name, field=field)


def test_bad_arguments_are_refused_at_once(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        RawText(tmp_path / "absent")
    with pytest.raises(ValueError, match="no files"):
        RawText(tmp_path)
    with pytest.raises(ValueError, match="klingon"):
        RawText(__file__, encoding="klingon")


def test_a_data_cell_is_not_taken_for_the_header(read):
    with pytest.raises(ValueError, match="no header with the field 'text'"):
        read("id,body,kind\n1,first,image\n2,second,text\n3,third,video\n", "table.csv", field="text")


def test_a_folder_may_mix_prose_with_records(tmp_path):
    (tmp_path / "a.txt").write_text(LINES[0])
    (tmp_path / "b.jsonl").write_text(json.dumps({"id": 7, "text": LINES[1]}))
    assert list(RawText(tmp_path, field="text")) == SENTENCES
    (tmp_path / "c.dat").write_text("{}")
    with pytest.raises(ValueError, match=r"c\.dat is taken for plain text"):
        list(RawText(tmp_path, field="text"))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text,label\n# 1 fan,pos", ["# 1 fan"]),
        ('text\nHallo, Welt\n"Ja, gut"\n"Nein", sagte er', ["Hallo, Welt", "Ja, gut", "Nein, sagte er"]),
        ("id,text,note\n1,a\n2,b,c\n3,d", ["a", "b", "d"]),
        ("Text\n\nid;text\n1;a", ["a"]),
        ('id,text\n1,"say \\"hi\\", C:\\\\"\n2,C:\\new', ['say "hi", C:\\', "C:\\new"]),
        ('id,text\n1,"size 5\\""\n2,"a, b"\n3,"5\\", wide"', ['size 5"', "a, b", '5", wide']),
        ('id,text\n1,"one\n\\"two\\""\n2,c', ["one", '"two"', "c"]),
        ('text,id\n"C:\\",1\n"a \\""b\\""",2', ["C:\\", 'a \\"b\\"']),
        ('"row\nnumber",text\n1,a', ["a"]),
        ('"Best" of 2020\n\nid;text\n1;a, text, b', ["a, text, b"]),
        ("\ufeffid,text\n1,a\n\ufeffid,text\n2,b", ["a", "b"]),
        ("\n \n", []),
    ],
)
def test_tables_as_programs_write_them(read, content, texts):
    assert read(content, "a.csv", field="text", tokenizer=lambda line: [line]) == [[text] for text in texts]


@pytest.mark.parametrize("content", ["id,text\n1,one\ntwo\n", "id,text,note\n1,one\nand two,x\n"])
def test_the_rest_of_an_unquoted_cell_is_not_dropped(read, content):
    with pytest.raises(ValueError, match=r"line 3.*(malformed|rest of a cell above)"):
        read(content, "a.csv", field="text")


@pytest.mark.parametrize("name", ["b.csv", "b.tsv", "b.jsonl", "b.txt"])
@pytest.mark.parametrize("rows_before", [0, 3, 5000])
def test_a_file_in_another_encoding_never_counts_as_empty(tmp_path, name, rows_before):
    (tmp_path / "a.csv").write_text("id,text\n1,fine\n")
    line = '{"text": "%s"}\n' if "json" in name else "%s\n"
    (tmp_path / name).write_bytes((line % "text" + line % "a" * rows_before + line % "café").encode("cp1252"))
    with pytest.raises(ValueError, match=f"{name} is not utf-8"):
        list(RawText(tmp_path, field="text"))


def test_a_link_to_nowhere_in_a_folder_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("fine")
    (tmp_path / "b.txt").symlink_to(tmp_path / "unmounted.txt")
    with pytest.raises(FileNotFoundError, match=r"b\.txt"):
        RawText(tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        '{"text": NaN}\n{"text": "a"}\n{"text": "b"}',
        '{"id": 1}\n{"text": "a"}\n{}\n{"text": "b"}',
        '\ufeff{"text": "a"}\n\ufeff{"text": "b"}\n',
    ],
)
def test_json_lines_as_programs_write_them(read, content):
    assert read(content, "a.jsonl", field="text") == [["a"], ["b"]]
