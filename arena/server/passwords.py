"""How passwords are hashed."""

from django.contrib.auth.hashers import Argon2PasswordHasher


class Hasher(Argon2PasswordHasher):
    """Argon2id with OWASP's settings. Django's own take 100 MB for each sign-in under way."""

    memory_cost, time_cost, parallelism = 19 * 1024, 2, 1
