"""Strangers' archives. CI also runs this file on the newest Python, whose tarfile differs."""

import bz2
import gzip
import io
import lzma
import os
import struct
import subprocess
import tarfile
import tracemalloc
import zipfile
import zlib

import pytest

import arena as api
from arena import ArenaError
from arena.building.work_area import WorkArea
from arena.sandbox import build_step
from arena.sandbox.backend import Launcher
from arena.sandbox.failures import SandboxFailure
from arena.submissions import archives
from tests.support.packages import pyproject, stored, tarred, wheel, zipped
from tests.support.workspace import bot_source, needs

pytestmark = pytest.mark.slow

SOURCE = bot_source()
PACKAGE = {"pyproject.toml": pyproject("ace"), "bot.py": SOURCE}
MB = 2**20


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("up.zip", zipped({"../../../escaped": "", "bot.py": SOURCE}), "leads outside"),
        ("up.tar.gz", tarred({"a/../../../../escaped": ""}), "leads outside"),
        (
            "link.tar.gz",
            tarred({"way/escaped": ""}, links={"way": "../../.."}),
            "Cannot tell which bot",
        ),
        ("many.zip", zipped(dict.fromkeys(map(str, range(20_001)), "")), "20,000 files"),
        ("cut.zip", zipped(PACKAGE)[:80], "cannot be unpacked"),
        (*wheel("plain", {"bot.py": SOURCE}), "has no bot"),
        (*wheel("far", {}, entry="bot", needs=["x @ file:///x.whl"]), "given by location"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_archives_leave_nothing_behind(arena, file, content, said):
    assert said in arena("submit", arena.write(file, content), status=1).stderr
    assert stored(arena) == {}
    assert not list(arena.base.rglob("escaped"))


def test_an_archive_cannot_expand_past_the_limit(arena):
    with (
        zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("zeros", "w") as member,
    ):
        for _ in range(513):
            member.write(bytes(2**20))
    assert "over 512 MB" in arena("submit", "bomb.zip", status=1).stderr


def refusal_and_memory(archive):
    """The memory is this process's. The kernel bounds that of the one that unpacks."""
    tracemalloc.start()
    try:
        with pytest.raises(ArenaError) as refusal:
            archives.Unpacker().unpack(archive, archive.with_name("out"))
        return str(refusal.value), tracemalloc.get_traced_memory()[1] / MB
    finally:
        tracemalloc.stop()


def header(kind, size):
    entry = tarfile.TarInfo("entry")
    entry.type, entry.size = kind, size
    return entry.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize("kind", [b"L", b"K", b"x", b"g"])
@pytest.mark.parametrize("before", [b"", header(b"5", 200 * MB)], ids=["first", "after a folder"])
def test_a_huge_tar_header_is_never_read(tmp_path, kind, before):
    archive = tmp_path / "bot.tar.gz"
    filler = gzip.compress(b"1" * MB)
    archive.write_bytes(gzip.compress(before + header(kind, 100 * MB)) + 100 * filler)
    said, megabytes = refusal_and_memory(archive)
    assert "takes too much memory" in said
    assert megabytes < 10


def test_many_large_tar_headers_do_not_add_up(tmp_path):
    entry = tarfile.TarInfo("entry")
    entry.pax_headers = {"comment": "x" * (MB // 2)}
    archive = tmp_path / "bot.tar.gz"
    archive.write_bytes(200 * gzip.compress(entry.tobuf(tarfile.PAX_FORMAT)))
    said, megabytes = refusal_and_memory(archive)
    assert "takes too much memory" in said
    assert megabytes < 10


def test_a_zip_entry_that_understates_its_size_is_not_expanded_at_once(tmp_path):
    packer = bz2.BZ2Compressor(1)
    content = b"".join([*(packer.compress(bytes(MB)) for _ in range(100)), packer.flush()])
    data = bytearray(zipped({"zeros": content}, zipfile.ZIP_STORED))
    for at in (8, data.index(b"PK\1\2") + 10):
        data[at] = zipfile.ZIP_BZIP2
    (archive := tmp_path / "bot.zip").write_bytes(data)
    said, megabytes = refusal_and_memory(archive)
    assert "cannot be unpacked" in said
    assert megabytes < 30


@pytest.mark.parametrize("form", ["tar", "tar.gz", "tar.bz2", "tar.xz", "bz2.zip", "lzma.zip"])
def test_every_compression_is_read(tmp_path, form):
    archive, content = tmp_path / f"bot.{form}", bytes(range(256)) * 10_000
    name = f"{'long' * 40}/data"
    if form.endswith("zip"):
        method = zipfile.ZIP_BZIP2 if "bz2" in form else zipfile.ZIP_LZMA
        archive.write_bytes(zipped({name: content, "second": content}, method))
    else:
        with tarfile.open(archive, f"w:{form[4:]}") as packed:
            for entry in map(tarfile.TarInfo, (name, "second")):
                entry.size = len(content)
                packed.addfile(entry, io.BytesIO(content))
    archives.Unpacker().unpack(archive, tmp_path / "out")
    assert [(tmp_path / "out" / one).read_bytes() for one in (name, "second")] == [content] * 2


@pytest.mark.parametrize(
    ("raw", "unicode_path", "name", "warned"),
    [
        ("данные.txt".encode(), "", "данные.txt", False),
        ("cafe\u0301.txt".encode(), "", "café.txt", False),
        ("данные.txt".encode("cp866"), "", "данные.txt", True),
        ("café.txt".encode("cp850"), "", "café.txt", True),
        ("modèle_niño.py".encode("cp850"), "", "modèle_niño.py", True),
        ("数据.txt".encode("gbk"), "数据.txt", "数据.txt", False),
    ],
    ids=["Debian", "macOS", "Russian Windows", "French Windows", "lone accents", "WinRAR"],
)
def test_zip_names_without_the_utf8_flag(tmp_path, raw, unicode_path, name, warned):
    entry = zipfile.ZipInfo("?" * len(raw))
    if unicode_path:
        field = struct.pack("<BL", 1, zlib.crc32(raw)) + unicode_path.encode()
        entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
    (archive := tmp_path / "bot.zip").write_bytes(zipped({entry: ""}).replace(b"?" * len(raw), raw))
    (unpacker := archives.Unpacker()).unpack(archive, tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == [name]
    assert [name in note for note in unpacker.notes] == [True] * warned


def test_the_limits_hold_over_archives_inside_an_archive(arena, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", MB)
    inner = zipped({"zeros": bytes(MB // 2)})
    arena.write("nest.zip", zipped({f"{number}.zip": inner for number in range(3)}))
    with pytest.raises(ArenaError, match="over 1 MB"):
        api.submit("nest.zip")


def test_each_archive_takes_a_process_so_their_number_is_limited(arena):
    inner = zipped({"essay.txt": ""})
    arena.write("nest.zip", zipped({f"{number}.zip": inner for number in range(5000)}))
    assert "over 50 archives" in arena("submit", "nest.zip", status=1).stderr


def test_folders_that_an_archive_only_implies_are_measured(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILES", 100)
    (archive := tmp_path / "bot.zip").write_bytes(zipped({f"{n}/{'a/' * 40}b": "" for n in "123"}))
    assert "100 files" in refusal_and_memory(archive)[0]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["bot.zip", "out"]


@pytest.mark.parametrize("strict", [True, False])
def test_only_plain_files_come_out_and_programs_stay_executable(tmp_path, strict):
    kinds = tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE, tarfile.CHRTYPE, tarfile.REGTYPE
    with tarfile.open(archive := tmp_path / "bot.tar", "w") as packed:
        for kind in kinds:
            entry = tarfile.TarInfo(kind.decode())
            entry.type, entry.mode, entry.linkname = kind, 0o4700, str(archive)
            packed.addfile(entry)
    archives.Unpacker(WorkArea(tmp_path, strict)).unpack(archive, out := tmp_path / "out")
    assert [(path.name, path.lstat().st_mode) for path in out.iterdir()] == [("0", 0o100755)]


def test_there_is_memory_for_the_dictionary_of_xz_9(tmp_path):
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 64 * MB}]
    packed = lzma.compress(gzip.decompress(tarred({"bot.py": SOURCE})), filters=filters)
    (archive := tmp_path / "bot.tar.xz").write_bytes(packed)
    archives.Unpacker().unpack(archive, tmp_path / "out")
    assert (tmp_path / "out/bot.py").read_text() == SOURCE


def test_an_encrypted_zip(tmp_path):
    data = bytearray(zipped({"bot.py": SOURCE}))
    data[data.index(b"PK\1\2") + 8] |= 1
    (archive := tmp_path / "bot.zip").write_bytes(data)
    assert "without a password" in refusal_and_memory(archive)[0]


def test_names_are_guessed_under_strict_too(arena):
    name, source = "données.txt", bot_source(top="open('données.txt')")
    packed = zipped({"bot.py": source, "?" * len(name): ""})
    arena.write("ace.zip", packed.replace(b"?" * len(name), name.encode("cp850")))
    assert f"read as {name}" in arena("submit", "ace.zip").stdout


def test_a_batch_shares_a_fork_server_and_closes_it(arena, monkeypatch):
    started = []
    monkeypatch.setattr(
        build_step, "Launcher", lambda module: started.append(Launcher(module)) or started[-1]
    )
    zips = [arena.write(f"{name}.zip", zipped({"bot.py": SOURCE})) for name in "abc"]
    assert [one.label for one in api.submit_all(zips, workers=1)] == ["a@1", "b@1", "c@1"]
    assert [os.path.exists(launcher.working_base) for launcher in started] == [False]


def test_a_failure_of_the_machine_inside_a_hand_in_refuses_nobody(arena, monkeypatch):
    def launcher(module):
        raise SandboxFailure("No process can start.")

    monkeypatch.setattr(build_step, "Launcher", launcher)
    arena.write_all({"ace/bot.py": SOURCE, "ace/more/old.zip": zipped({"bot.py": SOURCE})})
    with pytest.raises(SandboxFailure):
        api.submit_all(["ace"])


def test_a_virtual_environment_in_a_zip_does_not_count(arena):
    clutter = {f"env/lib/{number}.py": "" for number in range(20_001)} | {"env/pyvenv.cfg": ""}
    arena("submit", arena.write("big.zip", zipped({"bot.py": SOURCE, **clutter})))


@needs("git")
def test_a_repository_has_an_archives_limits(arena, monkeypatch):
    arena.write_all({"ace/bot.py": SOURCE, "ace/zeros": bytes(2 * MB)})
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@localhost commit -qm all"):
        subprocess.run(["git", *words.split()], cwd="ace", check=True)
    monkeypatch.setattr(archives, "MAX_BYTES", MB)
    with pytest.raises(ArenaError, match="over 1 MB"):
        api.submit(f"git+{(arena.folder / 'ace').as_uri()}")
