import re
import time

import pytest
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_pmivec import PMIVec
from gensim_pmivec.callbacks import Checkpoint, EarlyStopping, ProgressBar


def frames(capsys):
    out, err = capsys.readouterr()
    assert out == ""
    return [frame for frame in err.split("\r") if frame]


def percentages(shown):
    return [int(re.search(r"(\d+)%", frame)[1]) for frame in shown]


def test_there_is_no_bar_unasked(topics, small, capsys):
    PMIVec(topics, **small)
    assert frames(capsys) == []


def test_the_last_frame_has_speed_time_and_loss(topics_file, small, capsys):
    model = PMIVec(corpus_file=topics_file, callbacks=[ProgressBar()], **small)
    loss = f"{model.loss_history[-1]:.4f}"
    pattern = rf"epoch 2/2: 100%\|.*\| 00:00 left, [\d.]+[kM]? words/s, loss {loss} *\n"
    assert re.fullmatch(pattern, frames(capsys)[-1])


def test_it_moves_within_an_epoch(model, topics, capsys):
    def slowly():
        for start in range(0, 600, 150):
            time.sleep(0.11)  # tqdm draws ten times a second
            yield from topics[start : start + 150]

    model.batch_words = 100
    model.train(slowly(), total_examples=600, epochs=1, callbacks=[ProgressBar()])
    shown = percentages(frames(capsys))
    assert shown == sorted(shown)
    assert len(set(shown) - {0, 100}) >= 2


def test_an_error_closes_the_bar_and_a_resumed_bar_starts_part_way(topics, small, tmp_path, capsys):
    class FailSecond(CallbackAny2Vec):
        def on_epoch_end(self, model):
            if len(model.loss_history) == 2:
                raise KeyboardInterrupt

    bar, path = ProgressBar(), tmp_path / "run"
    with pytest.raises(KeyboardInterrupt):
        PMIVec(topics, callbacks=[FailSecond(), bar, Checkpoint(path)], **small | {"epochs": 4})
    shown = frames(capsys)
    assert shown[-1].endswith("\n")
    assert percentages(shown)[-1] == 50
    PMIVec.resume(path, topics, callbacks=[bar])
    shown = percentages(frames(capsys))
    assert (shown[0], shown[-1]) == (25, 100)


def test_stopping_early_leaves_no_time(topics, small, capsys):
    PMIVec(topics, callbacks=[ProgressBar(), EarlyStopping(topics, min_delta=99)], **small | {"epochs": 9})
    assert re.match(r"epoch 2/9: 100%.*00:00 left", frames(capsys)[-1])


def test_gensims_own_models_are_refused(topics, small, tmp_path):
    for callback in ProgressBar(), EarlyStopping(topics), Checkpoint(tmp_path / "run"):
        with pytest.raises(TypeError, match="works with PMIVec, not with Word2Vec"):
            Word2Vec(topics, callbacks=[callback], **small)
