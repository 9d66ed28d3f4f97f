"""Django's settings. What an operator can change comes from the environment: see docs/running.md."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from tradecoach import __version__, home

django_stubs_ext.monkeypatch()
env = environ.Env()


def _whole_number(name: str, default: int) -> int:
    if not (text := env.str(name, "") or str(default)).isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number.")
    return int(text)


def _one_of(name: str, *choices: str) -> str:
    """The first is the default."""
    choice: str = env.str(name, "").lower() or choices[0]
    if choice not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}.")
    return choice


DATA_FOLDER = home.data_folder()
DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")
EMAIL_URL = env.str("EMAIL_URL", "")
PUBLIC_URL = env.str("TRADECOACH_URL", "").rstrip("/")

# A wheel carries the two top-level asset folders inside the package.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = env.str("SECRET_KEY", "")
if not SECRET_KEY:
    if DATABASE_URL and REDIS_URL:
        raise ImproperlyConfigured("SECRET_KEY is required with DATABASE_URL and REDIS_URL: all processes share it.")
    SECRET_KEY = home.secret_key(DATA_FOLDER)

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    _url = urlsplit(PUBLIC_URL)
    if _url.scheme not in ("http", "https") or not _url.hostname or _url.path:
        raise ImproperlyConfigured("TRADECOACH_URL must be an address with no path, such as https://coach.example.org")
    ALLOWED_HOSTS.append(f"[{_url.hostname}]" if ":" in _url.hostname else _url.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    if _url.scheme == "https":
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
        ACCOUNT_DEFAULT_HTTP_PROTOCOL = "https"
        SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
        SECURE_HSTS_SECONDS = 365 * 24 * 3600
        SILENCED_SYSTEM_CHECKS = ["security.W021"]  # joining the browsers' preload list is the domain owner's choice
PROXIES = _whole_number("TRADECOACH_PROXIES", 0)

# Plotly styles its charts inline. Scripts come only from our own files.
_OWN, _NONE = ["'self'"], ["'none'"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **dict.fromkeys(["default-src", "script-src", "form-action"], _OWN),
        **dict.fromkeys(["object-src", "base-uri", "frame-ancestors"], _NONE),
        "style-src": [*_OWN, "'unsafe-inline'"],
        "img-src": [*_OWN, "data:", "blob:"],
    }
}

INSTALLED_APPS = [
    "tradecoach.web",
    "tradecoach.users",
    "tradecoach.jobs",
    "tradecoach.prices",
    "tradecoach.rates",
    "tradecoach.journal",
    "tradecoach.brokers",
    "tradecoach.narration",
    "tradecoach.propfirms",
    "tradecoach.backtests",
    "readiness",
    "leaks",
    "leaks.rulebook",
    "healthscore",
    "tradecoach.scoring",
    "tradecoach.today",
    "tradecoach.reports",
    "tradecoach.cohorts",
    "tradecoach.operations",
    "tradecoach.web.admin_app.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "whitenoise.runserver_nostatic",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "corsheaders",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "tradecoach.journal.filter_bar.KeepFilterBarMiddleware",
    "tradecoach.web.resubmission.ResubmissionMiddleware",
]
ROOT_URLCONF = "tradecoach.urls"
WSGI_APPLICATION = "tradecoach.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "readiness.context_processors.rule_break_words",
            ],
            "builtins": [
                "tradecoach.web.formatting",
                "tradecoach.web.navigation",
                "tradecoach.web.page_parts",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
        },
    }
]

if DATABASE_URL:
    DATABASES: dict[str, dict[str, Any]] = {"default": env.db_url_config(DATABASE_URL)}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "tradecoach.sqlite3"}}
if DATABASES["default"].get("ENGINE") == "django.db.backends.sqlite3":
    DATABASES["default"]["OPTIONS"] = {
        # The sweep copies the log into the database, so a writer only does so if the log passes 128 MB.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=32768; "
            "PRAGMA mmap_size=1073741824; PRAGMA cache_size=-32768"
        ),
        "transaction_mode": "IMMEDIATE",
        "timeout": 120,
    }
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
# It holds rate limits, which must be shared by all processes and outlast Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "tradecoach.web.finders.PlotlyFinder",
]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = env.str("TRADECOACH_FILES", "") or DATA_FOLDER / "files"
STORAGES = global_settings.STORAGES | {"default": {"BACKEND": "tradecoach.web.storage.Storage"}}
FILE_UPLOAD_PERMISSIONS = 0o600

AUTH_USER_MODEL = "users.User"
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "allauth.account.auth_backends.AuthenticationBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_REDIRECT_URL = "dashboard"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if EMAIL_URL else "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[TradeCoach] "
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_ADAPTER = "tradecoach.operations.signup.Adapter"
SIGNUP = _one_of("TRADECOACH_SIGNUP", "open", "invitation", "closed")
ACCOUNT_RATE_LIMITS = {"upload": f"{_whole_number('TRADECOACH_UPLOADS_A_MINUTE', 120)}/m/user"}
MFA_TOTP_ISSUER = "TradeCoach"
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = not EMAIL_URL

vars().update(env.email_url_config(EMAIL_URL or "consolemail://"))
DEFAULT_FROM_EMAIL = env.str(
    "TRADECOACH_FROM_EMAIL", f"TradeCoach <noreply@{urlsplit(PUBLIC_URL).hostname or 'localhost'}>"
)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["tradecoach.users.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "tradecoach.web.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "PAGE_SIZE": 100,
    "UNICODE_JSON": False,  # an error may quote half a surrogate pair, which only an escape can spell
    "NUM_PROXIES": 0,  # the server has already taken the client's address from a trusted proxy
}
_CHECKS_A_MINUTE = _whole_number("TRADECOACH_HEALTH_RATE", 60)
ACCOUNT_RATE_LIMITS["check"] = f"{_CHECKS_A_MINUTE}/m/key"
ACCOUNT_RATE_LIMITS["badge"] = f"{10 * _CHECKS_A_MINUTE}/m/key"  # reading one costs little, and a page may show many
DATA_UPLOAD_MAX_MEMORY_SIZE = 7 * 2**20  # 1 MB of strategy code, however it is escaped
CORS_URLS_REGEX = r"^/(api/v1/(health|schema)/.*|health/badges/\w+\.svg)$"
CORS_ALLOW_ALL_ORIGINS = True
CORS_EXPOSE_HEADERS = ["Retry-After"]
SPECTACULAR_SETTINGS = {
    "TITLE": "TradeCoach API",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "PaymentKindEnum": "tradecoach.propfirms.models.Payment.Kind",
        "KindEnum": "tradecoach.journal.models.AccountKind",
        "ImportStatusEnum": "tradecoach.journal.models.ImportStatus",
        "FindingStatusEnum": "leaks.models.Finding.Status",
    },
}

# Where daily bars come from: alpaca, tiingo or yahoo. None is asked unless one is named. See docs/prices.md.
PRICES_PROVIDER = env.str("TRADECOACH_PRICES", "").strip().lower()
PRICES_KEY = env.str("TRADECOACH_PRICES_KEY", "").strip()
PRICES_SECRET = env.str("TRADECOACH_PRICES_SECRET", "").strip()
PRICES_URL = env.str("TRADECOACH_PRICES_URL", "")
MASSIVE_KEY = env.str("TRADECOACH_MASSIVE_KEY", "").strip()  # futures' bars for everyone, beside that provider's

# Where the ECB's exchange rates are fetched from each day, or `off`. See docs/currencies.md.
RATES_URL = (
    env.str("TRADECOACH_RATES_URL", "").strip() or "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
)
if RATES_URL.lower() == "off":
    RATES_URL = ""
elif not (urlsplit(RATES_URL).scheme in ("http", "https") and urlsplit(RATES_URL).hostname):
    raise ImproperlyConfigured("TRADECOACH_RATES_URL must be an http or https address, or off.")

# Connected brokers: see docs/brokers.md. The keys are newest first, and an address left empty is the broker's own.
CREDENTIAL_KEYS = [key.strip() for key in env.str("TRADECOACH_CREDENTIAL_KEYS", "").split(",") if key.strip()]
if any(len(key) < 32 for key in CREDENTIAL_KEYS):
    raise ImproperlyConfigured("Each of TRADECOACH_CREDENTIAL_KEYS must have at least 32 characters.")
BROKER_URLS = {
    name: env.str(f"TRADECOACH_{name.upper()}_URL", "").strip()
    for name in (
        *("binance", "binance_futures", "ibkr", "kraken", "okx", "projectx", "schwab"),
        *(name + end for name in ("alpaca", "bybit", "oanda", "tastytrade", "tradier") for end in ("", "_paper")),
    )
}
ACCOUNT_RATE_LIMITS["broker"] = "60/m/user"
# An OpenAI-compatible endpoint. None is asked unless one is named. See docs/language-model.md.
MODEL_URL = env.str("TRADECOACH_MODEL_URL", "").strip()
MODEL_NAME = env.str("TRADECOACH_MODEL", "").strip() or "default"
MODEL_KEY = env.str("TRADECOACH_MODEL_KEY", "").strip()
MODEL_TIMEOUT = _whole_number("TRADECOACH_MODEL_TIMEOUT", 120)
if MODEL_URL and not (urlsplit(MODEL_URL).scheme in ("http", "https") and urlsplit(MODEL_URL).hostname):
    raise ImproperlyConfigured("TRADECOACH_MODEL_URL must be an address such as http://127.0.0.1:8080/v1")

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 2, "socket_timeout": 10, "max_retries": 0} if REDIS_URL else {"polling_interval": 0.05}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep resends
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if REDIS_URL else 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "tradecoach.sweep", "schedule": 5, "options": {"queue": "sweep", "expires": 10}}
}

_LOGS = _one_of("TRADECOACH_LOGS", "plain", "json")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"()": "tradecoach.operations.logs.Plain"},
        "json": {"()": "tradecoach.operations.logs.Json"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _LOGS}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "tradecoach": {"level": "INFO" if _LOGS == "json" else "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
