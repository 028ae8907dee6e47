"""Looking at, making, copying and removing files and folders."""

from __future__ import annotations

import glob
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from rlite.engine import Dots, Ignored, Unsupported, alias, builtin, current, invoke
from rlite.library.base.io.connections import decoded, reading
from rlite.library.base.io.drafts import replacing
from rlite.library.base.io.paths import file_names, recycled_rows
from rlite.values import (
    NA_INT,
    NA_LGL,
    NA_REAL,
    RError,
    Value,
    as_int,
    as_strings,
    box,
    character,
    data_frame,
    double,
    integer,
    is_character,
    logical,
    warn,
)
from rlite.values.collation import collation_key


def _path(name: str | None) -> str:
    """An empty or missing name stays empty, so that it never means the working folder."""
    return current().path(name) if name else ""


def _all_names(dots: Dots) -> list[Any]:
    if not all(is_character(value) or value is None for value in dots):
        raise RError("invalid 'file' argument")
    return [name for value in dots for name in as_strings(value)]


def _succeeds(action: Callable[..., Any], failure: str | None, *names: str) -> bool:
    try:
        action(*map(_path, names))
    except OSError as error:
        if failure:
            warn(f"{failure.format(*names)}, reason '{error.strerror or error}'")
        return False
    return True


@builtin("file.exists(...)")
def exists(dots: Dots) -> Value:
    """Whether there is a file or a folder of each name."""
    return logical([os.path.exists(_path(name)) for name in _all_names(dots)])


@builtin("dir.exists(paths)")
def folder_exists(paths: Value) -> Value:
    """Whether there is a folder of each name."""
    return logical([os.path.isdir(_path(name)) for name in file_names(paths)])


@builtin("file.access(names, mode = 0)")
def access(names: Value, mode: int) -> Value:
    """0 where a file exists (mode 0), or may be run (1), written (2) or read (4); otherwise -1."""
    listed = file_names(names)
    return integer([os.access(_path(name), mode) - 1 for name in listed], names=listed)


@builtin("file.info(..., extra_cols = TRUE)")
def information(dots: Dots, with_owners: bool) -> Any:
    """A data frame of the size, kind, permissions and times of each file."""
    names = _all_names(dots)
    facts = [os.stat(path) if os.path.exists(path) else None for path in map(_path, names)]

    def column(field: str, missing: Any) -> list[Any]:
        return [missing if fact is None else getattr(fact, field) for fact in facts]

    modes = column("st_mode", None)
    columns: dict[str, Any] = {
        "size": double(column("st_size", NA_REAL)),
        "isdir": logical([NA_LGL if mode is None else stat.S_ISDIR(mode) for mode in modes]),
        "mode": integer(
            [NA_INT if mode is None else stat.S_IMODE(mode) for mode in modes],
            {"class": character(["octmode"])},
        ),
    }
    for name in ("mtime", "ctime", "atime"):
        columns[name] = double(
            column(f"st_{name}", NA_REAL), {"class": character(["POSIXct", "POSIXt"])}
        )
    if with_owners and os.name == "posix":
        import grp
        import pwd

        users, groups = column("st_uid", NA_INT), column("st_gid", NA_INT)
        columns |= {"uid": integer(users), "gid": integer(groups)}
        columns["uname"] = character([_owner_name(pwd.getpwuid, user) for user in users])
        columns["grname"] = character([_owner_name(grp.getgrgid, group) for group in groups])
    return data_frame(columns, names)


def _owner_name(look_up: Callable[[int], Any], number: int) -> str | None:
    try:
        return None if number == NA_INT else look_up(number)[0]
    except KeyError:
        return None


@builtin("file.size(...)")
def size(dots: Dots) -> Value:
    """The size of each file, in bytes."""
    return information(dots, False).get("size")


@builtin("file.mtime(...)")
def modified(dots: Dots) -> Value:
    """When each file was last changed."""
    return information(dots, False).get("mtime")


@builtin("file.create(..., showWarnings = TRUE)")
def create(dots: Dots, warns: bool) -> Value:
    """Make empty files, or empty existing ones."""
    failure = "cannot create file '{}'" if warns else None
    return logical(
        [_succeeds(lambda p: open(p, "wb").close(), failure, n) for n in _all_names(dots)]
    )


def _permissions(mode: Value) -> int:
    return int(as_strings(mode)[0], 8) if is_character(mode) else as_int(mode)


