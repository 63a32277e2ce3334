"""The entry point."""

import gc
import sys


def main() -> None:
    # Imports and a large stash make many objects that all stay. At the default threshold,
    # collecting them again and again takes a third of the start-up.
    gc.set_threshold(200_000, 20, 100)
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from reviewer.locks.hook import main as run_command  # it has no time to load the others
    else:
        from reviewer.cli.main import main as run_command

    try:
        run_command()
    finally:
        gc.freeze()  # nor need they be collected on the way out


if __name__ == "__main__":
    main()
