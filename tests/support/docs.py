"""The examples in the docs."""

import re
import subprocess

from tests.support.workspace import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language=r"\w+"):
    """Return each fenced block's language and text."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```({language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def file_of(block):
    """Return the file that a block names in an opening comment, such as `# my_bot.py`."""
    named = re.match(r"# ([\w/.-]+\.(py|yaml|toml))\n", block)
    return named and named[1]


def example(page, file):
    (text,) = (text for _, text in blocks(page) if file_of(text) == file)
    return text


def follow(page, arena):
    """Save a guide's files and run its `sh` blocks, in order. Return what they printed."""
    printed = ""
    for language, text in blocks(page):
        if language == "sh":
            printed += subprocess.check_output(
                ["sh", "-ec", text], cwd=arena.folder, env=arena.env, text=True
            )
        elif file := file_of(text):
            arena.write(file, text)
    return printed
