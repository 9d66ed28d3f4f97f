"""The crypto exchanges, each checking the request's signature. KO stands for BTC, and PEP for ETH."""

import hmac
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from urllib.parse import parse_qsl

from .more_stand_ins import table
from .server import StandIn
from .stand_ins import SECRET, side

COINS = {"KO": "BTC", "PEP": "ETH"}
DAY = 86_400_000


def ms(time):
    return int(time.timestamp() * 1000)


class Exchange(StandIn):
    credentials = {"api_key": "key", "secret": SECRET}

    def pnl(self):
        return sum(-f.quantity * f.price - Decimal("0.25") for f in self.fills)

    def with_profits(self):
        """Each fill with what it realized, on the average price."""
        held = {}
        for f in self.fills:
            quantity, price = held.get(f.symbol, (0, 0))
            closed = min(abs(quantity), abs(f.quantity)) if quantity * f.quantity < 0 else 0
            yield f, (f.price - price) * closed * (1 if quantity > 0 else -1)
            if not closed:
                price = (price * quantity + f.price * f.quantity) / (quantity + f.quantity)
            held[f.symbol] = quantity + f.quantity, f.price if 0 < closed < abs(f.quantity) else price

    def is_signed(self, signature, text):
        return not self.revoked and signature == hmac.new(SECRET.encode(), text.encode(), sha256).hexdigest()


class Kraken(Exchange):
    name, credentials = "kraken", {"api_key": "key", "secret": b64encode(SECRET.encode()).decode()}
    limited, page_size = (200, {"error": ["EAPI:Rate limit exceeded"]}), 50
    pairs = {"KO": ("XXBTZUSD", "XXBT"), "PEP": ("XETHZUSD", "XETH")}

    def upload(self):
        rows = [
            (f"T{f.number}", f"O{f.number}", self.pairs[f.symbol][0], f"{f.time:%Y-%m-%d %H:%M:%S}.4312", side(f), f.price, f.price * 10, "0.25", 10)
            for f in self.fills
        ]  # fmt: skip
        return table("txid,ordertxid,pair,time,type,price,cost,fee,vol", rows)

    def answer(self, request):
        if request.path == "/0/public/AssetPairs":
            terms = {"quote": "ZUSD", "pair_decimals": 1, "lot_decimals": 8, "status": "online"}
            pairs = {name: {"altname": f"{base[1:]}USD", "base": base, **terms} for name, base in self.pairs.values()}
            return 200, {"error": [], "result": pairs}
        form = dict(parse_qsl(request.body.decode()))
        signed = request.path.encode() + sha256(form["nonce"].encode() + request.body).digest()
        if self.revoked or b64decode(request.headers["API-Sign"]) != hmac.digest(SECRET.encode(), signed, "sha512"):
            return 200, {"error": ["EAPI:Invalid key"]}
        if request.path == "/0/private/Ledgers":
            key, rows = "ledger", {f"L{at}": row for at, row in enumerate(self.extra) if row["type"] == form["type"]}
        else:
            key, rows = "trades", {
                f"T{f.number}": {"ordertxid": f"O{f.number}", "pair": self.pairs[f.symbol][0], "time": f.time.timestamp() + 0.4312}
                | {"type": side(f), "price": str(f.price), "cost": str(f.price * abs(f.quantity)), "fee": "0.25"}
                | {"vol": str(abs(f.quantity)), "margin": "0.00000", "misc": ""}
                for f in self.fills[::-1]
            }  # fmt: skip
        found = [(name, row) for name, row in rows.items() if int(form["start"]) < row["time"] <= int(form["end"])]
        return 200, {
            "error": [],
            "result": {key: dict(found[int(form["ofs"]) :][: self.page_size]), "count": len(found)},
        }


