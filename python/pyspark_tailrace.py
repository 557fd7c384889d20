"""Spark registers the `DefaultSource` of every module whose name begins with `pyspark_`."""

from tailrace.spark import TailraceDataSource

DefaultSource = TailraceDataSource
