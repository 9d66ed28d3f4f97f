"""How far the price went for and against a round-trip while it was held, as far as daily bars can tell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from leaks.alignment import Aligned, align
from tradecoach.journal import paths
from tradecoach.journal.models import Book, RoundTrip, Trade
from tradecoach.ledger.facts import MatchFacts, PathFacts
from tradecoach.ledger.money import ZERO, total
from tradecoach.prices import store
from tradecoach.prices.bars import Series
from tradecoach.web import charts
from tradecoach.web.demo import DEMO_NAME

MOST_TRIPS = 300


class Excursion(NamedTuple):
    trade_key: str
    title: str
    closed_on: date
    gross: Decimal
    favourable: Decimal
    adverse: Decimal


def _seen(match: MatchFacts, bars: Aligned) -> Iterator[Decimal]:
    """Bars cannot say what came before a fill on its day, so of those days only the close and the open count."""
    first, last = bars.series.index[match.opened_on], bars.series.index[match.closed_on]
    yield from (match.entry_price, match.exit_price)
    if first < last:
        yield from (bars[first].close, bars[last].open)
    for bar in map(bars.__getitem__, range(first + 1, last)):
        yield from (bar.high, bar.low)


def extremes(facts: PathFacts, bars: Aligned) -> tuple[Decimal, Decimal]:
    """The best and the worst gross P&L, each part of the position counted until its own exit."""
    best = worst = ZERO
    for match in facts.matches:
        prices = list(_seen(match, bars))
        moves = [(price - match.entry_price) * facts.side * match.units for price in (min(prices), max(prices))]
        best, worst = best + max(moves), worst + min(moves)
    return best, worst


def _measured(trips: QuerySet[RoundTrip], currency: str) -> list[Excursion]:
    """The latest of those held overnight in a symbol that has bars."""
    held = store.held(currency)
    trips = trips.filter(symbol__in=held.values("symbol"), closed_on__gt=F("opened_on")).order_by("-closed_at", "key")
    rows = list(trips.values_list("symbol", "path", "trade_key", "title", "closed_on", "gross")[:MOST_TRIPS])
    series: dict[str, list[Series]] = defaultdict(list)
    for stored in held.filter(symbol__in={row[0] for row in rows}).order_by("from_file"):
        series[stored.symbol].append(stored.as_series())
    found = []
    for symbol, path, key, title, day, gross in rows:
        facts = paths.from_text(path)
        if facts and facts.matches[-1].closed_on > facts.matches[0].opened_on:
            tried = (align(facts, one) for one in series[symbol])
            if bars := next((one for one in tried if isinstance(one, Aligned)), None):
                found.append(Excursion(key, title, day, gross, *extremes(facts, bars)))
    return found


def _mean(amounts: Iterable[Decimal]) -> Decimal | None:
    return total(every) / len(every) if (every := list(amounts)) else None


def of_trades(book: Book, trades: QuerySet[Trade]) -> dict[str, Any]:
    trips = RoundTrip.objects.of(book).filter(trade_key__in=trades.order_by().values("key"))
    has_bars = book.user.email != DEMO_NAME and store.held(book.currency).exists()
    measured = _measured(trips, book.currency) if has_bars else []
    favourable = [(one.favourable, one.gross, one.title) for one in measured]
    adverse = [(one.adverse, one.gross, one.title) for one in measured]
    return {
        "measured": measured,
        "most": MOST_TRIPS,
        "favourable": _mean(one.favourable for one in measured),
        "adverse": _mean(one.adverse for one in measured),
        "wins_adverse": _mean(one.adverse for one in measured if one.gross > 0),
        "losses_favourable": _mean(one.favourable for one in measured if one.gross < 0),
        "favourable_chart": charts.scatter(favourable, book.currency, "Favourable excursion", "Gross P&L"),
        "adverse_chart": charts.scatter(adverse, book.currency, "Adverse excursion", "Gross P&L"),
    }


def of_trade(trade: Trade) -> list[Excursion]:
    trips = RoundTrip.objects.filter(account=trade.account_id, currency=trade.currency, underlying=trade.underlying)
    trips = trips.filter(trade_key=trade.key)
    return [] if trade.account.user.email == DEMO_NAME else _measured(trips, trade.currency)
