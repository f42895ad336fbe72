"""Cells that hold numbers or dates, as values that can be put in order."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from typing import Any

import numpy as np

from gensim_pmivec.errors import InputError

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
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
    """Numbers if all are, and otherwise datetime64, in UTC where a zone is given."""
    texts = [str(value).strip() for value in values]
    if all(map(NUMBER.fullmatch, texts)) and not any(map(THOUSANDS.fullmatch, texts)):
        with suppress(ValueError, OverflowError):  # ints stay exact, since nanoseconds outgrow a float
            return np.fromiter(map(int, texts), np.int64)
        return np.fromiter((float(text.replace(",", ".")) for text in texts), float)
    with suppress(ValueError, TypeError):  # ISO 8601 needs no search for its format
        epoch = _EPOCH.replace(tzinfo=datetime.fromisoformat(texts[0]).tzinfo and timezone.utc)
        elapsed = ((datetime.fromisoformat(text) - epoch) // _MICROSECOND for text in texts)
        return np.fromiter(elapsed, np.int64).view("datetime64[us]")
    days: dict[str, int] = {}
    day_of, clocks, by_zone = np.empty(len(texts), np.int32), np.zeros(len(texts), "timedelta64[us]"), {}
    for at, text in enumerate(texts):
        day, clock = text, _CLOCK.search(text)
        if clock:
            day, clocks[at] = f"{text[: clock.start()]} {text[clock.end() :]}", _microseconds(clock)
        day_of[at] = days.setdefault(day.strip() or text, len(days))
        by_zone[bool(clock and clock["zone"])] = text
    dates = _dates(list(days), name)[day_of]
    if len(by_zone) > 1:
        raise InputError(f"{name!r} has times with and without a zone: {by_zone[True]!r}, {by_zone[False]!r}")
    return dates + clocks if clocks.any() else dates


def _microseconds(clock: re.Match[str]) -> int:
    """The time since midnight in UTC. GMT+0300 is three hours ahead, as everywhere but in POSIX's TZ."""
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    offset = 60 * int(clock["hours"] or 0) + int(clock["minutes"] or 0)
    minutes = 60 * hour + int(clock["minute"] or 0) + (offset if clock["sign"] == "-" else -offset)
    return round(1e6 * (60 * minutes + float((clock["second"] or "0").replace(",", "."))))


def _dates(texts: list[str], name: object) -> np.ndarray:
    """The dates by the only format that fits them all."""
    readings: dict[str, list[date]] = {format: [] for format in _FORMATS}
    for text in texts:
        readings = {format: dates for format, dates in readings.items() if _add_date(dates, text, format)}
        if not readings:
            raise InputError(
                f"{name!r} must hold all numbers or all dates of one format, with a year and with zones as "
                f"offsets, and has {text!r:.40}" + f" after {texts[0]!r:.40}" * (text != texts[0])
            )
    (format, dates), *others = readings.items()
    for other_format, other in others:
        # By custom, the day comes first between dots, and a short year comes first only before a hyphen.
        if "-" not in texts[0] and (other_format == "%y %m %d" or re.search(r"\d\. ?\d", texts[0])):
            continue
        if unclear := [text for text, one, two in zip(texts, dates, other, strict=True) if one != two]:
            parts = "the year" if other_format == "%y %m %d" else "the day or the month"
            raise InputError(
                f"{name!r} holds {unclear[0]!r}, and no date shows whether {parts} comes first: "
                "write them as 2024-01-31"
            )
    return np.array(dates, "datetime64[D]" if "%d" in format else "datetime64[M]")


def _add_date(dates: list[date], text: str, format: str) -> bool:
    """Whether the format fits, with any weekday, which strptime would not check."""
    parts, weekdays = [], set()
    for part in re.findall(r"\d+|[^\W\d]+", text.lower()):
        if named := {at for at, day in enumerate(_WEEKDAYS) if len(part) > 2 and day.startswith(part)}:
            weekdays |= named
        elif part not in _FILLERS:
            parts.append("sep" if part == "sept" else part)
    if format == "%Y%m%d" and not re.match(r"\d{8}\b", text):  # strptime would take 202411 for a day
        return False
    for spelling in {format, format.replace("%b", "%B")}:
        with suppress(ValueError):
            day = datetime.strptime(" ".join(parts), spelling).date()
            if "%y" in format and day.year > date.today().year + 1:  # strptime reads 68 as 2068
                day = day.replace(year=day.year - 100)
            dates.append(day)
            return weekdays <= {day.weekday()}
    return False
