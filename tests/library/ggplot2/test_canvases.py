import pytest
from matplotlib.text import Text

from rlite.values import RError


def places(figure):
    shown = [each for each in figure.findobj(Text) if each.get_visible()]
    return {each.get_text().strip(): each.get_position() for each in shown}


@pytest.fixture(autouse=True)
def plot(run, figure_of):
    run("library(cowplot); library(GGally); p <- ggplot(d, aes(x, y, colour = g)) + geom_point()")


def test_a_grid_has_labels_at_the_corners_of_its_cells(figure_of):
    figure = figure_of(
        "plot_grid(p, NULL, p, nrow = 1, rel_widths = c(1, 1, 2), labels = 'AUTO', hjust = 0)"
    )
    assert len(figure.axes) == 2
    assert [places(figure)[each][0] for each in "ABC"] == [0, 0.25, 0.5]


def test_an_inset_stays_in_its_box(figure_of):
    box = figure_of("ggdraw(p) + draw_plot(p, 0.5, 0.6, 0.4, 0.3)").axes[1].get_position()
    assert 0.5 < box.x0 < box.x1 < 0.9 and 0.6 < box.y0 < box.y1 < 0.9


@pytest.mark.parametrize(
    "code",
    [
        "plot_grid(get_legend(p))",
        """parts <- ggplot_gtable(ggplot_build(p))$grobs
        gridExtra::grid.arrange(parts[[which(sapply(parts, function(x) x$name) == 'guide-box')]])""",
    ],
)
def test_a_legend_is_drawn_without_its_plot(figure_of, code):
    figure = figure_of(code)
    assert not figure.axes and set(places(figure)) - {""} == {"g", "a", "b"}


def test_a_canvas_refuses_layers(figure_of):
    with pytest.raises(RError, match="geom_point"):
        figure_of("ggdraw() + geom_point()")


def test_correlations_are_written_in_their_tiles(figure_of):
    found = places(figure_of("ggcorr(mtcars[c(1, 4, 6)], label = TRUE, label_round = 2)"))
    assert [found[each] for each in ("-0.78", "-0.87", "0.66")] == [(2, 1), (3, 1), (3, 2)]


def test_parallel_coordinates_are_scaled_by_column(run):
    code = "cat(round(ggparcoord(d, 1:2, 'g', scale = 'uniminmax')$data$value, 2))"
    assert run(code) == "0 0.33 0.67 1 0 0.29 0.57 1"


def test_a_cell_of_a_matrix_can_be_taken_and_replaced(figure_of):
    figure = figure_of(
        "m <- ggscatmat(d); m[2, 1] <- m[2, 1] + annotate('text', 2, 3, label = 'new'); m"
    )
    assert places(figure)["new"] == (2, 3)


def test_a_transformed_axis_may_have_one_break(figure_of):
    assert "4" in places(figure_of("p + scale_y_sqrt(breaks = 4) + scale_x_log10(breaks = 2)"))


def test_an_annotation_is_placed_by_the_scales(figure_of):
    figure = figure_of("p + scale_x_log10() + annotation_custom(grid::textGrob('T'), 1, 4, 2, 6)")
    on_page = figure.transFigure.transform(places(figure)["T"])
    assert figure.axes[0].transData.inverted().transform(on_page) == pytest.approx([0.30103, 4])


def test_a_matrix_shows_the_legend_of_one_cell(figure_of):
    figure = figure_of("ggmatrix(list(p, p), 1, 2, xAxisLabels = c('L', 'R'), legend = 2)")
    words = [each.get_text() for each in figure.findobj(Text)]
    assert [words.count(each) for each in "LRg"] == [1, 1, 1]
