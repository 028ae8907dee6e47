"""Installing our own small packages. `uses.out` is what GNU R prints for `uses.R` with them."""

import functools
import http.server
import io
import json
import shutil
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import pytest

from rlite.engine.toplevel import run_script
from rlite.library.base.storage.reader import from_bytes
from rlite.library.parallel.nodes import Setting, passing_session
from rlite.library.parallel.workspaces import restore, workspace

HERE = Path(__file__).parent
SOURCES = HERE / "sources"


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


def make_package(folder, name="tiny", version="1.0", code="f <- function() 1", fields=""):
    source = folder / f"{name}-{version}" / name
    (source / "R").mkdir(parents=True, exist_ok=True)
    (source / "DESCRIPTION").write_text(f"Package: {name}\nVersion: {version}\n{fields}")
    (source / "R" / "code.R").write_text(code)
    return source


def install_folder(run, source):
    return warnings_of(run, f'install.packages("{source.as_posix()}", repos = NULL)')


def warnings_of(run, code):
    note = 'function(w) { writeLines(conditionMessage(w)); invokeRestart("muffleWarning") }'
    return run(f"withCallingHandlers({code}, warning = {note})")


@pytest.fixture
def repository(tmp_path, monkeypatch, new_run):
    """A repository on the loopback address, which stands in for CRAN."""
    contrib = tmp_path / "cran" / "src" / "contrib"
    contrib.mkdir(parents=True)
    handler = functools.partial(Handler, directory=tmp_path / "cran")

    def publish(source, version):
        with tarfile.open(contrib / f"{source.name}_{version}.tar.gz", "w:gz") as archive:
            archive.add(source, source.name)
        new_run()(f'tools::write_PACKAGES("{contrib.as_posix()}")')

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("RLITE_CRAN", f"http://127.0.0.1:{server.server_port}")
        server.requests, server.publish, server.contrib = [], publish, contrib
        publish(SOURCES / "rulers", "1.2")
        publish(SOURCES / "shapes", "0.9-1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def shapes(repository, new_run):
    assert warnings_of(new_run(), 'install.packages("shapes")') == ""
    return new_run()


def test_a_package_and_its_dependency_work_as_in_gnu_r(shapes):
    expected = (HERE / "uses.out").read_text(encoding="utf-8")
    assert shapes((HERE / "uses.R").read_text(encoding="utf-8")) == expected


def test_an_import_is_loaded_when_it_is_first_used(shapes):
    assert shapes('library(shapes); isNamespaceLoaded("rulers")') == "[1] FALSE\n"
    assert (
        shapes('structure(2, class = "metres"); isNamespaceLoaded("rulers")') == "2 m\n[1] TRUE\n"
    )


def test_a_saved_function_loads_its_package(shapes, new_run):
    shapes('saveRDS(shapes::typical, "f.rds")')
    assert new_run()('median <- NULL; f <- readRDS("f.rds"); environment(f); f(1:3)') == (
        "<environment: namespace:shapes>\n[1] 2\n"
    )


def test_a_copy_of_the_workspace_has_the_packages_and_their_library(shapes, tmp_path, monkeypatch):
    shapes("library(shapes); x <- square(2)")
    with shapes.session.running():
        saved, setting = workspace(), Setting.here()
    monkeypatch.setenv("RLITE_LIBS", str(tmp_path / "elsewhere"))
    with passing_session(setting) as worker:
        restore(from_bytes(saved))
        run_script("x; area(x)", "worker.R")
        assert worker.stdout.getvalue() == "<square of 2 m >\n[1] 4\n"


def test_help_and_examples_are_the_packages_own(shapes):
    shapes.session.shows_help = True
    page = shapes("library(shapes); ?area")
    for part in (
        "Makes a _square_, 100% of the time.\n",
        "as for ‘metres’.",
        "• The area is s squared.",
    ):
        assert part in page
    assert "## S3 method for class 'square'\n     area(x, ...)" in page
    assert shapes("example(area, echo = FALSE)") == "9 \n"


def test_data_are_listed_and_loaded(shapes):
    assert shapes('data(package = "shapes")$results[, "Item"]') == '   Item \n"tiles" \n'
    assert (
        shapes('data(tiles, package = "shapes"); ls(); tiles$side') == '[1] "tiles"\n[1] 1.0 2.5\n'
    )


def test_nothing_is_fetched_unless_the_user_asks(repository, run):
    printed = run(
        'install.packages("MASS"); tryCatch(library(shapes), error = function(e) class(e)[1])'
    )
    assert printed == '[1] "packageNotFoundError"\n'
    assert "comes with rlite" in run.session.stderr.getvalue()
    assert repository.requests == []


def test_updating_and_removing(repository, new_run, tmp_path):
    repository.publish(make_package(tmp_path), "1.0")
    new_run()('install.packages("tiny")')
    repository.publish(make_package(tmp_path, version="1.10", code="f <- function() 2"), "1.10")
    run = new_run()
    assert (
        run('cat(old.packages()[, "ReposVer"]); update.packages(); cat("", tiny::f())') == "1.10 2"
    )
    assert (
        run('remove.packages("tiny"); "tiny" %in% rownames(installed.packages())') == "[1] FALSE\n"
    )


def test_a_dependency_that_is_too_old_is_replaced_or_named(repository, new_run, tmp_path):
    install_folder(new_run(), make_package(tmp_path, "rulers", "1.0"))
    assert "dependency ‘rulers’ (>= 1.1) is not" in install_folder(new_run(), SOURCES / "shapes")
    assert new_run()('install.packages("shapes"); packageVersion("rulers")') == "[1] ‘1.2’\n"


def test_a_wrong_checksum_or_name_installs_nothing(repository, run):
    with (repository.contrib / "rulers_1.2.tar.gz").open("ab") as archive:
        archive.write(bytes(8))
    printed = warnings_of(run, 'install.packages(c("rulers", "Shapes"))')
    assert "checksum of rulers_1.2.tar.gz" in printed
    assert "perhaps you meant ‘shapes’" in printed
    assert run('system.file(package = "rulers")') == '[1] ""\n'


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("f <- function(", "R/code.R:1:15: unexpected end of input"),
        ('stop("no")', "R/code.R:1: no"),
        ('.onLoad <- function(...) stop("no")', ".onLoad failed"),
        ("quit()", "ended the session"),
    ],
)
def test_a_failed_install_leaves_the_old_version(new_run, tmp_path, code, reason):
    install_folder(new_run(), make_package(tmp_path))
    assert reason in install_folder(new_run(), make_package(tmp_path, version="2.0", code=code))
    assert new_run()("tiny::f()") == "[1] 1\n"
    assert not list((tmp_path / "library").glob(".draft*"))


