"""Resolving a whole corpus into a folder of shards, on this machine's cores or on a Dask cluster.

``survey`` fingerprints the inputs, ``reading`` cuts them into documents, and ``shards`` groups those into tasks.
A ``pool`` of ``worker`` processes, here or on each machine of a ``cluster``, does the ``job``. The ``driver`` puts
what comes back into the ``folder``. Where the input has ``changes``, ``reuse`` saves the results that still hold.

Only the driver reads the input and writes the folder. Workers turn documents into bytes, so nothing that outlives a
killed run can spoil the next, and a cluster needs no shared disk.
"""

from fastcoref.batch.driver import run_batch

__all__ = ["run_batch"]
