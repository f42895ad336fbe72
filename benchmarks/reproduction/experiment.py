"""The corpus, the settings that all models share, and the folder that keeps finished steps."""

import hashlib
import json
import pickle
from collections import Counter
from collections.abc import Callable, Iterable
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


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def kept(path: Path, compute: Callable[[], Result]) -> Result:
    if not path.exists():
        save(compute(), path)
    return load(path)


def digest(files: Iterable[Path]) -> str:
    state = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                state.update(block)
    return state.hexdigest()[:12]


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
        identity = SETTINGS | {"min_count": self.min_count, "corpus": digest([self.corpus])}
        record = self.out / "settings.json"
        if not record.exists():
            save(self._count(), self.out / "counts.pickle")
            record.write_text(json.dumps(identity))
        if json.loads(record.read_text()) != identity:
            raise ValueError(f"{self.out} holds a run on another corpus or min_count; choose another --out")

    @cached_property
    def counts(self) -> dict[str, int]:
        """The vocabulary, commonest first."""
        return load(self.out / "counts.pickle")

    def _count(self) -> dict[str, int]:
        counts = Counter(word for sentence in LineSentence(str(self.corpus)) for word in sentence)
        if max(counts.values(), default=0) < self.min_count:
            raise ValueError(f"no word of {self.corpus} reaches --min-count {self.min_count}")
        return {word: count for word, count in counts.most_common() if count >= self.min_count}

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
