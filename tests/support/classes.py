"""Course sites' downloads, made up."""

import io
import zipfile

from tests.support.workspace import bot_source

QUICK = {"variants": [{"name": "short", "target": 1}], "workers": 1}


def nth_card(number, top=""):
    """A bot that differs in code and play from those of other numbers."""
    return bot_source(f"return view.legal[{number} % len(view.legal)]", top)


GREEDY = bot_source("""
    cards = sorted(view.legal, key=lambda card: (card.suit == view.trump, card.rank))
    winning = [card for card in cards if view.led and beats(card, view.led, view.trump)]
    return (winning or cards)[0] if view.led else cards[-1]
""")


def weak(number, top=""):
    """A bot that is clearly worse than random, so that its marks take few games."""
    play = """
        losing = [card for card in view.legal if view.led and not beats(card, view.led, view.trump)]
        by_rank = sorted(losing or view.legal, key=lambda card: card.rank)
        return by_rank[-1 if view.led else 0]
    """
    return bot_source(play, f"{top}\nNUMBER = {number}")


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
