"""Content hashes. They are stored in the ledger, so changing one needs a migration."""


def digest_of(data: bytes) -> str:
    import hashlib  # it loads OpenSSL, which `reviewer hook` has no time for

    return hashlib.sha256(data).hexdigest()


def fingerprint(*parts: str) -> str:
    """Return a short hash of these texts, in their order."""
    return digest_of("\0".join(parts).encode("utf-8", "surrogatepass"))[:20]
