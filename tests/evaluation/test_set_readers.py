import csv

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_pmivec.evaluation import (
    read_analogies,
    read_labelled_sentences,
    read_sentence_pairs,
    read_word_pairs,
    word_similarity,
)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "set.txt"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t7.5\ncafé\t1990\t2\n",
        "\ufeffcat dog  7.5\r\n\r\ncafé 1990 2.0",
        "# Rated in 2020\n#word,word,score\ncat, dog, 7.5\n,,\ncafé, 1990, 2\n",
        'My pairs, rated\n\nWord 1,Word 2,Human (mean)\n"cat","dog","7.5"\ncafé,1990,2,\n',
        "Paare;;\nWort;Partner;Wert\ncat;dog;7,5\ncafé;1990;2\n",
        '"word1" "word2" "score"\n"cat" "dog" 7.5\n"café" "1990" 2\n',
        "cat\tdog\t7,5\n# sun\tmoon\t4\ncafé\t1990\t2\n",
        'cat,dog,"7,5"\ncafé,1990,"2,000"\n',
        'Word 1,Word 2,"Human\n(mean)"\ncat,dog,"7.5" \ncafé,1990,2\n',
        "word1,word2,score,note\ncat,dog,7.5\ncafé,1990,2,hard\n",
        "Score\tleft\tright\r7.5\tcat\tdog\r2\tcafé\t1990\r",
        "word1\tword2\tPOS\tSimLex999\tSD(SimLex)\ncat\tdog\tN\t7.5\t1\ncafé\t1990\tN\t2\t1\n",
        "Word 1,Word 2,Human (mean),1,2\ncat,dog,7.5,7,8\ncafé,1990,2,1,3\n",
    ],
)
def test_word_pairs_as_people_save_them(saved, text):
    assert read_word_pairs(saved(text)) == [("cat", "dog", 7.5), ("café", "1990", 2)]


@pytest.mark.parametrize(
    "text",
    [
        '\tnot\trated\n4\t"Hi, you\t#tags; too\n',
        'pair_ID\tsentence_A\tsentence_B\trelatedness_score\tjudgment\r\n6\t"Hi, you\t#tags; too\t4\tNO\r\n',
        '"\\"Hi, you",#tags; too,4\n',
        'first,second,rating\n"""Hi, you",#tags; too,4\nnot,rated,\n',
    ],
)
def test_sentence_pairs_as_people_save_them(saved, text):
    assert read_sentence_pairs(saved(text)) == [('"Hi, you', "#tags; too", 4)]


phrases = st.text("ab ,;\"'é", max_size=8).map(lambda middle: f"x{middle}y")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(phrases, phrases, st.floats(-9, 9)), min_size=1), st.sampled_from("\t,;"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, pairs, separator):
    path = tmp_path_factory.getbasetemp() / "property.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(pairs)
    assert read_sentence_pairs(path) == pairs


def test_columns_settle_a_doubt(saved):
    path = saved("id,left,right,hers,his\n1,cat,dog,7,8\n")
    with pytest.raises(ValueError, match="columns="):
        read_word_pairs(path)
    assert read_word_pairs(path, columns=("Left", 2, "his")) == [("cat", "dog", 8)]
    with pytest.raises(ValueError, match="'mine'"):
        read_word_pairs(path, columns=(1, 2, "mine"))


def test_a_header_that_could_be_a_pair_is_reported(saved, caplog):
    assert read_word_pairs(saved("cat,dog,seven\nsun,moon,4\n")) == [("sun", "moon", 4)]
    assert "taking ['cat', 'dog', 'seven'] as a header" in caplog.text


def test_a_quoted_cell_may_hold_its_separator(saved):
    assert read_word_pairs(saved('"ice cream" cone 7\n')) == [("ice cream", "cone", 7)]


@pytest.mark.parametrize(
    "text",
    [
        "word1,word2,cosine_similarity,gold\ncat,dog,7,0.5\n",
        "word1 word2 similarity similarity_sd\ncat dog 0.5 1.2\n",
        "word1,word2,SimLex999,SD\ncat,dog,0.5,1\n",
    ],
)
def test_the_header_tells_the_rating_from_other_numbers(saved, caplog, text):
    assert read_word_pairs(saved(text)) == [("cat", "dog", 0.5)]
    assert not caplog.records


