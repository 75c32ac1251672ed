"""A real `arena serve` on a loopback port, and the people who visit it."""

import html
import itertools
import json
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from urllib.parse import parse_qs, urlsplit

import psutil
import requests
import yaml

from tests.support.workspace import ROOT, SHORT, alive, bot_source, wait_for

PASSWORD = "a long enough password"
QUICK = {"bots": ["greedy", "random"], "variants": SHORT, "workers": 1}

_numbers = itertools.count()


def new_code(*parts, **named):
    """Return the code of a bot that differs from every other."""
    return f"{bot_source(*parts, **named)}\n# {next(_numbers)}\n"


def run_sql(home, script):
    with closing(sqlite3.connect(home / "server/database.sqlite")) as database:
        database.executescript(script)


def text_of(response):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", response.text)).split())


class Visitor:
    """One browser, and perhaps a token."""

    def __init__(self, site, name="", token=""):
        self.site, self.name, self.token, self.session = site, name, token, requests.Session()
        self.session.trust_env = False

    def ask(self, method, path, status=200, **options):
        """Send a request, and require `status` unless it is None. Only the API gets the token."""
        headers = options.pop("headers", {})
        if self.token and path.startswith("/api/"):
            headers["Authorization"] = f"Bearer {self.token}"
        response = self.session.request(
            method,
            self.site.url + path,
            headers=headers,
            allow_redirects=False,
            timeout=60,
            **options,
        )
        assert status in (None, response.status_code), (response.status_code, text_of(response))
        return response

    def get(self, path, status=200, **fields):
        return self.ask("GET", path, status, params=fields)

    def api(self, path, **fields):
        return self.get(f"/api/v1{path}", **fields).json()

    def post(self, path, status=303, files=None, **fields):
        """Send a form, as from a page that has just been loaded."""
        fields.setdefault("csrfmiddlewaretoken", self.form_token())
        return self.ask("POST", path, status, data=fields, files=files)

    def form_token(self):
        return re.search(r'csrfmiddlewaretoken" value="(\w+)"', self.get("/sign-in").text)[1]

    def read(self, path):
        return text_of(self.get(path))

    def sign_in(self, password=PASSWORD, status=303):
        self.post("/sign-in", status, name=self.name, password=password)
        return self

    def send(self, content=None, name="bot.py", status=202):
        files = {"file": (name, new_code() if content is None else content)}
        return self.ask("POST", "/api/v1/submissions", status, files=files).json()

    def result(self, sent):
        def ended():
            answer = self.api(f"/submissions/{sent['id']}")
            return answer["status"] not in ("queued", "checking") and answer

        return wait_for(ended, 120, every=0.15)

    def upload(self, content=None, name="bot.py", status="entered"):
        result = self.result(self.send(content, name))
        assert result["status"] == status, result
        return result

    def send_code(self, path, code, status=200, **fields):
        return self.post(path, status, {"file": ("bot.py", code)}, **fields).json()

    def save_draft(self, code, key=None, edits=1, status=200):
        """Save the editor's text, and return its draft's key."""
        key = key or f"{next(_numbers):032x}"
        self.send_code("/data/drafts", code, status, key=key, edits=edits)
        return key

    def try_code(self, code, opponent="greedy"):
        """Try code as the editor does, and return the result."""
        number = self.send_code("/data/tries", code, opponent=opponent)["id"]

        def ended():
            answer = self.get(f"/data/tries/{number}").json()
            return answer["status"] not in ("queued", "running") and answer

        return wait_for(ended, 120, every=0.15)

    def sit_down(self, opponent, status=303, **fields):
        self.table_token = self.form_token()
        return self.post("/play", status, opponent=opponent, **fields)

    def table(self, every=0.02):
        """Return the person's game, once the bot has moved."""

        def due():
            return (shown := self.get("/data/play").json())["due"] != "wait" and shown

        return wait_for(due, every=every)

    def move(self, shown, move=None, status=200):
        fields = {"turn": f"{shown['id']}-{shown['turn']}", "move": move or shown["moves"][0]}
        fields["csrfmiddlewaretoken"] = self.table_token
        return self.ask("POST", "/data/play", status, data=fields).json()

    def play_on(self):
        """Make the first legal move until the game is over, and return all that was shown."""
        shown = [self.table()]
        while shown[-1]["due"] != "over":
            shown.append(self.table() if shown[-1]["due"] == "wait" else self.move(shown[-1]))
        return shown

    def finished(self, response):
        """Wait for the job that `response` leads to, and return its address."""
        path = response.headers["Location"]
        wait_for(lambda: 'data-live="quick"' not in self.get(path).text, 120, 0.2, slowing=True)
        return path


