"""Cells that hold numbers or dates, as values that can be put in order. A column has one format."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import Any

import numpy as np

from gensim_pmivec.errors import InputError

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)  # with a point or a comma
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # a number whose comma may not be decimal

_CLOCK = re.compile(
    r"""(?<![\d+])(?P<hour>[01]?\d|2[0-3])(?=:\d\d|\s*[ap]\.?m\b)
    (:(?P<minute>[0-5]\d)(:(?P<second>[0-5]\d([.,]\d+)?))?)?(?![\d:]) \s*((?P<half>[ap])\.?m\b\.?)?
    \s*(?P<zone>(z|utc?|gmt)?\s*(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(\s*\(.*\)|\s[a-z]{3,4}$)?
        |z|utc?|gmt)?""",
    re.IGNORECASE | re.VERBOSE,
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_FILLERS = ("t", "at", "of", "st", "nd", "rd", "th")
# A date's parts, without its weekday and punctuation. Every format has a year.
_FORMATS = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y%m%d",
    "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %m", "%m %Y", "%Y %b", "%b %Y",
)  # fmt: skip


def as_times(values: Sequence[Any], name: object) -> np.ndarray:
    """Parse the column `name` as numbers if all are, and otherwise as datetime64, in UTC if it has zones."""
    texts = [str(value).strip() for value in values]
    if all(map(NUMBER.fullmatch, texts)) and not any(map(THOUSANDS.fullmatch, texts)):
        with suppress(ValueError, OverflowError):  # ints stay exact, since nanoseconds outgrow a float
            return np.fromiter(map(int, texts), np.int64)
        return np.fromiter((float(text.replace(",", ".")) for text in texts), float)
    with suppress(ValueError, TypeError):  # ISO 8601 needs no search for its format
        return _parse_iso(texts)

    days: dict[str, int] = {}  # each distinct day is parsed once
    day_of = np.empty(len(texts), np.int32)
    clocks = np.zeros(len(texts), "timedelta64[us]")
    by_zone = {}  # an example of a time with a zone, and of one without
    for at, text in enumerate(texts):
        day = text
        clock = _CLOCK.search(text)
        if clock:
            day = f"{text[: clock.start()]} {text[clock.end() :]}".strip() or text
            clocks[at] = _microseconds(clock)
        day_of[at] = days.setdefault(day, len(days))
        by_zone[bool(clock and clock["zone"])] = text
    dates = _parse_dates(list(days), name)[day_of]
    if len(by_zone) > 1:
        raise InputError(f"{name!r} has times with and without a zone: {by_zone[True]!r}, {by_zone[False]!r}")
    return dates + clocks if clocks.any() else dates


def _parse_iso(texts: list[str]) -> np.ndarray:
    has_zones = datetime.fromisoformat(texts[0]).tzinfo
    epoch = datetime(1970, 1, 1, tzinfo=timezone.utc if has_zones else None)
    microsecond = timedelta(microseconds=1)
    elapsed = ((datetime.fromisoformat(text) - epoch) // microsecond for text in texts)
    return np.fromiter(elapsed, np.int64).view("datetime64[us]")


def _microseconds(clock: re.Match[str]) -> int:
    """Return the time since midnight in UTC. GMT+0300 is three hours ahead, unlike in POSIX's TZ."""
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    offset = 60 * int(clock["hours"] or 0) + int(clock["minutes"] or 0)
    minutes = 60 * hour + int(clock["minute"] or 0) + (offset if clock["sign"] == "-" else -offset)
    return round(1e6 * (60 * minutes + float((clock["second"] or "0").replace(",", "."))))


def _parse_dates(texts: list[str], name: object) -> np.ndarray:
    """Parse dates by the only format that fits them all."""
    readings: dict[str, list[date | None]] = {format: [] for format in _FORMATS}
    for text in texts:
        for format, dates in readings.items():
            dates.append(_parse_date(text, format))
        readings = {format: dates for format, dates in readings.items() if dates[-1]}
        if not readings:
            found = f"{text!r:.40}" if text == texts[0] else f"{text!r:.40} after {texts[0]!r:.40}"
            raise InputError(
                f"{name!r} must hold all numbers or all dates of one format, with a year and with zones as "
                f"offsets, and has {found}"
            )
    format, *others = readings
    for other in others:
        # By custom, the day comes first between dots, and a short year comes first only before a hyphen.
        if "-" not in texts[0] and (other == "%y %m %d" or re.search(r"\d\. ?\d", texts[0])):
            continue
        for text, one, two in zip(texts, readings[format], readings[other], strict=True):
            if one != two:
                part = "the year" if other == "%y %m %d" else "the day or the month"
                problem = f"no date shows whether {part} comes first: write them as 2024-01-31"
                raise InputError(f"{name!r} holds {text!r}, and {problem}")
    return np.array(readings[format], "datetime64[D]" if "%d" in format else "datetime64[M]")


def _parse_date(text: str, format: str) -> date | None:
    """Return the date, if the format fits and so does any weekday, which strptime would not check."""
    if format == "%Y%m%d" and not re.match(r"\d{8}\b", text):  # strptime would take 202411 for a day
        return None
    parts = []
    weekdays = set()
    for part in re.findall(r"\d+|[^\W\d]+", text.lower()):
        named = {at for at, day in enumerate(_WEEKDAYS) if len(part) > 2 and day.startswith(part)}
        weekdays |= named
        if not named and part not in _FILLERS:
            parts.append("sep" if part == "sept" else part)
    for spelling in {format, format.replace("%b", "%B")}:
        with suppress(ValueError):
            day = datetime.strptime(" ".join(parts), spelling).date()
            if "%y" in format and day.year > date.today().year + 1:  # strptime reads 68 as 2068
                day = day.replace(year=day.year - 100)
            return day if weekdays <= {day.weekday()} else None
    return None
