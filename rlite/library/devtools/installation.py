"""Installing a package from its project's sources."""

from __future__ import annotations

import re
from urllib.parse import quote

from rlite.engine import Ignored, Unsupported, builtin
from rlite.library.utils.packages.installation import Installer, dependency_kinds
from rlite.values import RError, Value, as_strings

_PROJECT = re.compile(
    r"(?:https://github\.com/)?([\w.-]+/[\w.-]+?)(?:\.git)?(?:/([^@#]*))?(?:@([^*].*))?"
)
_SETTINGS = """dependencies = NA, upgrade = "default", force = FALSE, quiet = FALSE, build = TRUE,
    build_vignettes = FALSE, repos = getOption("repos"), lib = NULL"""


def _install(
    source: str, part: str | None, needs: Value, quiet: bool, repos: Value, library: Value
) -> None:
    if part and (".." in re.split(r"[/\\]", part) or part[0] in "/\\" or ":" in part):
        raise RError("'subdir' must be a folder within the project")
    Installer(library, quiet).from_project(source, part or "", repos, dependency_kinds(needs))


@builtin(
    f"""install_github(repo, ref = "HEAD", subdir = NULL, auth_token = NULL,
    host = "api.github.com", {_SETTINGS})""",
    needs="is.character(repo)",
    visible=False,
)
def install_github(
    projects: Value, revision: str, part: str | None, _token: Unsupported, host: str, needs: Value,
    _upgrade: Ignored, _force: Ignored, quiet: bool, _build: Ignored, _vignettes: Ignored, repos: Value,
    library: Value,
) -> None:  # fmt: skip
    """Install R packages from public GitHub projects, each named "user/project[/subdir][@ref]".

    The packages that they need and you lack come from `repos`; those that you have are not upgraded.
    A package is code that runs with your rights.
    """
    for project in as_strings(projects):
        if not (found := _PROJECT.fullmatch(project or "")):
            raise RError(f"Invalid git repo specification: '{project}'")
        site = host if "://" in host else f"https://{host}"
        address = f"{site}/repos/{found[1]}/tarball/{quote(found[3] or revision, safe='')}"
        _install(address, found[2] or part, needs, quiet, repos, library)


@builtin(f"install_url(url, subdir = NULL, {_SETTINGS})", visible=False)
@builtin(f"install_local(path, subdir = NULL, {_SETTINGS})", visible=False)
def install_source(
    source: str, part: str | None, needs: Value, _upgrade: Ignored, _force: Ignored, quiet: bool,
    _build: Ignored, _vignettes: Ignored, repos: Value, library: Value,
) -> None:  # fmt: skip
    """Install the R package in a folder or an archive, after the packages that it needs."""
    _install(source, part, needs, quiet, repos, library)
