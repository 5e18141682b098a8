"""Runs a command, and prints its seconds, CPU seconds and peak kilobytes. The command's own output goes to stderr.

It is a small process of its own because Linux counts a parent's memory in the peak of its child.
"""

import os
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, usage = os.wait4(child, 0)
    print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
    sys.exit(status != 0)
