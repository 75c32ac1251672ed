"""Course sites' downloads, made up."""

import io
import zipfile

from tests.support.workspace import bot_source

QUICK = {"variants": [{"name": "short", "target": 1}], "workers": 1}


def nth_card(number, top=""):
    """A bot that differs in code and play from those of other numbers."""
    return bot_source(f"return view.legal[{number} % len(view.legal)]", top)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def moodle(students, first_id=9000):
    """`students` maps a name and a number to that student's files."""
    return {
        f"{name}_{first_id + number}_assignsubmission_file_/{file}": content
        for (name, number), files in students.items()
        for file, content in files.items()
    }


def canvas(students, late=()):
    def start(name, number):
        return f"{''.join(name.lower().split()[::-1])}{'_LATE' * (number in late)}_{number}"

    return {
        f"{start(name, number)}_{number}{at}_{file}": content
        for (name, number), files in students.items()
        for at, (file, content) in enumerate(files.items())
    }
