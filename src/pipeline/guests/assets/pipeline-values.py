"""Turns what a Python node returned into JSON, where the json module alone cannot. It is loaded only then."""
import datetime
import decimal
import json
import math
import os
import re
import sys

# Starts a string that stands for a decimal on its way through the encoder, so that its digits stay as they are.
TAG = os.urandom(16).hex()
FIXES = {
    "set": "Return sorted(...) of it.",
    "frozenset": "Return sorted(...) of it.",
    "bytes": "Decode it, or encode it with base64.",
    "timedelta": "Return its total_seconds().",
    "Timedelta": "Return its total_seconds().",
    "timedelta64": 'Divide it by numpy.timedelta64(1, "s").',
    "complex": "Return its real and imag.",
}


def encode(value, encode_plain):
    return re.sub('"%s([^"]*)"' % TAG, r"\1", encode_plain(plain(value, "result")))


def is_a(value, module, *names):
    """A value can be of a package's type only if the node has imported that package."""
    return module in sys.modules and isinstance(value, tuple(getattr(sys.modules[module], name) for name in names))


def plain(value, place):
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (float, decimal.Decimal)):
        return number(value, place)
    if isinstance(value, dict):
        return from_pairs(value.items(), place)
    if isinstance(value, (list, tuple)):
        return [plain(part, "%s[%d]" % (place, index)) for index, part in enumerate(value)]
    if type(value).__name__ in ("NaTType", "NAType") or (is_a(value, "numpy", "datetime64") and value != value):
        raise missing(value, place)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if is_a(value, "numpy", "ndarray", "generic") and type(value).__name__ != "timedelta64":
        return plain(from_numpy(value), place)
    if is_a(value, "pandas", "Index") or is_a(value, "pandas.api.extensions", "ExtensionArray"):
        return plain(list(value), place)
    if is_a(value, "pandas", "DataFrame", "Series"):
        return from_pandas(value, place)
    name = type(value).__name__
    fix = FIXES.get(name, "Return a string, a number, a list or a dict in its place.")
    raise refusal(value, "It is at %s. %s" % (place, fix))


def refusal(value, advice):
    """The json module's own error for a value that it cannot take."""
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        error.assay_advice = advice
        return error


def number(value, place):
    is_decimal = isinstance(value, decimal.Decimal)
    if not (value.is_finite() if is_decimal else math.isfinite(value)):
        raise missing(float(value), place)
    return TAG + format(value, "f") if is_decimal else value


def missing(value, place):
    name = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(str(value), value)
    fix = "Fill it in or drop it (fillna, dropna), or put None there if null is meant."
    return refusal(value, "%s is %s. %s" % (place, name, fix))


def from_pairs(pairs, place):
    fields = {}
    for key, part in pairs:
        name = plain(key, "A key of " + place)
        if isinstance(name, (list, dict)):
            raise refusal({key: None}, "%s has the key %r. Join its parts, or use reset_index()." % (place, key))
        name = name.replace(TAG, "") if isinstance(name, str) else json.dumps(name)
        if name in fields:
            raise ValueError("%s has the key %s twice. Rename one, or use reset_index()." % (place, json.dumps(name)))
        fields[name] = plain(part, "%s[%s]" % (place, json.dumps(name)))
    return fields


def from_numpy(value):
    # For a time in nanoseconds, tolist gives a bare integer.
    if value.dtype.kind in "Mm" and value.ndim > 0:
        return list(value)
    if value.dtype.kind == "M":
        value = value[()]
        item = value.item()
        return item if isinstance(item, datetime.date) else re.sub(r"\.0+$", "", str(value))
    if value.dtype.kind == "m":
        return value[()]
    return (value.astype(float) if value.dtype.kind == "f" else value).tolist()


def from_pandas(value, place):
    """A frame is a list of rows. A series is a list where it has the default index, and else an object."""
    if value.ndim == 1:
        has_default_index = is_a(value.index, "pandas", "RangeIndex") and value.index.name is None
        return plain(value.tolist(), place) if has_default_index else from_pairs(value.items(), place)
    is_numbered = value.index.names == [None] and value.index.dtype.kind == "i"
    # An index that is also a column, as after set_index(drop=False), is there already.
    table = value if is_numbered or set(value.index.names) <= set(value.columns) else value.reset_index()
    rows = table.itertuples(index=False, name=None)
    return [from_pairs(zip(table.columns, row), "%s[%d]" % (place, index)) for index, row in enumerate(rows)]
