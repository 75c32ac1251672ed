"""A person's game against a bot, in a browser and on the wire."""

import json
import re
import threading

import psutil
import pytest

from arena import Card, Context, Rules, Suit, Variant, beats
from arena.api.submissions import lone_bot
from arena.log.config import BotSpec
from arena.players.factory import lone_player
from arena.server.play import table as tables
from tests.support.browser import NO_PAUSES, SCREENS, assert_legible, labels, own_turn, spoken
from tests.support.server import Site, Visitor, after_the_check, new_code
from tests.support.workspace import Workspace, alive, wait_for

pytestmark = pytest.mark.slow

CARD = re.compile(r"\b[3-9TJQKA][CDHS]\b")
ODD = {"target": 11, "pile_lead": "alternate", "finish": "trick", "tricks_per_pile": 2}
OTHER = {"target": 3, "pile_lead": "non_dealer", "tie": "draw", "tricks_per_pile": 6}
VARIANTS = ["classic", "two-trumps", {"name": "odd", **ODD}, {"name": "<i>other", **OTHER}]


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("club"))
    talker = workspace.bot("talker", "print('HOUSE SECRET', *view.hand)")
    try:
        yield (site := Site(workspace, bots=[talker], variants=VARIANTS))
        site.stop()
    finally:
        workspace.end_processes()


class Audit:
    """Follows a game by what the person does, and holds each answer to what they may know."""

    def __init__(self, rules):
        self.rules, self.piles, self.played, self.picks = rules, {}, {}, {}
        self.answers = 0

    def note(self, shown, move):
        number = shown["deals"][-1]["number"]
        if shown["due"] == "look":
            self.piles[number] = shown["deals"][-1]["piles"][0]
        else:
            own = self.picks if shown["due"] == "pile" else self.played
            own.setdefault(number, []).append(move)

    def check(self, shown, is_replay=False):
        self.answers += 1
        assert not CARD.search(json.dumps(shown | {"deals": [], "moves": []}))
        for deal in shown["deals"]:
            number, steps = deal["number"], deal["steps"]
            own, picks = self.played.get(number, []), self.picks.get(number, [])
            theirs = [step["card"] for step in steps if step["seat"] and "card" in step]
            assert len(theirs) <= len(own) + 1
            allowed = {*own, *theirs}
            if number not in self.piles:
                assert [step["trump"] for step in steps] == [None]
                if shown["due"] == "look":
                    allowed = set(CARD.findall(json.dumps(deal["piles"][0])))
                    assert len(allowed) == 24
            elif is_replay:
                allowed.update(*self.piles[number])
            elif len(theirs) + len(own) < 2 * self.rules.tricks_per_pile * len(picks):
                allowed.update(self.piles[number][int(picks[-1])])
            assert set(CARD.findall(json.dumps(deal))) <= allowed
            if len(own) < 2 * self.rules.tricks_per_pile:
                assert len({step["trump"] for step in steps} | {*deal.get("trumps", ())}) == 1
        if not is_replay:
            assert set(CARD.findall(str(shown["moves"]))) <= allowed


def check_the_table(page, shown):
    """Hold the page to the rules: the trump, the score, the legal cards and the last trick."""
    steps = shown["deals"][-1]["steps"]
    seen = page.evaluate("""() => ({
      trump: document.querySelector("#trump .card").ariaLabel,
      score: ["near", "far"].map((id) => +document.querySelector(`#${id} .score`).textContent),
      legal: [...document.querySelectorAll("[aria-disabled=false] .card")].map((c) => c.ariaLabel),
      why: document.getElementById("why").textContent,
    })""")
    assert seen["trump"] == f"2 of {Suit(steps[-1]['trump']).name.lower()}"
    assert seen["score"] == steps[-1]["score"]
    assert seen["legal"] == (spoken(" ".join(shown["moves"])) if shown["due"] == "card" else [])
    for at in [at for at, step in enumerate(steps) if step.get("taker", -1) >= 0][-1:]:
        led, card, trump = Card(steps[at - 1]["card"]), Card(steps[at]["card"]), steps[at]["trump"]
        wins = beats(card, led, Suit(trump))
        assert seen["why"].startswith("talker" if steps[at]["seat"] == wins else "You")
        reason = "higher" if card.suit == led.suit else "was a trump" if wins else "so"
        assert f" {reason}" in seen["why"]


