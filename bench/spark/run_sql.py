"""A script for spark-submit: runs its arguments as Spark SQL, and prints the last one's seconds."""

import sys
import time

from pyspark.sql import SparkSession

if __name__ == "__main__":
    with SparkSession.builder.getOrCreate() as session:
        for statement in sys.argv[1:-1]:
            session.sql(statement).collect()
        start = time.perf_counter()
        session.sql(sys.argv[-1]).collect()
        print(time.perf_counter() - start)
