"""Reaching a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

CONNECT_SECONDS = 4
WORKER_SECONDS = 60  # Long enough for a worker to start, or to be restarted.


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """Yield a client of the scheduler at `address`."""
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError('A cluster needs dask.distributed; install the extra "dask".') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"No Dask scheduler answers at {address}; start one with `dask scheduler`, and give the address it prints."
        ) from error
    with client:
        yield client


def workers_of(client: Any) -> dict[str, int]:
    """Return the address and number of threads of each worker, once there is at least one."""
    if not hasattr(client, "wait_for_workers"):
        raise TypeError("client must be a dask.distributed.Client; connect with Client(address) first.")
    if client.status != "running":
        raise ConnectionError("The Dask client has lost its scheduler, or was closed; connect again.")
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise ConnectionError("The cluster has no workers; start some with `dask worker ADDRESS`.") from error
    return dict(sorted(client.nthreads().items()))
