"""Building Python packages under `strict`."""

import socket
import sys

import pytest

from tests.support.packages import pyproject, stored, under, with_backend
from tests.support.workspace import ROOT, bot_source, needs

pytestmark = pytest.mark.slow

QUICK = "--variant", "{target: 1}"
EXTENSION = """
#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }
"""
BACKENDS = {
    "setuptools": (
        "setuptools.build_meta",
        "setup.py",
        "from setuptools import Extension, setup\n"
        "setup(py_modules=['bot'], ext_modules=[Extension('fast', ['fast.c'])])",
    ),
    "meson-python": (
        "mesonpy",
        "meson.build",
        "project('ace', 'c')\npy = import('python').find_installation(pure: false)\n"
        "py.extension_module('fast', 'fast.c', install: true)\npy.install_sources('bot.py')",
    ),
    "scikit-build-core": (
        "scikit_build_core.build",
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.18)\nproject(ace C)\n"
        "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)\n"
        "Python_add_library(fast MODULE fast.c WITH_SOABI)\n"
        "install(TARGETS fast DESTINATION .)\ninstall(FILES bot.py DESTINATION .)",
    ),
}


def write_extension(arena, tool):
    backend, file, content = BACKENDS[tool]
    build = f'[build-system]\nrequires = ["{tool}"]\nbuild-backend = "{backend}"\n'
    files = {"pyproject.toml": pyproject("ace", build=build), "fast.c": EXTENSION, file: content}
    arena.write_all(under("ace", files | {"bot.py": bot_source(top="import fast")}))


@needs("cc")
@pytest.mark.parametrize("tool", BACKENDS)
@pytest.mark.index
def test_a_c_extension(arena, tool):
    write_extension(arena, tool)
    assert "ace@1" in arena("submit", "ace", *QUICK).stdout


@needs("cc")
@pytest.mark.index
def test_setuptools_on_landlocks_first_version(arena):
    arena.command = [sys.executable, str(ROOT / "tests/support/first_landlock.py")]
    mover = arena.bot("mover", top="os.mkdir('a'); open('b', 'w'); os.rename('b', 'a/b')")
    assert "cross-device" in arena("check", mover, status=1).stdout, "the pretence holds"
    write_extension(arena, "setuptools")
    assert "ace@1" in arena("submit", "ace", *QUICK).stdout


@pytest.mark.parametrize("attempt", ["read", "write", "connect"])
def test_the_build_is_confined(arena, attempt):
    secret = arena.write("secret", "")
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = {
            "read": f"open('{secret}')",
            "write": f"open('{secret}.new', 'w')",
            "connect": f"socket.create_connection({server.getsockname()})",
        }[attempt]
        assert "PermissionError" in arena("submit", with_backend(arena, code), status=1).stderr
        assert stored(arena) == {}
        arena("submit", "ace", "--sandbox", "process")


def test_a_build_that_starts_too_many_processes_is_ended(arena):
    code = "[os.fork() or time.sleep(999) for _ in range(80)]; time.sleep(999)"
    assert "over 64 processes" in arena("submit", with_backend(arena, code), status=1).stderr
