"""Many videos from one recipe and a table, on this machine or on a cluster.

Start at `run`, which takes a batch through these steps:

1. `template` parses the recipe once, `table` reads the table, and `rows` matches the two.
2. `checking` makes a `video.Video` of each row and variant. `outputs` and `locks` name its files.
3. `receipts` tell which videos are made already, and `analysing` analyses what the others need.
4. `workers` plan and render them, with `variants` kept apart, and `manifest` lists how that goes.
"""