class Binance(Exchange):
    name, credentials = "binance", Exchange.credentials | {"pairs": "btc/usdt, ETHUSDT"}
    limited = 429, {"code": -1003, "msg": "Too many requests."}
    fee = "0.25", "USDT"

    def upload(self):
        rows = [
            (f"{f.time:%Y-%m-%d %H:%M:%S}", f"{COINS[f.symbol]}USDT", side(f).upper(), f.price, f"10{COINS[f.symbol]}", f"{f.price * 10}USDT", "0.25USDT")
            for f in self.fills
        ]  # fmt: skip
        return table("Date(UTC),Pair,Side,Price,Executed,Amount,Fee", rows)

    def answer(self, request):
        query = request.query
        if request.path == "/api/v3/exchangeInfo":
            terms = {"quoteAsset": "USDT", "status": "TRADING", "filters": [], "isSpotTradingAllowed": True}
            return 200, {
                "symbols": [{"symbol": f"{coin}USDT", "baseAsset": coin, **terms} for coin in ("BTC", "ETH", "BNB")]
            }
        if request.path == "/api/v3/klines":
            return 200, [[int(query["startTime"]) + ahead * DAY, "500.00", "9", "9", "9", "9"] for ahead in range(30)]
        if not self.is_signed(query["signature"], request.raw_query.partition("&signature=")[0]):
            return 401, {"code": -2015, "msg": "Invalid API-key, IP, or permissions for action."}
        if request.path.startswith("/sapi/"):
            start, end = int(query["startTime"]), int(query["endTime"])
            if end - start > 90 * DAY:
                return 400, {"code": -1127, "msg": "More than 90 days."}
            return 200, [
                row for kind, time, row in self.extra if f"/{kind}/" in request.path and start <= ms(time) <= end
            ]
        rows = [
            {
                "symbol": query["symbol"],
                "id": f.number,
                "orderId": 900 + f.number,
                "orderListId": -1,
                "price": str(f.price),
            }
            | {"qty": str(abs(f.quantity)), "quoteQty": str(abs(f.quantity) * f.price), "time": ms(f.time) + 431}
            | {"commission": self.fee[0], "commissionAsset": self.fee[1], "isBuyer": f.quantity > 0, "isMaker": False}
            for f in self.fills
            if query["symbol"] == f"{COINS[f.symbol]}USDT"
            and f.number >= int(query.get("fromId", 0))
            and ms(f.time) >= int(query.get("startTime", 0))
        ]
        return 200, rows[: int(query["limit"])]


class BinanceFutures(Exchange):
    """`fields` replaces some of a fill's, by its number."""

    name, limited, fields = "binance_futures", Binance.limited, {}

    def upload(self):
        rows = [
            (f"{f.time:%Y-%m-%d %H:%M:%S}", f"{COINS[f.symbol]}USDT", side(f).upper(), f.price, 10, f.price * 10, "0.25", "USDT", profit)
            for f, profit in self.with_profits()
        ]  # fmt: skip
        return table("Date(UTC),Symbol,Side,Price,Quantity,Amount,Fee,Fee Coin,Realized Profit", rows[::-1])

    def trades(self):
        return [
            {"symbol": f"{COINS[f.symbol]}USDT", "id": f.number, "orderId": 900 + f.number, "time": ms(f.time) + 431}
            | {"side": side(f).upper(), "positionSide": "BOTH", "price": str(f.price), "qty": str(abs(f.quantity))}
            | {"quoteQty": str(abs(f.quantity) * f.price), "realizedPnl": str(profit)}
            | {"commission": "0.25", "commissionAsset": "USDT", **self.fields.get(f.number, {})}
            for f, profit in self.with_profits()
        ]

    def answer(self, request):
        query = request.query
        if request.path == "/fapi/v1/exchangeInfo":
            terms = {"quoteAsset": "USDT", "marginAsset": "USDT", "contractType": "PERPETUAL", "status": "TRADING"}
            return 200, {"symbols": [{"symbol": "BNBUSDT", "baseAsset": "BNB", "filters": [], **terms}]}
        if request.path == "/fapi/v1/klines":
            return 200, [[int(query["startTime"]) + ahead * DAY, "500.00", "9", "9", "9", "9"] for ahead in range(30)]
        if not self.is_signed(query["signature"], request.raw_query.partition("&signature=")[0]):
            return 401, {"code": -2015, "msg": "Invalid API-key, IP, or permissions for action."}
        limit, start, end = (int(query.get(name, 0)) for name in ("limit", "startTime", "endTime"))
        if request.path == "/fapi/v1/income":
            terms = {"incomeType": "COMMISSION", "income": "-0.25", "asset": "USDT"}
            rows = [{"symbol": t["symbol"], "time": t["time"], "tranId": t["id"], **terms} for t in self.trades()]
            rows = [row for row in rows + self.extra if start <= row["time"] <= end]
            return 200, rows[(int(query["page"]) - 1) * limit :][:limit]
        if end - start > 7 * DAY or ("fromId" in query and start):
            return 400, {"code": -1128, "msg": "Combination of optional parameters invalid."}
        rows = [row for row in self.trades() if row["symbol"] == query["symbol"]]
        rows = [row for row in rows if (start <= row["time"] <= end if start else row["id"] >= int(query["fromId"]))]
        return 200, rows[:limit]


