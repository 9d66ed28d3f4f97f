"""The operator's model, if there is one."""

from django.conf import settings

from .client import Endpoint, Refused

QUEUE = "model"


def endpoint() -> Endpoint | None:
    if not settings.MODEL_URL:
        return None
    return Endpoint(settings.MODEL_URL, settings.MODEL_NAME, settings.MODEL_KEY, settings.MODEL_TIMEOUT)


def required() -> Endpoint:
    """For a job, which may have been queued before the operator took the model away."""
    if (found := endpoint()) is None:
        raise Refused("This site no longer has a language model.")
    return found
