import numpy as np
import pytest
from matplotlib.lines import Line2D
from matplotlib.text import Text

POINTS = "ggplot(d, aes(x, y)) + geom_point()"


def boxes(figure):
    figure.canvas.draw()
    shown = (each for each in figure.findobj(Text) if each.get_visible() and each.get_text())
    return {each.get_text(): each.get_window_extent() for each in shown}


# The orders are those that ggplot2 4.0.3 gives.
@pytest.mark.parametrize(
    ("code", "order"),
    [
        ("geom_point(aes(colour = drv, size = cyl))", ["drv", "cyl"]),
        ("geom_point(aes(size = cyl, colour = cty, shape = fl))", ["fl", "cty", "cyl"]),
        ("geom_point(aes(colour = drv, alpha = year, shape = factor(year)))", ["year", "drv", "factor(year)"]),
        ("geom_point(aes(colour = drv, size = cyl)) + guides(size = guide_legend(order = 9))", ["cyl", "drv"]),
    ],
)  # fmt: skip
def test_legends_stand_in_the_order_of_ggplot2(figure_of, code, order):
    found = boxes(figure_of(f"ggplot(mpg, aes(displ, hwy)) + {code}"))
    assert sorted(order, key=lambda title: -found[title].y0) == order


def test_an_axis_moves_to_the_top(figure_of):
    figure = figure_of(f"{POINTS} + scale_x_continuous('up', 2, labels = 'two', position = 'top')")
    found, axes = boxes(figure), figure.axes[0]
    (label,) = axes.child_axes[0].get_xticklabels()
    assert not axes.get_xticklabels()
    assert axes.bbox.y1 < label.get_window_extent().y0 < found["up"].y0
    assert found["up"].y1 < figure.bbox.y1


@pytest.mark.parametrize(
    ("facets", "side"),
    [
        ("facet_grid(g ~ ., switch = 'y')", "left"),
        ("facet_grid(. ~ g, switch = 'x')", "bottom"),
        ("facet_wrap(~g, strip.position = 'right')", "right"),
        ("facet_wrap(~g, strip.position = 'bottom')", "bottom"),
    ],
)
def test_headings_move_to_other_sides(figure_of, facets, side):
    figure = figure_of(f"{POINTS} + {facets}")
    heading, panel = boxes(figure)["a"], figure.axes[0].bbox
    beyond = {"left": heading.x1 < panel.x0, "right": heading.x0 > panel.x1}
    assert (beyond | {"bottom": heading.y1 < panel.y0})[side]


def test_a_labeller_sees_all_variables_of_a_side(figure_of):
    facets = "facet_grid(. ~ g + x, labeller = labeller(.cols = label_both, .multi_line = FALSE))"
    assert "g: a, x: 2" in boxes(figure_of(f"{POINTS} + {facets}"))


def test_looks_for_each_row_follow_their_rows_into_facets(figure_of):
    figure = figure_of(
        "ggplot(d, aes(x, y)) + geom_point(colour = c('red', 'blue', 'red', 'blue')) + facet_wrap(~g)"
    )
    colours = [axes.collections[0].get_facecolor().tolist() for axes in figure.axes]
    assert colours == [[[0, 0, 1, 1]] * 2, [[1, 0, 0, 1]] * 2]


def test_line_widths_have_a_scale_of_their_own(figure_of):
    figure = figure_of("""ggplot(d, aes(x, y)) + geom_point(aes(size = x)) +
        geom_line(aes(linewidth = g)) + scale_linewidth_manual(values = c(1, 3))""")
    thin, thick = (line.get_linewidth() for line in figure.axes[0].lines)
    keys = {line.get_linewidth() for line in figure.findobj(Line2D)}
    assert thick == pytest.approx(3 * thin)
    assert {thin, thick} <= keys


def test_a_summary_may_give_a_label(figure_of):
    figure = figure_of("""ggplot(d, aes(g, y)) +
        stat_summary(fun.data = function(y) data.frame(y = 1, label = paste0('=', sum(y))), geom = 'text')""")
    assert [each.get_text() for each in figure.axes[0].texts] == ["=13", "=8"]


def test_times_of_day_are_labelled_as_such(figure_of):
    figure = figure_of("qplot(c(100, 30000), 1:2) + scale_x_time()")
    labels = [each.get_text() for each in figure.axes[0].get_xticklabels()]
    assert labels == [f"0{hour}:00:00" for hour in range(0, 9, 2)]


def test_a_bounded_density_keeps_its_area(figure_of):
    figure = figure_of(
        "ggplot(d, aes(x)) + geom_line(stat = 'density', bounds = c(1, 4), bw = 0.5)"
    )
    x, y = figure.axes[0].lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(1, abs=0.002)


def test_an_equal_area_projection_keeps_areas(figure_of):
    figure = figure_of("""ggplot(data.frame(x = c(0, 1, 1, 0), y = c(0, 0, 1, 1) + rep(c(20, 60), each = 4))) +
        geom_polygon(aes(x, y, group = y > 40)) + coord_map('albers', lat0 = 30, lat1 = 50)""")
    corners = [path.vertices.T for path in figure.axes[0].collections[0].get_paths()]
    south, north = (abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) for x, y in corners)
    assert north / south == pytest.approx(
        np.cos(np.radians(60.5)) / np.cos(np.radians(20.5)), rel=1e-3
    )


def test_a_patchwork_collects_equal_axes(figure_of):
    figure = figure_of(f"""library(patchwork); p <- {POINTS}
        p + p + (p + ylim(0, 20)) + plot_layout(nrow = 1, axes = 'collect')""")
    assert [bool(axes.get_yticklabels()) for axes in figure.axes] == [True, False, True]


def test_areas_lay_out_a_patchwork(figure_of):
    figure = figure_of(f"""library(patchwork); p <- {POINTS}
        p + p + plot_layout(design = c(area(1, 1, 2), area(1, 2)))""")
    tall, short = (axes.get_position() for axes in figure.axes)
    assert tall.y1 == pytest.approx(short.y1)
    assert tall.height > 1.9 * short.height


def test_survival_curves_start_at_one(figure_of):
    figure = figure_of("""library(survival)
        GGally::ggsurv(survfit(Surv(x, c(1, 0, 1, 1)) ~ 1, d), CI = FALSE)""")
    assert sorted(set(figure.axes[0].lines[0].get_ydata())) == pytest.approx([0, 0.375, 0.75, 1])


def test_a_free_plot_is_not_lined_up_on_its_free_sides(figure_of):
    figure = figure_of(f"""library(patchwork); p <- {POINTS}
        free(p, side = 'l') / (p + aes(y = y * 1e4, colour = g))""")
    upper, lower = (axes.get_position() for axes in figure.axes)
    assert upper.x0 < lower.x0
    assert upper.x1 == pytest.approx(lower.x1)
