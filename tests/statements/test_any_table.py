import pytest

from tests.support.histories import read, text
from tests.support.samples import realized, workbook, zipped
from tradecoach.statements import StatementError
from tradecoach.statements.files import archives
from tradecoach.statements.mapping.sheet import UnmappedTable

OBVIOUS = {
    "plain": "Date,Ticker,Action,Qty,Price\n2024-03-01,KO,BUY,10,60\n2024-03-04,KO,SELL,10,61",
    "date and time apart": "Time,Date,Symbol,Side,Quantity,Price\n11:00,2024-03-01,KO,S,10,61\n09:30,2024-03-01,KO,B,10,60",
    "signed quantities": "Trade Date\tSymbol\tShares\tPrice\n2024-03-01\tKO\t10\t60\n2024-03-04\tKO\t-10\t61",
    "a row to a trade": "Symbol,Direction,Entry Date,Entry Price,Exit Date,Exit Price,Shares,Fees\nKO,Short,2024-03-01,62,2024-03-01,60.8,10,2",
    "a sale beside its purchase": "Date,Ticker,Action,Qty,Price,Sell Date,Sell Price\n2024-03-01,KO,Buy,10,1,2024-03-04,2",
    "order statuses": "Date,Symbol,Side,Qty,Filled Qty,Price,Avg Price,Status\n2024-03-01,KO,Buy,20,10,60.5,60,Filled\n"
    "2024-03-02,KO,Sell,10,0,70,,Cancelled\n2024-03-04,KO,Sell,10,10,60.9,61,Filled",
    "option columns": "Date,Symbol,Expiry,Strike,Call/Put,Side,Qty,Price\n2024-03-01,KO,2024-03-15,60,Put,Buy,1,1.00\n"
    "2024-03-04,KO,2024-03-15,60,Put,Sell,1,1.10",
    "titles and a total": "My trades,for March,2024\n\nDate,Ticker,Type,Qty,Price\n2024-03-01,KO,Buy,10,60\n2024-03-04,KO,Sell,10,61\nTotal,,,20,",
}


@pytest.mark.parametrize("name", OBVIOUS)
def test_obvious_headers_need_no_mapping(name):
    statement = read(text(OBVIOUS[name]))
    assert (statement.problems, realized(statement)) == ([], {"KO": "10.00"})


GERMAN = (
    "Datum;Wertpapier;Art;Anzahl;Kurs;Gebühr\n01.03.2024;KO;Kauf;10;60,00;1,50\n04.03.2024;KO;Verkauf;10;61,50;1,50"
)


def test_a_table_without_a_header_is_guessed_but_not_read_unasked():
    assert realized(as_guessed("2024-03-01,KO,buy,10,60\n2024-03-04,KO,sell,10,61.2")) == {"KO": "12.00"}


def test_a_mapping_for_a_wider_table_without_a_header_is_not_used():
    rows = ["2024-03-01,KO,buy,60,10", "2024-03-04,KO,sell,61,10"]
    wider = {"columns": {"time": 0, "symbol": 1, "side": 2, "price": 3, "quantity": 5}, "words": {}}
    with pytest.raises(UnmappedTable):
        read(text("\n".join(rows)), mappings={"": wider})


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("Date,Ticker,Action,Qty,Price,Sell Price", "exit"),
        ("Date,Ticker,Action,Anzahl,Kurs,Zuschlag", "Zuschlag"),
        ("Date,Ticker,Action,Qty,Price,Exit Price", "exit"),
    ],
)
def test_a_table_that_could_be_misread_is_asked_about(header, cause):
    with pytest.raises(UnmappedTable, match=cause):
        read(text(f"{header}\n2024-03-01,KO,buy,10,60,1"))


def test_columns_can_be_named_by_their_headers():
    columns = {"time": "datum", "symbol": "Wertpapier", "side": "Art", "quantity": "Anzahl", "price": "Kurs"}
    assert realized(read(text(GERMAN), columns=columns)) == {"KO": "12.00"}
    assert realized(read(text(GERMAN), ignored=["Gebühr"])) == {"KO": "15.00"}
    with pytest.raises(StatementError, match="no column “Preis”"):
        read(text(GERMAN), columns=columns | {"price": "Preis"})


