"""The command that shows and prunes the cache."""

from typing import Annotated

import typer

from cutspec.cli.common import Json, print_json, print_table


def cache(
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove leftovers, and the rendered pieces longest unused over the limit.")
    ] = False,
    limit: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Prune to this, such as 500MB, and not to CUTSPEC_CACHE_LIMIT.")
    ] = None,
    clear: Annotated[list[str] | None, typer.Option(metavar="KIND", help="Empty one kind, or `all`.")] = None,
    as_json: Json = False,
) -> None:
    """Show the cache's size by kind, or prune it. Files that cutspec did not put there are never removed."""
    from rich.filesize import decimal

    from cutspec.runtime import cache as stored
    from cutspec.runtime.files import cache_root

    most = stored.size_limit(limit)
    pruning = prune or limit or clear
    freed = stored.tidy(most, clear or ()) if pruning else 0
    kinds = stored.usage()
    total = sum(kind.bytes for kind in kinds)
    if as_json:
        print_json({"folder": str(cache_root()), "bytes": total, "limit": most, "freed": freed, "kinds": kinds})
        return
    rows = ([kind.kind, kind.entries, decimal(kind.bytes)] for kind in kinds)
    print_table([["kind", "entries", "size"], *rows, ["total", "", decimal(total)]])
    print(f"In {cache_root()}. Rendered pieces are limited to {decimal(most)}.")
    if pruning:
        print(f"Freed {decimal(freed)}.")


COMMANDS = (cache,)
