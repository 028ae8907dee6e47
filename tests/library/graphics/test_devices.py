import io
import re
import subprocess
import sys
import zlib

import matplotlib
import numpy as np
import pytest
from PIL import Image

from rlite.library.grDevices.devices import Devices
from rlite.values import RError


def page_count(path):
    return int(re.search(rb"/Count (\d+)", path.read_bytes())[1])


def pixels(contents):
    return np.asarray(Image.open(io.BytesIO(contents)).convert("RGB"))


def test_an_error_leaves_the_finished_pages(tmp_path):
    script = "plot(1); hist(1:9); stop('late')"
    done = subprocess.run(
        [sys.executable, "-m", "rlite", "-e", script], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 1
    assert page_count(tmp_path / "Rplots.pdf") == 2


def test_base_plots_reach_a_pdf_without_matplotlib(tmp_path):
    program = (
        "import sys; from rlite.engine import Session, toplevel;"
        "from rlite.toolkit.catalog import CATALOG; session = Session(CATALOG)\n"
        "with session.running(): toplevel.run_script('plot(1:3)', 'a.R')\n"
        "session.close(); sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert page_count(tmp_path / "Rplots.pdf") == 1


def test_base_plots_reach_a_bitmap_without_matplotlib(tmp_path):
    script = "png('a.png', 333, 211, res = 97, bg = 'transparent'); plot(1:3); dev.off()"
    program = f"import sys; from rlite.frontends.cli import run; run(['-e', {script!r}])\n"
    program += "sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (333, 211)
        assert image.getchannel("A").getextrema() == (0, 255)


def test_pdf_is_well_formed_and_keeps_text_as_text(draw):
    contents = draw(r"plot(1, main = 'a) Tj \\ $x_1$')").page.to_bytes("pdf")
    table = int(re.search(rb"startxref\n(\d+)", contents)[1])
    offsets = re.findall(rb"(\d{10}) 00000 n", contents[table:])
    assert offsets
    for number, offset in enumerate(offsets, 1):
        assert contents[int(offset) :].startswith(b"%d 0 obj" % number)
    streams = b"".join(
        map(zlib.decompress, re.findall(rb">>\nstream\n(.*?)\nendstream", contents, re.S))
    )
    assert rb"a) Tj \ $x_1$".hex().encode() in streams


def test_text_beyond_the_standard_fonts_still_reaches_a_pdf(run, tmp_path):
    run("pdf('a.pdf'); plot(1, main = 'Привет'); plot(2); dev.off()")
    assert page_count(tmp_path / "a.pdf") == 2
    assert b"DejaVu" in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize(("device", "format"), [("png", "PNG"), ("jpeg", "JPEG"), ("tiff", "TIFF")])
def test_raster_files_have_the_size_asked_for(run, tmp_path, device, format):
    run(f"{device}('a', 5, 4.1, units = 'in', res = 70); plot(1); dev.off()")
    with Image.open(tmp_path / "a") as image:
        assert (image.format, image.size) == (format, (350, 287))


def test_a_number_in_the_name_gives_a_file_for_each_page(run, tmp_path):
    run("svg('p%02d.svg'); plot(1); plot(2); dev.off()")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["p01.svg", "p02.svg"]


def test_a_missing_folder_is_named(run):
    with pytest.raises(RError, match=r"could not open file 'none/a\.png'"):
        run("png('none/a.png'); plot(1)")


def test_plots_folder_numbers_go_on_after_dev_off(run, tmp_path):
    run.session.state(Devices).write_default_to(str(tmp_path / "out"), dpi=20)
    run("plot(1); dev.off(); plot(2); dev.off()")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "plot001.png",
        "plot002.png",
    ]


def test_pages_are_taken_when_new_or_changed(run, devices):
    run("plot(1); plot(2)")
    _, second = devices.take_pages()
    assert devices.take_pages() == []
    run("abline(h = 2)")
    assert devices.take_pages() == [second]


def test_figure_has_axes_in_data_coordinates(draw):
    settings = matplotlib.rcParams.copy()
    page = draw("plot(c(1, 5), c(10, 100), log = 'y', xaxs = 'i', main = '$1 or $2_')").page
    (axes,) = page.figure().axes
    assert axes.get_xlim() == pytest.approx((1, 5)) and axes.get_yscale() == "log"
    np.testing.assert_allclose(axes.collections[0].get_offsets(), [[1, 10], [5, 100]])
    assert "$1 or $2_" in [text.get_text() for text in axes.texts]
    assert page.to_bytes("png", 30).startswith(b"\x89PNG")
    assert dict.items(matplotlib.rcParams) == dict.items(settings)


@pytest.mark.parametrize("count", [2, 5000])
def test_points_land_where_they_belong_in_their_colours(draw, count):
    page = draw(f"""par(mar = rep(0, 4)); x <- rep(c(0.25, 0.75), length.out = {count})
        plot(x, x, xlim = 0:1, ylim = 0:1, xaxs = "i", yaxs = "i",
             col = c("red", "blue"), pch = 19, cex = 5)""").page
    image = pixels(page.to_bytes("png", 20))
    assert [image[105, 35].tolist(), image[35, 105].tolist()] == [[255, 0, 0], [0, 0, 255]]
    assert image[70, 70].tolist() == [255, 255, 255]