def test_the_sheet_with_the_trades_is_found_in_a_workbook():
    rows = [line.split(",") for line in OBVIOUS["plain"].replace(",61", ",61.125").splitlines()]
    assert realized(read(workbook([["Notes"], ["Keep", "it", "simple"]], rows))) == {"KO": "11.25"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook([["a"]])[:300], "truncated or damaged"),
        (workbook([]), "empty"),
        (zipped({"xl/workbook.xml": b"not a workbook"}), "damaged"),
        (zipped({"word/document.xml": b"", "[Content_Types].xml": b""}), "not a statement"),
    ],
    ids=["cut", "empty", "damaged", "document"],
)
def test_a_bad_workbook_gets_its_cause(data, cause):
    with pytest.raises(StatementError, match=cause):
        read(data)


def test_an_archive_that_expands_past_the_limit_is_refused_unopened():
    with pytest.raises(StatementError, match="larger than 50 MB"):
        archives.unpack(zipped({"a.csv": b"0" * 30 * 2**20, "b.csv": b"0" * 30 * 2**20}))
    with pytest.raises(StatementError, match="more than 100 files"):
        archives.unpack(zipped({f"{number}.csv": b"" for number in range(101)}))


def test_sheets_under_one_header_are_all_read():
    header = ["Date", "Ticker", "Action", "Qty", "Price"]
    months = [
        [["Month"], header, [f"2024-0{month}-13", "KO", side, "10", price]]
        for month, side, price in ((1, "Buy", "60"), (2, "Sell", "61"))
    ]
    assert realized(read(workbook(*months))) == {"KO": "10.00"}


@pytest.mark.parametrize(
    ("header", "entry", "exit_", "result"),
    [
        ("Qty,Price", "MNQ,Buy,1,18000", "MNQ,Sell,1,18010", {"MNQ": "20.00"}),
        ("Contracts,Price", "CL,Buy,1,70", "CL,Sell,1,71", {"CL": "1000.00"}),
        ("Shares,Price", "CL,Buy,1,70", "CL,Sell,1,71", {"CL": "1.00"}),
        ("Qty,Price,Security Type", "ES,Buy,1,500,Future", "ES,Sell,1,501,Future", {"ES": "50.00"}),
        ("Volume,Price", "EURUSD,Buy,0.5,1.08", "EURUSD,Sell,0.5,1.09", {"EURUSD": "500.00"}),
        ("Qty,Price,Amount", "KO,Buy,100,60,-6001", "KO,Sell,100,61,6099", {"KO": "98.00"}),
        ("Qty,Price,Fee,Total", "KO,Buy,100,60,1,6000", "KO,Sell,100,61,1,6100", {"KO": "98.00"}),
    ],
)
def test_sizes_and_amounts_are_not_lost(header, entry, exit_, result):
    assert realized(read(text(f"Date,Ticker,Action,{header}\n2024-03-01,{entry}\n2024-03-04,{exit_}"))) == result


@pytest.mark.parametrize(
    "table",
    [
        "Date,Ticker,Action,Contracts,Price\n2024-03-01,SPY,BTO,2,1",
        "Date,Ticker,Action,Qty,Price\n2024-03-01,SPY 500C,Buy,2,1",
        "Date,Ticker,Action,Qty,Price,Type\n2024-03-01,SPY,Buy,2,1,Call",
        "Date,Ticker,Side,Action,Qty,Price\n2024-03-01,KO,Long,Sell,2,1",
    ],
)
def test_what_would_be_misread_goes_to_the_mapping_page(table):
    with pytest.raises(UnmappedTable):
        read(text(table))


def test_a_prices_sign_names_its_currency():
    fills = read(text("Date,Ticker,Action,Qty,Price\n2024-03-01,BP,Buy,2,£4.10\n2024-03-01,KO,Buy,2,$60")).fills
    assert [fill.instrument.currency for fill in fills] == ["GBP", "USD"]


def test_a_fill_without_a_time_stays_after_the_row_above_it():
    rows = "time,symbol,side,quantity,price,effect\n2024-03-01 15:30:00,KO,buy,1,60,\n2024-03-01,KO,sell,1,61,close"
    assert realized(read(text(rows))) == {"KO": "1.00"}


def unasked(table):
    statement = read(text(table))
    assert statement.problems == []
    return statement


def as_guessed(table):
    """Asked about first, and then read as the mapping page offers it."""
    with pytest.raises(UnmappedTable) as asked:
        read(text(table))
    statement = read(text(table), mappings={asked.value.subject: asked.value.mapping})
    assert statement.problems == []
    return statement


WHOLE = "Symbol,Side,Entry Date,Exit Date,Qty,Entry Price,Exit Price,Fees"


