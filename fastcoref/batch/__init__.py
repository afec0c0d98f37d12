"""Resolving a whole corpus into a folder of shards, on this machine's cores or on a Dask cluster.

``survey`` fingerprints the inputs, ``reading`` cuts them into documents, and ``shards`` groups those into tasks.
A ``pool`` of ``worker`` processes, here or on each machine of a ``cluster``, does the ``job`` on each piece of
``work``. The ``driver`` puts what comes back into the ``folder``. ``resuming`` begins and ends a run among earlier
results: it finds the input's ``changes``, ``moves`` and ``edits``, and ``reuse`` saves the results that still hold.

Workers that share the driver's disk read their own ranges and write their own parts; the others are sent the lines, and
send the bytes back. Only the driver makes a part a result, so nothing that outlives a killed run can spoil the next.
"""
