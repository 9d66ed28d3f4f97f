"""Each broker's paging, errors and limits as documented, over one list of invented fills."""

import json
from collections import namedtuple
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from .server import StandIn

SECRET = "s3cret-of-the-stand-in"
Fill = namedtuple("Fill", "number time symbol quantity price")


def round_trips(count, last_days_ago=2, first_number=1):
    """One a day, oldest first."""
    fills = []
    for at in range(count):
        day = datetime.now(UTC).date() - timedelta(days=last_days_ago + count - 1 - at)
        opened, number = datetime.combine(day, time(15, 0, 7), UTC), first_number + 2 * at
        symbol, price = ("KO", "PEP")[at % 2], Decimal(60 + number % 7)
        gain = Decimal(number * 7 % 11 - 4) / 4
        fills += [
            Fill(number, opened, symbol, 10, price),
            Fill(number + 1, opened + timedelta(minutes=20 + at % 50), symbol, -10, price + gain),
        ]
    return fills


def side(fill):
    return "buy" if fill.quantity > 0 else "sell"


def own_csv(fills, when=datetime.isoformat):
    rows = (f"{when(f.time)},{f.symbol},{side(f)},{abs(f.quantity)},{f.price}" for f in fills)
    return "\n".join(["time,symbol,side,quantity,price", *rows, ""]).encode()


class Alpaca(StandIn):
    name, credentials = "alpaca", {"key_id": "PKSTANDIN", "secret": SECRET}
    limited = 429, {"message": "too many requests."}

    def upload(self):
        return own_csv(self.fills)

    def answer(self, request):
        if self.revoked or request.headers["APCA-API-SECRET-KEY"] != SECRET:
            return 403, {"message": "forbidden."}
        query = request.query
        if int(query.get("page_size", 100)) > 100:
            return 422, {"code": 40010001, "message": "page_size is too large"}
        rows = [
            {"id": f"{f.time:%Y%m%d%H%M%S}000::{f.number}", "activity_type": "FILL", "symbol": f.symbol}
            | {"transaction_time": f.time.isoformat(), "side": side(f), "order_id": f"o{f.number}"}
            | {"qty": str(abs(f.quantity)), "price": str(f.price)}
            for f in self.fills
        ]
        rows = [r for r in rows + self.extra if r.get("transaction_time", r.get("created_at")) > query.get("after", "")]
        rows.sort(key=lambda row: row["id"], reverse=query.get("direction") != "asc")
        past = max((at + 1 for at, row in enumerate(rows) if row["id"] == query.get("page_token")), default=0)
        return 200, rows[past:][: int(query.get("page_size", 100))]


