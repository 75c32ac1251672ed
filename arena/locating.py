"""Finds a module without importing it."""

import importlib.util
from pathlib import Path


def locate(module: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    places = [*(spec.submodule_search_locations or ()), spec.origin]
    return next((Path(place) for place in places if place and Path(place).exists()), None)
