import numpy as np
import pytest

from rlite.values import RError

DATA = "library(lattice); d <- data.frame(x = 1:4, y = c(2, 4, 6, 9), g = c('b', 'a', 'b', 'a'));"


def test_each_level_has_a_panel_and_a_strip(draw):
    drawing = draw(DATA + "xyplot(y ~ x | g, d, subset = x > 1, main = 'Title')")
    np.testing.assert_allclose(drawing.points, [[2, 4], [4, 9], [3, 6]])
    assert {"a", "b", "x", "y", "Title"} <= set(drawing.texts)


def test_a_panel_function_gets_the_arguments_that_it_names(draw):
    drawing = draw(
        DATA + "xyplot(y ~ x, d, pch = 3, panel = function(x, y) panel.lines(x, -y + 11))"
    )
    assert drawing.lines == [[[1, 9], [2, 7], [3, 5], [4, 2]]]


def test_a_histogram_shows_percentages(draw):
    bars = draw(DATA + "histogram(~ y, d, breaks = c(0, 5, 10), subset = x < 4)").polygons
    assert [np.max(bar, 0)[1] for bar in bars] == pytest.approx([200 / 3, 100 / 3])


def test_stacked_bars_stand_end_to_end(draw):
    bars = draw(DATA + "barchart(y ~ g, d, groups = x > 2, stack = TRUE)").polygons
    assert sorted(np.max(bar, 0)[1] for bar in bars) == [2, 4, 8, 13]


def test_a_box_has_a_dot_at_the_median(draw):
    np.testing.assert_allclose(draw(DATA + "bwplot(y ~ g, d)").points, [[1, 6.5], [2, 4]])


def test_a_base_plot_afterwards_has_a_page_of_its_own(draw):
    np.testing.assert_allclose(draw(DATA + "xyplot(y ~ x | g, d); plot(7, 8)").points, [[7, 8]])


def test_what_is_lacking_is_named(run):
    with pytest.raises(RError, match="'legend'"):
        run(DATA + "xyplot(y ~ x, d, legend = list())")


def test_a_contour_joins_equal_heights(draw):
    lines = draw(DATA + "contourplot(row(diag(3)), at = c(0, 1.5, 4), labels = FALSE)").lines
    assert {x for line in lines for x, _ in line} == {1.5}


def test_random_effects_are_drawn_in_order(draw):
    fit = "lme4::lmer(Yield ~ (1 | Batch), lme4::Dyestuff)"
    points = draw(DATA + f"dotplot(lme4::ranef({fit}))").points
    assert len(points) == 6
    assert np.argsort(points[:, 0]).tolist() == np.argsort(points[:, 1]).tolist()


def test_a_scatter_plot_matrix_shows_each_pair_both_ways(draw):
    drawing = draw(DATA + "splom(~ d[1:2], subset = d$x == 4)")
    np.testing.assert_allclose(drawing.points, [[4, 9], [9, 4]])


def test_parallel_coordinates_span_each_range(draw):
    assert [[1, 1], [1, 2]] in draw(DATA + "parallelplot(d[1:2])").lines


def test_the_intervals_of_a_shingle_may_overlap(draw):
    drawing = draw(DATA + "xyplot(y ~ x | shingle(x, rbind(c(1, 2), c(2, 3))), d)")
    np.testing.assert_allclose(drawing.points, [[1, 2], [2, 4], [2, 4], [3, 6]])


def test_a_logarithmic_scale(draw):
    drawing = draw(DATA + "xyplot(y ~ x, d[1:2, ], scales = list(y = list(log = 2)))")
    np.testing.assert_allclose(drawing.points, [[1, 1], [2, 2]])


def test_strips_take_other_labels(draw):
    code = "cloud(y ~ x * x | g, d, strip = strip.custom(factor.levels = c('A', 'B'), strip.names = TRUE))"
    assert {"g : A", "g : B"} <= set(draw(DATA + code).texts)


def test_grid_arrange_puts_lattice_plots_on_one_page(draw):
    drawing = draw(
        DATA + "gridExtra::grid.arrange(xyplot(y ~ x, d), xyplot(x ~ y, d), top = 'Both')"
    )
    assert len(drawing.points) == 8 and "Both" in drawing.texts


def test_panels_take_another_order_and_a_key_of_their_own(draw):
    drawing = draw(
        DATA + "xyplot(y ~ x | g, d, index.cond = list(2:1), key = list(text = list('K')))"
    )
    np.testing.assert_allclose(drawing.points, [[1, 2], [3, 6], [2, 4], [4, 9]])
    assert "K" in drawing.texts


def test_each_group_has_its_own_call(run):
    code = "xyplot(y ~ x, d, groups = g, panel = panel.superpose, panel.groups = function(y, ...) cat(y, ''))"
    assert run("pdf(NULL);" + DATA + code) == "4 9 2 6 "


def test_quantiles_of_two_samples(draw):
    np.testing.assert_allclose(draw(DATA + "qq(g ~ y, d)").points, [[4, 2], [9, 6]])
