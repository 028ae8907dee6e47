import numpy as np
import pytest

from rlite.library.grDevices.display import Label, Marks, Paths, Picture
from rlite.values import RError


def test_scatter_plot_has_its_points_ticks_and_labels(draw):
    drawing = draw("height <- c(10, 20, 30); plot(height, c(1, NA, 3), main = 'Title')")
    np.testing.assert_allclose(drawing.points, [[10, 1], [30, 3]])
    assert drawing.texts == [
        *["10", "15", "20", "25", "30", "1.0", "1.5", "2.0", "2.5", "3.0"],
        *["Title", "height", "c(1, NA, 3)"],
    ]


def test_type_n_draws_no_points(draw):
    assert not draw("plot(1:3, type = 'n')").shapes(Marks)


def test_a_missing_value_breaks_a_line(draw):
    drawing = draw("plot(c(1, 2, NA, 4, 5), type = 'l')")
    assert drawing.lines == [[[1, 1], [2, 2]], [[4, 4], [5, 5]]]


def test_log_axis_spaces_powers_evenly(draw):
    marks = draw("plot(10^(0:2), log = 'y')").shapes(Marks)[0].shape
    steps = np.diff(marks.points[:, 1])
    assert steps[0] == pytest.approx(steps[1])


def test_abline_follows_a_fit(draw):
    drawing = draw("x <- 1:5; y <- 2 * x + 1; plot(x, y, xaxs = 'i'); abline(lm(y ~ x))")
    assert drawing.lines == [[[1, 3], [5, 11]]]


def test_formula_settings_see_the_data_and_its_subset(draw):
    drawing = draw("""d <- data.frame(x = 1:3, y = 4:6, g = c("red", "green", "blue"))
                      plot(y ~ x, d, col = g, subset = x != 2)""")
    np.testing.assert_allclose(drawing.points, [[1, 4], [3, 6]])
    assert drawing.shapes(Marks)[0].shape.stroke.tolist() == [0xFF0000FF, 0x0000FFFF]


def test_polygon_keeps_its_alpha_and_border(draw):
    drawing = draw(
        "plot.new(); polygon(c(0, 1, 1), c(0, 0, 1), col = rgb(0, 0, 1, 0.2), border = 'tomato')"
    )
    shape = drawing.shapes(Paths)[0].shape
    assert drawing.polygons == [[[0, 0], [1, 0], [1, 1]]]
    assert (shape.fill[0], shape.stroke[0]) == (0x0000FF33, 0xFF6347FF)


def test_histogram_bars_are_its_counts(draw):
    bars = draw("hist(c(1, 1, 3), breaks = c(0, 2, 4))").polygons
    assert [bar[2] for bar in bars] == [[2, 2], [4, 1]]


def test_stacked_bars_accumulate(draw):
    bars = draw("barplot(matrix(1:4, 2))").polygons
    assert [(bar[0][1], bar[2][1]) for bar in bars] == [(0, 1), (1, 3), (0, 3), (3, 7)]


def test_box_plot_marks_outliers_in_their_group(draw):
    drawing = draw("boxplot(list(a = 1:5, b = c(1:9, 30)))")
    np.testing.assert_allclose(drawing.points, [[2, 30]])
    assert drawing.texts[:2] == ["a", "b"]


def test_legend_sits_in_its_corner(draw):
    drawing = draw("plot.new(); legend('topright', c('one', 'two'), lty = 1:2)")
    assert np.max(drawing.polygons[0], axis=0).tolist() == [1.04, 1.04]
    assert drawing.texts == ["one", "two"]
    assert [each.shape.dashes for each in drawing.shapes(Paths)[1:]] == [(), (4, 4)]


def test_expression_raises_a_superscript(draw):
    base, power = (
        each.shape for each in draw("plot.new(); title(expression(alpha^2))").shapes(Label)
    )
    assert (base.text, power.text) == ("α", "2")
    assert power.y > base.y and power.font.size < base.font.size


def test_dates_get_a_calendar(draw):
    assert draw("plot(as.Date('2020-01-10') + c(0, 90), 1:2)").texts[:3] == ["Feb", "Mar", "Apr"]


def test_image_runs_rows_across_and_columns_up(draw):
    picture = draw("image(matrix(c(1, 2, 1, 1), 2), col = c('white', 'black'))").shapes(Picture)[0]
    assert (picture.shape.pixels == 0x000000FF).tolist() == [[False, False], [False, True]]


def test_contours_lie_at_their_level(draw):
    (line,) = draw(
        "contour(1:3, 1:3, outer(1:3, 1:3, '+'), levels = 4.5, drawlabels = FALSE)"
    ).lines
    np.testing.assert_allclose(np.sum(line, axis=1), 4.5)


