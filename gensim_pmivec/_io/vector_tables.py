"""Vectors as a table with a header, such as the CSV that pandas or R writes."""

import re
from itertools import islice
from statistics import mode

import numpy as np

from gensim_pmivec._io.paths import FilePath
from gensim_pmivec._io.tables import Layout, places_matching, read_table
from gensim_pmivec._io.text_files import Decoding
from gensim_pmivec.errors import InputError

_NAMES = "(word|token|term|name|key|id|item|node|label|entity)s?"
_HEADERS_START = re.compile(rf'"?(|Unnamed: 0|{_NAMES})"?(\t|, ?|; ?)\D*[01]\3\D*[12](\3|$)', re.IGNORECASE)
_ADVICE = "a table of vectors needs a header with a column of names and numbered ones, such as word,d1,d2"


def is_table(start: bytes) -> bool:
    """Whether a file's first line is a header, or has commas, where GloVe's has a word and its numbers."""
    line = start.decode("utf-8-sig", "replace").lstrip("\r\n").partition("\n")[0].rstrip()
    has_numbers = any(re.fullmatch(r"[-+.\de]*\d", cell, re.IGNORECASE) for cell in line.split()[1:])
    return bool(_HEADERS_START.match(line) or (re.search("[,;\t]", line) and not has_numbers))


def read_rows(path: FilePath, limit: int | None) -> tuple[list[bytes], np.ndarray]:
    layout = Layout(_ADVICE, by_header=_columns, has_prose=True)
    table = read_table(path, layout, "csv", Decoding("utf-8", "replace"))
    rows = ((block, at, cells) for block in table for at, cells in enumerate(block.records()))
    words, values = [], bytearray()
    for block, at, (word, *cells) in islice(rows, limit):
        if not word:
            raise block.error(at, "the name is missing")
        try:
            numbers = [cell.replace(",", ".") for cell in cells] if table.separator == ";" else cells
            values += np.array(numbers, np.float32).tobytes()
        except ValueError as error:
            raise block.error(at, f"expected {len(cells)} numbers: {error}") from None
        words.append(word.encode())
    if not words:
        raise InputError("it has none")
    return words, np.frombuffer(values, np.float32).reshape(len(words), -1)


def _columns(header: list[str]) -> list[int] | None:
    """The names' column, and then the dimensions, which are numbered from 0 or 1, or are x, y and z."""
    numbered = {at: m for at, cell in enumerate(header) if (m := re.fullmatch(r"(\D*)(\d+)", cell))}
    stem = mode([match[1] for match in reversed(numbered.values())] or [""])
    numbers = {int(match[2]): at for at, match in numbered.items() if match[1] == stem}
    first = min(numbers, default=0)
    if first > 1 or (sorted(numbers) if stem else list(numbers)) != list(range(first, first + len(numbers))):
        return None
    dimensions = [numbers[number] for number in sorted(numbers)] or places_matching("[xyz]", header)
    others = sorted(set(range(len(header))) - set(dimensions))
    if len(others) > 1:
        others = [at for at in places_matching(_NAMES, header) if at in others]
    return others + dimensions if len(others) == 1 and len(dimensions) > 1 else None
