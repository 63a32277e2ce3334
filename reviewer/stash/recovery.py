"""Roll back operations that did not reach their end. Call these while holding the ledger's write lock."""

from reviewer.disk import files
from reviewer.disk.folder import Folder
from reviewer.errors import Refused, cause_of
from reviewer.ledger import file_attributes, operations
from reviewer.ledger.database import Ledger, LedgerError
from reviewer.markdown.diff import FileChange


def is_needed(ledger: Ledger) -> bool:
    return bool(operations.pending(ledger))


def recover(ledger: Ledger, folder: Folder) -> None:
    for operation in operations.pending(ledger):
        said = f"Operation {operation.id} ({operation.summary}) was interrupted"
        try:
            kept = roll_back(ledger, folder, operation.id, operations.writes_of(ledger, operation.id))
        except (OSError, Refused) as error:
            raise LedgerError(
                f"{said} and cannot be rolled back yet: {cause_of(error)}. Its old text is safe in the ledger. "
                f"Make {folder.root} writable, with some free space, and start again."
            ) from None
        since = f" Changed by someone else since, and left alone: {', '.join(kept)}." if kept else ""
        ledger.notices.append(f"{said} and has been rolled back.{since}")


def roll_back(ledger: Ledger, folder: Folder, operation: int, changes: list[FileChange]) -> list[str]:
    """Put back the files of an operation.

    Return the paths left alone because someone has changed them since.
    """
    kept = []
    for change in reversed(changes):
        if not files.put_back(folder, change, file_attributes.recall(ledger, change.path)):
            kept.append(change.path)
    files.flush(folder, changes)
    files.tidy(folder, [change.path for change in changes])
    operations.set_status(ledger, operation, operations.ROLLED_BACK)
    return kept