def test_an_install_that_is_cut_off_leaves_the_old_version(new_run, tmp_path, monkeypatch):
    install_folder(new_run(), make_package(tmp_path))
    newer, rename = make_package(tmp_path, version="2.0", code="f <- function() 2"), Path.rename

    def cut_off(path, target):
        if Path(target) == tmp_path / "library" / "tiny":
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", cut_off)
        install_folder(new_run(), newer)
    assert new_run()('tiny::f(); "tiny" %in% rownames(installed.packages())') == "[1] 1\n[1] TRUE\n"
    install_folder(new_run(), newer)
    assert new_run()("tiny::f()") == "[1] 2\n"


def test_installs_at_once_do_not_collide(new_run, tmp_path):
    source = make_package(tmp_path).as_posix()
    code = f'options(warn = 2); for (i in 1:5) install.packages("{source}", repos = NULL)'
    children = [subprocess.Popen([sys.executable, "-m", "rlite", "-e", code]) for _ in range(2)]
    assert [child.wait(60) for child in children] == [0, 0]
    assert new_run()("tiny::f()") == "[1] 1\n"


def test_installing_leaves_the_users_session_alone(run, tmp_path):
    source = make_package(tmp_path, code='options(digits = 3); x <<- 1; print("noise")')
    assert install_folder(run, source) + run('ls(); getOption("digits")') == "character(0)\n[1] 7\n"


