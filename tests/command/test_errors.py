"""A mistake gets one line, and a bug its traceback."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gensim_pmivec import PMIVec


@pytest.mark.parametrize(
    "bug", [ValueError(), RuntimeError(), KeyError("a1"), ImportError(name="gensim_pmivec._pages")], ids=repr
)
def test_a_bug_is_not_taken_for_a_mistake(pmivec, monkeypatch, bug):
    def broken(*arguments):
        raise bug

    monkeypatch.setattr(PMIVec, "pmi", broken)
    with pytest.raises(type(bug)) as caught:
        pmivec("pmi saved a1 b1")
    assert caught.value is bug and caught.traceback[-1].name == "broken"


def test_a_missing_library_is_named(pmivec, monkeypatch):
    pd.DataFrame({"text": ["a b"]}).to_parquet("a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in pmivec.refusal("train a.parquet --field text -o new")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("train topics.txt -o new --seed -1", "seed must be"),
        ("train topics.txt -o new --encoding \udcff", "is not known"),
        ("train nosuch://a/b -o new", "cannot open nosuch://a/b"),
        ("train lists.parquet --graph --columns a,b -o new", "must be hashable"),
        ("similar nan x --context topics.txt --tokenized", "NaN"),
        ("export surrogate -o new --format text", r"cannot hold the word 'a\udcff'"),
        ("export surrogate -o new --format fasttext", "valid Unicode"),
    ],
    ids=ascii,
)
def test_what_another_library_refuses_gets_one_line(pmivec, model, small, line, reason):
    pd.DataFrame({"a": [[1], [2]], "b": [[3], [4]]}).to_parquet("lists.parquet")
    PMIVec([["a\udcff", "b"]], **small).save("surrogate")
    model.wv.vectors[0] = np.nan
    model.save("nan")
    assert reason in pmivec.refusal(line)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
@pytest.mark.parametrize("options", ["-o loop", "-o new --start-from loop"])
def test_a_loop_of_links_gets_one_line(pmivec, options):
    Path("loop").symlink_to("loop")
    assert pmivec.refusal(f"train topics.txt {options}").startswith("pmivec: loop: ")


def test_binary_ids_are_told_apart(pmivec):
    events = pd.DataFrame({"visit": [b"\xff", b"\xff", b"\xfe", b"\xfe"], "sku": list("abab")})
    events.to_parquet("events.parquet")
    line = "train events.parquet --item sku --session visit -o new --min-count 1 --sample 0"
    assert pmivec.json(line)["corpus_sentences"] == 2
