"""What Get system info tells of this machine. Hop's figures for the JVM are those of this process."""

import os
import socket
import time
from collections.abc import Callable

import psutil


def ip_address() -> str:
    addresses = (each for interface in psutil.net_if_addrs().values() for each in interface)
    outward = (each.address for each in addresses if each.family == socket.AF_INET)
    return next((address for address in outward if not address.startswith("127.")), "127.0.0.1")


FIGURES: dict[str, Callable[[], int]] = {
    "current pid": os.getpid,
    "available processors": lambda: psutil.cpu_count() or 1,
    "jvm cpu time": lambda: time.process_time_ns() // 1_000_000,
    "jvm max memory": lambda: psutil.virtual_memory().total,
    "jvm total memory": lambda: psutil.Process().memory_info().rss,
    "jvm free memory": lambda: psutil.virtual_memory().available,
    "jvm available memory": lambda: psutil.virtual_memory().available,
    "committed virtual memory size": lambda: psutil.Process().memory_info().vms,
    "total physical memory size": lambda: psutil.virtual_memory().total,
    "free physical memory size": lambda: psutil.virtual_memory().free,
    "total swap space size": lambda: psutil.swap_memory().total,
    "free swap space size": lambda: psutil.swap_memory().free,
}
