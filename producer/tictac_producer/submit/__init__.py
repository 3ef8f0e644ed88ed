"""Putting files into the queue. Start reading at `submission`.

Sources are unpacked and hashed into bundles of offers, and `ledger` gives each offer a ruling. `loader` reads
those that are to be stored, `chunking` gathers their records into chunks, and `feeds` stores these.
"""
