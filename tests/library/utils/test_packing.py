import zipfile


def test_zip_adds_to_an_archive_and_replaces_what_has_changed(run, tmp_path):
    run(f"""
        setwd("{tmp_path.as_posix()}")
        dir.create("d"); writeLines("a", "d/a.txt"); writeLines("old", "b.txt")
        zip("all", c("d", "b.txt"))
        writeLines("new", "b.txt")
        zip("all.zip", "b.txt")
        zip("flat", "d", flags = "-j")
    """)
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        assert sorted(archive.namelist()) == ["b.txt", "d/", "d/a.txt"]
        assert archive.read("b.txt").strip() == b"new"
    with zipfile.ZipFile(tmp_path / "flat.zip") as archive:
        assert archive.namelist() == ["a.txt"]
