"""From a symbol, in any broker's spelling, to an instrument."""

import re
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from tradecoach.ledger import instruments
from tradecoach.ledger.futures import CONTRACTS, LOWEST_IN_CENTS, MONTH_CODES
from tradecoach.ledger.instruments import Asset, Instrument

from ..model import Question, RowError, quoted
from .cfd_names import is_cfd, quote_currency
from .future_names import future_name, future_option_parts, future_parts, is_unmarked_contract
from .option_names import ROOT, STRIKE, expiry_date, option_parts, plain_occ_parts
from .pair_names import coin_pair, currency_pair

MAX_SYMBOL_LENGTH = 40

_FUTURE_OPTIONS = [
    # ./ESM4 EW3M4 240621C5300, whose future fills six characters
    re.compile(
        rf"\./(?P<future>[A-Z0-9]{{1,4}}?[{MONTH_CODES}]\d) ?[A-Z0-9]+? ?(?P<expiry>\d{{6}})(?P<right>[CP]){STRIKE}"
    ),
    re.compile(rf"/{ROOT} (?:(?P<expiry>\d{{6}})|(?P<series>[A-Z0-9]+)) (?P<right>[CP]){STRIKE}"),  # our own
]


def _tidy(symbol: str) -> str:
    return " ".join(symbol.upper().split())