def test_diagnostics_fill_four_panels_and_name_the_outlier(draw):
    drawing = draw("par(mfrow = c(2, 2)); plot(lm(mpg ~ wt, mtcars))")
    assert len({each.panel for each in drawing.shapes(Marks)}) == 4
    assert {"Residuals vs Fitted", "Scale-Location", "Fiat 128"} <= set(drawing.texts)


def test_pairs_puts_each_column_against_each_other(draw):
    drawing = draw("pairs(data.frame(a = 1:2, b = 3:4))")
    np.testing.assert_allclose(drawing.points, [[1, 3], [2, 4], [3, 1], [4, 2]])


def test_dendrogram_joins_at_its_heights(draw):
    drawing = draw("plot(hclust(dist(c(a = 0, b = 1, c = 5))), hang = -1)")
    assert drawing.lines == [[[2, 0], [2, 1], [3, 1], [3, 0]], [[1, 0], [1, 5], [2.5, 5], [2.5, 1]]]
    assert drawing.texts[:3] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("code", "label"),
    [
        ("plot(density(precip))", "Density"),
        ("plot(ecdf(precip))", "Fn(x)"),
        ("acf(lh)", "Series  lh"),
        ("plot(decompose(co2))", "seasonal"),
        ("plot(table(mtcars$cyl, mtcars$am))", "8"),
        ("dotchart(VADeaths)", "Rural Male"),
        ("coplot(mpg ~ wt | factor(am), mtcars)", "Given : factor(am)"),
        ("pie(c(tea = 1, coffee = 2))", "coffee"),
        ("persp(volcano, zlab = 'height')", "height"),
        ("biplot(prcomp(USArrests))", "Murder"),
        ("heatmap(as.matrix(mtcars))", "Valiant"),
        ("plot(TukeyHSD(aov(breaks ~ tension, warpbreaks)))", "H-L"),
        ("with(ToothGrowth, interaction.plot(dose, supp, len))", "mean of  len"),
        ("plot(glmnet::glmnet(as.matrix(mtcars[-1]), mtcars$mpg))", "Coefficients"),
        ("plot(leaps::regsubsets(mpg ~ ., mtcars))", "(Intercept)"),
        ("plot(MASS::lda(Species ~ ., iris))", "setosa"),
    ],
)
def test_plot_methods_label_what_they_show(draw, code, label):
    assert label in draw(code).texts


def test_moving_average_bounds_widen_with_the_lag(draw):
    heights = np.array(draw("acf(lh, ci.type = 'ma')").lines[-2])[:, 1]
    assert heights[0] == pytest.approx(1.959964 / 48**0.5)
    assert (np.diff(heights) > 0).all()


def test_cosmetic_setting_that_is_lacking_warns(run, devices):
    shown = run("tryCatch(plot(1, family = 'Wingdings'), warning = conditionMessage)")
    assert "Wingdings" in shown


def test_substantial_setting_that_is_lacking_is_an_error(run, devices):
    with pytest.raises(RError, match="weights"):
        run("spineplot(factor(am) ~ wt, mtcars, weights = 1:32)")


def test_a_loop_of_additions_is_rendered_in_one_batch(draw):
    page = draw("plot.new(); for (i in 1:20) points(i / 20, 0.5, col = i)").page
    (marks,) = page.figure().axes[0].collections
    np.testing.assert_allclose(marks.get_offsets()[:, 0], np.arange(1, 21) / 20)
    assert len(np.unique(marks.get_edgecolor(), axis=0)) == 8


def test_short_names_of_settings_are_not_taken_for_longer_arguments(draw):
    assert "First" in draw("biplot(prcomp(USArrests), xlab = 'First')").texts
    marks = draw("coplot(mpg ~ wt | factor(am), mtcars, col = 'red')").shapes(Marks)
    assert [each.shape.stroke[0] for each in marks] == [0xFF0000FF] * 2


def test_dendrogram_nodes_are_marked_where_their_branches_meet(draw):
    drawing = draw(
        "plot(as.dendrogram(hclust(dist(c(a = 1, b = 2, c = 6)))), nodePar = list(pch = 19))"
    )
    np.testing.assert_allclose(
        drawing.points, [[1.75, 5], [2.5, 1], [1, 0], [2, 0], [3, 0]], atol=1e-9
    )
    assert {"a", "b", "c"} <= set(drawing.texts)


def test_a_path_is_filled_as_one_shape_and_outlined_ring_by_ring(draw):
    drawing = draw(
        "plot.new(); polypath(c(0, 1, 1, NA, .8, .9, .9), c(0, 0, 1, NA, .1, .5, .1), col = 2)"
    )
    assert [len(each.shape.parts) for each in drawing.shapes(Paths)] == [1, 2]