class Site:
    def __init__(self, workspace, *words, contest=None, **settings):
        self.workspace, self.home, self.words = workspace, workspace.base / "home", words
        self.url, self.stranger = None, Visitor(self)
        self.configure(contest, **settings)
        self.start()

    def configure(self, contest=None, **settings):
        config = QUICK | {"contest": {"games_per_bot": 4} | (contest or {})} | settings
        self.workspace.write("contest.yaml", yaml.safe_dump(config))

    def start(self):
        """Start the server, on the same port as before if it has run already."""
        port, said = urlsplit(self.url).port if self.url else 0, self.workspace.base / "said"
        with said.open("w") as out:
            self.process = self.workspace.start(
                "serve", "contest.yaml", "--port", port, *self.words, stdout=out
            )
        wait_for(lambda: "Ctrl-C" in said.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.said = said.read_text()
        _, self.invitation, self.organiser_link = re.findall(r"https?://\S+", self.said)
        self.invite = parse_qs(urlsplit(self.invitation).query).get("invite", [""])[0]
        (listening,) = [one for one in self.process.net_connections() if one.status == "LISTEN"]
        self.listening, self.url = listening.laddr, f"http://127.0.0.1:{listening.laddr.port}"
        self._organiser = None

    @property
    def log(self):
        return self.process.errors.read_text()

    @property
    def organiser(self):
        if not self._organiser:
            self._organiser = Visitor(self, "organiser")
            self._organiser.get(urlsplit(self.organiser_link).path, 303)
        return self._organiser

    def join(self, name=None):
        name = name or f"entrant {next(_numbers)}"
        return Visitor(self, name, self.try_to_join(name, status=201)["token"]).sign_in()

    def try_to_join(self, name, password=PASSWORD, invite=None, status=None):
        body = {"name": name, "password": password, "invite": invite or self.invite}
        return self.stranger.ask("POST", "/api/v1/join", status, json=body).json()

    def change_participant(self, participant, action, status=303):
        address = self.page_of(participant.name).removesuffix("/page")
        return self.organiser.post(address, status, action=action)

    def page_of(self, name):
        """Return the address of the organiser's page for a participant."""
        return re.search(
            f'href="([^"]+/page)"><bdi>{name}<', self.organiser.get("/organiser").text
        )[1]

    def reset_link(self, participant):
        page = self.organiser.get(self.change_participant(participant, "reset").headers["Location"])
        return re.search(r'/reset/[^"]+', page.text)[0]

    def move_final(self, action, **then):
        self.organiser.post("/organiser/final", action=action)
        self.wait_until(**then)

    def file(self, kind, run="ladder"):
        """Have one of the organiser's files made, and return its address."""
        return self.organiser.finished(self.organiser.post("/organiser/files", kind=kind, run=run))

    def wait_until(self, seconds=120, **wanted):
        def reached():
            return wanted.items() <= self.stranger.api("/status").items()

        try:
            wait_for(reached, seconds, every=0.15, slowing=True)
        except AssertionError as error:
            error.add_note(f"{self.stranger.api('/status')}\n{self.log[-3000:]}")
            raise

    def settle(self):
        """Wait until no game is due, and return the leaderboard's rows by name."""
        self.wait_until(settled=True)
        return {row["name"]: row for row in self.stranger.api("/leaderboard")["standings"]}

    def games(self, run="ladder"):
        return self.workspace.games(self.home / run)

    def journal(self, kind):
        lines = (self.home / "ladder/journal.jsonl").read_bytes().splitlines()
        return [entry for entry in map(json.loads, lines) if entry["type"] == kind]

    def stop(self, how="terminate"):
        """Signal only the first process, and require that all the others end with it."""
        family = self.process.children(recursive=True)
        with suppress(psutil.NoSuchProcess):
            getattr(self.process, how)()
        self.process.wait(30)
        wait_for(lambda: not alive(family), 30)
        assert "Traceback" not in self.log, self.log


def after_the_check(play):
    """Return a bot that runs `play` on the ladder, and not while it is checked."""
    return new_code(f"if 'staging' not in __file__:\n    {play}")


def restore(workspace, name):
    """Make a stored sample the workspace's home, and return where the sample is."""
    sample = ROOT / "tests/samples" / name
    home = shutil.copytree(sample, workspace.base / "home")
    run_sql(home, (home / "server/database.sql").read_text())
    return sample