class Tastytrade(StandIn):
    name, credentials = "tastytrade", {"client_secret": SECRET, "refresh_token": "grant"}
    limited = 429, {"error": {"code": "too_many_requests", "message": "Slow down"}}
    accounts, issued = ["5WT00001"], 0

    def upload(self):
        header = "Date,Type,Action,Symbol,Instrument Type,Description,Value,Quantity,Average Price,Commissions,Fees"
        rows = (
            f"{f.time.astimezone(ZoneInfo('America/New_York')):%Y-%m-%dT%H:%M:%S%z},Trade,{self.action(f)},{f.symbol},"
            f"Equity,{f.symbol} @ {f.price},{-f.quantity * f.price},{abs(f.quantity)},{f.price},-1.00,-0.10"
            for f in self.fills[::-1]
        )
        return "\n".join([header, *rows, ""]).encode()

    def action(self, fill):
        return "Buy to Open" if fill.quantity > 0 else "Sell to Close"

    def answer(self, request):
        if "/" not in request.headers.get("User-Agent", ""):
            return 401, "Unauthorized"
        if (request.method, request.path) == ("POST", "/oauth/token"):
            if self.revoked or json.loads(request.body)["client_secret"] != SECRET:
                return 400, {"error_code": "invalid_grant", "error_description": "Grant revoked"}
            self.issued += 1
            return 200, {"access_token": f"access-{self.issued}", "expires_in": 900}
        if self.revoked or request.headers["Authorization"] != f"Bearer access-{self.issued}":
            return 401, {"error": {"code": "token_invalid", "message": "Expired"}}
        if request.path == "/customers/me/accounts":
            return 200, {"data": {"items": [{"account": {"account-number": number}} for number in self.accounts]}}
        query = request.query
        rows = [
            {"id": f.number, "account-number": request.path.split("/")[2], "transaction-type": "Trade"}
            | {"action": self.action(f), "instrument-type": "Equity", "symbol": f.symbol, "price": str(f.price)}
            | {"executed-at": f.time.isoformat(timespec="milliseconds"), "quantity": f"{abs(f.quantity)}.0"}
            | {"value": str(abs(f.quantity * f.price)), "value-effect": "Debit" if f.quantity > 0 else "Credit"}
            | {"commission": "1.0", "commission-effect": "Debit", "clearing-fees": "0.1"}
            | {"clearing-fees-effect": "Debit", "description": f"{f.symbol} @ {f.price}"}
            for f in self.fills[:: 1 if query.get("sort") == "Asc" else -1]
            if str(f.time.date()) >= query.get("start-date", "")
        ]
        size, page = int(query.get("per-page", 250)), int(query.get("page-offset", 0))
        paging = {"page-offset": page, "total-pages": -(-len(rows) // size)}
        return 200, {"data": {"items": rows[page * size :][:size]}, "pagination": paging}


class Tradier(StandIn):
    """It gives fewer rows a page than were asked for, since the real maximum is not documented."""

    name, credentials = "tradier", {"token": SECRET}
    limited = 400, "Quota Violation: Expires 1700000000000"

    def upload(self):
        return own_csv(self.fills, datetime.date)

    def answer(self, request):
        if self.revoked or request.headers["Authorization"] != f"Bearer {SECRET}":
            return 401, "Invalid Access Token"
        if request.headers["Accept"] != "application/json":
            return 200, "<history/>"
        if request.path == "/user/profile":
            return 200, {"profile": {"account": {"account_number": "VA000001"}}}
        rows = [
            {"amount": float(-f.quantity * f.price), "date": f"{f.time.date()}T00:00:00Z", "type": "trade"}
            | {"trade": {"symbol": f.symbol, "quantity": f.quantity, "price": float(f.price), "commission": 0}}
            for f in self.fills[::-1]
            if str(f.time.date()) >= request.query.get("start", "")
        ]
        size = min(int(request.query.get("limit", 25)), 100)
        rows = rows[(int(request.query.get("page", 1)) - 1) * size :][:size]
        return 200, {"history": {"event": rows if len(rows) > 1 else rows[0]} if rows else "null"}


def flex_error(code):
    error = f"<Status>Fail</Status><ErrorCode>{code}</ErrorCode><ErrorMessage>No.</ErrorMessage>"
    return 200, f"<FlexStatementResponse>{error}</FlexStatementResponse>"


class Ibkr(StandIn):
    name, credentials = "ibkr", {"token": SECRET, "query_id": "123456"}
    limited = flex_error(1018)
    unready_polls, final_until, closed_days = 1, date.max, ()

    def __init__(self):
        super().__init__()
        self.statements = []

    def upload(self, first=date.min, last=date.max):
        trades = "\n".join(
            f'<Trade assetCategory="STK" symbol="{f.symbol}" currency="USD" multiplier="1" tradeID="{f.number}" '
            f'ibExecID="e{f.number}" dateTime="{f.time.astimezone(ZoneInfo("America/New_York")):%Y%m%d;%H%M%S}" '
            f'buySell="{side(f).upper()}" quantity="{f.quantity}" tradePrice="{f.price}" ibCommission="-1.02" '
            'ibCommissionCurrency="USD" levelOfDetail="EXECUTION"/>'
            for f in self.fills
            if first <= f.time.date() <= last
        )
        statement = (
            f'<FlexStatement accountId="DU1234567"><Trades>\n{trades}\n</Trades>{"".join(self.extra)}</FlexStatement>'
        )
        return f"<FlexQueryResponse><FlexStatements>{statement}</FlexStatements></FlexQueryResponse>".encode()

    def answer(self, request):
        query = request.query
        if self.revoked or query["t"] != SECRET:
            return flex_error(1015)
        if request.path == "/GetStatement":
            answers = self.statements[int(query["q"])]
            return answers.pop(0) if len(answers) > 1 else answers[0]
        first, last = date.fromisoformat(query["fd"]), date.fromisoformat(query["td"])
        if query["v"] != "3" or not 0 <= (last - first).days < 365:
            return flex_error(1020)
        if first in self.closed_days or last in self.closed_days:
            return flex_error(1003)
        if last > self.final_until or not any(first <= fill.time.date() <= last for fill in self.fills):
            return flex_error(1003)
        self.statements.append([*[flex_error(1019)] * self.unready_polls, (200, self.upload(first, last).decode())])
        reference = f"<Status>Success</Status><ReferenceCode>{len(self.statements) - 1}</ReferenceCode>"
        return 200, f"<FlexStatementResponse>{reference}</FlexStatementResponse>"


STAND_INS = {kind.name: kind for kind in (Alpaca, Ibkr, Tastytrade, Tradier)}
