"""The analytics pages: one book's figures and breakdowns, its excursions, and paper beside live."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from tradecoach.journal import books, labels
from tradecoach.journal.models import Book
from tradecoach.journal.pages import at_hand, current_book, live, page_of, show
from tradecoach.journal.selection import Selection
from tradecoach.ledger.money import ZERO
from tradecoach.users.services import signed_in
from tradecoach.web import charts
from tradecoach.web.formatting import percent

from . import analysis, breakdowns, definitions, excursions
from .breakdowns import BREAKDOWNS, Bar, Breakdown
from .performance import Performance, Point

_MOST_IN_ONE_GO = 10_000  # closed trades of a book


def _iso(ordinal: int) -> str:
    return date.fromordinal(ordinal).isoformat()


def _bars(groups: analysis.Groups) -> dict[str, list[Bar]]:
    return {one.name: breakdowns.bars(one, groups[one.group]) for one in BREAKDOWNS if groups}


def _analysed(selection: Selection, *, tallied: bool) -> dict[str, Any]:
    figures, points, groups = analysis.of(selection, tallied=tallied)
    currency = selection.book.currency
    return {
        "figures": figures,
        "equity": charts.area([(_iso(point.day), point.equity) for point in points], currency, "series-1"),
        "drawdown": charts.area([(_iso(point.day), point.drawdown) for point in points], currency, "loss"),
        "bars": _bars(groups),
    }


def _query(bar: Bar, selection: Selection) -> str:
    lacking = {*selection.asked.get("without", "").split(","), bar.filter.get("without")}
    without = ",".join(kind for kind in labels.KINDS if kind in lacking) or None
    return selection.query(**bar.filter | {"without": without, "status": "closed"})


def _drawn(bars: Sequence[Bar], selection: Selection) -> list[dict[str, Any]]:
    """Each bar's place as percentages of the track, on which zero lies where the losses end."""
    amounts = [ZERO, *(bar.pnl for bar in bars)]
    low, span, address = min(amounts), (max(amounts) - min(amounts)) / 100 or 1, reverse("trades")
    return [
        {
            "bar": bar,
            "count": f"{bar.trades:,} trade{'s' * (bar.trades != 1)}",
            "hint": f"{bar.label}: {bar.wins} of {bar.trades} won ({percent(bar.win_rate)})",
            "url": address + _query(bar, selection),
            "place": f"--zero: {-low / span:.1f}%; --from: {(min(bar.pnl, ZERO) - low) / span:.1f}%; "
            f"--width: {abs(bar.pnl) / span:.1f}%",
        }
        for bar in bars
    ]


def _narrowed(name: str, bars: list[Bar], selection: Selection) -> list[Bar]:
    """Under a filter for one tag, another tag's bar would count trades with both and list all that have it."""
    asked = selection.asked.get(name, "")
    if name in labels.KINDS and asked:
        return [bar for bar in bars if labels.fold(bar.label) == labels.fold(asked)]
    return bars


def _cards(
    request: HttpRequest, selection: Selection, by_name: dict[str, list[Bar]], alone: list[Breakdown]
) -> dict[str, Any]:
    context: dict[str, Any] = {"cards": [], "alone": alone}
    for one in alone or BREAKDOWNS:
        every = _narrowed(one.name, by_name[one.name], selection)
        if alone:
            context["page"] = page_of(request, every)
        bars = list(context["page"]) if alone else breakdowns.largest(one, every)
        card = {"breakdown": one, "bars": _drawn(bars, selection), "count": len(every)}
        context["cards"].append(card | {"more": not alone and len(bars) < len(every) and selection.query(by=one.name)})
    return context


@live
def overview(request: HttpRequest) -> HttpResponse:
    """A very large book's figures do not wait for its breakdowns, which the page then asks for with `part=bars`."""
    book = current_book(request)
    if book is None:
        return show(request, "reports/analytics.html", None, {})
    selection = Selection(request, book, scored=True)
    if request.GET.get("part") == "bars":
        bars = at_hand(book, f"bars{selection.query()}", lambda: _bars(analysis.groups_of(selection)))
        return show(request, "reports/parts/breakdowns.html", book, _cards(request, selection, bars, []))
    alone = [one for one in BREAKDOWNS if one.name == request.GET.get("by")]
    tallied = bool(alone) or book.closed_trades <= _MOST_IN_ONE_GO
    found = at_hand(book, f"analytics{tallied}{selection.query()}", lambda: _analysed(selection, tallied=tallied))
    context = found | {"selection": selection, "rows": definitions.rows(found["figures"])}
    cards = _cards(request, selection, found["bars"], alone) if found["bars"] else {}
    return show(request, "reports/analytics.html", book, context | cards)


@live
def excursion(request: HttpRequest) -> HttpResponse:
    book, context = current_book(request), {}
    if book:
        selection = Selection(request, book, scored=True)
        found = at_hand(book, f"excursions{selection.query()}", lambda: excursions.of_trades(book, selection.closed))
        context = found | {"selection": selection, "page": page_of(request, found["measured"])}
    return show(request, "reports/excursions.html", book, context)


def _side(request: HttpRequest, book: Book) -> tuple[Performance, list[Point]]:
    selection = Selection(request, book, scored=True, any_account=True)
    return at_hand(book, f"side{selection.query()}", lambda: analysis.of(selection, tallied=False)[:2])


@live
def compare(request: HttpRequest) -> HttpResponse:
    """The two books of one currency, since currencies are never summed or set against each other."""
    book = current_book(request)
    if book is None:
        return show(request, "reports/compare.html", None, {})
    pair = sorted(books.of_user(signed_in(request)).filter(currency=book.currency), key=lambda one: not one.is_paper)
    context: dict[str, Any] = {
        "selection": Selection(request, book, any_account=True),
        "pair": pair,
        "no_account": True,
    }
    if len(pair) == 2:
        (paper, paper_curve), (real, real_curve) = (_side(request, one) for one in pair)
        series = [
            (name, colour, [(_iso(point.day), point.equity) for point in points])
            for name, colour, points in (("Paper", "series-2", paper_curve), ("Live", "series-1", real_curve))
        ]
        context |= {
            "rows": definitions.rows(paper, real),
            "counts": [paper.trades, real.trades],
            "chart": charts.lines(series, book.currency) if paper.trades or real.trades else None,
        }
    return show(request, "reports/compare.html", book, context)