@pytest.mark.parametrize(
    ("variant", "rules", "screen", "how"),
    [
        ("classic", Rules(), "desktop", "keys"),
        ("two-trumps", Rules(trump_change=True), "desktop", "digits"),
        ("odd", Rules(**ODD), "desktop", "mouse"),
        ("<i>other", Rules(**OTHER), "phone", "touch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_whole_game_shows_no_hidden_card(club, browser, variant, rules, screen, how):
    context = browser.new_context(viewport=SCREENS[screen], has_touch=how == "touch")
    context.add_init_script(NO_PAUSES)
    page, audit, answers, errors = context.new_page(), Audit(rules), [], []
    page.on("response", lambda answer: answers.append(answer))
    page.on("pageerror", lambda error: errors.append(error))

    def read_traffic():
        """Audit all that has come, and return the game as it was last sent."""
        shown = None
        while answers:
            answer = answers.pop(0)
            assert answer.url.startswith(club.url)
            if answer.status == 303 or "/static/" in answer.url:
                continue
            text = re.sub(r'(token="|token" value=")\w+', "", answer.text())
            assert not re.search(r"HOUSE SECRET|\d{20}", text)
            if answer.url.endswith("/data/play"):
                audit.check(shown := json.loads(text))
            elif answer.url.endswith("/replay"):
                audit.check(json.loads(re.search(r'json">(.*?)</script>', text)[1]), True)
            else:
                assert not CARD.search(text)
        return shown

    page.goto(f"{club.url}/play")
    read_traffic()
    assert_legible(page)
    page.select_option("[name=variant]", variant)
    page.click("text=Play a whole game")
    turns = 0
    while own_turn(page):
        shown, turns = read_traffic(), turns + 1
        if turns in (1, 2, 5):
            before = labels(page, ".felt")
            page.reload()
            own_turn(page)
            assert (read_traffic(), labels(page, ".felt")) == (shown, before)
            assert_legible(page)
        if shown["due"] != "look":
            check_the_table(page, shown)
        audit.note(shown, shown["moves"][-1])
        last = "#near button:not([aria-disabled=true]) >> nth=-1"
        if how == "keys":
            page.keyboard.press("ArrowLeft")
            page.keyboard.press("Enter")
        elif how == "digits":
            page.keyboard.press(page.get_attribute(last, "data-key") or "Space")
        else:
            (page.tap if how == "touch" else page.click)(last)
        page.wait_for_function(
            f"() => play.shown.turn > {shown['turn']} && !play.isAsking", polling=10
        )
    score = (shown := read_traffic())["deals"][-1]["steps"][-1]["score"]
    assert max(score) >= rules.target
    assert sum(score) == sum(map(len, audit.played.values()))
    result = {0: "You win", 1: "talker wins", None: "Drawn"}[shown["winner"]]
    assert page.inner_text("#prompt") == f"{result}, {max(score)}–{min(score)}."
    page.click("text=Watch the replay")
    page.wait_for_selector("#near .card")
    page.keyboard.press("End")
    assert page.inner_text("#near .score") == str(score[0])
    assert_legible(page)
    read_traffic()
    assert audit.answers > turns
    assert errors == []
    context.close()


def test_a_move_is_made_once_and_only_if_it_is_legal(club):
    person = Visitor(club)
    person.sit_down("talker", length="short")
    look = person.table()
    person.move(look, "0", 400)
    person.get("/play/replay", 404)
    Visitor(club).get("/data/play", 404)
    person.move(look)
    pile = person.table()
    assert not CARD.search(json.dumps(person.move(look, "again")))  # there is no second look
    person.move(pile, "4", 400)
    person.move(pile, "2")
    card = person.table()
    assert person.move(pile, "3") == card
    unheld = next(one for one in look["deals"][-1]["piles"][0][0])
    person.move(card, unheld, 400)
    person.post("/play/leave")
    assert wait_for(lambda: person.table().get("ending")) == "You left it."
    assert "You left it." in person.read("/play")


def test_only_its_owner_sees_what_a_bot_said(site):
    owner, rival = site.join(), site.join()
    owner.upload(after_the_check("print('MY WORDS'); assert len(view.tricks) < 2, 'MY ERROR'"))
    site.settle()
    games = site.stranger.api("/status")["games"]
    assert owner.name not in site.stranger.read("/play")
    site.stranger.sit_down(owner.name, 404)
    for person in (rival, owner):
        person.sit_down(owner.name)
        shown = person.play_on()
        assert (shown[-1]["winner"], shown[-1]["fault"]["kind"]) == (0, "crash")
        assert "MY " not in json.dumps(shown)
        replay = person.get("/play/replay").text
        assert ("MY WORDS" in replay, "MY ERROR" in replay) == (person is owner,) * 2
    assert site.stranger.api("/status")["games"] == games
    game = site.stranger.api("/games", bot=owner.name)["games"][0]
    for reader in (site.stranger, rival, owner, site.organiser):
        prints = reader.get(f"/data/replays/{game['id']}").json()["prints"]
        own = list(prints[game["players"].index(owner.name)].values())
        assert own == ["MY WORDS\n"] * 3 * (reader in (owner, site.organiser))
    rival.sit_down(owner.name)
    look = rival.table()
    site.change_participant(owner, "disable-bot")
    rival.move(look)
    assert wait_for(lambda: rival.table().get("ending")) == "That bot has left the contest."


def test_tables_and_time_are_limited(arena):
    site = Site(arena, contest={"tables": 2, "play_seconds": 3})
    ann, bob, first, second = site.join(), site.join(), Visitor(site), Visitor(site)
    ann.upload(new_code())
    site.settle()
    first.sit_down("greedy")
    assert "No table is free" in second.sit_down("greedy", 503).text
    ann.sit_down("random")
    bob.sit_down("random", 503)
    ann.table(), first.table()
    (background, sandbox) = sorted(site.process.children(), key=psutil.Process.create_time)
    bots = sandbox.children()
    assert [(bot.status(), bot.nice()) for bot in bots] == [("stopped", background.nice())] * 2
    for _ in range(2):
        first.sit_down("greedy")
        first.table()
        wait_for(lambda: len(sandbox.children()) == 2)
    ann.post("/play/leave")
    wait_for(lambda: len(sandbox.children()) == 1)
    assert "You have played a great deal" in first.sit_down("greedy", 429).text
    assert first.table()["due"] == "look"
    bob.sit_down("random")
    site.organiser.post("/organiser/play", action="pause")
    ann.sit_down("random", 409)
    for person in (first, bob):
        person.post("/play/leave")
    wait_for(lambda: not alive([sandbox, *bots]))
    site.stop()
    site.start()
    assert "ends when the server is restarted" in bob.read("/play")
    site.stop()


def seated(arena, name, **named):
    """Return a table in this process, and a started thread that plays its game."""

    def play():
        with (
            lone_bot(path, "strict", {}, Context()) as lone,
            lone_player(lone.level, lone.entrant, lone.limits) as bot,
        ):
            table.play(bot)
        table.show_ending()

    path, table = arena.bot(name, **named), tables.Table(BotSpec(name), Variant("v", Rules()), None)
    (thread := threading.Thread(target=play, daemon=True)).start()
    return table, thread


def test_an_idle_game_ends(arena, monkeypatch):
    monkeypatch.setattr(tables, "IDLE_SECONDS", 0)
    table, thread = seated(arena, "quick")
    thread.join(60)
    assert table.shown["ending"].startswith("No move was made")


def test_only_slow_bots_wait_for_their_turn_to_think(arena):
    think = "end = time.process_time() + 0.2\nwhile time.process_time() < end: pass"
    (slow, slow_thread), (quick, quick_thread) = seated(arena, "a", play=think), seated(arena, "b")

    def tricks_after(table, moves):
        for _ in range(moves):
            shown = wait_for(lambda: table.shown["due"] != "wait" and table.shown)
            table.answer(f"{table.id}-{shown['turn']}", shown["moves"][0], 1)
            if table.shown["due"] == "wait" and table is slow and is_blocked:
                break
        return sum(table.shown["deals"][-1]["steps"][-1]["score"])

    is_blocked = False
    tricks_after(slow, 4)
    wait_for(lambda: slow.shown["due"] != "wait")
    with tables._slow_thinking:
        is_blocked = True
        assert tricks_after(quick, 10) >= 5
        assert tricks_after(slow, 10) <= 3
        assert slow.shown["due"] == "wait"
    wait_for(lambda: slow.shown["due"] != "wait")
    for table, thread in ((slow, slow_thread), (quick, quick_thread)):
        table.close("The test is over.")
        thread.join(60)
    assert not tables._slow_thinking.locked()