@pytest.mark.parametrize(
    ("symbol", "rest", "result", "asset"),
    [
        ("KO", "10,60,61,2,8", "8.00", "share"),
        ("GER40", "2,18000,18010,4,500", "496.00", "cfd"),
        ("XAUUSD", "0.2,2100,2105,1,99", "99.00", "cfd"),
        ("KO", "2,1.00,1.25,1.30,48.70", "48.70", "option"),
        ("CL", "1,70,70.5,4,500", "496.00", "future"),
        ("/PAM24", "1,950,952,4,200", "196.00", "future"),
    ],
)
def test_a_whole_trades_stated_pnl_shows_its_size(symbol, rest, result, asset):
    statement = read(text(f"{WHOLE},P&L\n{symbol},Long,2024-03-01,2024-03-04,{rest}"))
    assert (list(realized(statement).values()), statement.fills[0].instrument.asset) == ([result], asset)
    assert not any("Check those rows" in notice for notice in statement.notices)


def test_a_percentage_is_not_a_pnl():
    assert realized(read(text(f"{WHOLE},P&L %\nKO,Long,2024-03-01,2024-03-04,1,50,51,0,2"))) == {"KO": "1.00"}


def test_a_stated_pnl_that_the_prices_do_not_give_is_pointed_out():
    rows = "KO,Long,2024-03-01,2024-03-04,10,60,61,0,10\nKO,Long,2024-03-05,2024-03-06,10,60,61,0,-37"
    statement = read(text(f"{WHOLE},P&L\n{rows}"))
    assert realized(statement) == {"KO": "20.00"}
    assert any("on line 3." in notice for notice in statement.notices)


@pytest.mark.parametrize("row", ["Jun21 '24,Buy,2,5300,4,530000", "KO,Buy,2,1.25,1.30,251.30"])
def test_an_amount_that_is_a_multiple_of_the_value_is_not_shares(row):
    with pytest.raises(UnmappedTable, match="seems to be an option or a future"):
        read(text(f"Date,Symbol,Side,Qty,Price,Commission,Net Amount\n2024-03-01,{row}"))


@pytest.mark.parametrize("symbol", ["XAUUSD", "XAUUSD.m", "XAUUSDm"])
def test_lots_of_gold_are_not_ounces(symbol):
    table = f"Date,Symbol,Side,Lots,Price\n2024-03-01,{symbol},Buy,0.5,2100\n2024-03-04,{symbol},Sell,0.5,2102"
    assert list(realized(unasked(table)).values()) == ["100.00"]


def test_an_exit_without_a_date_is_on_the_day_of_the_entry():
    undated = "Date,Ticker,Side,Qty,Entry Price,Exit Price\n2024-03-04,KO,Short,10,61,60\n2024-03-01,KO,Long,5,60,61"
    assert realized(read(text(undated))) == {"KO": "15.00"}
    timed = "Date,Ticker,Side,Qty,Entry Time,Entry Price,Exit Time,Exit Price\n2024-03-01,KO,Long,5,09:45,60,10:15,61"
    assert [f"{fill.time:%d %H:%M}" for fill in read(text(timed)).fills] == ["01 09:45", "01 10:15"]


def test_charges_in_a_column_each_are_added_up():
    statement = unasked("""
        T/D,Side,Symb,Qty,Price,Time,Comm,SEC,TAF,NSCC,Net Proceeds
        03/13/2024,SS,KO,100,61,09:45:00,1,0.05,0.02,0.03,6098.90
        03/13/2024,BC,KO,100,60,10:45:00,1,0,0,0.03,-6001.03
    """)
    assert realized(statement) == {"KO": "97.87"}
    assert [fill.price for fill in statement.fills] == [61, 60]


def test_rithmics_completed_orders():
    statement = unasked("""
        Working Orders
        Account,Status,Buy/Sell,Qty To Fill,Symbol,Limit Price,Update Time (EDT)
        A1,Open,B,1,MESM4,5100.00,2024-04-15 11:00:00
        Completed Orders
        Account,Status,Remarks,Buy/Sell,Qty To Fill,Symbol,Avg Fill Price,Update Time (EDT),Qty Filled,Commission Fill Rate
        A1,Filled,,S,2,MESM4,5204.00,2024-04-15 10:30:00,2,0.50
        A1,Cancelled,,S,2,MESM4,,2024-04-15 10:20:00,0,0.50
        A1,Cancelled,,B,3,MESM4,5200.00,2024-04-15 10:00:00,2,0.50
    """)
    assert (realized(statement), statement.fills[0].time.hour) == ({"MES": "38.00"}, 14)


