"""The short hashes that name rows. Keys are stored, so the hash must never change."""

from hashlib import blake2b

_blank = blake2b(digest_size=12).copy  # a third quicker than making one


def of_bytes(content: bytes) -> str:
    made = _blank()
    made.update(content)
    return made.hexdigest()


def fingerprint(text: str) -> str:
    return of_bytes(text.encode())
