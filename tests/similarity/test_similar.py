import ast
import re

import msgspec
import pytest

import arena as api
from arena.similarity.code_shapes import shape_of, starter_runs
from tests.support.classes import nth_card
from tests.support.workspace import ROOT, bot_source

STARTERS = ROOT / "arena/submissions/template"
# Three authors' ways to win a trick cheaply. They play the same.
HONEST = {
    "by loop": """
        best = None
        for card in sorted(view.legal, key=lambda one: (one.rank, one.index)):
            if best is None and view.led and beats(card, view.led, view.trump):
                best = card
        return best or min(view.legal, key=lambda one: (one.rank, one.index))
    """,
    "by key": """
        def cost(c):
            return not (view.led and beats(c, view.led, view.trump)), c.rank, c.index
        return min(view.legal, key=cost)
    """,
    "by table": """
        table = {c: 100 * c.rank + c.index for c in view.legal}
        if view.led is not None:
            table.update({c: n - 9999 for c, n in table.items() if beats(c, view.led, view.trump)})
        return sorted(table, key=table.get)[0]
    """,
}


def disguised_champion():
    """In one file, with its own names changed and without its layout, comments and docstrings."""
    modules = ("odds", "beliefs", "rollouts", "planning", "__init__")
    text = "\n".join((ROOT / f"bots/padan_bots/champion/{name}.py").read_text() for name in modules)
    tree = ast.parse(re.sub(r"from padan_bots.* import (\([^)]*\)|.*)", "", text))
    nodes = list(ast.walk(tree))
    own = {
        node.id
        for node in nodes
        if isinstance(getattr(node, "ctx", None), ast.Store) and isinstance(node, ast.Name)
    }
    own |= {node.name for node in tree.body if hasattr(node, "name")}
    own -= {node.arg for node in nodes if isinstance(node, ast.keyword | ast.arg)}
    own -= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    new = {name: f"v{number}" for number, name in enumerate(sorted(own))}
    for node in nodes:
        for field in ("id", "name", "attr"):
            if isinstance(name := getattr(node, field, None), str) and not isinstance(
                node, ast.alias
            ):
                private = re.sub("^_(?=[a-z])", "my_", name)
                setattr(node, field, new.get(name, private))
        if isinstance(getattr(node, "body", None), list):
            node.body = [
                one
                for one in node.body
                if not isinstance(getattr(one, "value", None), ast.Constant)
                or not isinstance(one, ast.Expr)
            ]
    assert len(new) > 40
    return ast.unparse(tree).replace("    ", "  ")


@pytest.mark.slow
def test_a_paste_comes_first_and_independent_bots_do_not(arena):
    bots = {name: bot_source(play) for name, play in HONEST.items()}
    bots |= {
        "paste": disguised_champion(),
        "one": nth_card(1),
        "same": nth_card(1),
        "two": nth_card(2),
    }
    starter = (STARTERS / "python/bot.py.in").read_text().replace("$cls", "Mine")
    bots |= {"idle": starter, "idler": starter}
    arena.write_all({f"class/{name}/bot.py": text for name, text in bots.items()})
    results = api.submit_class("class", variants=[{"name": "short", "target": 1}], workers=1)
    assert {one.status for one in results} == {"entered"}
    pairs = arena.json("similar")["pairs"]
    paste, twins, *others = pairs
    assert (paste["first"], paste["second"], paste["same_deals"], paste["deals"]) == (
        "paste",
        "champion",
        40,
        40,
    )
    assert paste["shared_code"] > 0.9
    assert re.fullmatch(r"padan_bots/champion/\w+\.py:\d+-\d+", paste["passages"][0]["second"])
    assert (twins["first"], twins["second"], twins["same_files"]) == ("one", "same", True)
    honest = [pair for pair in others if {pair["first"], pair["second"]} <= HONEST.keys()]
    assert [(pair["same_deals"], pair["others_alike"]) for pair in honest] == [(40, 1)] * 3
    assert max(pair["shared_code"] for pair in others) < 0.3
    assert not any(pair["same_files"] for pair in others)
    (idle,) = (pair for pair in others if (pair["first"], pair["second"]) == ("idle", "idler"))
    assert (
        msgspec.convert(idle, api.SimilarPair).code_evidence
        == "both have only a starter bot's code"
    )


def runs_of(folder, name, text):
    (folder / name).mkdir()
    (folder / name / name).write_text(text)
    return set(shape_of(api.Code(name, root=str(folder / name))).runs)


def test_other_languages_and_starter_code(tmp_path):
    text = (STARTERS / "java/Json.java").read_text()
    words = set(re.findall(r"(?:String|int|char|Object) (\w+)", text))
    renamed = re.sub(r"\w+", lambda word: word[0] + "2" * (word[0] in words), text)
    reformatted = (
        renamed.replace("{\n", "\n{ // a remark\n").replace(" = ", "=").replace("private ", "")
    )
    original = runs_of(tmp_path, "A.java", text)
    assert (len(original) > 100, runs_of(tmp_path, "B.java", reformatted)) == (True, original)
    assert original <= starter_runs([])
    handout = runs_of(tmp_path, "handout.py", bot_source(HONEST["by table"]))
    assert not handout <= starter_runs([])
    assert handout <= starter_runs([tmp_path / "handout.py"])


def test_a_library_is_not_its_users_code(tmp_path):
    (tmp_path / "lib-1.dist-info").mkdir()
    (tmp_path / "lib-1.dist-info/RECORD").write_text("lib.py,sha256=x,1\n")
    (tmp_path / "lib.py").write_text(bot_source(HONEST["by loop"]))
    (tmp_path / "bot.py").write_text("import lib\n" + bot_source(HONEST["by key"]))
    shape = shape_of(api.Code("mine", "bot", root=str(tmp_path)))
    assert {place.file for place in shape.places} == {"bot.py"}
