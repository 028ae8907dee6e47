import itertools

import pytest
from matplotlib.text import Text

from rlite.values import RError


def shown(figure):
    return [each for each in figure.findobj(Text) if each.get_visible() and each.get_text()]


def words(figure):
    return [each.get_text() for each in shown(figure)]


@pytest.fixture
def pair(run, figure_of):
    run("""library(patchwork); p <- ggplot(d, aes(x, y, colour = g)) + geom_point()
        q <- ggplot(d, aes(x, y * 1e4, colour = g)) + geom_point()""")


def test_panels_of_a_patchwork_line_up(figure_of, pair):
    left, right, below = (axes.get_position() for axes in figure_of("(p | q) / q").axes)
    assert (left.x0, right.x1) == pytest.approx((below.x0, below.x1))
    assert left.width == pytest.approx(right.width)
    assert left.y0 == pytest.approx(right.y0) and left.y0 > below.y1


def test_equal_legends_are_collected_and_plots_tagged(figure_of, pair):
    found = words(
        figure_of(
            "p + q + plot_layout(guides = 'collect') + plot_annotation('T', tag_levels = 'I')"
        )
    )
    assert [found.count(each) for each in ("g", "T", "I", "II")] == [1, 1, 1, 1]


def test_plus_changes_the_last_plot_and_ampersand_all(figure_of, pair):
    found = words(figure_of("p + q + ggtitle('last') & xlab('all')"))
    assert (found.count("last"), found.count("all")) == (1, 2)


def test_plots_do_not_add_without_patchwork(figure_of):
    with pytest.raises(RError, match="patchwork"):
        figure_of("ggplot(d) + ggplot(d)")


def test_pairs_show_correlations(figure_of):
    figure = figure_of("GGally::ggpairs(mtcars, columns = c('mpg', 'wt')) + theme_bw()")
    assert len(figure.axes) == 4
    assert "Corr:\n-0.868***" in words(figure)


def test_repelled_labels_do_not_overlap(figure_of):
    figure = figure_of("""ggplot(data.frame(x = c(0, 1, 1, 1, 1, 2), n = month.name[1:6]), aes(x, x)) +
        ggrepel::geom_text_repel(aes(label = n))""")
    boxes = [each.get_window_extent() for each in figure.axes[0].texts if each.get_visible()]
    assert len(boxes) == 6
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
