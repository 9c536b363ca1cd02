"""Running jobs in other processes, here or on a Dask cluster. A worker that dies costs at most its own job."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from .errors import UnavailableError
from .language import _

if TYPE_CHECKING:
    from concurrent.futures import Future

Job = TypeVar("Job")
Done = TypeVar("Done")

_WORKER_BYTES = 6e8
"""A worker's peak, with room to spare."""
_CONNECT_S = 15
_DIED = _("its worker died each time it was tried, perhaps for lack of memory.")
_ONE_AT_A_TIME = threading.Lock()


def usable_cores() -> int:
    """Return how many workers this machine has cores and memory for."""
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min(cores, int(psutil.virtual_memory().available / _WORKER_BYTES)), 1)


def on_cores(
    work: Callable[[Job], Done], jobs: Sequence[Job], workers: int
) -> Generator[tuple[Job, Done | str], None, None]:
    """Yield each job as it ends, with what it returned or with why it could not."""
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait
    from multiprocessing import get_context

    # One pool for each worker, because a pool that loses a process fails all of its jobs.
    waiting = deque((job, False) for job in jobs)
    running: dict[Future[Done], tuple[ProcessPoolExecutor, Job, bool]] = {}

    def start(pool: ProcessPoolExecutor | None) -> None:
        job, retried = waiting.popleft()
        pool = pool or ProcessPoolExecutor(1, get_context("spawn"), _start_worker)
        running[pool.submit(work, job)] = (pool, job, retried)

    try:
        while waiting or running:
            while waiting and len(running) < workers:
                start(None)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                pool, job, retried = running.pop(future)
                died = isinstance(future.exception(), BrokenExecutor)
                if waiting and not died:
                    start(pool)
                else:
                    pool.shutdown(wait=False)
                if died and not retried:
                    waiting.append((job, True))
                else:
                    yield job, _DIED if died else future.result()
    finally:
        for pool, _job, _retried in running.values():
            pool.shutdown(cancel_futures=True)


def on_cluster(work: Callable[[Job], Done], jobs: Sequence[Job], scheduler: str) -> Iterator[tuple[Job, Done | str]]:
    """Like ``on_cores``, on the workers of a Dask scheduler, which itself gives a dead worker's job to another."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UnavailableError(_("A cluster needs Dask. Install it with: pip install distributed")) from None
    try:
        client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnavailableError(
            _("No Dask scheduler answers at {scheduler}. Give the address that it printed.", scheduler=scheduler)
        ) from error
    with client:
        futures = {client.submit(_alone, work, job, pure=False, priority=-at): job for at, job in enumerate(jobs)}
        for future in as_completed(futures, loop=client.loop):
            try:
                done = future.result()
            except KilledWorker:
                done = _DIED
            except Exception as error:  # Such as a worker that lacks this package.
                done = _("the cluster could not run it ({error}).", error=repr(error))
            yield futures[future], done


def _alone(work: Callable[[Job], Done], job: Job) -> Done:
    """A Dask worker may have several threads, and a process has one copy of the joint network."""
    with _ONE_AT_A_TIME:
        _use_one_thread()
        return work(job)


def _start_worker() -> None:
    from multiprocessing import parent_process

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    _use_one_thread()


def _use_one_thread() -> None:
    import cv2
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    threadpool_limits(1)
