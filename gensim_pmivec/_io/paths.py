"""Paths and URLs: telling them apart, opening them, and naming them without their secrets."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import urlsplit

import smart_open
from smart_open.compression import NO_COMPRESSION, get_supported_extensions

from gensim_pmivec.errors import InputError, UserError

FilePath = str | os.PathLike[str]

# A password may hold any sign, so the login runs to the last @. Digits and a slash after a colon are a port.
_LOGIN = re.compile(r"(?<=://)(?:[^/:\s]*:(?!\d+/)\S*|[^/\s]*)@")
_QUERY = re.compile(r"(/[^?\s]*\?)\S*[^\s'\":,.)]")


@dataclass(frozen=True, repr=False)
class Url(os.PathLike[str]):
    """A URL that only `os.fspath` gives whole, so that a message cannot leak its secrets by accident."""

    whole: str

    def __fspath__(self) -> str:
        return self.whole

    def __repr__(self) -> str:
        return redact_url(self.whole)


def normalize_path(path: FilePath) -> FilePath:
    """Turn a path that a user gave into a `Url` or a local name."""
    return Url(os.fspath(path)) if is_remote(path) else local_path(path)


def is_remote(path: FilePath) -> bool:
    return _parsed(path).scheme != "file"


def is_folder(path: FilePath) -> bool:
    return not is_remote(path) and Path(local_path(path)).is_dir()


def local_path(path: FilePath) -> str:
    """Return the path without file://, and with ~ expanded."""
    return _parsed(path).uri_path


def _parsed(path: FilePath) -> Any:
    if str(path).startswith("azure://"):
        raise InputError(
            f"cannot open {redact_url(path)}: azure:// needs a client object. Read the blob by its https URL "
            "with a SAS token, or give save and load a file that you have opened"
        )
    try:
        return smart_open.parse_uri(os.fspath(path))
    except NotImplementedError as error:  # an unknown scheme
        raise InputError(f"cannot open {redact_url(path)}: {error}") from None
    except (ValueError, AssertionError):  # whose message may quote any part of it
        raise InputError(f"{redact_url(path)} is not a well-formed URL") from None


def suffixes(path: FilePath) -> tuple[str, str]:
    """Return the suffixes of the file's format and compression, in lower case. Either may be empty."""
    text = os.fspath(path).lower()
    # In other URLs than the web's, ? and # may be part of the name.
    name = PurePosixPath(urlsplit(text).path if re.match("https?://", text) else text.split("?versionid=")[0])
    if name.suffix in get_supported_extensions():
        return name.with_suffix("").suffix, name.suffix
    return name.suffix, ""


@contextmanager
def opened(path: FilePath, mode: str = "rb", *, compressed: bool = True) -> Iterator[IO[bytes]]:
    """Open the file through the compression that its suffix names."""
    compression = (compressed and suffixes(path)[1]) or NO_COMPRESSION
    if is_remote(path):
        # One logs each request's query, and older releases of the other the whole URL.
        for name in "urllib3.connectionpool", "smart_open.smart_open_lib":
            logging.getLogger(name).addFilter(_redact_record)
    with smart_open.open(os.fspath(path), mode, compression=compression) as file:
        yield file


@contextmanager
def naming_failure(verb: str, path: FilePath, *unchanged: type[Exception]) -> Iterator[None]:
    """Turn the many errors of decompressors and transports into an OSError that names `path`."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (MemoryError, UserError, *unchanged)):
            raise
        if not is_remote(path) and isinstance(error, OSError) and error.filename:
            raise
        kind: type[Exception] = ImportError if isinstance(error, ImportError) else OSError
        extra = suffixes(path)[1].removeprefix(".")
        reason = str(error).replace(os.fspath(path), redact_url(path))
        message = f"cannot {verb} {redact_url(path)}: {redacted(reason) if is_remote(path) else reason}"
        if kind is ImportError and extra in ("zst", "lz4"):
            message += f": pip install 'smart_open[{extra}]'"
        # A transport's own error quotes the URL, so it must not show as the cause.
        raise kind(message) from (None if is_remote(path) else error)


def redact_url(path: object) -> str:
    """Name a file as a message, a log, a page or a saved model may."""
    text = str(path)
    return redacted(text.replace(" ", "%20")) if "://" in text and not text.startswith("file:") else text


def redacted(text: str) -> str:
    """Hide the login and the query of any URL in `text`."""
    return _QUERY.sub(r"\1***", _LOGIN.sub("***@", text))


def redacted_event(event: dict[str, Any]) -> dict[str, Any]:
    """Redact the file's name in one of gensim's lifecycle events."""
    return event | {name: redact_url(event[name]) for name in ("fname", "fname_or_handle") if name in event}


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg = redacted(record.getMessage())
    record.args = ()
    return True
