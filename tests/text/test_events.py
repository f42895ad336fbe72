"""A table of events gives its sessions in order of time, or a refusal that names the cause."""

from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pytest

from gensim_pmivec import Events, PMIVec, RawText

TIMES = [
    datetime(2024, 1, 13, 9),
    datetime(2023, 12, 2),
    datetime(2024, 1, 2, 10),
    datetime(2024, 1, 2, 9, 30),
]
EVENTS = pd.DataFrame({"Visit": [7, 8, 7, 7], "sku": ["SKU-1001", "a b", "007", "Sku-1001"], "at": TIMES})
SESSIONS = [["Sku-1001", "007", "SKU-1001"], ["a b"]]
COLUMNS = {"item": "sku", "session": "visit", "time": "at"}


@pytest.fixture
def save(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "written",
    [
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%SZ",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y %H:%M",
        "%d %b %Y %H:%M",
        "%Y%m%d%H%M",
    ],
)
def test_events_are_sessions_in_order_of_time(tmp_path, written):
    EVENTS.to_csv(tmp_path / "a.csv", date_format=written, sep=";")
    assert list(Events(tmp_path, **COLUMNS)) == SESSIONS


def test_events_in_other_formats_and_over_several_files(tmp_path):
    frame = EVENTS.rename(columns=str.lower)
    frame[:2].to_parquet(tmp_path / "a.parquet")
    frame[2:].to_json(tmp_path / "b.jsonl", orient="records", lines=True, date_format="iso")
    assert list(Events(tmp_path, **COLUMNS)) == SESSIONS
    assert next(iter(Events(tmp_path, item="sku", session="visit"))) == ["SKU-1001", "007", "Sku-1001"]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (("1/2/2024", "2/1/2024"), "day or the month"),
        (("2024-01-02", "soon"), "'soon'"),
        (("5", "2024-01-02"), "all numbers or"),
        (("13/1/2024", "1/14/2024"), "one format"),
        (("2024-01-02", "13/1/2024"), "one format"),
        (("Dec 31", "Jan 12"), "with a year"),
        (("23:59", "00:01"), "with a year"),
        (("Mon 13/01/2024", "Tue 14/01/2024"), "one format"),
        (("24-01-13", "23-12-14"), "whether the year"),
        (("2024-01-02 10:00 CST", "2024-01-02 11:00 CST"), "zones as offsets"),
        (("2024-01-02 10:00", "2024-01-02 11:00+03:00"), "with and without a zone"),
    ],
)
def test_times_that_cannot_be_put_in_order_are_refused(save, times, cause):
    with pytest.raises(ValueError, match=cause):
        list(Events(save("a.csv", "sku,visit,at\na,1,{}\nb,1,{}\n".format(*times)), **COLUMNS))


def test_events_without_a_session_are_in_none(save):
    with pytest.warns(UserWarning, match="2 events have no sku or no visit"):
        assert list(Events(save("a.csv", "sku,visit,at\na,,1\nb,,2\nc,1,10\nd,1,9\n"), **COLUMNS)) == [
            ["d", "c"]
        ]


@pytest.mark.parametrize(
    "times",
    [
        ["Fri 12/01/2024", "Sat 13/01/2024", "Thu 01/02/2024"],
        ["Fri 12/01/2024", "Thu 01/02/2024"],
        ["12. 1. 2024", "1. 2. 2024"],
        ["15/03/65", "15/03/70", "15/03/99", "15/03/01"],
        ["Fri Jan 12 2024 12:00:00 GMT+0300 (Moscow Standard Time)", "Fri Jan 12 2024 09:00:01 GMT+0000"],
        ["2024-01-12 08:59:59 UTC", "2024-01-12 12:00:00 GMT+0300", "2024-01-12 04:00:01 -05:00"],
        ["10/Oct/2000:13:55:36 +0200", "10/Oct/2000:12:55:36 -0700"],
        ["Wed Oct 10 20:19:24 +0000 2018", "Tue Jan 01 01:00:00 +0000 2019"],
        ["Sept 1st 2024 at 12:30 AM", "September 1st 2024 at 1 am", "Sep 1 2024 12:00 PM"],
        ["December 2023", "January 2024"],
    ],
)
def test_a_column_of_dates_has_the_one_format_that_fits_it(save, times):
    rows = "".join(f"{at},1,{time}\n" for at, time in reversed(list(enumerate(times))))
    assert list(Events(save("a.csv", f"sku,visit,at\n{rows}"), **COLUMNS)) == [[*map(str, range(len(times)))]]


