"""A session's open devices, and where their pages go."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable

from rlite.engine import current
from rlite.library.base.io.drafts import replacing
from rlite.library.base.session.hooks import run_hooks
from rlite.library.grDevices.colour import WHITE, resolve_colours
from rlite.library.grDevices.display import Page, to_pdf
from rlite.library.grDevices.parameters import Parameters
from rlite.values import RError

_MAX_DEVICES = 64
_PAGE_NUMBER = re.compile(r"%[#0 +-]*[0-9.]*[diouxX]")
_MAX_PIXELS = 32767


def _check_writable(path: str) -> None:
    exists = os.path.exists(path)
    if os.path.isdir(path) or not os.access(path if exists else os.path.dirname(path), os.W_OK):
        raise RError(f"cannot open file '{path}'")
    if not exists:
        _write(path, b"")


def _write(path: str, contents: bytes) -> None:
    try:
        with replacing(path) as file:
            file.write(contents)
    except OSError:
        raise RError(f"cannot open file '{path}'") from None


def is_numbered(pattern: str) -> bool:
    return _PAGE_NUMBER.search(pattern.replace("%%", "")) is not None


def _file_name(pattern: str, number: int) -> str:
    return _PAGE_NUMBER.sub(lambda found: found[0] % number, pattern, count=1).replace("%%", "%")


class Output:
    """Where a device's pages go. This one drops them."""

    def start(self, page: Page) -> None:
        """Receive a page that is still empty; the one before it is finished."""

    def close(self) -> None:
        """The last page is finished."""


class PdfFile(Output):
    """All pages in one file."""

    def __init__(self, name: str) -> None:
        self.path = current().path(_file_name(name, 1))
        self.pages: list[Page] = []
        _check_writable(self.path)

    def start(self, page: Page) -> None:
        self.pages.append(page)

    def close(self) -> None:
        _write(self.path, to_pdf(self.pages))


class PageFiles(Output):
    """A file for each page. Without a number in the name, only the last page is rendered."""

    def __init__(self, pattern: str, format: str, dpi: float, quality: int = 75) -> None:
        self.folder, self.pattern = current().folder, os.path.expanduser(pattern)
        self.format, self.dpi, self.quality = format, dpi, quality
        self.page: Page | None = None
        self.numbers, self.count = itertools.count(1), 0

    def _path(self) -> str:
        return os.path.join(self.folder, _file_name(self.pattern, self.count))

    def start(self, page: Page) -> None:
        if is_numbered(self.pattern):
            self.close()
        self.count = next(self.numbers)
        if not os.path.isdir(os.path.dirname(self._path())):
            raise RError(f"could not open file '{_file_name(self.pattern, self.count)}'")
        self.page = page

    def close(self) -> None:
        page, self.page = self.page, None
        if page is not None:
            _write(self._path(), page.to_bytes(self.format, self.dpi, self.quality))


class KeptPages(Output):
    """Pages that wait for a front end to take them."""

    def __init__(self) -> None:
        self.pages: list[Page] = []
        self.seen = -1  # how many operations the first page had when it was last taken

    def start(self, page: Page) -> None:
        self.pages.append(page)

    def take(self) -> list[Page]:
        pages = self.pages
        if not pages:
            return []
        unchanged = len(pages[0].operations) == self.seen
        self.pages, self.seen = pages[-1:], len(pages[-1].operations)
        return pages[unchanged:]


class Device:
    def __init__(
        self,
        name: str,
        output: Output,
        size: tuple[float, float] = (7, 7),
        *,
        dpi: float = 72,
        pointsize: float = 12,
        background: str = "transparent",
        family: str = "",
    ) -> None:
        if not all(side > 0 for side in size):
            raise RError("invalid 'width' or 'height'")
        if max(size) * dpi > _MAX_PIXELS:
            raise RError(f"invalid 'width' or 'height': the limit is {_MAX_PIXELS} pixels")
        self.name, self.output, self.size, self.dpi = name, output, size, dpi
        self.family = family
        self.par = Parameters(size, dpi, pointsize, background)
        self.page: Page | None = None
        self.has_plot = False  # whether there is a plot to add to

    def new_page(self) -> Page:
        background = int(resolve_colours(self.par["bg"])[0])
        page = Page(self.size, background if background & 255 or self.name != "screen" else WHITE)
        self.output.start(page)
        self.page, self.has_plot = page, False
        return page

    def new_plot(self) -> None:
        """Move on to the next figure, on a new page if this one is full."""
        run_hooks("before.plot.new")
        if self.par.advance() or self.page is None:
            self.new_page()
        self.has_plot = False
        self.par.begin_plot()
        self.has_plot = True
        run_hooks("plot.new")


class Devices:
    """The open devices by number. Front ends choose here what the default device does."""

    def __init__(self) -> None:
        self.open: dict[int, Device] = {}
        self._active = 1  # the null device
        self.make_default: Callable[..., Device] = self._rplots_pdf  # may be given a size
        self._pdf_count = 0
        self._kept = KeptPages()

    @property
    def active(self) -> int:
        return self._active

    @active.setter
    def active(self, number: int) -> None:
        self._active, session = number, current()
        for env in (session.base_env, session.library_env):
            env.set(".Device", self.open[number].name if number in self.open else "null device")

    def _rplots_pdf(self, size: tuple[float, float] = (7, 7)) -> Device:
        name = f"Rplots{self._pdf_count or ''}.pdf"  # a second device must not overwrite the first
        self._pdf_count += 1
        return Device("pdf", PdfFile(name), size)

    def write_default_to(self, folder: str, dpi: float = 100) -> None:
        """Make plots without a device into plot001.png, plot002.png, ... in `folder`."""
        folder, numbers = os.path.abspath(folder), itertools.count(1)

        def make(size: tuple[float, float] = (7, 7)) -> Device:
            try:
                os.makedirs(folder, exist_ok=True)
            except OSError as error:
                raise RError(f"cannot create folder '{folder}': {error.strerror}") from None
            output = PageFiles(os.path.join(folder.replace("%", "%%"), "plot%03d.png"), "png", dpi)
            output.numbers = numbers  # they go on from one device to the next
            return Device("png", output, size, dpi=dpi, background="white")

        self.make_default = make

    def keep_default(self, size: tuple[float, float] = (7, 7)) -> None:
        """Keep plots without a device for `take_pages`."""
        self.make_default = lambda size=size: Device("screen", self._kept, size)

    def take_pages(self) -> list[Page]:
        """The kept pages that are new, or were drawn on, since the last call."""
        return self._kept.take()

    def add(self, device: Device) -> Device:
        free = [number for number in range(2, _MAX_DEVICES + 1) if number not in self.open]
        if not free:
            raise RError("too many open devices")
        self.open[free[0]] = device
        self.active = free[0]
        return device

    def following(self, number: int, step: int = 1) -> int:
        """The next open device (the previous one, for a step of -1), or else the null device."""
        numbers = sorted(self.open)[::step]
        later = [each for each in numbers if (each - number) * step > 0]
        return (later or numbers or [1])[0]

    def remove(self, number: int) -> None:
        device = self.open.pop(number, None)
        if number == self.active:
            self.active = self.following(number)
        if device is not None:
            device.output.close()

    def close(self) -> None:
        if self.open:
            try:
                self.remove(min(self.open))
            finally:
                self.close()


def current_device() -> Device:
    """The active device; the default one is opened if there is none."""
    devices = current().state(Devices)
    return devices.open.get(devices.active) or devices.add(devices.make_default())
