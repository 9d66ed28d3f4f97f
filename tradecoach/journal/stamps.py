"""Dates and times as `isoformat` writes them, in a third of its time. A large import writes half a million."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import lru_cache

from msgspec import json

_TWO = [f"{number:02d}" for number in range(60)]
_MINUTES = [[f"{hour}:{minute}:" for minute in _TWO] for hour in _TWO[:24]]
_WHOLE_SECONDS = len('"2000-01-01T00:00:00Z",')  # in UTC; any other time with a zone is longer

of_day = lru_cache(maxsize=16384)(date.isoformat)


def of_time(time: datetime, between: str = " ") -> str:
    """On its own clock, without an offset."""
    text = f"{of_day(time.date())}{between}{_MINUTES[time.hour][time.minute]}{_TWO[time.second]}"
    return f"{text}.{time.microsecond:06d}" if time.microsecond else text


def all_in_utc(times: Sequence[datetime], between: str = " ", offset: str = "") -> list[str]:
    """A column of them at once. `offset` is written after each."""
    written = json.encode(times)
    if len(written) != _WHOLE_SECONDS * len(times) + 1:
        return [of_time(time.astimezone(UTC), between) + offset for time in times]
    return written[2:-2].decode().replace("T", between).replace("Z", offset).split('","')