@pytest.mark.parametrize(
    ("name", "kind", "size", "reason"),
    [
        ("../../../outside", tarfile.REGTYPE, 0, "unsafe to unpack"),
        ("tiny/inst/link", tarfile.SYMTYPE, 0, "unsafe to unpack"),
        ("tiny/large", tarfile.REGTYPE, 200_000, "larger than rlite's limit"),
    ],
)
def test_an_archive_keeps_to_its_folder_and_the_limit(run, tmp_path, name, kind, size, reason):
    member = tarfile.TarInfo(name)
    member.type, member.size, member.linkname = kind, size, str(tmp_path)
    with tarfile.open(tmp_path / "tiny_1.0.tar.gz", "w:gz") as archive:
        archive.add(make_package(tmp_path), "tiny")
        archive.addfile(member, io.BytesIO(bytes(size)))
    run("options(rlite.max.bytes = 1e5)")
    assert reason in warnings_of(run, 'install.packages("tiny_1.0.tar.gz")')
    assert not list(tmp_path.rglob("outside"))
    assert not (tmp_path / "library" / "tiny").exists()


def test_compiled_code_fails_by_name_and_no_sooner(repository, new_run, tmp_path):
    code = """
        table <- .Call(C_make_table)
        .onLoad <- function(...) .Call("start")
        plain <- function() "works"
        fast <- function() .Fortran("dsum", 1)
    """
    compiled = make_package(tmp_path, "mixed", code=code)
    (compiled / "src").mkdir()
    (compiled / "src" / "sum.f").touch()
    repository.publish(compiled, "1.0")
    repository.publish(make_package(tmp_path, fields="Imports: mixed, MASS (>= 7.0)"), "1.0")
    assert warnings_of(new_run(), 'install.packages("tiny")') == ""
    assert "has C, C++ or Fortran code" in warnings_of(new_run(), 'install.packages("mixed")')
    run = new_run()
    assert warnings_of(run, "mixed::plain()") == '[1] "works"\n'
    assert run.session.stderr.getvalue() == ""
    for use, routine in (("fast()", "dsum"), ("table", "C_make_table")):
        printed = run(f"tryCatch(mixed::{use}, error = conditionMessage)")
        assert f"cannot run the compiled routine '{routine}' of package ‘mixed’" in printed


def test_another_format_is_refused_and_updated(repository, new_run, tmp_path):
    new_run()('install.packages("rulers")')
    index = tmp_path / "library" / "rulers" / "Meta" / "rlite.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {"format": 0}))
    run = new_run()
    assert "another version of rlite" in run("tryCatch(library(rulers), error = conditionMessage)")
    assert run("update.packages(); rulers::metres(1)") == "1 m\n"


def test_another_library_and_folders_that_are_not_packages(run, tmp_path):
    source = make_package(tmp_path).as_posix()
    run(f'install.packages("{source}", "mine", NULL)')
    assert run('requireNamespace("tiny", quietly = TRUE)') == "[1] FALSE\n"
    assert run('library(tiny, lib.loc = "mine"); f()') == "[1] 1\n"
    shutil.copytree(source, tmp_path / "work" / "tiny")
    assert "is in the way" in warnings_of(run, f'install.packages("{source}", "work", NULL)')
    assert (tmp_path / "work" / "tiny" / "R" / "code.R").exists()


def test_a_project_installs_from_a_host_like_github_with_what_it_needs(repository, run):
    archives = repository.contrib.parents[1] / "repos" / "ada" / "geometry" / "tarball"
    archives.mkdir(parents=True)
    with tarfile.open(archives / "v2", "w:gz") as archive:
        archive.add(SOURCES / "shapes", "ada-geometry-1f2e3d/pkg")
    host = f"http://127.0.0.1:{repository.server_port}"
    run(f'devtools::install_github("ada/geometry/pkg@v2", host = "{host}")')
    assert run('c("shapes", "rulers") %in% rownames(installed.packages())') == "[1] TRUE TRUE\n"


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ('install_github("geometry")', "Invalid git repo specification"),
        ('install_local(".", subdir = "../other")', "within the project"),
        ("install_local(tempdir())", "no DESCRIPTION"),
    ],
)
def test_a_project_that_is_no_package_is_refused(run, call, complaint):
    assert complaint in run(f"tryCatch(devtools::{call}, error = conditionMessage)")
