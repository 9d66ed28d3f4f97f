"""Interactive Brokers' Transaction History, its statements in other languages, and sparse Flex queries."""

import pytest

from tests.support.histories import read, text
from tests.support.samples import realized
from tradecoach.ledger import fifo

HISTORY = """\
Statement,Header,Field Name,Field Value
Summary,Header,Field Name,Field Value
Summary,Data,Base Currency,EUR
Transaction History,Header,Date,Description,Transaction Type,Symbol,Quantity,Price,Price Currency,Gross Amount ,\
Commission,Net Amount
"""
CHINESE_HISTORY = """\
Statement,Header,域名称,域值
总结,Header,域名称,域值
总结,Data,基础货币,EUR
Transaction History,Header,日期,说明,交易类型,代码,数量,价格,Price Currency,总额,佣金,净额
"""
ROUND_TRIP = """
    2024-03-20,WIDGET,Sell,WDGT,-100,5.5,GBP,660,-3,657
    2024-03-04,WIDGET,Buy,WDGT,100,5,GBP,-600,-3,-606
"""


def history(rows, header=HISTORY):
    return read(
        (header + "".join(f"Transaction History,Data,{row}\n" for row in text(rows).decode().splitlines())).encode()
    )


def outcome(statement):
    """Realized P&L, open positions and missing history."""
    assert statement.problems == []
    ledger = fifo.build(statement.activities)
    held = {position.instrument.symbol: position.side * position.quantity for position in ledger.open_positions}
    return realized(statement), held, [missing.instrument.symbol for missing in ledger.missing]


def flex(*elements):
    return read("\n".join(["<FlexQueryResponse>", *elements, "</FlexQueryResponse>"]).encode())


def test_a_tax_that_only_the_net_amount_shows_is_a_fee():
    assert outcome(history(ROUND_TRIP)) == ({"WDGT": "51.00"}, {}, [])


@pytest.mark.parametrize(
    ("header", "buy", "sell"),
    [
        (CHINESE_HISTORY, "买", "卖"),
        (
            HISTORY.replace("Field Name,Field Value", "Feldname,Feldwert").replace("Base Currency", "Basiswährung"),
            "Buy",
            "Sell",
        ),
    ],
)
def test_a_history_in_another_language_keeps_its_base_currency(header, buy, sell):
    statement = history(ROUND_TRIP.replace("Buy", buy).replace("Sell", sell), header)
    assert realized(statement) == {"WDGT": "51.00"}
    assert {fill.instrument.currency for fill in statement.fills} == {"EUR"}


def test_a_row_of_an_unknown_type_that_moves_shares_is_a_problem():
    statement = history(
        ROUND_TRIP
        + """\
    2024-03-01,WIDGET,Achat,WDGT,10,5,GBP,-60,-3,-63
    2024-03-01,Conversion,Forex Trade Component,EUR.GBP,600,0.85,GBP,-0.2,-,-0.2
    """
    )
    assert [problem.line for problem in statement.problems] == [7]


def test_the_exchange_rate_does_not_move_the_full_value_of_a_future():
    statement = history("""
        2024-03-05,MES 21JUN24,Sell,MESM4,-1,5010,USD,20040,-0.8,39.2
        2024-03-04,MES 21JUN24,Buy,MESM4,1,5000,USD,-22500,-0.9,-0.9
    """)
    assert outcome(statement) == ({"MES": "48.00"}, {}, [])
    assert statement.fills[0].instrument.currency == "USD"


def test_shares_delivered_in_another_currency_close_their_option():
    assert outcome(
        history("""
            2024-03-15,Buy 100 WIDGET (Assignment),Assignment,WDGT,100,60,USD,-5400,-,-5400
            2024-03-04,WDGT 15MAR24 60 P,Sell,WDGT  240315P00060000,-1,1,USD,90,-1,89
        """)
    ) == ({"WDGT": "89.00"}, {"WDGT": 100}, [])


def test_an_option_under_an_exchanges_own_code_goes_by_its_description():
    assert outcome(
        history("""
            2024-03-14,Buy 1 WDG 14MAR24 7.5 P (Assignment),Assignment,WDGAB7,1,-,-,-0.5,-0.5,-0.5
            2024-03-04,WDG 14MAR24 7.5 P,Sell,WDGAB7,-1,0.5,AUD,30,-1,29
        """)
    ) == ({"WDG": "28.50"}, {}, [])


def test_a_cash_settlement_closes_the_contracts_that_are_open():
    settlement = "2024-03-09,Option Cash Settlement,Cash Settlement,SPXW  240308P05100000,-,-,-,-500,-,-500\n"
    sale = "2024-03-08,SPXW 08MAR24 5100 P,Sell,SPXW  240308P05100000,-2,2,USD,360,-2,358"
    assert outcome(history(settlement + sale)) == ({"SPX": "-142.00"}, {}, [])
    assert len(history(settlement + text(ROUND_TRIP).decode()).problems) == 1


