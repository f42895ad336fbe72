"""The functions behind the commands, called from Python."""

from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, counts_of
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec, RawText, workflows
from gensim_pmivec.errors import UserError
from gensim_pmivec.report import write_report
from gensim_pmivec.workflows import describe, export_vectors, train_model

pytestmark = pytest.mark.usefixtures("pmivec")  # for its folder


@pytest.mark.parametrize("kind", [list, iter])
def test_a_plain_run_is_the_constructors(topics, small, kind):
    assert_same(train_model(kind(topics), **small), PMIVec(kind(topics), **small))


def test_a_path_is_raw_text_and_the_model_is_saved(small):
    model = train_model(Path("topics.txt"), "new", **small)
    assert_same(model, PMIVec(RawText("topics.txt"), **small))
    assert_same(PMIVec.load("new"), model)


def test_phrases_of_lists_are_kept_and_reach_the_held_out_text(topics, small):
    city = [["new", "york", "a1"]] * 20
    model = train_model(topics + city, phrases=True, phrase_threshold=5, held_out=city, **small)
    assert ("new_york", 20) in counts_of(model)
    assert model.phrases[["new", "york"]] == ["new_york"]
    assert describe(model)["held_out_losses"][-1] == model.held_out_loss([["new_york", "a1"]] * 20)


class Interrupt(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if len(model.loss_history) % 2:
            raise KeyboardInterrupt


def test_an_update_of_a_model_with_phrases_resumes(topics, small):
    Path("city.txt").write_text("\n".join(" ".join(words) for words in [*topics, *[["New", "York"]] * 20]))
    start = train_model("city.txt", phrases=True, phrase_threshold=5, **small)
    run = {"start_from": start, "checkpoint": "run", "resume": True}
    with pytest.raises(KeyboardInterrupt):
        train_model(RawText("city.txt"), callbacks=[Interrupt()], **run)
    assert len(PMIVec.load("run").loss_history) == 3
    resumed = train_model(RawText("city.txt"), **run)
    assert_same(resumed, train_model("city.txt", start_from=start))
    assert ("new_york", 40) in counts_of(resumed)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"output": "saved"}, "overwrite=True"),
        ({"checkpoint": "saved"}, "overwrite=True"),
        ({"output": "topics.txt", "overwrite": True, "held_out": "topics.txt"}, "also an input"),
        ({"output": "nowhere/new"}, "no folder"),
        ({"resume": True}, "needs a checkpoint"),
        ({"phrases": True, "start_from": "saved"}, "does not go with"),
        ({"phrases": True, "phrase_threshold": 0}, "phrase_threshold"),
        ({"held_out": "topics.txt", "patience": 0}, "patience"),
        ({"window": 0}, "window"),
    ],
)
def test_a_mistake_shows_before_the_text_is_read(topics, arguments, reason):
    sentences = iter(topics)
    with pytest.raises(UserError, match=reason):
        train_model(sentences, **arguments)
    assert len(list(sentences)) == len(topics)


def test_vectors_without_counts_are_exported_in_their_order():
    vectors = KeyedVectors(2)
    vectors.add_vectors(["b", "a", "c"], np.arange(6).reshape(3, 2))
    export_vectors(vectors, "out", "text", topn=2)
    assert Path("out").read_text() == "2 2\nb 0.0 1.0\na 2.0 3.0\n"
    with pytest.raises(UserError, match="format must be"):
        export_vectors(vectors, "out", "glove")


def test_the_evaluations_take_plain_values(visits, communities, small):
    scores = workflows.evaluate_sessions(visits[:500], topn=300, exclude_seen=False, **small).scores
    assert scores["Hit rate"].value == 1
    labels = {node: node[0] for edge in communities for node in edge}
    scores = workflows.evaluate_graph(communities, labels=labels, walk_length=20, **small).scores
    assert scores["Micro-F1"].value > 0.95


def test_a_report_from_python_is_the_commands(pmivec, model):
    Path("pairs.csv").write_text("".join(f"a{n},a{n + 1},9\na{n},b{n},1\n" for n in range(9)))
    pmivec.json("report saved -o command.html --vectors word --word-pairs pairs.csv")
    write_report(model, "python.html", vectors=model.word_vectors, word_pairs="pairs.csv", title="saved")
    assert Path("python.html").read_bytes() == Path("command.html").read_bytes()
    assert b"on the word vectors" in Path("python.html").read_bytes()
    with pytest.raises(KeyError, match="zebra"):
        write_report(model, "python.html", words=["zebra"])


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda model: train_model(["a.txt", "b.txt"], min_count=1), r"RawText\(paths\)"),
        (lambda model: train_model([["a", "b"]], start_limit=5), "needs start_from"),
        (lambda model: workflows.evaluate_sessions("events.csv"), r"Events\("),
        (lambda model: workflows.evaluate_vectors(model.wv, word_pairs=[("a", "b", 3)]), "take paths"),
        (lambda model: describe(model.wv), "takes a PMIVec"),
        (lambda model: model.most_associated(["a1"]), "one word"),
        (lambda model: PMIVec(callbacks=CallbackAny2Vec()), "must be a list"),
        (lambda model: (Path("empty").touch(), PMIVec.load("empty")), "cut short"),
        (lambda model: (model.wv.save("plain"), PMIVec.load("plain")), "holds a KeyedVectors"),
    ],
)
def test_a_mistake_in_a_call_is_a_user_error_that_names_its_cause(model, call, reason):
    with pytest.raises(UserError, match=reason):
        call(model)