class Symbols:
    """Resolves one file's symbols. `multiplier` is the file's own, which is preferred where it has one."""

    def __init__(self, currency: str, multipliers: Mapping[str, Decimal]) -> None:
        self._currency = currency
        self._answers = multipliers
        self._known: dict[tuple[object, ...], Instrument] = {}

    def resolve(
        self, symbol: str, day: date, asset: Asset | None = None, currency: str = "", multiplier: Decimal | None = None
    ) -> Instrument:
        key = symbol, day.year, asset, currency, multiplier
        if (instrument := self._known.get(key)) is None:
            instrument = self._known[key] = self._resolve(_tidy(symbol), day, asset, currency, multiplier)
        return instrument

    def currency(self, stated: str) -> str:
        if stated and not re.fullmatch(r"[A-Za-z]{3,5}\.?", stated):
            raise RowError(f"The currency {quoted(stated)} is not a currency code.")
        return stated.upper().rstrip(".") or self._currency

    def point_value(self, root: str, stated: Decimal | None = None) -> Decimal:
        if stated:
            return stated
        if root in self._answers and (self._answers[root] != 1 or root not in CONTRACTS):  # 1 meant the share
            return self._answers[root]
        if root in CONTRACTS:
            return CONTRACTS[root].point_value
        message = f"The future {root} is not one whose multiplier (its value per 1.00 of price) we know."
        raise Question(message, "multiplier", root)

    def is_future(self, root: str) -> bool:
        """For a ticker that is also a known future's root, which only the user can tell apart."""
        if root in self._answers:
            return self._answers[root] != 1
        size = CONTRACTS[root].point_value
        message = f"{root} could be a share or a future. Its multiplier is 1 for the share, and {size} for the future."
        raise Question(message, "multiplier", root)

    def lot_size(self, name: str) -> Decimal:
        """What one lot or unit of a CFD gains per 1.00 of price. Brokers differ, so only the user can say."""
        if name in self._answers:
            return self._answers[name]
        message = f"The file does not show the multiplier of {name}: what a quantity of 1 gains per 1.00 of price."
        raise Question(message, "multiplier", name)

    def assume_currency(self, currency: str) -> None:
        """For rows that state none, in place of the account's. Call it before resolving any."""
        self._currency = currency

    def _contract_currency(self, root: str, stated: str) -> str:
        return self.currency(stated or (CONTRACTS[root].currency if root in CONTRACTS else ""))

    def deliverable(self, option: Instrument, symbol: str) -> Instrument | None:
        """What assignment of the option moves, where its symbol says so."""
        if option.asset is Asset.FUTURE_OPTION:
            found = _FUTURE_OPTIONS[0].fullmatch(_tidy(symbol))
            if not (found and option.expiry):
                return None
            return self.resolve(found["future"], option.expiry, Asset.FUTURE, option.currency, option.multiplier)
        if option.settles_in_cash or option.is_adjusted:
            return None
        return instruments.share(option.underlying, option.currency)

    def _resolve(
        self, symbol: str, day: date, asset: Asset | None, currency: str, multiplier: Decimal | None
    ) -> Instrument:
        if not symbol:
            raise RowError("The symbol is missing.")
        if len(symbol) > MAX_SYMBOL_LENGTH:
            raise RowError(f"The symbol {quoted(symbol)} is longer than {MAX_SYMBOL_LENGTH} characters.")
        if multiplier is not None and multiplier <= 0:
            raise RowError("The multiplier must be above zero.")
        if asset is None or asset in (Asset.OPTION, Asset.FUTURE_OPTION):
            if option := self._option(symbol, day, asset, currency, multiplier):
                return option
            if asset or re.search(r"\d{6}[CP]\d|\b(CALL|PUT)\b.*\d|\d.*\b(CALL|PUT|C|P)$", symbol):
                raise RowError(f"{quoted(symbol)} is not an option symbol that we can read, such as KO240315P00060000.")
        if asset in (None, Asset.FUTURE) and (future := self._future(symbol, day, asset, currency, multiplier)):
            return future
        if pair := self._pair(symbol, asset, currency, multiplier):
            return pair
        name = instruments.ticker(symbol)
        if asset is Asset.CFD or (asset in (None, Asset.FOREX) and is_cfd(name)):
            currency = self.currency(currency or quote_currency(name))
            return Instrument(name, name, asset or Asset.CFD, currency, multiplier or self.lot_size(name))
        return Instrument(name, name, asset or Asset.SHARE, self.currency(currency), multiplier or Decimal(1))

    def _future(
        self, symbol: str, day: date, asset: Asset | None, currency: str, multiplier: Decimal | None
    ) -> Instrument | None:
        parts = None if asset is None and is_cfd(symbol) else future_name(symbol, day, certain=asset is Asset.FUTURE)
        if parts is None:
            return None
        root, contract = parts
        if asset is None and is_unmarked_contract(symbol):
            size = multiplier or self._answers.get(symbol) or self._answers.get(root)
            if size is None and root not in CONTRACTS:
                message = (
                    f"{symbol} looks like a future, and we do not know the multiplier of {root} "
                    "(its value per 1.00 of price). If it is a share, its multiplier is 1."
                )
                raise Question(message, "multiplier", root)
            if size == 1 and (root not in CONTRACTS or CONTRACTS[root].point_value != 1):
                return None
        currency = self._contract_currency(root, currency)
        return instruments.future(root, contract, currency, self.point_value(root, multiplier))

    def _future_option(
        self, root: str, term: date | str, right: str, strike: Decimal, currency: str, multiplier: Decimal | None
    ) -> Instrument:
        currency, size = self._contract_currency(root, currency), self.point_value(root, multiplier)
        return instruments.future_option(root, term, right, strike, currency, size)

    def _option(
        self, symbol: str, day: date, asset: Asset | None, currency: str, multiplier: Decimal | None
    ) -> Instrument | None:
        if asset in (None, instruments.OPTION) and (parts := plain_occ_parts(symbol)):
            return instruments.option(*parts, self.currency(currency), multiplier)
        if found := next((match for pattern in _FUTURE_OPTIONS if (match := pattern.fullmatch(symbol))), None):
            named = found.groupdict()
            root = named.get("root") or named["future"][:-2]
            term = expiry_date(found["expiry"]) if found["expiry"] else found["series"]
            return self._future_option(root, term, found["right"], Decimal(found["strike"]), currency, multiplier)
        if series := future_option_parts(symbol, day):
            return self._future_option(*series, currency, multiplier)
        parts = option_parts(symbol.removeprefix("/"))
        if parts is None:
            return None
        root, expiry, right, strike = parts
        if asset is Asset.FUTURE_OPTION or symbol.startswith("/"):
            root = contract[0] if root not in CONTRACTS and (contract := future_parts(root, day)) else root
            return self._future_option(root, expiry, right, strike, currency, multiplier)
        return instruments.option(root, expiry, right, strike, self.currency(currency), multiplier)

    def _pair(self, symbol: str, asset: Asset | None, currency: str, multiplier: Decimal | None) -> Instrument | None:
        """A currency or coin against another. Its money is in the second one."""
        if asset in (None, Asset.FOREX) and (found := currency_pair(symbol)):
            asset = Asset.FOREX
            if currency.upper() not in ("", found.quote) and not multiplier:
                raise RowError(f"{symbol} makes its P&L in {found.quote}, but the row's currency is {currency}.")
        elif asset in (None, Asset.CRYPTO) and (found := coin_pair(symbol)):
            asset = Asset.CRYPTO if asset or len(symbol) > 5 else None
        else:
            return None
        if asset is None:
            return None
        name = found.base + found.quote
        return Instrument(name, name, asset, self.currency(currency or found.quote), multiplier or Decimal(1))


def quoted_in_dollars(instrument: Instrument, price: Decimal) -> bool:
    """Whether a future at the exchange's point value has a price in dollars rather than cents."""
    root = instrument.underlying
    return (
        instrument.asset is Asset.FUTURE
        and root in LOWEST_IN_CENTS
        and instrument.multiplier == CONTRACTS[root].point_value
        and 0 < price < LOWEST_IN_CENTS[root]
    )
