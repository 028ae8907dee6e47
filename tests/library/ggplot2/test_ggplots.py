import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image

from rlite.values import RError


def texts(figure):
    return {each.get_text() for each in figure.findobj(Text) if each.get_visible()}


def test_aesthetics_are_r_expressions(figure_of):
    figure = figure_of(
        "twice <- function(v) 2 * v; ggplot(d, aes(twice(x), y %% 4)) + geom_point()"
    )
    assert figure.axes[0].collections[0].get_offsets().tolist() == [[2, 2], [4, 0], [6, 2], [8, 1]]
    assert {"twice(x)", "y%%4"} <= texts(figure)


def test_labels_are_plain_text(figure_of):
    figure = figure_of("ggplot(d, aes(x, y)) + geom_point() + labs(title = '$5_ to $10^')")
    figure.canvas.draw()
    assert "$5_ to $10^" in texts(figure)


def test_levels_from_several_layers_are_alphabetical(figure_of):
    figure = figure_of("""ggplot(d, aes(x)) + geom_point(aes(y = y, colour = "a")) +
        geom_point(aes(y = -y, colour = "b")) + scale_colour_manual(values = c("red", "blue"))""")
    first, second = (each.get_facecolor()[0].tolist() for each in figure.axes[0].collections)
    assert (first, second) == ([1, 0, 0, 1], [0, 0, 1, 1])


def test_facets_split_the_rows(figure_of):
    figure = figure_of("ggplot(d, aes(x, y)) + geom_point() + facet_wrap(~g)")
    assert [axes.collections[0].get_offsets()[:, 0].tolist() for axes in figure.axes] == [
        [2, 4],
        [1, 3],
    ]


def test_bars_along_y_are_horizontal(figure_of):
    (axes,) = figure_of("ggplot(d[-1, ], aes(y = g)) + geom_bar()").axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "b"]
    assert [path.vertices[:, 0].max() for path in axes.collections[0].get_paths()] == [2, 1]


def test_grid_arrange_puts_plots_side_by_side(figure_of):
    figure = figure_of(
        "gridExtra::grid.arrange(qplot(x, y, data = d), qplot(g, data = d), ncol = 2)"
    )
    left, right = (axes.get_position() for axes in figure.axes)
    assert left.x1 < 0.5 < right.x0


def test_ggsave_writes_the_size_asked_for(figure_of, run, tmp_path):
    run("p <- qplot(x, y, data = d); ggsave('a.png', width = 4, height = 3, dpi = 50)")
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (200, 150)
        assert np.asarray(image.convert("L")).min() < 50


def test_cosmetic_setting_that_is_lacking_warns(figure_of, run):
    shown = run(
        "p <- ggplot(d, aes(x, y)) + geom_point() + theme(panel.widths = 1);"
        "tryCatch(print(p), warning = conditionMessage)"
    )
    assert "panel.widths" in shown


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("ggplot(d, aes(x, nothing)) + geom_point()", "object 'nothing' not found"),
        ("ggplot(d, aes(x, 1:3)) + geom_point()", "same as the data"),
        ("ggplot(d, aes(x)) + geom_point()", "requires the following missing aesthetics"),
        ("ggplot(d, aes(x)) + geom_bar() + coord_cartesian(reverse = 'x')", "reverse"),
        ("qplot(x, y, data = d) + scale_y_continuous(sec.axis = ~ (. - 5)^2)", "monotonic"),
        ("qplot(g, y, data = d) + scale_x_log10()", "Discrete values"),
        ("ggplot(1:3)", "must be a <data.frame>"),
    ],
)
def test_mistakes_are_r_errors(figure_of, code, message):
    with pytest.raises(RError, match=message):
        figure_of(code)


def test_base_plots_and_ggplots_share_a_pdf(figure_of, run, tmp_path):
    run("pdf('a.pdf'); par(mfrow = 1:2); plot(1); print(qplot(x, y, data = d)); plot(2); dev.off()")
    assert b"/Count 3" in (tmp_path / "a.pdf").read_bytes()


def test_text_is_nudged_and_justified(figure_of):
    figure = figure_of("ggplot(d, aes(x, y, label = g)) + geom_text(nudge_y = 1, hjust = -1)")
    figure.canvas.draw()
    axes = figure.axes[0]
    label = axes.texts[0]
    box, anchor = label.get_window_extent(), axes.transData.transform(label.get_position())
    assert label.get_position() == (1, 3)
    assert box.x0 - anchor[0] == pytest.approx(box.width, abs=1)


def test_overlapping_text_can_be_dropped(figure_of):
    figure = figure_of("ggplot(d, aes(1, 1, label = g)) + geom_text(check_overlap = TRUE)")
    assert [each.get_visible() for each in figure.axes[0].texts] == [True, False, False, False]


def test_a_second_axis_has_its_own_units(figure_of):
    figure = figure_of("""ggplot(d, aes(x, y)) + geom_point() +
        scale_y_continuous(sec.axis = sec_axis(~ . * 100, "cents", breaks = c(300, 700)))""")
    assert figure.axes[0].child_axes[0].get_yticks().tolist() == pytest.approx([3, 7])
    assert {"cents", "300", "700"} <= texts(figure)


def test_labellers_rename_facets(figure_of):
    figure = figure_of("""ggplot(d, aes(x, y)) + geom_point() +
        facet_wrap(~g, labeller = labeller(g = c(a = "first", b = "second")))""")
    assert {"first", "second"} <= texts(figure)


def test_viewports_share_a_page(figure_of):
    figure = figure_of("""library(grid); grid.newpage(); p <- ggplot(d, aes(x, y)) + geom_point()
        pushViewport(viewport(layout = grid.layout(1, 2)))
        for (at in 1:2) print(p, vp = viewport(layout.pos.col = at))""")
    left, right = (axes.get_position() for axes in figure.axes)
    assert left.x1 < 0.5 < right.x0


def test_dots_along_y_keep_their_values(figure_of):
    figure = figure_of("ggplot(d, aes(g, y + 100)) + geom_dotplot(binaxis = 'y', binwidth = 1)")
    assert figure.axes[0].get_ylim()[0] > 100


def test_stepped_colours_are_shared_within_a_step(figure_of):
    figure = figure_of("qplot(x, y, data = d, colour = y) + scale_colour_steps(breaks = 5)")
    first, second, third, fourth = figure.axes[0].collections[0].get_facecolor().tolist()
    assert first == second != third == fourth
