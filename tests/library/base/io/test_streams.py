import functools
import http.server
import os
import threading
import zipfile

import pytest

from rlite.values import RError


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site(run, tmp_path, monkeypatch):
    """Serves the working folder on the loopback address, which R code finds in `site`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(QuietHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        run(f'site <- "http://127.0.0.1:{server.server_port}"')
        yield
        server.shutdown()


def test_web_addresses_read_like_files(run, site):
    printed = run(
        """
        write.csv(women, "w.csv", row.names = FALSE); save(women, file = "w.rda"); saveRDS(2, "n.rds")
        download.file(file.path(site, "w.csv"), "copy.csv", quiet = TRUE)
        cat(dim(read.csv(file.path(site, "w.csv"))), nrow(read.csv("copy.csv")), "")
        cat(load(url(file.path(site, "w.rda"))), readRDS(gzcon(url(file.path(site, "n.rds")))))
        """
    )
    assert printed == "15 2 15 women 2"


def test_a_failed_download_keeps_the_old_file(run, site, tmp_path):
    (tmp_path / "kept.txt").write_text("old")
    code = 'download.file(file.path(site, "absent"), "kept.txt")'
    assert "404" in run(f"tryCatch({code}, warning = conditionMessage)")
    assert (tmp_path / "kept.txt").read_text() == "old"


def test_an_archive_unpacks_only_inside_its_folder(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("in/t.csv", "a\n1\n")
        archive.writestr("../up.txt", "x")
    assert run('cat(unzip("a.zip", exdir = "out"))') == "out/in/t.csv out/up.txt"
    assert run('cat(read.csv(unz("a.zip", "in/t.csv"))$a)') == "1"


def test_a_session_changes_neither_the_process_folder_nor_its_variables(run):
    folder = os.getcwd()
    run('dir.create("sub"); setwd("sub"); Sys.setenv(RLITE_TEST = "1")')
    assert os.getcwd() == folder
    assert "RLITE_TEST" not in os.environ


def test_an_empty_name_never_means_the_working_folder(run, tmp_path):
    run('file.create("kept"); unlink(c("", ".", NA), recursive = TRUE)')
    run('unlink(c("", "."), recursive = TRUE, expand = FALSE)')
    assert (tmp_path / "kept").exists()


def test_forgotten_connections_do_not_run_out(run):
    assert run('for (i in 1:300) x <- readLines(textConnection("a")); cat(x)') == "a"
    with pytest.raises(RError, match="all 128 connections are in use"):
        run('kept <- lapply(1:200, function(i) textConnection("a"))')