def test_an_orders_later_executions_take_its_symbol_and_side():
    statement = unasked("""
        Side,Symbol,Order Price,Order Qty,Status,Fill Qty,Fill Price,Fill Amount,Fill Time,Platform Fees,SEC Fees,Total
        Sell,KO,61,30,Filled,10,61,610,"Mar 14, 2024 10:00:00 ET",1,0.02,1.02
        ,,,,,20,61.5,1230,"Mar 14, 2024 10:00:05 ET",,,
        Buy,KO,60,30,Filled,30,60,1800,"Mar 13, 2024 10:00:00 ET",1,,1
    """)
    assert realized(statement) == {"KO": "37.98"}


def test_sierra_charts_list_of_trades():
    statement = unasked("""
        Symbol,Trade Type,Entry DateTime,Exit DateTime,Entry Price,Exit Price,Trade Quantity,Low Price While Open
        [Sim]MESM24_FUT_CME (Sim1),Long,2024-04-15  09:40:00.120 BP,2024-04-15  09:45:00.500 EP,5200,5202,1,5199
        MESM24_FUT_CME,Short,2024-04-15  10:40:00.120 BP,2024-04-15  10:45:00.500 EP,5200,5199,1,5198
    """)
    assert realized(statement) == {"MES": "15.00"}


def test_a_note_may_be_priced_in_32nds():
    table = "Date,Ticker,Action,Qty,Price\n2024-03-01,ZBM4@CBOT,Buy,1,119'30\n2024-03-04,ZBM4@CBOT,Sell,1,120'02"
    assert realized(read(text(table))) == {"ZB": "125.00"}


def test_the_days_closing_price_is_not_offered_as_an_exit():
    table = "Date,Ticker,Side,Qty,Price,Close Price\n2024-03-01,KO,Buy,10,60,65\n2024-03-04,KO,Sell,10,61,66"
    assert [fill.price for fill in unasked(table).fills] == [60, 61]


def test_only_an_unfinished_order_counts_against_its_status():
    statement = read(
        text("""
        Date,Ticker,Side,Filled Qty,Price,Status
        2024-03-01,KO,Buy,10,60,Cancelled
        2024-03-02,KO,Buy,7,60,Failed
        2024-03-04,KO,Sell,10,61,Filled
    """)
    )
    assert [fill.quantity for fill in statement.fills] == [10, 10]
    assert any("did not fill completely" in notice for notice in statement.notices)


@pytest.mark.parametrize(
    ("symbol", "bought", "sold", "result"),
    [
        ("ZN", "110'045", "110'145", "312.50"),
        ("ZN", "110 045", "110 145", "312.50"),
        ("ZB", "110-04", "110-14", "312.50"),
        ("ESM24", "5'100", "5'110", "500.00"),
        ("ES", "5'100", "5'110", "500.00"),
    ],
)
def test_the_contract_says_whether_a_price_has_a_fraction_or_thousands(symbol, bought, sold, result):
    table = f"Date,Ticker,Action,Qty,Price\n2024-03-01,{symbol},Buy,1,{bought}\n2024-03-04,{symbol},Sell,1,{sold}"
    assert realized(read(text(table))) == {symbol[:2]: result}


def test_a_ticker_is_shares_on_one_row_and_options_on_another():
    rows = "KO,Long,2024-03-01,2024-03-04,1,2.00,2.50,0,50\nKO,Long,2024-03-05,2024-03-06,100,60,61,0,"
    assert realized(read(text(f"{WHOLE},P&L\n{rows}100"))) == {"KO": "150.00"}
    unstated = read(text(f"{WHOLE},P&L\n{rows}"))
    assert (realized(unstated), [problem.line for problem in unstated.problems]) == ({"KO": "50.00"}, [3])


@pytest.mark.parametrize(
    ("header", "rest", "result"),
    [
        (f"{WHOLE},P&L", "0.25,200,210,0,5", "2.50"),
        (f"{WHOLE},P&L", "100,60,59.95,0,-10", "-5.00"),
        (f"{WHOLE},P&L".replace("Qty", "Shares"), "10,60,61,0,100", "10.00"),
        (f"{WHOLE},P&L,Asset", "10,60,61,0,100,Stock", "10.00"),
    ],
    ids=["a percentage", "an unlisted commission", "counted in shares", "said to be shares"],
)
def test_a_stated_pnl_does_not_resize_shares_by_chance(header, rest, result):
    statement = read(text(f"{header}\nKO,Long,2024-03-01,2024-03-04,{rest}"))
    assert (realized(statement), statement.fills[0].instrument.asset) == ({"KO": result}, "share")
    assert any("Check those rows" in notice for notice in statement.notices)


def test_a_whole_trade_pays_its_commission_per_contract_twice():
    header = WHOLE.replace("Fees", "Commission per contract")
    assert realized(read(text(f"{header}\nMESM24,Long,2024-03-01,2024-03-04,2,5000,5001,0.62"))) == {"MES": "7.52"}


