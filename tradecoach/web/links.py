import secrets


def new_token() -> str:
    """The unguessable part of a link that lets someone in. It has 24 characters."""
    return secrets.token_urlsafe(18)
