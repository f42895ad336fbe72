"""Paths and URLs, as smart_open reads them."""

import os
from typing import Any

import smart_open

FilePath = str | os.PathLike[str]


def is_remote(path: FilePath) -> bool:
    return _parsed(path).scheme != "file"


def local_path(path: FilePath) -> str:
    """The path without file://, and with ~ expanded."""
    return _parsed(path).uri_path


def _parsed(path: FilePath) -> Any:
    return smart_open.parse_uri(os.fspath(path))