@pytest.mark.parametrize(("sec", "ecn"), [("0.05", "-0.20"), ("-0.05", "-0.20")])
def test_rebates_that_outweigh_the_other_charges_keep_their_sign(sec, ecn):
    rows = f"2024-03-01,KO,Buy,100,60,0,{ecn}\n2024-03-04,KO,Sell,100,61,{sec},{ecn}"
    statement = unasked(f"Date,Ticker,Action,Qty,Price,SEC,ECN Fee\n{rows}")
    assert realized(statement) == {"KO": "100.35" if sec == "0.05" else "99.55"}


def test_an_exit_at_zero_with_no_time_is_not_a_total_loss():
    rows = "2024-03-01,KO,Long,5,09:45,60,10:15,61\n2024-03-01,PEP,Long,5,09:45,160,,0.00"
    statement = read(text(f"Date,Ticker,Side,Qty,Entry Time,Entry Price,Exit Time,Exit Price\n{rows}"))
    assert (realized(statement), [problem.line for problem in statement.problems]) == ({"KO": "5.00"}, [3])


@pytest.mark.parametrize("time", ["2024-03-01 6:00 pm", "2024-03-01 6:00 P.M.", '"2024-03-01 18:00:00,5"', "45352.75"])
def test_the_headers_zone_holds_for_any_spelling_of_a_time(time):
    statement = read(text(f"Time (UTC+2),Ticker,Action,Qty,Price\n{time},KO,Buy,1,60"))
    assert statement.fills[0].time.hour == 16


@pytest.mark.parametrize(
    "table",
    [
        "Filled Orders\n{header}\n{fills}\nCanceled Orders\n{header}\n{order}",
        "{header}\nWorking Orders\n{order}\nFilled Orders\n{fills}",
    ],
)
def test_orders_under_their_own_title_are_not_fills(table):
    fills, order = "2024-03-01,KO,Buy,1,60\n2024-03-04,KO,Sell,1,61", "2024-03-04,KO,Sell,1,65"
    statement = read(text(table.format(header="Date,Ticker,Action,Qty,Price", fills=fills, order=order)))
    assert ([fill.price for fill in statement.fills], statement.problems) == ([60, 61], [])


def test_rounded_percentages_on_other_rows_do_not_make_an_exact_one_a_pnl():
    rows = "KO,Long,2024-03-01,2024-03-04,1,50,51,0,2\nPEP,Long,2024-03-01,2024-03-04,1,150,152,0,1.3"
    assert realized(read(text(f"{WHOLE},P&L\n{rows}"))) == {"KO": "1.00", "PEP": "2.00"}


def test_the_details_of_an_order_that_its_first_row_sums_up_do_not_count_again():
    statement = read(
        text("""
        Side,Symbol,Order Qty,Fill Qty,Fill Price,Fill Time,Platform Fees,SEC Fees
        Buy,KO,30,30,60,2024-03-13 10:00:00,1,0
        ,,,10,60,2024-03-13 10:00:00,,
        ,,,20,60,2024-03-13 10:00:01,,
    """)
    )
    assert ([fill.quantity for fill in statement.fills], [one.line for one in statement.problems]) == ([30], [3, 4])


def test_a_partly_filled_order_that_is_listed_again_does_not_count_twice():
    rows = "2024-03-01,KO,Buy,4,60,Partially Filled\n2024-03-01,KO,Buy,10,60,Filled"
    statement = read(text(f"Date,Ticker,Side,Filled Qty,Price,Status\n{rows}"))
    assert ([fill.quantity for fill in statement.fills], len(statement.problems)) == ([10], 1)


def test_other_fees_are_one_of_the_charges():
    statement = unasked("Date,Ticker,Side,Qty,Price,SEC,TAF,Other Fees,Total Fees\n2024-03-01,KO,Sell,1,60,1,2,4,7")
    assert statement.fills[0].fees == 7


def test_a_table_in_a_web_page_is_read():
    rows = ("<tr><td>" + row.replace(",", "</td><td>") + "</td></tr>" for row in OBVIOUS["plain"].splitlines())
    page = "\n".join(["<html><body><table>", *rows, "</table></body></html>"])
    assert realized(read(page.encode())) == {"KO": "10.00"}


def test_a_bad_date_on_a_last_line_without_an_end_is_no_truncation():
    statement = read(f"{OBVIOUS['plain']}\n2024-13-45,KO,BUY,10,60".encode())
    assert [problem.line for problem in statement.problems] == [4]
