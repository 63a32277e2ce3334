"""The built-in embedding model's files: from the local cache, or downloaded once with progress."""

import os
from pathlib import Path
from typing import Any

from reviewer.embeddings.telemetry import turn_off_telemetry
from reviewer.errors import ModelUnavailable, cause_of
from reviewer.progress import Report

BUILTIN_MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the judge's thresholds were set with these weights


def model_file(name: str, report: Report, download: bool) -> Path:
    turn_off_telemetry()
    from huggingface_hub.constants import HF_HUB_CACHE

    # The hub's documented layout. Its own look-up loads an HTTP client, which would slow every `ask`.
    cached = Path(HF_HUB_CACHE, f"models--{BUILTIN_MODEL.replace('/', '--')}", "snapshots", _REVISION, name)
    if os.path.isfile(cached):
        return cached
    if not download:
        raise ModelUnavailable("The embedding model is not downloaded yet; a scan does that.")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging, tqdm  # type: ignore[attr-defined]

    stage = "Downloading the embedding model, once (KB)"

    class Progress(tqdm):
        received = 0

        def __init__(self, *words: Any, **options: Any) -> None:
            self.expected = options.get("total") or 0
            super().__init__(*words, **(options | {"disable": True}))  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            report(stage, self.received // 1024, self.expected // 1024)

    report(stage, 0, 0)
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        return Path(hf_hub_download(BUILTIN_MODEL, name, revision=_REVISION, tqdm_class=Progress, token=False))
    except Exception as error:  # the hub's, the HTTP client's or the disk's
        cause = cause_of(error).split(". ")[0].strip()[:120]
        raise ModelUnavailable(f"The embedding model {BUILTIN_MODEL} could not be downloaded ({cause}).") from None