@builtin('dir.create(path, showWarnings = TRUE, recursive = FALSE, mode = "0777")', visible=False)
def create_folder(name: str, warns: bool, recursive: bool, mode: Value) -> bool:
    """Make a folder; with `recursive`, also those that lead to it."""
    if os.path.exists(_path(name)):
        if warns:
            warn(f"'{name}' already exists")
        return False
    make = os.makedirs if recursive else os.mkdir
    return _succeeds(
        lambda path: make(path, _permissions(mode)),
        "cannot create dir '{}'" if warns else None,
        name,
    )


def _remove(path: str) -> None:
    (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.remove)(path)


@builtin("file.remove(...)")
def remove(dots: Dots) -> Value:
    """Remove files and empty folders."""
    return logical(
        [_succeeds(_remove, "cannot remove file '{}'", name) for name in _all_names(dots)]
    )


def _matches(pattern: str | None) -> list[str]:
    return glob.glob(os.path.expanduser(pattern or ""), root_dir=current().folder)


def _make_writable(path: str) -> None:
    """Lift the owner's own write protection from a file, or from a folder and all in it."""
    with suppress(OSError):
        if not os.path.islink(path):
            os.chmod(path, os.stat(path).st_mode | (0o700 if os.path.isdir(path) else 0o200))
            for name in os.listdir(path):
                _make_writable(os.path.join(path, name))


@builtin("unlink(x, recursive = FALSE, force = FALSE, expand = TRUE)", visible=False)
def unlink(names: Value, recursive: bool, force: bool, expand: bool) -> int:
    """Remove files, which may be named by wildcards; folders only if `recursive`. 0 is success."""
    failed = False
    for pattern in as_strings(names):
        if pattern and expand and recursive and pattern.rstrip("/") == "~":
            failed = True
            continue
        for name in _matches(pattern) if expand else [pattern and os.path.join(".", pattern)]:
            path = _path(name)
            is_kept = os.path.isdir(path) and (
                not recursive or os.path.basename(name.rstrip("/")) in (".", "..", "")
            )
            if force and not is_kept:
                _make_writable(path)
            if not os.path.isdir(path) or os.path.islink(path):
                failed |= os.path.lexists(path) and not _succeeds(os.remove, None, name)
            elif is_kept:
                failed = True
            else:
                failed |= not _succeeds(shutil.rmtree, None, name)
    return int(failed)


@builtin("file.rename(from, to)")
def rename(old: Value, new: Value) -> Value:
    """Move files."""
    sources, targets = file_names(old), file_names(new)
    if len(sources) != len(targets):
        raise RError("'from' and 'to' are of different lengths")
    failure = "cannot rename file '{}' to '{}'"
    return logical(
        [_succeeds(os.replace, failure, *pair) for pair in zip(sources, targets, strict=True)]
    )


@builtin(
    "file.copy(from, to, overwrite = recursive, recursive = FALSE, copy.mode = TRUE, "
    "copy.date = FALSE)"
)
def copy(old: Value, new: Value, overwrite: bool, recursive: bool, mode: bool, date: bool) -> Value:
    """Copy files to new names, or into a folder. Existing files are kept unless `overwrite`."""
    sources, targets = file_names(old), file_names(new)
    if len(targets) == 1 and os.path.isdir(_path(targets[0])):
        targets = [os.path.join(targets[0], os.path.basename(name.rstrip("/"))) for name in sources]
    elif len(sources) > len(targets):
        raise RError("more 'from' files than 'to' files")

    def copy_file(source: str, target: str) -> None:
        if os.path.exists(target) and not overwrite:
            raise FileExistsError
        if os.path.exists(target) and os.path.samefile(source, target):
            raise shutil.SameFileError
        with open(source, "rb") as original, replacing(target) as file:
            shutil.copyfileobj(original, file)
        if date or mode:
            (shutil.copystat if date else shutil.copymode)(source, target)

    def copy_any(source: str, target: str) -> None:
        if recursive and os.path.isdir(source):
            shutil.copytree(source, target, copy_function=copy_file, dirs_exist_ok=True)
        else:
            copy_file(source, target)

    return logical([_succeeds(copy_any, None, *pair) for pair in recycled_rows(sources, targets)])


@builtin("file.append(file1, file2)")
def append(targets: Value, sources: Value) -> Value:
    """Add each of `file2` to the end of `file1`."""

    def add(target: str, source: str) -> None:
        with open(source, "rb") as given, open(target, "ab") as out:
            out.write(given.read())

    pairs = recycled_rows(file_names(targets), file_names(sources))
    return logical([_succeeds(add, None, *pair) for pair in pairs])


