"""Passes pip's settings to uv, which does not read them. A school's mirror is often only there."""

import configparser
import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import platformdirs

from arena.sandbox.system import PIP_CONFIG
from arena.text import decode

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
_VARIABLES = {
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"),
}


def uv_options() -> list[str]:
    """Return the settings for uv's command line, which every user of the machine can read."""
    settings = _index_settings()
    options = ["--no-config"]  # it would obey a uv.toml or pyproject.toml in any parent folder
    options += [f"--allow-insecure-host={one}" for one in settings.get("trusted-host", "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    return options


def uv_environment(scratch: Path) -> dict[str, str]:
    """Return the environment for uv. The indexes are there, since their URLs may hold passwords.

    uv takes one file of certificates, so all that pip is told of are joined in `scratch`.
    """
    environment, indexes = dict(os.environ), _index_settings()
    for option, separator in (("index-url", " "), ("extra-index-url", " "), ("find-links", ",")):
        places = filter(_may_exist, map(os.path.expanduser, indexes.get(option, "").split()))
        urls = [one if "://" in one else Path(one).absolute().as_uri() for one in places]
        if urls:
            name = f"UV_{option.upper().replace('-', '_')}"
            environment[name] = separator.join(url.replace(",", "%2C") for url in urls)
    if indexes.get("extra-index-url"):
        # pip takes the best version from any index; uv would stop at the first with the name.
        environment.setdefault("UV_INDEX_STRATEGY", "unsafe-best-match")
    settings = _pip_settings()
    named = settings.get("cert"), *map(os.environ.get, _BUNDLE_VARIABLES)
    if bundles := set(filter(os.path.isfile, map(os.path.expanduser, filter(None, named)))):
        environment["SSL_CERT_FILE"] = str(joined := scratch.absolute() / "certificates.pem")
        joined.write_bytes(b"\n".join(Path(bundle).read_bytes() for bundle in bundles))
    for option, names in _VARIABLES.items():
        if value := settings.get(option):
            path = os.path.abspath(os.path.expanduser(value))
            environment |= dict.fromkeys(names, value if option == "proxy" else path)
    return environment


def each_index_alone(environment: dict[str, str]) -> list[dict[str, str]]:
    """Split an environment in which uv merges several indexes into one for each index."""
    if environment.get("UV_INDEX_STRATEGY", "first-index") == "first-index":
        return []
    urls = [environment.get(name, "") for name in ("UV_INDEX_URL", "UV_EXTRA_INDEX_URL")]
    rest = {name: value for name, value in environment.items() if name != "UV_EXTRA_INDEX_URL"}
    rest["UV_INDEX_STRATEGY"] = "first-index"
    return [rest | {"UV_INDEX_URL": url} for url in " ".join(urls).split()]


def _index_settings() -> dict[str, str]:
    # An index that is named for uv itself wins over pip's files.
    is_named = any(name.startswith(("UV_INDEX", "UV_DEFAULT_INDEX")) for name in os.environ)
    return _from_environment() if is_named else _pip_settings()


def _pip_settings() -> dict[str, str]:
    """Read them as `pip install` does: each section over all files, and then the environment."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for file in _config_files():
        config = configparser.RawConfigParser(strict=False)
        with suppress(OSError, configparser.Error, UnicodeError):
            config.read_file(decode(Path(file).read_bytes()).splitlines())
            for name in sections.keys() & set(config.sections()):
                sections[name] |= {_option(key): value for key, value in config[name].items()}
    ordered = [*sections.values(), _from_environment()]
    return {key: value for settings in ordered for key, value in settings.items() if value}


def _config_files() -> list[str]:
    """List pip's config files. Later ones win."""
    if (chosen := os.environ.get("PIP_CONFIG_FILE", "")) == os.devnull:
        return []
    folders = [
        *platformdirs.site_config_dir("pip", False, multipath=True).split(os.pathsep),
        "/etc",
    ]
    if not os.path.exists(chosen):
        folders += map(os.path.expanduser, ("~/.pip", "~/.config/pip"))
        folders.append(platformdirs.user_config_dir("pip", False, roaming=True))
    return [*(f"{folder}/{PIP_CONFIG}" for folder in (*folders, sys.prefix)), chosen]


def _from_environment() -> dict[str, str]:
    return {_option(key[4:]): value for key, value in os.environ.items() if key.startswith("PIP_")}


def _option(key: str) -> str:
    return key.lower().replace("_", "-").removeprefix("--")


def _may_exist(location: str) -> bool:
    # pip passes over a folder that is missing, where uv would stop.
    if location.startswith("file:"):
        return os.path.exists(url2pathname(urlsplit(location).path))
    return "://" in location or os.path.exists(location)
