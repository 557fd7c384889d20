"""A local time never passes for an instant, and a zone's name exists."""

import datetime as dt

import pyarrow as pa
import pytest

import tailrace
import vortex

LOCAL = "2026-01-01 09:00:00"
NEW_YORK = "timestamp[us, tz=America/New_York]"
INSTANT = dt.datetime(2026, 1, 1, 14, tzinfo=dt.UTC)


def values(value, format, kind):
    source = tailrace.open(tailrace.dumps(pa.table({"id": [1], "at": [value]}), format), types={"at": kind})
    return [row["at"] for batch in source.scan() for row in batch.to_pylist()]


@pytest.mark.parametrize("format", ["csv", "ndjson", "vortex"])
def test_only_utc_takes_a_time_without_an_offset(format):
    for local in (LOCAL, LOCAL[:10], dt.datetime.fromisoformat(LOCAL), dt.date(2026, 1, 1)):
        with pytest.raises(tailrace.Error, match="no offset"):
            values(local, format, NEW_YORK)
    assert values(LOCAL + "-05:00", format, NEW_YORK) == [INSTANT]
    assert values("2026-01-01 14:00:00", format, "timestamp[us, tz=Etc/UTC]") == [INSTANT]


def test_text_in_a_filter_or_a_fill_needs_an_offset_for_a_zone():
    table = pa.table({"at": pa.array([INSTANT, None], pa.timestamp("us", "America/New_York"))})
    file = tailrace.open(tailrace.dumps(table, "vortex"))
    for options in (
        {"where": f"at = '{LOCAL}'"},
        {"where": "at IN ?", "params": [[LOCAL]]},
        {"fill_null": {"at": LOCAL}},
    ):
        with pytest.raises(tailrace.Error, match="no offset"):
            file.scan(**options)
    assert file.scan(where=f"at = '{LOCAL}-05:00'").count() == 1


@pytest.mark.parametrize("zone", ["Amerika/New_York", "America", "GMT+25:00", "+25:00", "zone.tab", "Etc/../UTC"])
def test_a_zone_that_does_not_exist_is_refused(zone):
    with pytest.raises(tailrace.Error, match="no time zone"):
        values(LOCAL + "Z", "csv", f"timestamp[us, tz={zone}]")
    with pytest.raises(tailrace.Error, match='column "at".*no time zone'):
        tailrace.dumps(pa.table({"at": pa.array([0], pa.timestamp("us", zone))}), "vortex")


@pytest.mark.parametrize("zone", ["UTC", "utc", "-03:30", "Etc/GMT+8", "America/Argentina/Salta"])
def test_the_reference_knows_the_zones_that_we_write(zone, tmp_path):
    table = pa.table({"at": pa.array([1], pa.timestamp("us", zone))})
    tailrace.write(table, tmp_path / "t.vortex")
    assert vortex.open(str(tmp_path / "t.vortex")).to_arrow().read_all() == table


def test_a_zone_as_java_spells_it_is_stored_for_others_but_cannot_be_asked_for(tmp_path):
    tailrace.write(pa.table({"at": pa.array([1], pa.timestamp("us", "GMT+08:00"))}), tmp_path / "t.vortex")
    assert vortex.open(str(tmp_path / "t.vortex")).to_arrow().schema.types == [pa.timestamp("us", "+08:00")]
    with pytest.raises(tailrace.Error, match="no time zone"):
        values(LOCAL + "Z", "csv", "timestamp[us, tz=GMT+08:00]")


def test_a_nul_in_a_value_does_not_end_its_error():
    with pytest.raises(tailrace.Error, match=r"1\\02.*int64"):
        values("1\x002", "vortex", "int64")
