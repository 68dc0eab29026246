"""Usage: read_with_python.py READER OUTPUT_DIRECTORY TABLE_DIRECTORY...

Writes OUTPUT_DIRECTORY/version, and for the n-th table n.json with its rows or n.error.
"""

import decimal
import importlib
import json
import math
import sys
from pathlib import Path

import pyarrow.dataset
from pyarrow import types


def with_pyarrow(module, directory):
    return module.dataset.dataset(directory, partitioning="hive").to_table()


def with_polars(module, directory):
    return module.read_parquet(directory, hive_partitioning=True).to_arrow()


def with_duckdb(module, directory):
    connection = module.connect(config={"autoinstall_known_extensions": False})
    return connection.read_parquet(f"{directory}/**/*.parquet", hive_partitioning=True).to_arrow_table()


READERS = {"pyarrow": with_pyarrow, "polars": with_polars, "duckdb": with_duckdb}


def spell(scalar):
    """JSON text, built by hand so that a decimal keeps all its digits."""
    kind = scalar.type
    if not scalar.is_valid:
        return "null"
    if types.is_struct(kind):
        return spell_fields(scalar.items())
    if types.is_nested(kind):
        return "[" + ",".join(spell(element) for element in scalar.values) + "]"
    if types.is_timestamp(kind):
        naive = scalar.cast(pyarrow.timestamp(kind.unit)).as_py()
        return json.dumps(naive.isoformat(timespec="microseconds") + ("Z" if kind.tz else ""))
    value = scalar.as_py()
    if types.is_date(kind):
        return json.dumps(value.isoformat())
    if isinstance(value, bytes):
        return json.dumps(value.hex())
    if isinstance(value, decimal.Decimal):
        return str(value)
    if isinstance(value, float) and (not math.isfinite(value) or repr(value) == "-0.0"):
        return f'"{json.dumps(value)}"'
    return json.dumps(value)


def spell_fields(fields):
    return "{" + ",".join(f"{json.dumps(name)}:{spell(value)}" for name, value in fields) + "}"


def main(reader, output, *directories):
    module = importlib.import_module(reader)
    Path(output, "version").write_text(module.__version__)
    for number, directory in enumerate(directories):
        try:
            table = READERS[reader](module, directory)
            rows = (spell_fields(zip(table.column_names, row)) for row in zip(*table.columns))
            Path(output, f"{number}.json").write_text("[" + ",".join(rows) + "]")
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Polars is not an Exception
            Path(output, f"{number}.error").write_text(repr(error), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
