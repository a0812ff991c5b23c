"""The entry point of the `cutspec` program."""

import atexit
import gc

from cutspec.runtime.stopping import stoppable


def main() -> None:
    """Run the command that the arguments name."""
    # Start-up makes many objects and frees none, so looking for garbage then and at exit is a fifth of a quick command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    with stoppable():
        from cutspec.cli.app import app

        app(prog_name="cutspec")


if __name__ == "__main__":
    main()