@pytest.mark.parametrize(
    "text",
    [
        "# word1,word2,sd,score,n\ncat,dog,0.5,7,12\n",
        "w1,w2,score,rating\ncat,dog,1,2\n",
        "word1,word2,closeness,note\ncat,dog,0.5,easy\n",
        "cat dog 7.5 7 8\n",
        "7.5\tcat\tdog\n",
    ],
)
def test_a_rating_that_is_in_doubt_is_never_guessed(saved, text):
    with pytest.raises(ValueError, match="columns="):
        read_word_pairs(saved(text))


@pytest.mark.parametrize(("header", "columns"), [("polarity,Tweet\n", ("tweet", "polarity")), ("", (1, 0))])
def test_labelled_sentences_need_a_known_header_or_columns(saved, header, columns):
    path = saved(header + "pos,a good film\nneg,bad\npos,fine\n")
    with pytest.raises(ValueError, match="columns="):
        read_labelled_sentences(path)
    examples = [("a good film", "pos"), ("bad", "neg"), ("fine", "pos")]
    assert read_labelled_sentences(path, columns=columns) == examples


@pytest.mark.parametrize(
    ("library", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")]
)
def test_frames_are_read_by_name_and_keep_their_types(library, maker):
    frame = getattr(pytest.importorskip(library), maker)
    pairs = frame(
        {"score": [1.0, 2.0, 9.0], "id": [7, 8, 9], "word1": ["a"] * 3, "word2": ["b", "NULL", "c"]}
    )
    assert read_sentence_pairs(pairs) == [("a", "b", 1), ("a", "NULL", 2), ("a", "c", 9)]
    assert read_word_pairs(pairs, columns=("id", 2, "score"))[0] == (7, "a", 1)
    vectors = KeyedVectors(2)
    vectors.add_vectors(["a", "b", "NULL", "c"], [[1, 0], [0, 1], [1, 1], [9, 1]])
    assert word_similarity(vectors, pairs).covered == 3
    assert read_analogies(frame({name: [name * 2] for name in "dcba"})) == [("aa", "bb", "cc", "dd")]
    examples = frame({"label": [1, None, 0], "text": ["good", "so so", "bad"]})
    assert repr(read_labelled_sentences(examples)) == "[('good', 1), ('bad', 0)]"


def test_other_encodings_are_asked_for(saved):
    path = saved("cat,dog,1\ncafé,tea,2\n", "cp1252")
    with pytest.raises(ValueError, match=r"line 2.*encoding="):
        read_word_pairs(path)
    assert read_word_pairs(path, encoding="cp1252")[1] == ("café", "tea", 2)


@pytest.mark.parametrize(
    "text",
    [
        ": capitals\nOslo Norway Rome Italy\n",
        "\ufeffword1,word2,word3,word4\r\nOslo,Norway,Rome,Italy\r\n",
        "word1 word2 word3 target\n: capitals\nOslo Norway Rome Italy\n",
        "first\tsecond\tthird\tfourth\nOslo\tNorway\tRome\tItaly\n",
        "city1,country1,city2,country2\nOslo,Norway,Rome,Italy\n",
        "category,word_one,word_two,word_three,word_four\ncapitals,Oslo,Norway,Rome,Italy\n",
        ",0,1,2,3\n0,Oslo,Norway,Rome,Italy\n",
        "a,a*,b,b*\nOslo,Norway,Rome,Italy\n",
        "d;c;b;a;note\nItaly;Rome;Norway;Oslo;easy\n",
    ],
)
def test_analogies(saved, text):
    assert read_analogies(saved(text)) == [("Oslo", "Norway", "Rome", "Italy")]


@pytest.mark.parametrize(
    "text",
    [
        "text\tlabel\ngood, really\tpos\nbad\tneg\nunknown\t\n",
        "class\ttweet\r\npos\tgood, really\r\n\r\nneg\tbad\r\n",
        'message,Label\n"good, really",pos\nbad,neg\n',
        'id,Label,Text\n1,pos,"good, really"\n2,neg,bad\n',
    ],
)
def test_labelled_sentences_in_a_table(saved, text):
    assert read_labelled_sentences(saved(text)) == [("good, really", "pos"), ("bad", "neg")]


def test_labelled_sentences_in_a_folder(tmp_path):
    files = {"pos": "\ufeff# 1 film \r\n\r\n", "neg": "dull\nslow", "README.txt": "about", ".hidden": "x"}
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    assert read_labelled_sentences(tmp_path) == [("dull", "neg"), ("slow", "neg"), ("# 1 film", "pos")]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_word_pairs, "a,b,1\n\nc,d,high\n", "line 3: the rating 'high'"),
        (read_word_pairs, "a,b,7.x\nc,d,1\n", "the rating '7.x'"),
        (read_word_pairs, "a,b,n/a\nc,d,1\n", "the rating 'n/a'"),
        (read_word_pairs, "w1,w2,sim\na,b,high\nc,d,1\n", "line 2: the rating 'high'"),
        (read_word_pairs, "a,b,1\nc,d,nan\n", "line 2: the rating 'nan'"),
        (read_word_pairs, "a\tb\t1,234\n", "line 1: the rating '1,234'"),
        (read_word_pairs, "a,b\nc,d,1\n", "line 1: .* 3 cells"),
        (read_word_pairs, "a,b,1\nc,d,7,5\ne,f,2\n", "line 2: .*4 cells"),
        (read_word_pairs, "a,b,c\n", "line 1: the rating 'c'"),
        (read_word_pairs, "# nothing yet\n", "has no rated pairs"),
        (read_sentence_pairs, 'a,b,1\nf,g,3\n"c\nd,e,2\n', "line 3: .*a quoted cell"),
        (read_sentence_pairs, "a b\tc d\t3\ne f\tg h 4\ni\tj\t1\n", "line 2: .*2 cells"),
        (read_sentence_pairs, "a b,c d,3\ne f g h,4\ni,j,1\n", "line 2: .*2 cells"),
        (read_sentence_pairs, "news\tfile\t2015\t0001\t5.0\ta b\tc d\n", "columns="),
        (read_analogies, "a1 b1 c1 d1\na2 b2 c2\ne f g h\n", "line 2: .*3 cells"),
        (read_labelled_sentences, "text\tlabel\n\tpos\n", "line 2: .* missing"),
        (read_labelled_sentences, "text,label\nbad, sadly,neg\n", "line 2: .*3 cells"),
    ],
)
def test_a_malformed_line_is_named(saved, read, text, cause):
    with pytest.raises(ValueError, match=rf"set\.txt.*{cause}"):
        read(saved(text))


