"""The days on which a market should have bars, and when its trading day ends."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

import holidays

from tradecoach.ledger.instruments import Asset, Instrument
from tradecoach.ledger.zones import NEW_YORK

from .candles import Candle

# The hour in New York at which the next trading day starts.
_EVENINGS = {Asset.FUTURE: 18, Asset.FUTURE_OPTION: 18, Asset.FOREX: 17, Asset.CFD: 17}
# Other exchanges' sessions lie within one day of UTC.
_ZONES = {"USD": NEW_YORK, "CAD": NEW_YORK, "AUD": ZoneInfo("Australia/Sydney"), "NZD": ZoneInfo("Pacific/Auckland")}


def end_of_day(moment: datetime, instrument: Instrument) -> datetime:
    """The end, in UTC, of the trading day that holds this moment."""
    hour = _EVENINGS.get(instrument.asset, 0)
    zone: tzinfo = (
        NEW_YORK if hour else UTC if instrument.asset is Asset.CRYPTO else _ZONES.get(instrument.currency, UTC)
    )
    local = moment.astimezone(zone)
    day = local.date() + timedelta(days=local.hour >= hour)
    return datetime.combine(day, time(hour), zone).astimezone(UTC)


def days_from(first: date, last: date) -> list[date]:
    return [first + timedelta(days) for days in range((last - first).days + 1)]


def trades_on(day: date, instrument: Instrument) -> bool:
    """Wall Street's holidays stand for every market's, so a trade held over another holiday is not covered."""
    return instrument.asset is Asset.CRYPTO or is_trading_day(day)


def is_trading_day(day: date) -> bool:
    """On Wall Street."""
    return day.weekday() < 5 and day not in _holidays(day.year)


@cache
def _holidays(year: int) -> frozenset[date]:
    return frozenset(holidays.financial_holidays("XNYS", years=year))


def lacks_a_day(bars: Sequence[Candle], instrument: Instrument) -> bool:
    """Whether a whole day of trading is missing between the first bar and the last."""
    held = {bar.start.date() for bar in bars}
    return any(day not in held and trades_on(day, instrument) for day in days_from(min(held), max(held)))
