"""One module to a broker."""

from . import alpaca, ibkr, oanda, projectx, schwab, tastytrade, tradier
from .base import Broker
from .exchanges import binance, binance_futures, bybit, kraken, okx

_MODULES = (alpaca, ibkr, oanda, schwab, tastytrade, projectx, tradier, binance, binance_futures, bybit, kraken, okx)
BROKERS: dict[str, Broker] = {module.BROKER.name: module.BROKER for module in _MODULES}
