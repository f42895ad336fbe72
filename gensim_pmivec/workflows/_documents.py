"""Fitting an encoder to the records of files, and encoding, searching and scoring with it."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from tqdm import tqdm

from gensim_pmivec._core.settings import check_number
from gensim_pmivec._corpus.raw import RawText, checked_column
from gensim_pmivec._io.outputs import checked_output, local_output
from gensim_pmivec._io.paths import FilePath, is_folder, is_remote, local_path, redact_url
from gensim_pmivec._io.tables import Column
from gensim_pmivec._io.writing import Write, write_files
from gensim_pmivec._pages import spelled
from gensim_pmivec._warning import in_python, warn
from gensim_pmivec.documents import DocumentEncoder
from gensim_pmivec.documents._folder import FILES, check_bits, checked_folder
from gensim_pmivec.documents._training import QUIET_SECONDS
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation import Report, document_search

_FORCE = "--force to replace it" + in_python("overwrite=True is --force")
_RECORDS_AT_A_TIME = 1 << 14
_START_CHARACTERS = 80


class _Record(NamedTuple):
    id: str | None
    file: str
    line: Any


def fit_encoder(
    text: RawText | FilePath,
    output: FilePath,
    *,
    bits: int = 32,
    overwrite: bool = False,
    progress: bool = False,
    **settings: Any,
) -> DocumentEncoder:
    """Fit a `DocumentEncoder` with these `settings`, and save it in a folder, which is checked first."""
    text = _opened(text)
    check_bits(bits)
    if (text.tokenizer or settings.get("tokenizer")) not in (None, str.split):
        raise InputError("an encoder with your own tokenizer cannot be saved: fit it to lists of words")
    folder = checked_folder(output)
    if any(Path(local_path(path)).resolve().parent == folder.resolve() for path in _local(text.paths)):
        raise InputError(f"cannot save an encoder in {output}: it holds an input, so name another folder")
    for path in encoder_files(folder) if folder.exists() else [folder]:
        checked_output(path, overwrite, text.paths, _FORCE)
    encoder = DocumentEncoder(text, progress=progress, **settings)
    encoder.save(folder, bits)
    return encoder


def encode_documents(
    encoder: DocumentEncoder | FilePath,
    text: RawText | FilePath,
    output: FilePath,
    *,
    id: Column | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> np.ndarray:
    """Write and return a vector for each record, with zeros for one that has no known word.

    `output` ends in .npy or .parquet. Each row's `file`, `line` and `id`, from the column `id`, are further
    columns of the Parquet table, and beside NAME.npy are the lines of NAME.rows.jsonl.
    """
    text = _opened(text)
    paths = [checked_output(name, overwrite, text.paths, _FORCE) for name in vector_files(output)]
    if len(paths) == 1:
        try:
            import_module("pyarrow.parquet")
        except ImportError as error:
            raise ImportError(f"{output} is a Parquet table, which needs: pip install pyarrow") from error
    records: list[_Record] = []
    contents = _contents(_records(text, id), text, records)
    vectors = _loaded(encoder).encode(contents, progress=progress)
    if not vectors.any():
        raise InputError("no record has a word that the encoder knows")
    writers: list[Write] = [partial(np.save, arr=vectors), partial(_write_rows, records)]
    if len(paths) == 1:
        writers = [partial(_write_parquet, records, vectors)]
    write_files(dict(zip(paths, writers, strict=True)))
    return vectors


def search_documents(
    encoder: DocumentEncoder | FilePath,
    text: RawText | FilePath,
    queries: Sequence[str],
    *,
    id: Column | None = None,
    topn: int = 10,
    progress: bool = False,
) -> list[list[dict[str, Any]]]:
    """Return each query's nearest records: their `cosine`, `id`, `file`, `line` and the `start` of the text.

    The text is read once, and memory does not grow with it.
    """
    if isinstance(queries, str) or not len(queries):
        raise InputTypeError(f"queries must be a list of strings, not {queries!r:.60}")
    check_number("topn", topn, 1, whole=True)
    text = _opened(text)
    encoder = _loaded(encoder)
    asked = encoder.encode(queries)
    unknown = [repr(query) for query, row in zip(queries, asked, strict=True) if not row.any()]
    if len(unknown) == len(queries):
        raise InputError(f"the encoder knows no word of {' or '.join(unknown)}")
    if unknown:
        warn(f"the encoder knows no word of {' or '.join(unknown)}")

    results: list[list[dict[str, Any]]] = [[] for _ in queries]
    bar = tqdm(_records(text, id), "searching", unit=" records", delay=QUIET_SECONDS, disable=not progress)
    remaining = iter(bar)
    while True:
        records: list[_Record] = []
        starts: list[str] = []
        block = _contents(islice(remaining, _RECORDS_AT_A_TIME), text, records, starts)
        vectors = encoder.encode(block, progress=False)
        for best, found in zip(results, encoder.search(asked, vectors, topn), strict=True):
            best += [{"cosine": cosine, **records[at]._asdict(), "start": starts[at]} for at, cosine in found]
            best.sort(key=lambda result: -result["cosine"])
            del best[int(topn) :]
        if len(records) < _RECORDS_AT_A_TIME:
            break
    if not any(results):
        raise InputError("no record has a word that the encoder knows")
    return results


def evaluate_search(
    encoder: DocumentEncoder | FilePath,
    text: RawText | FilePath,
    queries: RawText | FilePath,
    judgements: Any,
    *,
    id: Column,
    query_id: Column | None = None,
    topn: int = 10,
    progress: bool = False,
) -> Report:
    """Score search beside BM25, as `evaluation.document_search` does, on tables of documents and queries.

    `id` is the column of the documents' ids, and of the queries' unless `query_id` is given.
    """
    documents = _ById(_opened(text), id)
    asked = _ById(_opened(queries), id if query_id is None else query_id)
    return document_search(_loaded(encoder), documents, asked, judgements, topn=topn, progress=progress)


def encoder_files(folder: FilePath) -> list[FilePath]:
    return [Path(local_path(folder), name) for name in FILES] if is_folder(folder) else []


def vector_files(output: FilePath) -> list[FilePath]:
    """Return the files that `encode_documents` writes."""
    path = local_output(output)
    if path.suffix.lower() not in (".npy", ".parquet"):
        raise InputError(f"cannot write {output}: end the name in .npy or .parquet")
    return [output, str(path.with_suffix(".rows.jsonl"))] if path.suffix.lower() == ".npy" else [output]


def _loaded(encoder: DocumentEncoder | FilePath) -> DocumentEncoder:
    if isinstance(encoder, DocumentEncoder):
        return encoder
    if not isinstance(encoder, str | os.PathLike):
        raise InputTypeError(f"expected a DocumentEncoder or its folder, not {encoder!r:.60}")
    if any(Path(local_path(path)).is_file() for path in _local([encoder])):
        raise InputError(
            f"{encoder} is a file, as a word model is, and an encoder is a folder: fit-encoder makes one"
        )
    return DocumentEncoder.load(encoder)


def _local(paths: Iterable[FilePath]) -> list[FilePath]:
    return [path for path in paths if not is_remote(path)]


def _opened(text: RawText | FilePath) -> RawText:
    return text if isinstance(text, RawText) else RawText(text)


def _records(text: RawText, id: Column | None) -> Iterator[tuple[_Record, Any]]:
    for path, (content, line, values) in text.texts([] if id is None else [checked_column("id", id)]):
        name = spelled(values[0]) if values and values[0] not in (None, "") else None
        yield _Record(name, redact_url(path), line), content


def _split(content: Any, text: RawText) -> Any:
    """Apply the text's own tokenizer, as `encode` does when it is given a `RawText`."""
    return list(text.tokenizer(content)) if text.tokenizer and isinstance(content, str) else content


