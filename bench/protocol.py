"""How a peer answers the bench program. The other end is in peer.h.

A peer checks its result against wick's, warms up, and prints its version. Then, for each count on
standard input, it does the work that often and prints the seconds per time. For a count of 0 it
prints its peak memory in bytes, whole and over what it had when idle.
"""

import sys
from collections.abc import Callable
from pathlib import Path


def resident_bytes(field: str = "VmRSS:") -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(field)[1].split()[0])


def serve(
    version: str,
    seconds: Callable[[int], float],
    idle: int,
    gpu_peak: Callable[[], int] | None = None,
) -> None:
    """`seconds` does the work a number of times, and returns how long that took in all."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of setting up
    print(version, flush=True)
    for count in map(int, sys.stdin):
        if count > 0:
            print(seconds(count) / count, flush=True)
        elif gpu_peak:
            print(gpu_peak(), gpu_peak(), flush=True)
        else:
            peak = resident_bytes("VmHWM:")
            print(peak, peak - idle, flush=True)
