"""Running the chains' work on threads, in a way that Ctrl-C can stop."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def run_all(
    jobs: Sequence[Iterator[None]], threads: int | None, watch: Callable[[], None] = lambda: None
) -> None:
    """Run generators to their ends. ``watch`` is called now and then, from the calling thread."""
    workers = min(threads or available_cores(), len(jobs))
    if workers <= 1:
        for job in jobs:
            for _ in job:
                watch()
        return
    stop = threading.Event()

    def run(job: Iterator[None]) -> None:
        for _ in job:
            if stop.is_set():
                return

    pool = ThreadPoolExecutor(workers, "streamseg-chain")
    try:
        running = {pool.submit(run, job) for job in jobs}
        while running:
            ended, running = wait(running, 0.1, FIRST_EXCEPTION)
            for future in ended:
                future.result()
            watch()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
