from pathlib import Path

from gensim_pmivec import PMIVec


def test_training_goes_on_from_vectors_and_from_a_model(pmivec, model):
    model.wv.save_word2vec_format("vectors.bin", binary=True)
    Path("new.txt").write_text("B1, b2, Novel; b3.\nb4 novel b5\n" * 20)
    found = pmivec.json("train new.txt --start-from vectors.bin --workers 1 -o first")
    assert (found["vocabulary"], found["settings"]["vector_size"]) == (41, 12)
    assert found["corpus_words"] >= 140  # the given words count too
    assert pmivec.json("similar first novel")["similar"][0]["word"][0] == "b"
    assert "no PMI" in pmivec.refusal("pmi first a1 b1")
    assert "12 dimensions" in pmivec.refusal(
        "train new.txt --start-from vectors.bin --vector-size 9 -o other"
    )
    Path("next.txt").write_text("C1 c2 Later c3\n" * 20)
    pmivec.json("train next.txt --start-from first -o first --force")
    assert PMIVec.load("first").wv.index_to_key[-2:] == ["novel", "later"]
    assert (
        pmivec.json("train topics.txt --start-from saved --start-limit 5 --min-count 999 -o few")[
            "vocabulary"
        ]
        == 5
    )


def test_an_update_follows_the_models_recipe_and_resumes(pmivec):
    pmivec.json("train topics.txt --tokenized --vector-size 12 -o first")
    Path("new.txt").write_text("b1 b2 Novel, b3\n" * 20)
    for _ in range(2):
        pmivec.json("train new.txt --start-from first --checkpoint run --resume -o second --force")
        assert PMIVec.load("second").wv.get_vecattr("Novel,", "count") == 20


def test_similar_infers_a_word_from_its_uses(pmivec):
    Path("uses.txt").write_text("d1 d2 big box d3\n")
    assert pmivec.json("similar saved --context uses.txt", "big box")["similar"][0]["word"][0] == "d"
    assert "never has 'absent'" in pmivec.refusal("similar saved absent --context uses.txt")


def test_an_update_asks_how_to_split_and_spares_its_source(pmivec, model):
    Path("new.txt").write_text("a1 SKU-17 a2\n" * 20)
    assert "--tokenized" in pmivec.refusal("train new.txt --start-from saved -o saved --force -q")
    model.wv.save_word2vec_format("vectors")
    for line in "vectors -o vectors", "saved -o other --checkpoint saved":
        assert "also an input" in pmivec.refusal(f"train new.txt --tokenized --force --start-from {line}")
