"""Buy or sell, as a word or inside a phrase, in the languages that brokers export."""

import re
from functools import lru_cache
from unicodedata import combining, normalize

from tradecoach.ledger.activity import BUY, CLOSE, OPEN, SELL

# By a cell's letters alone.
SIDES = {
    **dict.fromkeys(["buy", "b", "bot", "bought", "purchase", "kauf", "achat", "compra"], (BUY, "")),
    **dict.fromkeys(["sell", "s", "sld", "sold", "sale", "verkauf", "vente", "venta"], (SELL, "")),
    **dict.fromkeys(["buytoopen", "bto", "long", "l"], (BUY, OPEN)),
    **dict.fromkeys(["selltoopen", "sto", "short", "sellshort", "shortsell", "ss", "sshrt"], (SELL, OPEN)),
    **dict.fromkeys(["buytoclose", "btc", "cover", "buytocover", "bc"], (BUY, CLOSE)),
    **dict.fromkeys(["selltoclose", "stc"], (SELL, CLOSE)),
}

_BUY = re.compile(
    r"\b(buy|bot|bght|bought|purchased?|(wertpapier|aktien|fonds|borsen|an)?kauf(en)?|sparplan|savings plan|achat"
    r"|ach (cpt|srd)|acheter"
    r"|souscription"
    r"|comprar?|suscripcion|(aan)?koop|gekocht|acquisto|sottoscrizione|kop|kopt|kjop|kjopt|kob|kobt|osto|kupno|zakup"
    r"|nakup"
    r"|alis|vetel|cumparare|покупка)\b|买|買"
)
_SELL = re.compile(
    r"\b(sell|sld|sold|sale|(wertpapier|aktien|fonds|borsen)?verkauf(en)?|vente|vte|vendre|rachat|venta|vend[ae]r?"
    r"|verkoop|verkocht|vendita"
    r"|salj|salt|salg|solgt|myynti|sprzedaz|prodej|predaj|satis|eladas|vanzare|продажа)\b|卖|賣|売"
)
_CLOSES = {"close", "closing", "exit", "liquidation", "liquidate", "liquidated"}
_ORDER_TYPES = ("market", "limit", "stop", "order")
_TAKEN_BACK = re.compile(r"cancel|revers|storn|annul|anula|correct|reject|fail")


@lru_cache(maxsize=4096)
def plain_words(text: str) -> str:
    """In lower case and without accents: `LIMIT_BUY` is `limit buy`, and `Gebühr(EUR)` is `gebuhr eur`."""
    spaced = (
        re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200]).casefold().replace("ø", "o").replace("ł", "l").replace("ı", "i")
    )
    return " ".join(re.findall(r"[^\W_]+", "".join(c for c in normalize("NFKD", spaced) if not combining(c))))


def takes_back(phrase: str) -> bool:
    return bool(_TAKEN_BACK.search(plain_words(phrase)))


@lru_cache(maxsize=4096)
def side_in(phrase: str) -> tuple[int, str] | None:
    """The side and effect of `SS`, `BUY - MARKET`, `Close Long` or `Koop Fondsen`. None if it is in any doubt."""
    words = plain_words(phrase)
    if known := SIDES.get(words.replace(" ", "")):
        return known
    if takes_back(phrase):
        return None
    said = words.split()
    effect = OPEN if {"open", "opening", "entry"} & set(said) else CLOSE if _CLOSES & set(said) else ""
    buys, sells = bool(_BUY.search(words)), bool(_SELL.search(words))
    if buys and sells:
        return None
    if buys or sells:
        if (
            said[0] in ("close", "exit") and len(said) > 1 and said[1] in ("buy", "sell")
        ):  # the order's side, or the position's?
            return None
        implied = OPEN if sells and "short" in said else CLOSE if buys and "cover" in said else ""
        return BUY if buys else SELL, effect or implied
    if (bare := "".join(word for word in said if word not in _ORDER_TYPES)) in ("long", "short", "cover"):
        return SIDES[bare]
    if bare in ("bid", "offer", "ask") and len(said) > 1:  # Limit Bid
        return BUY if bare == "bid" else SELL, ""
    held = [BUY if word == "long" else SELL for word in said if word in ("long", "short")]
    if len(said) == len(held) == 2 and held[0] != held[1] and ">" in phrase:  # Long > Short
        return held[1], ""
    if len(held) == 1 and effect:
        return held[0] if effect == OPEN else -held[0], effect
    return None
