"""Batches of word ids, kept in memory and then in a temporary file."""

import struct
import tempfile
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from gensim_pmivec._text.corpus import Batch

MEMORY_BYTES = 32 << 20
_HEADER = struct.Struct("qqd")


class BatchStore:
    """The system removes the file when it is closed, even if the process is killed."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MEMORY_BYTES, prefix="pmivec-")  # noqa: SIM115

    def add(self, batch: Batch) -> None:
        header = _HEADER.pack(len(batch.ids), len(batch.ends), batch.sentences)
        self._file.write(header + batch.ids.tobytes() + batch.ends.tobytes())
        self._file.flush()  # so that a full disk shows now

    def __iter__(self) -> Iterator[Batch]:
        self._file.seek(0)
        while header := self._file.read(_HEADER.size):
            words, lines, sentences = _HEADER.unpack(header)
            numbers = np.frombuffer(self._file.read(4 * (words + lines)), np.int32)
            yield Batch(numbers[:words], numbers[words:], sentences)

    def close(self) -> None:
        with suppress(OSError):  # it tries once more to write what found no room
            self._file.close()