@builtin("file.symlink(from, to)")
def link(sources: Value, targets: Value) -> Value:
    """Make symbolic links with new names, or in a folder."""
    pairs = [
        (old, os.path.join(new, os.path.basename(old)) if os.path.isdir(_path(new)) else new)
        for old, new in recycled_rows(file_names(sources), file_names(targets))
    ]
    made = (
        _succeeds(partial(os.symlink, old), "cannot symlink to '{}'", new) for old, new in pairs
    )
    return logical(list(made))


@builtin(
    'file.show(..., header = "", title = "", delete.file = FALSE, pager, encoding = "")',
    visible=False,
)
def show(
    dots: Dots,
    headers: Value,
    _title: Ignored,
    delete: bool,
    _pager: Ignored,
    encoding: str,
) -> None:
    """Print the text of files, and with `delete.file` then delete them."""
    for name, header in recycled_rows(_all_names(dots), as_strings(headers)):
        with reading(name, encoding) as source:
            current().write(f"{header}\n\n" * bool(header) + decoded(source.read_lines()) + "\n")
        if delete:
            os.remove(current().path(name))


@builtin(
    'Sys.chmod(paths, mode = "0777", use_umask = FALSE)',
    needs="grepl('^[0-7]+$', mode)",
    visible=False,
)
def set_permissions(paths: Value, mode: Value, _use_umask: Unsupported) -> Value:
    """Set the permissions of files, given in octal."""
    change = partial(os.chmod, mode=_permissions(mode))
    return logical([_succeeds(change, None, name) for name in file_names(paths)])


def _entries(
    folder: str, hidden: bool, recursive: bool, inside: str = ""
) -> Iterator[tuple[str, bool]]:
    """(name, whether it is a folder) for what a folder holds."""
    path = os.path.join(folder, inside)
    for name in os.listdir(path) if os.path.isdir(path) and os.access(path, os.R_OK) else ():
        if hidden or not name.startswith("."):
            is_folder = os.path.isdir(os.path.join(path, name))
            yield inside + name, is_folder
            if is_folder and recursive:
                yield from _entries(folder, hidden, recursive, f"{inside}{name}/")


def _sorted(names: list[str]) -> Value:
    return character(sorted(names, key=collation_key))


@builtin(
    'list.files(path = ".", pattern = NULL, all.files = FALSE, full.names = FALSE, '
    "recursive = FALSE, ignore.case = FALSE, include.dirs = FALSE, no.. = FALSE)"
)
def list_files(
    folders: Value,
    pattern: str | None,
    hidden: bool,
    full_names: bool,
    recursive: bool,
    ignore_case: bool,
    with_folders: bool,
    no_dots: bool,
) -> Value:
    """The names in folders, or those of them that match the regular expression `pattern`."""
    found: list[str] = []
    for folder in file_names(folders):
        entries = _entries(_path(folder), hidden, recursive)
        names = [
            name for name, is_folder in entries if with_folders or not (recursive and is_folder)
        ]
        if hidden and not (recursive or no_dots) and os.path.isdir(_path(folder)):
            names += [".", ".."]
        if pattern is not None:
            leaves = character(list(map(os.path.basename, names)))
            flags = box(invoke("grepl", pattern, leaves, ignore_case=ignore_case)).data
            names = [name for name, flag in zip(names, flags, strict=True) if flag]
        start = os.path.expanduser(folder or "")
        found += [f"{start}{'/' * (start != '/')}{name}" for name in names] if full_names else names
    return _sorted(found)


alias("dir", "list.files")


@builtin('list.dirs(path = ".", full.names = TRUE, recursive = TRUE)')
def list_folders(folders: Value, full_names: bool, recursive: bool) -> Value:
    """The folders inside folders."""
    found: list[str] = []
    for folder in filter(lambda name: os.path.isdir(_path(name)), file_names(folders)):
        names = [name for name, is_folder in _entries(_path(folder), True, recursive) if is_folder]
        found += [f"{folder}/{name}" for name in names] if full_names else names
        found += [folder if full_names else ""] * recursive
    return _sorted(found)


@builtin("Sys.glob(paths, dirmark = FALSE)")
def expand_wildcards(patterns: Value, mark_folders: bool) -> Value:
    """The files that match patterns with `*`, `?` and `[]`."""
    names = [n for p in file_names(patterns) for n in sorted(_matches(p), key=collation_key)]
    return character([name + "/" * (mark_folders and os.path.isdir(_path(name))) for name in names])


@builtin("file.choose(new = FALSE)")
def choose(_new: Ignored) -> str:
    """Ask for a file name at the terminal."""
    if not current().interactive:
        raise RError("file choice cancelled: a script cannot ask, so name the file in its place")
    return invoke("readline", "Enter file name: ")