def test_a_sale_of_shares_from_before_the_history_is_not_a_short():
    assert outcome(
        history("""
            2024-03-20,WIDGET,Buy,WDGT,40,5,EUR,-200,-1,-201
            2024-03-04,WIDGET,Sell,WDGT,-100,6,EUR,600,-1,599
        """)
    ) == ({}, {"WDGT": 40}, ["WDGT"])


@pytest.mark.parametrize(
    ("trades", "columns", "stocks", "options", "actions"),
    [
        (
            "Transaktionen",
            "Vermögenswertkategorie,Währung,Symbol,Datum/Zeit,Menge,T.-Kurs,Erlös,Prov./Gebühr,Code",
            "Aktien - Gehalten bei X",
            "Aktien- und Indexoptionen",
            "Kapitalmaßnahmen",
        ),
        ("交易", "资产分类,货币,代码,日期/时间,数量,交易价格,收益,佣金/税,代码", "股票", "股票和指数期权", "公司行动"),
        (
            "Transactions",
            "Catégorie d'actifs,Devise,Symbole,Date/Heure,Quantité,Prix trans.,Produit,Comm/Tarif,Code",
            "Actions",
            "Options sur actions et indices",
            "Opérations sur titres",
        ),
        (
            "Operaciones",
            "Categoría de activo,Divisa,Símbolo,Fecha/Hora,Cantidad,Precio trans.,Productos,Tarifa/com.,Código",
            "Acciones",
            "Opciones sobre acciones e índices",
            "Acciones corporativas",
        ),
    ],
)
def test_an_activity_statement_in_another_language(trades, columns, stocks, options, actions):
    statement = read(
        text(f"""
            {trades},Header,DataDiscriminator,{columns}
            {trades},Data,Order,{stocks},USD,KO,"2024-03-04, 10:00:00",10,60,-600,-1,O
            {trades},Data,Order,{stocks},USD,KO,"2024-03-05, 10:00:00",-10,61,610,-1,C
            {trades},Data,Order,{options},USD,PEP 15MAR24 160 P,"2024-03-04, 10:00:00",-1,2,200,-1,O
            {trades},Data,Order,{options},USD,PEP 15MAR24 160 P,"2024-03-15, 16:20:00",1,0,0,0,C;Ep
            {trades},Data,Order,未知,USD,XYZ,"2024-03-15, 16:20:00",1,5,-5,0,O
            {actions},Header,{columns}
            {actions},Data,{stocks},USD,KO,"2024-03-06, 20:25:00",10,0,0,0,
        """)
    )
    assert realized(statement) == {"KO": "8.00", "PEP": "199.00"}
    assert [event.kind for event in statement.events] == ["expiry"]
    assert [problem.line for problem in statement.problems] == [6, 8]


def test_a_query_without_prices_takes_a_cash_settlement_from_the_statement_of_funds():
    option = 'assetCategory="OPT" currency="USD" symbol="SPX   240315P05100000" multiplier="100"'
    funds = f'<StatementOfFundsLine {option} date="20240315" activityDescription="Option Cash Settlement for: X"'
    assert outcome(
        flex(
            f'<Trade {option} tradeDate="20240304" quantity="-2" proceeds="900" ibCommission="-2" notes="O"/>',
            f'<Trade {option} tradeDate="20240315" quantity="2" proceeds="0" ibCommission="0" notes="A;C"/>',
            f'{funds} amount="-270" levelOfDetail="BaseCurrency"/>',
            f'{funds} amount="-300" levelOfDetail="Currency"/>',
        )
    ) == ({"SPX": "598.00"}, {}, [])


def test_a_holding_that_becomes_several_divides_its_cost_by_their_value():
    def trade(symbol, day, quantity, price):
        return (
            f'<Trade symbol="{symbol}" tradeDate="{day}" quantity="{quantity}" tradePrice="{price}" ibCommission="0"/>'
        )

    def action(symbol, quantity, value):
        words = f"UNITU(X1) MERGED(Acquisition) WITH TWO ({symbol}, NAME, X2)"
        return f'<CorporateAction description="{words}" dateTime="20240311" quantity="{quantity}" value="{value}"/>'

    statement = flex(
        trade("UNITU", 20240304, 100, 10),
        action("UNITU", -100, -1200),
        action("WDGT", 100, 1080),
        action("WDGTW", 50, 120),
        trade("WDGT", 20240320, -100, 11),
        trade("WDGTW", 20240320, -50, "2.5"),
    )
    assert outcome(statement) == ({"WDGT": "200.00", "WDGTW": "25.00"}, {}, [])
