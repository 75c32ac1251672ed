"""A long run of misbehaving bots on a failing machine: does each game get the verdict it earned?"""

import json
import random
import sys
import time
from collections import Counter
from contextlib import suppress

import psutil

from arena import GameLog, Rules, Variant
from arena.log.records import DealRecord
from arena.players.referee import bot_seed, deal_game
from benchmarks.measuring import show
from tests.support.workspace import SECRET_SEED

GAMES = 200_000
MOST_SECONDS = 3600
VARIANT = Variant("one-deal", Rules(target=1, tie="draw"))
LIMITS = {"move_ms": 200, "memory_mb": 64, "game_ms": 600}

# What a bot may do at its first card: how many games in 100,000, the code, and the verdict earned.
ANY_BOT = [
    (100, "1 / 0", "crash"),
    (100, "os._exit(3)", "crash"),
    (50, "ctypes.string_at(0)", "crash"),
    (50, "os.kill(os.getpid(), 9)", "crash"),
    (20, "while True: pass", "timeout"),
    (3, "time.sleep(999)", "timeout"),
    (3, "os.kill(os.getpid(), 19)", "timeout"),
    (10, "STATE['slow'] = True", "timeout"),
    (20, "KEPT.append(b'x' * 10**8); time.sleep(9)", "memory"),
    (50, "bytearray(10**11)", "memory"),
    (20, "[open(str(n), 'wb').truncate(2**25) for n in range(3)]; time.sleep(9)", "memory"),
    (20, "[threading.Timer(9, int).start() for _ in range(300)]; time.sleep(9)", "memory"),
    (20, "[(os.mkdir('d' * 99), os.chdir('d' * 99)) for _ in range(99)]; time.sleep(9)", "memory"),
    (100, "return 'no card'", "illegal"),
    (50, "os.write(REPLIES, b'nonsense\\n'); time.sleep(9)", "protocol"),
    (20, "os.write(REPLIES, b'{'); os._exit(0)", "protocol"),
    (100, "KEPT or hold('a\\r' + os.getcwd())", None),
    (100, "ctypes.CDLL(None).prctl(15, b') Z\\nVmHWM:\\xff')", None),
    (100, "time.sleep(0.03)", None),
    (20, "sys.stderr.write('x' * 10**6)", None),
]  # fmt: skip
DRAWS = [index for index, (times, _, _) in enumerate(ANY_BOT) for _ in range(times)]

COMMON = f"""
import ctypes, json, mmap, os, random, sys, threading, time
KEPT, STATE, DRAWS = [], {{}}, {DRAWS}
def hold(folder):
    os.makedirs(folder, exist_ok=True)
    with open(folder + "/f", "w+b", buffering=0) as file:
        file.write(b"x")
        KEPT.append(mmap.mmap(file.fileno(), 1))
    os.unlink(folder + "/f")
def begin(rng):
    STATE.update(draw=rng.randrange(100_000), slow=False)
def act():
    draw, STATE["draw"] = STATE["draw"], len(DRAWS)
    action = DRAWS[draw] if draw < len(DRAWS) else None
    end = time.thread_time() + 0.1 * STATE["slow"]
    while time.thread_time() < end: pass
""" + "".join(f"    if action == {n}:\n        {code}\n" for n, (_, code, _) in enumerate(ANY_BOT))
PYTHON_BOT = """
from arena import Bot
REPLIES = 101
class Unruly(Bot):
    def __init__(self):
        begin(self.rng)
    def play_card(self, view):
        return act() or view.legal[0]
"""
COMMAND_BOT = """
REPLIES = 1
for line in sys.stdin:
    request, move = json.loads(line), None
    if request["type"] == "game":
        begin(random.Random(request["seed"]))
    elif request["type"] == "pile":
        move = int(min(request["view"]["piles"]))
    elif request["type"] == "card":
        move = act() or request["view"]["legal"][0]
    print(json.dumps({"id": request["id"], "move": move}), flush=True)
"""


def earned(game):
    """The seat and kind of the fault that the bots' seeds call for, or None; and the deals."""
    state = deal_game(SECRET_SEED, VARIANT, game.pair)
    faults = []
    for seat in (state.leader, 1 - state.leader):
        draw = random.Random(bot_seed(SECRET_SEED, game.pair, seat)).randrange(100_000)
        if draw < len(DRAWS) and game.players[seat] != "honest":
            _, code, kind = ANY_BOT[DRAWS[draw]]
            faults += [("slow" in code, seat, kind)] if kind else []  # game_ms runs out late
    if faults:
        return min(faults, key=lambda fault: fault[0])[1:], None
    while not state.over:
        state.play(state.moves[0])
    return None, (DealRecord.of(state.history[0], VARIANT.rules),)


def play_under_fire(arena, config):
    """Kills a worker or a fork server every few seconds, and now and then the runner."""
    rng, kills, deadline = random.Random(0), Counter(), time.monotonic() + MOST_SECONDS
    runner = arena.start("run", config, "--out", "run")
    time.sleep(10)
    while time.monotonic() < deadline:
        time.sleep(rng.uniform(1, 5))
        if runner.poll() is not None:
            assert runner.returncode == 0, runner.errors.read_text()
            return kills
        (victim,) = rng.choices(["worker", "fork server", "runner"], [6, 3, 1])
        with suppress(IndexError, psutil.Error):
            worker = rng.choice(runner.children())
            {"worker": worker, "fork server": worker.children()[0], "runner": runner}[victim].kill()
            kills[victim] += 1
            if victim == "runner":
                runner.wait()
                runner = arena.start("resume", "run")
    raise TimeoutError("the run did not end")


def main(arena):
    arena.write("unruly.py", COMMON + PYTHON_BOT)
    arena.write("command/bot.py", COMMON + COMMAND_BOT)
    bots = [{"name": f"python-{number}", "path": "unruly.py"} for number in range(3)]
    bots += [{"name": "command", "path": "command", "command": [sys.executable, "bot.py"]}]
    bots += [arena.bot("honest")]
    variants = [{"name": VARIANT.name, **VARIANT.rules.changes}]
    config = arena.config(bots, games=GAMES // 10, variants=variants, limits=LIMITS, workers=2)
    kills = play_under_fire(arena, config)

    ids, faults, wrong = [], Counter(), []
    for game in GameLog(arena.folder / "run"):
        ids.append(game.id)
        fault, deals = earned(game)
        faults.update([fault[1]] if fault else [])
        verdict = game.fault and (game.fault.seat, game.fault.kind)
        if verdict != fault or deals not in (None, game.deals):
            wrong.append((game.id, game.players, fault, game.fault))
    arena("verify", "run")
    board = arena.json("leaderboard", "run")
    show("killed", json.dumps(kills))
    show("replays; matches set aside", f"{board['replays']}; {len(board['set_aside'])}")
    show("forfeits earned", json.dumps(faults))
    show("games logged", f"{len(ids):,}", f"{GAMES:,}, each once")
    show("games with another verdict or other moves", len(wrong), "0")
    assert (sorted(ids), wrong[:10]) == (list(range(GAMES)), [])
    assert not any((arena.base / "tmp").iterdir())
