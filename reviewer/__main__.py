"""The entry point."""

import gc


def main() -> None:
    # Imports and a large stash make many objects that all stay. At the default threshold,
    # collecting them again and again takes a third of the start-up.
    gc.set_threshold(200_000, 20, 100)
    from reviewer.cli.main import main as run_command

    try:
        run_command()
    finally:
        gc.freeze()  # nor need they be collected on the way out


if __name__ == "__main__":
    main()