@pytest.mark.parametrize("library", ["pandas", "pyarrow", "polars"])
def test_a_frame_gives_ids_of_its_own_type(library):
    make = getattr(pytest.importorskip(library), "table" if library == "pyarrow" else "DataFrame")
    events = Events(make({"sku": [1, 2, 3, 4], "visit": [7, 8, 7, None], "at": TIMES}), **COLUMNS)
    with pytest.warns(UserWarning, match="1 events have no"):
        assert repr(list(events.sessions())) == "[(7, [3, 1]), (8, [2])]"


def test_a_model_trains_on_a_frame():
    frame = pd.DataFrame({"sku": [10, 20, 30] * 20, "visit": sorted([*range(20)] * 3)})
    model = PMIVec(Events(frame, item="sku", session="visit"), min_count=1, vector_size=4, epochs=1)
    assert sorted(model.wv.index_to_key) == [10, 20, 30]


def test_the_hour_that_comes_twice_is_in_order():
    times = pa.array([1730615400, 1730611800], pa.timestamp("s", "America/New_York"))
    assert list(Events(pa.table({"sku": ["b", "a"], "visit": [1, 1], "at": times}), **COLUMNS)) == [
        ["a", "b"]
    ]


def test_a_cell_of_several_items_is_refused():
    with pytest.raises(ValueError, match="row 1: an event has one item"):
        list(Events(pd.DataFrame({"sku": ["a", ["b"]], "visit": 1}), item="sku", session="visit"))


@pytest.mark.parametrize(("name", "separator"), [("u.data", "\t"), ("ratings.dat", "::"), ("log", " ")])
def test_columns_are_given_by_place(save, name, separator):
    path = save(
        name, "196 242 3 881250949\n186 302 3 891717742\n196 377 1 878887116\n".replace(" ", separator)
    )
    assert list(Events(path, session=0, item=1, time=3)) == [["377", "242"], ["302"]]
    assert list(Events(path, session=0, item=1, time=3, since=881250949)) == [["242"], ["302"]]
    with pytest.raises(ValueError, match="since must be a number"):
        list(Events(path, session=0, item=1, time=3, since=date(1998, 1, 1)))


@pytest.mark.parametrize("missing", ["NA", "NULL", "NaN", "\\N", ""])
def test_missing_cells_are_no_ids_and_whole_floats_are_whole(save, missing):
    rows = "sku;visit;at\na;?;x\n10.0;1.0;2\n007;1;1.0\n?;1;3\nb;1;?\n7;01;1\n".replace("?", missing)
    with pytest.warns(UserWarning, match="3 events have no"):
        assert dict(Events(save("a.csv", rows), **COLUMNS).sessions()) == {"1": ["007", "10"], "01": ["7"]}


@pytest.mark.parametrize("since", [date(2024, 1, 2), TIMES[3], "2024-01-02", "January 2024"])
def test_events_before_since_are_left_out(since):
    assert list(Events(EVENTS, **COLUMNS, since=since)) == SESSIONS[:1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"since": "2025-01-01"}, "no events since"),
        ({"since": 2024}, "since must be a date"),
        ({"since": "1/2/2024"}, "day or the month"),
        ({"since": "2024-01-01", "time": None}, "since needs time"),
    ],
)
def test_a_since_that_cannot_be_used_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        list(Events(EVENTS, **COLUMNS | options))


def test_a_column_may_be_in_the_names_of_partitions(tmp_path):
    EVENTS.to_parquet(tmp_path / "t", partition_cols=["Visit"])
    assert list(Events(tmp_path, **COLUMNS)) == SESSIONS


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/0.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/a.commit", "Hudi"),
    ],
)
def test_a_table_whose_files_hold_deleted_rows_is_refused(tmp_path, log, kind):
    EVENTS.to_parquet(table := tmp_path / "t", partition_cols=["Visit"])
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    for paths in (tmp_path, table, list(table.glob("*")), list(table.glob("*/*.parquet"))):
        with pytest.raises(ValueError, match=kind):
            Events(paths, **COLUMNS)
        with pytest.raises(ValueError, match=kind):
            RawText(paths, field="sku")
