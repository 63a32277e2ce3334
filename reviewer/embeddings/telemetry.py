"""Our libraries report on their use unless a variable forbids it."""

import os


def turn_off_telemetry() -> None:
    """Call it before importing onnxruntime or huggingface_hub: each reads its variable once, as it loads."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
