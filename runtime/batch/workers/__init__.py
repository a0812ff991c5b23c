"""Handing out work: `tasks` says what is to be done, and `pools` or `cluster` where."""
