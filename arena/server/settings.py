"""Django's settings, and bringing the database up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.db import DatabaseError, connection

from arena.errors import ArenaError
from arena.server.home import Home
from arena.server.setup import Setup

LINK_DAYS = 3
MIN_PASSWORD_LENGTH = 8
_LOCK_SECONDS = 10
"""How long a write waits for the database. Each request that waits holds one of a few threads."""


def configure(setup: Setup) -> None:
    public = urlsplit(setup.public_url)
    is_secure = public.scheme == "https"
    # A page elsewhere could otherwise reach a local server under a name of its own.
    local_hosts = [".localhost", "127.0.0.1", "[::1]", *filter(None, [public.hostname])]
    validators = "django.contrib.auth.password_validation"
    settings.configure(
        ARENA=setup,
        SECRET_KEY=setup.home.secret_key(),
        ALLOWED_HOSTS=[*local_hosts, setup.host] if setup.is_local else ["*"],
        ROOT_URLCONF="arena.server.urls",
        APPEND_SLASH=False,
        INSTALLED_APPS=[
            *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")),
            "arena.server",
        ],
        # Groups and permissions are not used, so they get no tables.
        MIGRATION_MODULES={"auth": None, "contenttypes": None},
        MIDDLEWARE=[
            "arena.server.double_clicks.DoubleClicks",
            "django.middleware.security.SecurityMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
            "arena.server.guards.Guard",
        ],
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": setup.home.database,
                "CONN_MAX_AGE": None,
                "OPTIONS": {
                    "transaction_mode": "IMMEDIATE",
                    "timeout": _LOCK_SECONDS,
                    "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;",
                },
            }
        },
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        AUTH_USER_MODEL="server.Account",
        PASSWORD_HASHERS=["arena.server.passwords.Hasher"],
        AUTH_PASSWORD_VALIDATORS=[
            {
                "NAME": f"{validators}.MinimumLengthValidator",
                "OPTIONS": {"min_length": MIN_PASSWORD_LENGTH},
            },
            {"NAME": f"{validators}.CommonPasswordValidator"},
        ],
        PASSWORD_RESET_TIMEOUT=LINK_DAYS * 86400,
        SESSION_COOKIE_NAME=setup.home.cookie_name("session"),
        CSRF_COOKIE_NAME=setup.home.cookie_name("csrf"),
        SESSION_COOKIE_SECURE=is_secure,
        CSRF_COOKIE_SECURE=is_secure,
        CSRF_COOKIE_HTTPONLY=True,
        CSRF_TRUSTED_ORIGINS=list(filter(None, [setup.public_url])),
        CSRF_FAILURE_VIEW="arena.server.guards.stale_form",
        MESSAGE_STORAGE="arena.server.responses.NewsCookie",
        DATA_UPLOAD_MAX_NUMBER_FILES=1,
        LOGGING_CONFIG=None,
        USE_I18N=False,
        TIME_ZONE=None,  # otherwise Django changes the process's own
    )
    django.setup()


def migrate(setup: Setup) -> None:
    from django.db.migrations.executor import MigrationExecutor

    from arena.server.models import ContestStatus

    executor = MigrationExecutor(connection)
    loader = executor.loader
    if any(key[0] == "server" for key in loader.applied_migrations.keys() - loader.graph.nodes):
        raise ArenaError(
            f"{setup.home.database} was written by a newer server. Upgrade padan-arena."
        )
    executor.migrate(loader.graph.leaf_nodes())
    ContestStatus.objects.get_or_create(pk=1)


@contextmanager
def explaining_database_errors(home: Home) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.Error) as error:
        raise ArenaError(
            f"Cannot use {home.database}: {error}. Check the free space, its permissions, and that "
            "no other program holds it. If it is damaged, restore a backup; or move it away and "
            "run `arena serve --recover`."
        ) from None
