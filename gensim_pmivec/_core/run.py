"""Where a training run stands. A checkpoint saves this, so the fields' names belong to the saved format."""

from dataclasses import dataclass, field
from typing import TypedDict


class Fingerprint(TypedDict):
    unit: str  # "bytes" for files, "words" for sentences
    size: int
    sha256: str


@dataclass
class Run:
    epochs: int  # early stopping lowers this
    total_examples: int | None
    total_words: int | None
    epochs_done: int = 0
    words_done: int = 0  # in those epochs
    is_counted: bool = False  # in the model's train_count
    corpus: Fingerprint | None = None  # only a checkpointed run has one
    early_stopping: dict[str, list[float]] = field(default_factory=dict)  # each rule's held-out losses
    checksums: list[list[int]] = field(default_factory=list)  # of each pass: its words, and their order

    @property
    def is_over(self) -> bool:
        return self.epochs_done >= self.epochs


# Of a corpus that must not be read for its fingerprint.
UNCHECKED: Fingerprint = {"unit": "words", "size": 0, "sha256": ""}
