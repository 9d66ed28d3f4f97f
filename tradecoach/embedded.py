"""Without Redis: Celery's workers and beat as threads of the web process, on an in-memory broker."""

import sys
from functools import cache
from threading import Thread

from celery import Celery
from celery.beat import Service
from celery.worker import WorkController
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock, Timeout

from tradecoach.celery import app
from tradecoach.jobs import queue

# Each look at a queue interrupts whatever else the process is doing, so only those of an upload get a frequent one.
_WATCHED = ("scores", "imports")
_UNHURRIED_SECONDS = 0.25
# After each statement, a thread that uses the database waits this long for a job to hand over. Python's own is 5 ms.
_TURN_SECONDS = 0.001


@cache
def start() -> FileLock:
    """Start them, once. The lock on the data folder is held for the life of the process."""
    lock = FileLock(settings.DATA_FOLDER / "serve.lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ImproperlyConfigured(
            f"TradeCoach is already running on {settings.DATA_FOLDER}. Stop it, or set TRADECOACH_HOME."
        ) from None
    sys.setswitchinterval(_TURN_SECONDS)
    for name in queue.QUEUES:
        Thread(target=_worker(name).start, name=f"worker-{name}", daemon=True).start()
    Thread(target=Service(app, scheduler_cls=app.conf.beat_scheduler).start, name="beat", daemon=True).start()
    queue.resume()
    return lock


def _worker(name: str) -> WorkController:
    """Celery keeps the choice of queues on the application, so each worker needs one of its own."""
    own = Celery(f"tradecoach-{name}", set_as_current=False)
    own.config_from_object("django.conf:settings", namespace="CELERY")
    if name not in _WATCHED:
        own.conf.update(CELERY_BROKER_TRANSPORT_OPTIONS={"polling_interval": _UNHURRIED_SECONDS})
    quiet = {"without_heartbeat": True, "without_mingle": True, "without_gossip": True}
    return own.WorkController(hostname=f"{name}@embedded", pool_cls="solo", queues=[name], **quiet)