def test_a_decimal_comma_between_tabs(saved):
    assert read_word_pairs(saved("cat\tdog\t7,35\n")) == [("cat", "dog", 7.35)]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("names", [["word1", "word2", "score"], ["left", "right", "gold"], None])
def test_word_pairs_from_a_dataframe_with_its_index(saved, caplog, names, separator):
    pairs = [("cat", "dog", 7.35), ("sun", "moon", 4)]
    assert read_word_pairs(saved(pd.DataFrame(pairs, columns=names).to_csv(sep=separator))) == pairs
    assert "as the rating" not in caplog.text


def test_a_sentence_may_start_like_a_comment(saved):
    path = saved("# by Ann\ntext,label\n# 1 fan,pos\nbad,neg\n")
    assert read_labelled_sentences(path) == [("# 1 fan", "pos"), ("bad", "neg")]


@pytest.mark.parametrize(
    ("read", "parts", "items"),
    [
        (read_word_pairs, ["w1,w2,sim\na,b,1", "", "w1,w2,sim\nc,d,2"], [("a", "b", 1), ("c", "d", 2)]),
        (read_labelled_sentences, ["text,label\nfine,1", "text,label\nbad,0"], [("fine", "1"), ("bad", "0")]),
    ],
)
def test_a_table_that_spark_wrote_as_a_folder(tmp_path, read, parts, items):
    (tmp_path / "_SUCCESS").touch()
    for number, part in enumerate(parts):
        (tmp_path / f"part-0000{number}-1f-c000.csv").write_text(part)
    assert read(tmp_path) == items


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (read_labelled_sentences, "text,label\na fine film,pos\n"),
        (read_word_pairs, "word1,word2,score\ncat,dog,7\n"),
        (read_sentence_pairs, "left,right,grade\na cat,a dog,7\n"),
        (read_analogies, "word1,word2,word3,word4\nOslo,Norway,Rome,Italy\n"),
    ],
)
def test_files_joined_end_to_end_may_repeat_their_header(saved, read, text):
    [item] = read(saved(text))
    assert read(saved(f"\ufeff{text}" * 2)) == [item, item]


def test_a_frames_sentences_may_be_arrays_of_words():
    words = np.array(["a", "cat"])
    [(first, second, rating)] = read_sentence_pairs(
        pd.DataFrame({"s1": [words], "s2": [words], "score": [4]})
    )
    assert (list(first), list(second), rating) == (["a", "cat"], ["a", "cat"], 4)


def test_a_label_that_may_be_a_missing_value_is_refused_with_its_line(saved):
    with pytest.raises(ValueError, match="line 3: the label 'None' of 'bad' may be a class"):
        read_labelled_sentences(saved("text,label\nfine,pos\nbad,None\n"))
