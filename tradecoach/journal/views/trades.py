"""Lists of trades and of open positions, tagging many at once, and downloads."""

import re
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db.models import Case, OuterRef, QuerySet, Subquery, TextField, Value, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from tradecoach.ledger.money import from_grains
from tradecoach.web import spreadsheets

from .. import bulk, entries, exports, tagging
from ..entry_forms import TaggingForm
from ..filters import SORTS
from ..models import OpenPosition, Trade
from ..pages import current_book, live, page_of, show
from ..selection import Selection
from . import gaps


def with_notes(trades: list[Trade]) -> list[dict[str, Any]]:
    """Rows for the table of trades."""
    notes = entries.notes_for(trades)
    return [{"trade": trade, "note": notes[trade.key]} for trade in trades]


def listed(request: HttpRequest, trades: QuerySet[Trade]) -> dict[str, Any]:
    """A page of the table, and the P&L of every closed trade that matches."""
    if_closed = Case(When(status=Trade.Status.CLOSED, then="pnl_grains"), default=Value(""), output_field=TextField())
    every = bulk.select_lines(trades.order_by().annotate(if_closed=if_closed), "if_closed")
    amounts, page = list(filter(None, every)), page_of(request, range(len(every)))
    ids = trades.values_list("pk", flat=True)[page[0] : page[-1] + 1] if page else []
    rows = with_notes(entries.by_ids(ids))
    return {"page": page, "rows": rows, "closed_count": len(amounts), "closed_pnl": from_grains(sum(map(int, amounts)))}


def _heads(selection: Selection) -> dict[str, dict[str, str]]:
    """For each column, how it is sorted now and the query that sorts by it."""
    now, heads = selection.asked.get("sort", "-opened"), {}
    for name in SORTS:
        first, second = (name, f"-{name}") if name == "symbol" else (f"-{name}", name)
        order = {name: "ascending", f"-{name}": "descending"}.get(now, "")
        heads[name] = {"order": order, "query": selection.query(sort=second if now == first else first)}
    return heads


@live
def trade_list(request: HttpRequest) -> HttpResponse:
    book = current_book(request)
    if book is None:
        return show(request, "journal/trades.html", None, {})
    selection = Selection(request, book)
    context = {"selection": selection, "heads": _heads(selection), "loose_ends": gaps.counts(book)}
    return show(request, "journal/trades.html", book, context | listed(request, selection.trades))


@live
def positions(request: HttpRequest) -> HttpResponse:
    book, context = current_book(request), {}
    if book:
        selection = Selection(request, book)
        opened = Trade.objects.filter(key=OuterRef("trade_key")).values("opened_day")[:1]
        held = OpenPosition.objects.of(book).select_related("instrument", "account").annotate(since=Subquery(opened))
        if selection.active:
            held = held.filter(trade_key__in=selection.trades.filter(status=Trade.Status.OPEN).values("key"))
        context = {"selection": selection, "page": page_of(request, held.order_by("underlying", "trade_key", "key"))}
    return show(request, "journal/positions.html", book, context)


@login_required
@require_POST
def tag_trades(request: HttpRequest) -> HttpResponse:
    book, form = current_book(request), TaggingForm(request.POST)
    if book is None:
        return redirect("trades")
    selection = Selection(request, book)
    try:
        if not form.is_valid():
            raise ValidationError([str(error) for errors in form.errors.values() for error in errors])
        data, chosen = form.cleaned_data, selection.trades
        if not data["everything"]:
            keys = [key for key in request.POST.getlist("trade") if re.fullmatch(entries.KEY_PATTERN, key)]
            chosen = Trade.objects.of(book).with_keys(keys)
        count = tagging.retag(book, chosen, data["tags"], remove=data["action"] == "remove")
        messages.success(request, f"Changed the tags of {count:,} trade{'s' * (count != 1)}.")
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(reverse("trades") + selection.query(page=request.GET.get("page")))


def _download(request: HttpRequest, what: str) -> HttpResponse:
    book = current_book(request)
    if book is None:
        return show(request, "journal/trades.html", None, {})
    selection = Selection(request, book)
    if not selection.form.is_valid():
        return redirect(reverse("trades") + selection.query())
    accounts = selection.form.chosen_accounts()
    rows: Iterable[exports.Row] = (
        exports.of_trades(selection.trades, accounts) if what == "trades" else exports.of_fills(accounts, book.currency)
    )
    return spreadsheets.download(f"{what}-{book.slug}.csv", rows)


@live
def export_trades(request: HttpRequest) -> HttpResponse:
    return _download(request, "trades")


@live
def export_fills(request: HttpRequest) -> HttpResponse:
    """Whole accounts: some of an account's fills would import as other trades."""
    return _download(request, "fills")