class Okx(Exchange):
    """Swaps of 0.01 coins a contract. `fields` replaces some of a fill's, by its number."""

    name, credentials, fields = "okx", Exchange.credentials | {"passphrase": "Open-5esame"}, {}
    limited = 429, {"code": "50011", "msg": "Rate limit reached."}

    def upload(self):
        rows = [
            (900 + f.number, f"{f.time + timedelta(hours=8):%Y-%m-%d %H:%M:%S}", "Swap", f"{COINS[f.symbol]}-USDT-SWAP", side(f), 1000, "cont", f.price, profit, "-0.25", profit - Decimal("0.25"), "USDT")
            for f, profit in self.with_profits()
        ]  # fmt: skip
        header = "Order id,Time,Trade Type,Symbol,Action,Amount,Trading Unit,Filled Price,PnL,Fee,Balance Change,Balance Unit"
        return b"UID:1,Account Type:Main,Time Zone:UTC+8\n" + table(header, rows[::-1])

    def markets(self, kind):
        if kind == "SPOT":
            return [{"instId": "ETH-USDT", "baseCcy": "ETH", "quoteCcy": "USDT"}]
        pairs = {"BTC-USDT": "USDT", "ETH-USDT": "USDT", "BTC-USD": "BTC"}
        return [{"instId": f"{uly}-SWAP", "uly": uly, "settleCcy": ccy, "ctVal": "0.01"} for uly, ccy in pairs.items()]

    def answer(self, request):
        query, headers = request.query, request.headers
        if request.path == "/api/v5/public/instruments":
            terms = {"instType": query["instType"], "state": "live"}
            return 200, {"code": "0", "data": [one | terms for one in self.markets(query["instType"])]}
        signed = f"{headers['OK-ACCESS-TIMESTAMP']}GET{request.path}?{request.raw_query}"
        is_ours = headers["OK-ACCESS-PASSPHRASE"] == self.credentials["passphrase"]
        if not (is_ours and self.is_signed(b64decode(headers["OK-ACCESS-SIGN"]).hex(), signed)):
            return 401, {"code": "50113", "msg": "Invalid Sign"}
        fills = [
            {"instType": "SWAP", "instId": f"{COINS[f.symbol]}-USDT-SWAP", "billId": str(f.number), "tradeId": "0"}
            | {"ordId": str(900 + f.number), "side": side(f), "posSide": "net", "ts": str(ms(f.time) + 431)}
            | {"fillPx": str(f.price), "fillSz": str(abs(f.quantity) * 100), "fillPnl": str(profit)}
            | {"fee": "-0.25", "feeCcy": "USDT", **self.fields.get(f.number, {})}
            for f, profit in self.with_profits()
        ]
        key, rows = ("instType", fills) if request.path.endswith("/fills-history") else ("type", self.extra)
        rows = [
            row
            for row in rows[::-1]
            if row[key] == query[key]
            and int(query["begin"]) <= int(row["ts"]) <= int(query["end"])
            and int(row["billId"]) < int(query.get("after", 10**20))
        ]
        return 200, {"code": "0", "data": rows[: int(query["limit"])]}


