"""Cells that hold numbers or dates, as values that can be put in order."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timezone
from typing import Any

import numpy as np
from dateutil import parser

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d{2}")


def as_times(values: Sequence[Any], name: str) -> np.ndarray:
    """Numbers if all are, and otherwise datetime64, in UTC where a zone is given."""
    texts = [value.isoformat() if isinstance(value, date) else str(value).strip() for value in values]
    distinct = dict.fromkeys(texts)
    if all(map(NUMBER.fullmatch, distinct)) and not any(map(THOUSANDS.fullmatch, distinct)):
        with suppress(ValueError, OverflowError):  # ints stay exact, since nanoseconds outgrow a float
            return np.array([*map(int, texts)], np.int64)
        return np.array([float(text.replace(",", ".")) for text in texts])
    day_first = _is_day_first([match for text in distinct if (match := _YEAR_LAST.match(text))], name)
    moments = np.array([_moment(text, day_first, name) for text in distinct], "datetime64[us]")
    places = {text: place for place, text in enumerate(distinct)}
    return moments[[places[text] for text in texts]]


def _is_day_first(matches: list[re.Match[str]], name: str) -> bool:
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    unclear = [match.string for match in matches if int(match[1]) != int(match[3])]
    if unclear and day_first == month_first:
        raise ValueError(
            f"the column {name!r} holds {unclear[0]!r}, and no date shows whether the day or the month "
            "comes first: write them as 2024-01-31"
        )
    return day_first


def _moment(text: str, day_first: bool, name: str) -> datetime:
    try:
        if NUMBER.fullmatch(text) or not re.search(r"\d\d", text):  # dateutil would make up the rest
            raise ValueError(text)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            is_day_first = day_first and bool(_YEAR_LAST.match(text))
            moment = parser.parse(text, dayfirst=is_day_first, default=datetime(2000, 1, 1), tzinfos=_offset)
    except (ValueError, OverflowError):
        raise ValueError(
            f"the column {name!r} must hold all numbers or all dates, with zones as offsets, "
            f"and has {text!r:.40}"
        ) from None
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if zone and seconds is None:
        raise ValueError(f"{zone} may mean several offsets")
    return seconds
