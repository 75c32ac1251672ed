"""Refusing an argument of the wrong kind by name, before it fails somewhere deeper."""

import functools
import inspect
from collections.abc import Callable
from numbers import Integral
from types import UnionType
from typing import ParamSpec, TypeVar, Union, get_args, get_origin

from arena.errors import UsageError
from arena.text import shorten

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def checks_arguments(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Holds each argument to the outermost types of its annotation."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        for name, given in signature.bind(*args, **kwargs).arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_KEYWORD:
                continue
            for value in given if parameter.kind is parameter.VAR_POSITIONAL else [given]:
                if not _fits(value, parameter.annotation):
                    raise UsageError(
                        f"{function.__name__} cannot take {shorten(repr(value), 60)} as `{name}`. "
                        f"See help(arena.{function.__name__})."
                    )
        return function(*args, **kwargs)

    return checked


def _fits(value: object, annotation: object) -> bool:
    kind = get_origin(annotation) or annotation
    if kind in (Union, UnionType):
        return any(_fits(value, one) for one in get_args(annotation))
    if kind is bool:
        return value is None or value in (False, True) or isinstance(value, Integral)
    # Numbers and keywords are judged where they are read.
    return kind is int or not isinstance(kind, type) or isinstance(value, kind)
