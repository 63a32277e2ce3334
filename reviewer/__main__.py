"""The entry point."""

import atexit
import gc
import os
import sys

from reviewer import __version__


def main() -> None:
    # Imports and a large stash make many objects that all stay. At the default threshold,
    # collecting them again and again takes a third of the start-up.
    gc.set_threshold(200_000, 20, 100)
    if sys.argv[1:] in (["--version"], ["--help"], ["-h"]):
        return _describe(sys.argv[1])
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from reviewer.locks.hook import main as run_command  # it has no time to load the others

        gc.disable()
        atexit.register(_leave_at_once)
    else:
        from reviewer.cli.main import main as run_command

    try:
        run_command()
    finally:
        gc.freeze()  # nor need they be collected on the way out


def _leave_at_once() -> None:
    """End the hook without taking its modules apart. It has closed all that it opened, and always exits with 0."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)


def _describe(flag: str) -> None:
    """Without loading the commands. `python -m tests.manual` writes the help text from them."""
    if flag == "--version":
        print(f"reviewer, version {__version__}")
        return
    with open(os.path.join(os.path.dirname(__file__), "cli", "help.txt"), encoding="utf-8") as file:
        print(file.read(), end="")


if __name__ == "__main__":
    main()
