"""Playing on a Dask cluster, with no shared disk.

    coordinator    Cluster (the crew) -> Foreman (finds workers, and feeds each of their threads)
    Dask worker    Station (holds one run's bots) -> a Hand for each thread
    subprocess     hand.py (proves its sandbox, then referees batches)

Importing this package does not import Dask.
"""

from compete.tournament.cluster.crew import Cluster

__all__ = ["Cluster"]
