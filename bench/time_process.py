"""Runs a command, and prints its wall-clock and CPU milliseconds and its peak memory in MiB.

Linux counts a parent's memory into its child's peak, so this runs as a small process of its own.
"""

import os
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    with subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    print(1000 * wall, 1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024)
    sys.exit(status != 0)
