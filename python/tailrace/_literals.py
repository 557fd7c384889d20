"""Python's, NumPy's, pandas' and pyarrow's values as the literals of a filter or of `fill_null`."""

import datetime as dt
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from ._core import Literal
from ._error import Error
from ._options import check_text

NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
EPOCH = dt.datetime(1970, 1, 1)
MAX_NESTING = 64


def to_literal(value: Any, depth: int = 0) -> Literal:
    match value:
        case None:
            return Literal.null()
        case bool():
            return Literal.boolean(value)
        case int():
            return Literal.integer(value) if -(2**63) <= value < 2**63 else Literal.decimal(str(Decimal(value)))
        case float():
            return Literal.floating(value)
        case str():
            return Literal.text(check_text("a value", value))
        case bytes() | bytearray() | memoryview():
            return Literal.binary(bytes(value))
        case Decimal():
            return Literal.decimal(str(value)) if value.is_finite() else Literal.floating(float(value))
        case dt.date() | dt.time() | dt.timedelta():
            return _temporal(value)

    library = type(value).__module__.partition(".")[0]
    if library == "pyarrow" and hasattr(value, "as_py"):
        return _arrow_scalar(value, depth)
    if library == "numpy" and getattr(value, "ndim", None) == 0:
        return _numpy_scalar(value[()])
    if library == "uuid":
        return Literal.binary(value.bytes)
    if library == "pandas" and type(value).__name__ == "NAType":
        return Literal.null()
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return _sequence(value, depth)
    raise Error("invalid_argument", f"a value of type {type(value).__name__} cannot stand in a filter or in fill_null")


def _sequence(items: Iterable[Any], depth: int) -> Literal:
    if depth == MAX_NESTING:
        raise Error("limit", f"a value is nested in more than {MAX_NESTING} lists")
    return Literal.sequence([to_literal(item, depth + 1) for item in items])


def _split(span: dt.timedelta) -> tuple[int, int]:
    """Seconds and nanoseconds. Those of pandas are finer than the standard library's."""
    return span.days * 86_400 + span.seconds, span.microseconds * 1000 + getattr(span, "nanoseconds", 0)


def _temporal(value: dt.date | dt.time | dt.timedelta) -> Literal:
    if value != value:  # pandas' NaT.
        return Literal.null()
    if isinstance(value, dt.timedelta):
        return Literal.duration(*_split(value))
    if isinstance(value, dt.datetime):
        clock = dt.datetime.combine(value.date(), value.time())
        seconds, nanoseconds = _split(clock - EPOCH - (value.utcoffset() or dt.timedelta()))
        return Literal.timestamp(seconds, nanoseconds + getattr(value, "nanosecond", 0))
    if isinstance(value, dt.date):
        return Literal.date((value - EPOCH.date()).days)
    if value.utcoffset():
        raise Error("invalid_argument", f"a time of day cannot have an offset, as {value} has")
    return Literal.time(((value.hour * 60 + value.minute) * 60 + value.second) * 10**9 + value.microsecond * 1000)


def _arrow_scalar(scalar: Any, depth: int) -> Literal:
    """Times go by their ticks, since Python's own types hold neither nanoseconds nor far years."""
    import pyarrow as pa

    kind = scalar.type
    if not scalar.is_valid:
        return Literal.null()
    if pa.types.is_timestamp(kind):
        return Literal.timestamp(*divmod(scalar.value * NANOSECONDS[kind.unit], 10**9))
    if pa.types.is_duration(kind):
        return Literal.duration(*divmod(scalar.value * NANOSECONDS[kind.unit], 10**9))
    if pa.types.is_time(kind):
        return Literal.time(scalar.value * NANOSECONDS[kind.unit])
    if pa.types.is_date32(kind):
        return Literal.date(scalar.value)
    if isinstance(scalar, pa.ListScalar):
        return _sequence(scalar, depth)
    return to_literal(scalar.as_py(), depth)


def _numpy_scalar(scalar: Any) -> Literal:
    if scalar.dtype.kind in "mM" and scalar == scalar and isinstance(scalar.item(), int):
        # NumPy gives a bare count of ticks for what Python's own types cannot hold.
        make = Literal.timestamp if scalar.dtype.kind == "M" else Literal.duration
        whole = scalar.astype(f"{scalar.dtype.kind}8[s]")
        return make(int(whole.astype("i8")), int((scalar - whole).astype("m8[ns]").astype("i8")))
    return to_literal(float(scalar) if scalar.dtype.kind == "f" else scalar.item())
