"""The corpus, the settings that all models share, and the folder that keeps finished steps."""

import json
import pickle
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from gensim.models import KeyedVectors
from gensim.models.word2vec import LineSentence

from gensim_pmivec.evaluation import CorpusPMI, corpus_pmi

Result = TypeVar("Result")

SETTINGS: dict[str, Any] = {
    "vector_size": 100,
    "window": 5,
    "negative": 5,
    "epochs": 5,
    "sample": 1e-4,
    "seed": 1,
}
PMI_WORDS = 10_000


def save(result: object, path: Path) -> None:
    """Write all or nothing, so that an interrupted step is done again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(pickle.dumps(result))
    partial.replace(path)


def kept(path: Path, compute: Callable[[], Result]) -> Result:
    if not path.exists():
        save(compute(), path)
    return pickle.loads(path.read_bytes())


@dataclass
class Experiment:
    corpus: Path
    test_sets: Path
    out: Path
    min_count: int
    workers: int
    imported: dict[str, Path]

    def claim_folder(self) -> None:
        """Refuse to mix this run's steps with those from another corpus or other settings."""
        identity = SETTINGS | {"min_count": self.min_count, "corpus_bytes": self.corpus.stat().st_size}
        record = self.out / "settings.json"
        if not record.exists():
            self.out.mkdir(parents=True, exist_ok=True)
            record.write_text(json.dumps(identity))
        if json.loads(record.read_text()) != identity:
            raise ValueError(f"{self.out} holds a run on another corpus or min_count; choose another --out")

    @cached_property
    def counts(self) -> dict[str, int]:
        """The vocabulary, commonest first."""

        def count() -> dict[str, int]:
            counts: Counter[str] = Counter()
            for sentence in LineSentence(str(self.corpus)):
                counts.update(sentence)
            return {word: count for word, count in counts.most_common() if count >= self.min_count}

        return kept(self.out / "counts.pickle", count)

    @cached_property
    def pmi(self) -> CorpusPMI:
        words = list(self.counts)[:PMI_WORDS]
        return kept(
            self.out / "pmi.pickle", lambda: corpus_pmi(self.corpus, words, window=SETTINGS["window"])
        )

    def vector_file(self, row: str) -> Path:
        return self.out / "vectors" / f"{row}.kv"

    def vectors(self, row: str) -> KeyedVectors:
        return KeyedVectors.load(str(self.vector_file(row)))