def _contents(
    read: Iterable[tuple[_Record, Any]],
    text: RawText,
    records: list[_Record],
    starts: list[str] | None = None,
) -> Iterator[Any]:
    """Yield each record's text, and note the rest in `records`, so that no text is held."""
    for record, content in read:
        records.append(record)
        if starts is not None:
            words = content.split(maxsplit=_START_CHARACTERS) if isinstance(content, str) else content
            starts.append(" ".join(map(spelled, words[:_START_CHARACTERS]))[:_START_CHARACTERS])
        yield _split(content, text)


@dataclass(frozen=True)
class _ById:
    """A table's texts by id, which are read as they are needed."""

    text: RawText
    id: Column

    def items(self) -> Iterator[tuple[str, Any]]:
        for record, content in _records(self.text, self.id):
            if record.id is not None:
                yield record.id, _split(content, self.text)
            elif content:
                raise InputError(f"{record.file}:{record.line} has a text, but no id in {self.id!r}")


def _write_rows(records: list[_Record], file: IO[bytes]) -> None:
    file.writelines(f"{json.dumps(record._asdict(), default=spelled)}\n".encode() for record in records)


def _write_parquet(records: list[_Record], vectors: np.ndarray, file: IO[bytes]) -> None:
    import pyarrow.parquet

    columns = dict(zip(_Record._fields, zip(*records, strict=True), strict=True))
    columns["vector"] = pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    pyarrow.parquet.write_table(pyarrow.table(columns), file)
