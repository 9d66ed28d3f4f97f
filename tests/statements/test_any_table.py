import pytest

from tests.support.histories import read, text
from tests.support.samples import realized, workbook, zipped
from tradecoach.statements import StatementError, archives
from tradecoach.statements.mapping import guess
from tradecoach.statements.mapping.sheet import UnmappedTable

OBVIOUS = {
    "plain": "Date,Ticker,Action,Qty,Price\n2024-03-01,KO,BUY,10,60\n2024-03-04,KO,SELL,10,61",
    "date and time apart": "Time,Date,Symbol,Side,Quantity,Price\n11:00,2024-03-01,KO,S,10,61\n09:30,2024-03-01,KO,B,10,60",
    "signed quantities": "Trade Date\tSymbol\tShares\tPrice\n2024-03-01\tKO\t10\t60\n2024-03-04\tKO\t-10\t61",
    "a row to a trade": "Symbol,Direction,Entry Date,Entry Price,Exit Date,Exit Price,Shares,Fees\nKO,Short,2024-03-01,62,2024-03-01,60.8,10,2",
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


@pytest.mark.parametrize(
    "table", [GERMAN, "2024-03-01,KO,buy,10,60\n2024-03-04,KO,sell,10,61.2"], ids=["german", "no header"]
)
def test_other_tables_are_guessed_but_not_read_unasked(table):
    with pytest.raises(UnmappedTable) as asked:
        read(text(table))
    mappings = {asked.value.subject: guess.guess(asked.value.sheet)}
    assert realized(read(text(table), mappings=mappings)) == {"KO": "12.00"}


def test_a_mapping_for_a_wider_table_without_a_header_is_not_used():
    rows = ["2024-03-01,KO,buy,60,10", "2024-03-04,KO,sell,61,10"]
    wider = {"columns": {"time": 0, "symbol": 1, "side": 2, "price": 3, "quantity": 5}, "words": {}}
    with pytest.raises(UnmappedTable):
        read(text("\n".join(rows)), mappings={"": wider})


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("Date,Ticker,Action,Qty,Price,SEC Fee", "SEC Fee"),
        ("Date,Ticker,Kind,Qty,Price,X", "side"),
        ("Date,Ticker,Action,Qty,Price,Exit Price", "exit"),
    ],
)
def test_a_table_that_could_be_misread_is_asked_about(header, cause):
    with pytest.raises(UnmappedTable, match=cause):
        read(text(f"{header}\n2024-03-01,KO,buy,10,60,1"))


def test_columns_can_be_named_by_their_headers():
    columns = {"time": "datum", "symbol": "Wertpapier", "side": "Art", "quantity": "Anzahl", "price": "Kurs"}
    assert realized(read(text(GERMAN), columns=columns)) == {"KO": "15.00"}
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
        ("Qty,Price", "CL,Buy,1,70", "CL,Sell,1,71", {"CL": "1.00"}),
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
        "Date,Ticker,Action,Qty,Price,Sell Date,Sell Price\n2024-03-01,KO,Buy,2,1,2024-03-04,2",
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
