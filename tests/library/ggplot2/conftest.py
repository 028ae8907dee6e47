import pytest

from rlite.library.grDevices.devices import Devices


@pytest.fixture
def figure_of(run):
    devices = run.session.state(Devices)
    devices.keep_default()
    run("library(ggplot2); d <- data.frame(x = 1:4, y = c(2, 4, 6, 9), g = c('b', 'a', 'b', 'a'))")

    def draw(code):
        run(code)
        return devices.take_pages()[-1].figure()

    return draw
