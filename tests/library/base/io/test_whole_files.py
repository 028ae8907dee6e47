import os
import subprocess
import sys

import pytest

from rlite import cache
from rlite.library.base.io.drafts import replacing
from rlite.values import RError

posix = pytest.mark.skipif(os.name == "nt", reason="needs links, permissions and size limits")
WRITERS = [
    "write.csv(d, 'old')",
    "writeLines(format(d$x), 'old')",
    "writeLines(format(d$x), gzfile('old'))",
    "cat(d$x, file = 'old')",
    "writeBin(d$x, 'old')",
    "dput(d, 'old')",
    "saveRDS(d, 'old')",
    "write.csv(d, 'linked')",
    "{pdf('old'); plot(d$x); dev.off()}",
]


def rlite(code, folder, **settings):
    # Without -B, a limit on file sizes would leave Python's bytecode files cut short.
    command = [sys.executable, "-B", "-m", "rlite", "-e", code]
    return subprocess.run(command, cwd=folder, text=True, check=True, timeout=100, **settings)


@posix
def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    import resource

    for name in ("old", "linked"):
        (tmp_path / name).write_text("kept\n")
    os.link(tmp_path / "linked", tmp_path / "twin")
    tries = "\n".join(f"cat(class(try({code}, silent = TRUE)), '')" for code in WRITERS)
    done = rlite(
        f"d <- data.frame(x = sin(1:3000))\n{tries}",
        tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert done.stdout.split() == ["try-error"] * len(WRITERS)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        ("old", "linked", "twin"), "kept\n"
    )


@pytest.mark.parametrize("name", ["old.png", "old.pdf"])
def test_a_plot_that_fails_leaves_the_old_file_whole(run, tmp_path, name):
    (tmp_path / name).write_text("kept")
    plot = "ggplot(cars, aes(speed, absent)) + geom_point()"
    run(f"library(ggplot2); try(ggsave('{name}', {plot}), silent = TRUE)")
    assert (tmp_path / name).read_text() == "kept"


def test_an_interrupt_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "old").write_text("kept")
    with pytest.raises(KeyboardInterrupt), replacing(str(tmp_path / "old")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("text", ["a", "much longer than before"])
def test_links_and_permissions_are_kept(run, tmp_path, link, text):
    real = tmp_path / "real"
    real.write_text("before")
    real.chmod(0o640)
    link(real, tmp_path / "link")
    run(f"cat('{text}', file = 'link')")
    assert (real.read_text(), real.stat().st_mode & 0o777) == (text, 0o640)
    assert real.samefile(tmp_path / "link")


@posix
def test_standard_output_is_written_where_it_leads(tmp_path):
    with open(tmp_path / "out", "w+") as out:
        rlite("writeLines('here', '/dev/stdout')", tmp_path, stdout=out)
        out.seek(0)
        assert out.read() == "here\n"


def test_bytes_that_are_not_known_are_not_written(run):
    assert run("writeLines('\u00e9', useBytes = TRUE)") == "\u00e9\n"
    with pytest.raises(RError, match="useBytes"):
        run("writeLines(iconv('\u00e9', 'UTF-8', 'latin1'), useBytes = TRUE)")


def test_a_damaged_cache_file_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache.cached_bytes("k", lambda: b"first")
    assert cache.cached_bytes("k", lambda: b"second") == b"first"
    (tmp_path / "rlite" / "k").write_bytes(bytes(4))
    assert cache.cached_bytes("k", lambda: b"third") == b"third"


@posix
@pytest.mark.parametrize("exposed", ["rlite", "rlite/k"])
def test_a_cache_that_others_can_write_is_not_used(tmp_path, monkeypatch, exposed):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache.cached_bytes("k", lambda: b"first")
    (tmp_path / exposed).chmod(0o777)
    assert cache.cached_bytes("k", lambda: b"second") == b"second"


@pytest.mark.parametrize(
    "code", ['cat("a", list(list(1)), file = "t")', 'write(list(list(1)), "t")']
)
def test_what_cannot_be_printed_leaves_the_old_file_whole(run, tmp_path, code):
    (tmp_path / "t").write_text("old")
    run(f"try({code}, silent = TRUE)")
    assert (tmp_path / "t").read_text() == "old"
