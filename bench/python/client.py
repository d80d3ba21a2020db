"""Compiles each line of standard input on the server at the given address, and prints the median microseconds."""

import statistics
import sys
import time

import condor

times = []
with condor.Client(sys.argv[1]) as client:
    for plan in sys.stdin.read().splitlines():
        start = time.perf_counter()
        compiled = client.compile(plan)
        times.append(time.perf_counter() - start)
        assert compiled.ok, compiled.repair_prompt
print(statistics.median(times) * 1e6)
