"""Matching relevance judgements to queries and documents, by id or by place."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np

from gensim_pmivec._io.tables import as_id, is_frame
from gensim_pmivec._pages import spelled
from gensim_pmivec.errors import InputError, InputTypeError
from gensim_pmivec.evaluation._readers import read_judgements

Grades = dict[Any, float]  # of one query's relevant documents


class Texts:
    """Queries or documents, for one pass, which notes their ids. Whatever has `items()` has ids."""

    def __init__(self, given: Any, kind: str) -> None:
        if isinstance(given, str | bytes | os.PathLike | Set) or is_frame(given) or not _is_several(given):
            raise InputTypeError(
                f"expected a dict from each {kind}'s id to its text, or a list, not a {type(given).__name__}"
            )
        self._given = given
        self._kind = kind
        self._place_of: dict[str, int] = {}
        self.has_ids = hasattr(given, "items")

    def contents(self) -> Any:
        return self._noting_ids() if self.has_ids else self._given

    def _noting_ids(self) -> Iterator[Any]:
        for name, text in self._given.items():
            if _key(name) in self._place_of:
                raise InputError(f"the {self._kind} id {_key(name)!r:.60} is used twice")
            self._place_of[_key(name)] = len(self._place_of)
            yield text

    def places(self, judged: Iterable[Any], count: int) -> dict[Any, int]:
        """Find the judged ids, after a pass that gave `count` texts."""
        if self.has_ids:
            found = {name: self._place_of.get(_key(name), -1) for name in judged}
            advice = f"the ids are such as {next(iter(self._place_of), None)!r:.60}"
        else:
            # A file's ids are text, and may count from 1, so they are never taken for places.
            found = {name: int(name) if isinstance(name, Integral) else -1 for name in judged}
            advice = "a list has only places, which are integers from 0, so give a dict by id"
        missing = [name for name, place in found.items() if not 0 <= place < count]
        if missing:
            raise InputError(
                f"there is no {self._kind} for {len(missing):,} of the {len(found):,} judged ids, such as "
                f"{missing[0]!r:.60}; {advice}. If they are left out on purpose, delete their judgements"
            )
        return found


def grades_by_query(judgements: Any, queries: Texts, count: int) -> list[Grades]:
    """Return the relevant documents of each of the `count` queries, by the ids that they were judged by."""
    if isinstance(judgements, str | os.PathLike) or is_frame(judgements):
        judgements = read_judgements(judgements)
    if not _is_several(judgements):
        raise InputTypeError(f"judgements must be a dict, a list, a file or a frame, not {judgements!r:.60}")
    if not hasattr(judgements, "items"):
        listed = list(judgements)
        # Tuples may be rows of (query, document, grade).
        if queries.has_ids or len(listed) != count or any(isinstance(each, tuple) for each in listed):
            raise InputError(
                "a list of judgements needs a list of as many queries, and a list or dict for each: "
                "otherwise give {query: {document: grade}}"
            )
        judgements = dict(enumerate(listed))
    judged = [(query, _grades(query, documents)) for query, documents in judgements.items()]
    judged = [(query, grades) for query, grades in judged if grades]
    if not judged:
        raise InputError("no document is judged relevant to any query, by a grade above 0")
    place_of = queries.places((query for query, _ in judged), count)
    result: list[Grades] = [{} for _ in range(count)]
    for query, grades in judged:
        if result[place_of[query]]:
            raise InputError(f"the judgements have the query {query!r:.60} twice")
        result[place_of[query]] = grades
    return result


def _grades(query: Any, judged: Any) -> Grades:
    if isinstance(judged, str | Integral):
        judged = [judged]
    if isinstance(judged, list | tuple | range | Set | np.ndarray) and all(map(_is_id, judged)):
        judged = dict.fromkeys(judged, 1)
    if not isinstance(judged, Mapping):
        raise InputTypeError(f"query {query!r} needs a list of ids or a dict of grades, not {judged!r:.60}")
    if len(set(map(_key, judged))) < len(judged):
        raise InputError(f"the judgements of query {query!r} spell one id in two ways, as 7 and '7' do")
    for name, grade in judged.items():
        if not (isinstance(grade, Real | np.bool_) and math.isfinite(grade)):
            raise InputError(f"the grade of {name!r} for query {query!r} is {grade!r:.60}, not a number")
    return {name: float(grade) for name, grade in judged.items() if grade > 0}


def _is_id(name: Any) -> bool:
    """Tell an id from a pair with its grade, and from an entry of a mask."""
    return not isinstance(name, list | tuple | np.ndarray | Mapping | bool | np.bool_)


def _is_several(given: Any) -> bool:
    return hasattr(given, "items") or isinstance(given, Iterable)


def _key(name: Any) -> str:
    """Spell an id as text, so that 7, 7.0 and "7" are one."""
    plain = as_id(name)
    return spelled(name if plain is None else plain)
