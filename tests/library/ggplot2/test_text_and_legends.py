import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from rlite.library.grDevices import typefaces

PIE = "ggplot(d, aes('', y, fill = g)) + geom_col() + coord_polar('y')"


def test_a_void_pie_has_no_axis_labels(figure_of):
    assert len(figure_of(PIE).axes[0].texts) > 0
    assert len(figure_of(PIE + " + theme_void()").axes[0].texts) == 0


def test_vjust_moves_text_by_the_height_of_capitals(figure_of):
    figure = figure_of("ggplot(d, aes(x, y, label = y)) + geom_text(vjust = -1)")
    axes = figure.axes[0]
    text = axes.texts[0]
    rise = text.get_transform().transform((1, 2))[1] - axes.transData.transform((1, 2))[1]
    assert text.get_verticalalignment() == "baseline"
    assert rise * 72 / figure.dpi == pytest.approx(0.72 * text.get_fontsize(), rel=0.01)


def test_the_legend_of_size_is_above_that_of_colour(figure_of):
    figure = figure_of("ggplot(d, aes(x, y, colour = g, size = -x)) + geom_point()")
    figure.canvas.draw()
    heights = {each.get_text(): each.get_window_extent().y0 for each in figure.findobj(Text)}
    assert heights["-x"] > heights["g"]


def test_legend_keys_show_the_band_of_a_smooth(figure_of):
    plot = "ggplot(mtcars, aes(wt, mpg, colour = factor(am))) + geom_smooth(method = lm, se = {})"
    banded, plain = (len(figure_of(plot.format(se)).findobj(Rectangle)) for se in ("TRUE", "FALSE"))
    assert banded == plain + 2


def test_a_look_can_be_made_from_another(run, figure_of):
    plot = "ggplot(d, aes(x, y, colour = g, fill = after_scale(alpha(colour, 0.5)))) + geom_col()"
    assert run(f"cat(sort(unique(layer_data({plot})$fill)))") == "#00BFC480 #F8766D80"


@pytest.mark.parametrize("plot", ["plot(1, main = '한')", "print(ggplot(d) + ggtitle('한'))"])
def test_a_letter_that_no_font_has_gives_a_warning(run, figure_of, monkeypatch, plot):
    monkeypatch.setattr(typefaces, "_family_with", lambda letter: None)
    assert "letters '한'" in run(
        f"tryCatch({plot}, warning = function(w) cat(conditionMessage(w)))"
    )


def test_letters_come_from_the_font_that_has_them(figure_of, monkeypatch):
    monkeypatch.setattr(typefaces, "_family_with", lambda letter: "DejaVu Serif")
    titles = [
        each for each in figure_of("plot(1, main = '한')").findobj(Text) if each.get_text() == "한"
    ]
    assert "DejaVu Serif" in titles[0].get_fontfamily()


@pytest.mark.parametrize("dpi", [72, 300])
def test_a_formula_does_not_run_into_its_bars(figure_of, dpi):
    figure = figure_of("plot(1, xlab = expression(abs('Standardized residuals')))")
    figure.set_dpi(dpi)
    FigureCanvasAgg(figure).draw()
    boxes = [(each.get_text(), each.get_window_extent()) for each in figure.findobj(Text)]
    left, right = (box for text, box in boxes if text == "|")
    body = next(box for text, box in boxes if text.startswith("Standardized"))
    assert (left.x0 + left.x1) / 2 < body.x0 and body.x1 < (right.x0 + right.x1) / 2


def test_a_legend_wider_than_the_page_is_drawn(figure_of):
    figure = figure_of(
        "ggplot(data.frame(x = 1:140), aes(x, x, colour = paste('A long name of a land', x))) +"
        " geom_point()"
    )
    assert "A long name of a land 140" in {each.get_text() for each in figure.findobj(Text)}
