"""Spark registers the `DefaultSource` of every module whose name begins with `pyspark_`."""

from tailrace._spark import TailraceDataSource as DefaultSource

__all__ = ["DefaultSource"]
