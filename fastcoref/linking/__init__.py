"""One table of entities for a whole corpus.

``analysis/named.py`` takes from each result its named clusters. Each becomes a ``profile``, and so does each entity
that the table has already. The ``linker`` finds candidates by ``blocking``, has ``scoring`` weigh each pair, and
partitions them. The ``store`` keeps the outcome in SQLite, and ``table`` is what users read it through.
``corpus`` feeds all that from results or files; ``export`` and ``page`` write it out.
"""
