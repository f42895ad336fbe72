"""One training run, of PMIVec, of gensim or of an outside program."""

import resource
import shlex
import subprocess
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec, set_instruction_set

from ..measure import peak_megabytes, timed

MODELS: dict[str, tuple[type[Word2Vec], dict[str, Any]]] = {
    "pmivec": (PMIVec, {}),
    "skip-gram": (Word2Vec, {"sg": 1}),
    "cbow": (Word2Vec, {"sg": 0}),
}


class Cost(NamedTuple):
    training_seconds: float | None  # an outside program's cannot be told from its whole time
    whole_seconds: float  # from the file to saved vectors
    cpu_seconds: float  # the same work, which other jobs on the machine disturb less
    megabytes: float


class _AnyIterable(LineSentence):
    """PMIVec reads a LineSentence's file itself, but has to iterate over a subclass."""


def train_model(
    name: str, corpus: Path, feed: str, settings: dict[str, Any], instruction_set: str, output: Path
) -> Cost:
    set_instruction_set(instruction_set)
    kind, own_settings = MODELS[name]
    model = kind(**settings, **own_settings)
    reader = _AnyIterable if feed == "iterable" else LineSentence
    source = {"corpus_file": str(corpus)} if feed == "file" else {"corpus_iterable": reader(str(corpus))}
    started = process_time()
    scanning, _ = timed(model.build_vocab, **source)
    totals = {"total_examples": model.corpus_count, "total_words": model.corpus_total_words}
    training, _ = timed(model.train, **source, **totals, epochs=model.epochs)
    saving, _ = timed(model.wv.save, str(output))
    return Cost(training, scanning + training + saving, process_time() - started, peak_megabytes())


def run_program(command: str, corpus: Path, settings: dict[str, Any], output: Path) -> Cost:
    written = output.with_suffix(".bin")
    words = [word.format(corpus=corpus, output=written, **settings) for word in shlex.split(command)]
    seconds, _ = timed(subprocess.run, words, check=True, stdout=subprocess.DEVNULL)
    KeyedVectors.load_word2vec_format(written, binary=True, unicode_errors="replace").save(str(output))
    written.unlink()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(None, seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(resource.RUSAGE_CHILDREN))
