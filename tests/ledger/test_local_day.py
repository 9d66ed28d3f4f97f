from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from tradecoach.ledger.activity import FILL, SECOND, Activity
from tradecoach.ledger.instruments import share

# Havana changes its clocks at midnight, and Apia skipped 30 December 2011.
ZONES = [UTC, timezone(timedelta(hours=-11)), *map(ZoneInfo, ["America/Havana", "Asia/Kathmandu", "Pacific/Apia"])]


@pytest.mark.parametrize("zone", ZONES, ids=str)
def test_the_local_day_follows_the_zone_through_a_year(zone):
    start, instrument = datetime(2011, 1, 1, tzinfo=UTC), share("KO", "USD")
    for hours in range(366 * 24):
        time = start + timedelta(hours=hours)
        assert Activity(FILL, instrument, time, time.date(), SECOND).local_day(zone) == time.astimezone(zone).date()
