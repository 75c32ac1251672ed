"""Answering a form that is sent twice with the answer to the first."""

import copy
import hashlib
import threading
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from arena.server.guards import is_too_large

_SECONDS = 10
_LOCKS = 64


class _Answer(NamedTuple):
    form: str
    response: HttpResponse
    time: float


class DoubleClicks:
    """Middleware that keeps each browser's last successful form for a few seconds.

    A form's CSRF token differs on each page that is served, so only the same page's form matches.
    It comes first, so that it keeps the cookies too: a browser drops the first of two answers.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response
        # The key is the browser's CSRF cookie.
        self._answers: dict[str, _Answer] = {}
        self._locks = [threading.Lock() for _ in range(_LOCKS)]

    def __call__(self, request: HttpRequest) -> HttpResponse:
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME)
        is_form = request.method == "POST" and not request.path.startswith("/api/")
        if not (browser and is_form) or is_too_large(request):
            return self._get_response(request)
        form = _fingerprint(request)
        with self._locks[hash(browser) % _LOCKS]:
            self._forget_old_answers()
            if (last := self._answers.pop(browser, None)) and last.form == form:
                self._answers[browser] = last
                return _copy(last.response)
            response = self._get_response(request)
            if response.status_code < 400:
                renewed = response.cookies.get(settings.CSRF_COOKIE_NAME)  # by signing in
                answer = _Answer(form, _copy(response), monotonic())
                self._answers |= {browser: answer, renewed.value if renewed else browser: answer}
            return response

    def _forget_old_answers(self) -> None:
        for browser, answer in list(self._answers.items()):
            if monotonic() - answer.time > _SECONDS:
                self._answers.pop(browser, None)


def _fingerprint(request: HttpRequest) -> str:
    digest = hashlib.sha256(ascii([request.get_full_path(), list(request.POST.lists())]).encode())
    if file := request.FILES.get("file"):
        digest.update(ascii(file.name).encode())
        for chunk in file.chunks():
            digest.update(chunk)
    return digest.hexdigest()


def _copy(response: HttpResponse) -> HttpResponse:
    # Django closes each response that it has sent, and with it that request's files.
    again = HttpResponse(response.content, status=response.status_code, headers=response.headers)
    again.cookies = copy.deepcopy(response.cookies)
    return again