class Bybit(Exchange):
    """BTC is traded as a perpetual, and ETH spot."""

    name, page_size = "bybit", 100
    limited = 200, {"retCode": 10006, "retMsg": "Too many visits!"}

    def upload(self):
        rows = []
        for before, f in zip([None, *self.fills], self.fills, strict=False):
            trade, when = (f"{COINS[f.symbol]}USDT", "TRADE", side(f).upper()), f"{f.time:%Y-%m-%d %H:%M:%S}"
            if f.symbol == "KO":
                flow, action = ((f.price - before.price) * 10, "CLOSE") if f.quantity < 0 else (0, "OPEN")
                rows.append(("USDT", *trade, 10, f.price, 0, "-0.25", flow, flow - Decimal("0.25"), 0, action, when))
            else:
                flow = -f.quantity * f.price
                rows.append(("ETH", *trade, f.quantity, f.price, 0, 0, f.quantity, f.quantity, 0, "--", when))
                rows.append(("USDT", *trade, flow, f.price, 0, "-0.25", flow, flow - Decimal("0.25"), 0, "--", when))
        header = "Currency,Contract,Type,Direction,Quantity,Filled Price,Funding,Fee Paid,Cash Flow,Change,Wallet Balance,Action,Time(UTC)"
        return table(header, rows[::-1])

    def execution(self, fill, **fields):
        return (
            {"symbol": f"{COINS[fill.symbol]}USDT", "execId": f"e{fill.number}", "orderId": f"o{fill.number}"}
            | {"side": side(fill).title(), "execPrice": str(fill.price), "execQty": str(abs(fill.quantity))}
            | {"execValue": str(abs(fill.quantity) * fill.price), "execFee": "0.25", "execType": "Trade"}
            | {"execTime": str(ms(fill.time) + 431), "feeCurrency": "" if fill.symbol == "KO" else "USDT"}
            | {"closedSize": str(max(-fill.quantity, 0)) if fill.symbol == "KO" else ""}
            | {"feed": "linear" if fill.symbol == "KO" else "spot", **fields}
        )

    def answer(self, request):
        query, headers = request.query, request.headers
        if request.path == "/v5/market/instruments-info":
            terms = {"quoteCoin": "USDT", "status": "Trading", "lotSizeFilter": {}, "priceFilter": {}}
            if query["category"] == "linear":
                terms |= {"contractType": "LinearPerpetual", "settleCoin": "USDT", "deliveryTime": "0"}
            listed = [{"symbol": f"{coin}USDT", "baseCoin": coin, **terms} for coin in COINS.values()]
            return 200, {
                "retCode": 0,
                "result": {"category": query["category"], "list": [] if "status" in query else listed},
            }
        signed = f"{headers['X-BAPI-TIMESTAMP']}key{headers['X-BAPI-RECV-WINDOW']}{request.raw_query}"
        if not self.is_signed(headers["X-BAPI-SIGN"], signed):
            return 200, {"retCode": 33004, "retMsg": "Your api key has expired."}
        start, end = int(query["startTime"]), int(query["endTime"])
        if end - start > 7 * DAY or start < ms(datetime.now(UTC)) - 730 * DAY:
            return 200, {"retCode": 10001, "retMsg": "The time range is not allowed."}
        rows = [
            row
            for row in [*map(self.execution, self.fills[::-1]), *self.extra]
            if row["feed"] == query.get("category", query.get("type"))
            and start <= int(row.get("execTime") or row["transactionTime"]) <= end
        ]
        at = int(query.get("cursor", "0").partition(":")[0])
        cursor = f"{at + self.page_size}%3A1" if at + self.page_size < len(rows) else ""
        return 200, {"retCode": 0, "result": {"list": rows[at:][: self.page_size], "nextPageCursor": cursor}}


EXCHANGES = {kind.name: kind for kind in (Kraken, Binance, BinanceFutures, Okx, Bybit)}
