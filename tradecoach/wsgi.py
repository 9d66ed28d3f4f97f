"""The WSGI application. Without Redis it brings its own worker, so it must be the only process."""

from django.conf import settings
from django.core.wsgi import get_wsgi_application

import tradecoach.celery  # noqa: F401  (names the settings and connects the broker)
from tradecoach.web import charsets

application = charsets.vetted(get_wsgi_application())

if not settings.REDIS_URL:
    from tradecoach import embedded

    embedded.start()
