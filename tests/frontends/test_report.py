import re
import zipfile
from html import unescape

import pypandoc
import pypdfium2
import pytest

from rlite.frontends.cli import run
from rlite.library.rmarkdown import pandoc


@pytest.fixture
def knit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def knit_text(text, name="a.Rmd", result="a.html"):
        (tmp_path / name).write_text(text.replace("~~~", "```"))
        status = run([name])
        if result.endswith(".docx"):
            return status, zipfile.ZipFile(result).read("word/document.xml").decode()
        return status, (tmp_path / result).read_text(errors="replace")

    return knit_text


def test_chunks_inline_code_and_options(knit, tmp_path):
    (tmp_path / "part.Rmd").write_text("Child sees `r hidden`.\n")
    status, html = knit("""---
title: "Stopping `r 1 + 1`"
params: {n: 3, m: !r 2 + 2}
---
~~~{r setup, include=FALSE}
knitr::opts_chunk$set(comment = "#>")
hidden <- 5
~~~
The mean is `r mean(cars$speed)` of `r params$m`, p is `r 1.3e-10`, and $\\beta_1 = `r params$n`$.
~~~{r}
hidden * 2  # double
warning("careful")
~~~
~~~{r, echo=FALSE, fig.cap="Cars", fig.width=4}
plot(cars); abline(h = 50)
knitr::kable(head(women, 2))
~~~
~~~{r}
#| eval: false
stop("never")
~~~
~~~{r, child="part.Rmd"}
~~~
~~~{r, error=TRUE, results='hide', message=FALSE}
print("unseen" == ""); message("quiet"); log("a")
~~~
""")
    assert status == 0
    for wanted in (
        *("<title>Stopping 2</title>", "The mean is 15.4 of 4,", "1.3 × 10<sup>-10</sup>"),
        *("<mn>3</mn>", "#&gt; [1] 10", "#&gt; Warning: careful", "Cars</figcaption>", "width:4in"),
        *(">115</td>", "never", "#&gt; Error in log", "Child sees 5."),
    ):
        assert wanted in html
    for unwanted in ("opts_chunk", "abline", "[1] FALSE", "#&gt; quiet"):
        assert unwanted not in html
    assert html.count("data:image/png") == 1


def test_data_and_output_stay_text(knit):
    _, html = knit("""~~~{r, echo=FALSE, comment=NA}
s <- "<script>*x* [a](b) $y$ a|b -- \\\\z</script>"
cat("```", s, sep = "\\n"); knitr::kable(data.frame(s), caption = s); message(s)
~~~
Inline `r s`, and $\\text{`r "$<script>"`}$.

~~~{r, results='asis', echo=FALSE}
cat("**bold**"); print(knitr::kable(data.frame(s)))
~~~
""")
    assert "<script" not in html
    assert html.count("&lt;script&gt;*x* [a](b) $y$ a|b -- \\z&lt;/script&gt;") == 5
    assert "<strong>bold</strong>" in html


def test_an_error_names_its_chunk_and_keeps_the_last_report(knit, capsys):
    _, good = knit("fine\n")
    assert knit("text\n\n~~~{r fit}\n1\nstop('no')\n~~~\n") == (1, good)
    assert "a.Rmd:5, in the chunk 'fit'" in capsys.readouterr().err
    assert knit("![](absent.png)\n") == (1, good)
    assert "absent.png" in capsys.readouterr().err


def test_header_options_are_honoured_or_named(knit, capsys):
    _, html = knit("""---
abstract: Brief
references: [{id: ez, type: book, author: [{family: Ezekiel}], issued: 1930, title: Methods}]
output: {html_document: {toc: true, number_sections: true, theme: united}}
---
# One
\\[ \\hat\\beta \\] R^2^ @ez
""")
    for wanted in ('id="TOC"', "section-number", "Brief", "<mover>", "R<sup>2<", "Ezekiel (1930)"):
        assert wanted in html
    assert "header option 'theme'" in capsys.readouterr().err


def test_tables_in_html_and_latex_reach_word(knit):
    text = r"""---
output: word_document
---
~~~{r, results='asis', echo=FALSE}
cat("<table>\n    <tr><td>first</td></tr><a name=tab:x></a></table>\n\n")
cat("% latex table generated in R\n\\begin{tabular}{rr} a & second \\\\ \\end{tabular}\n")
~~~
`r 2e-9`
"""
    status, xml = knit(text, result="a.docx")
    assert (status, xml.count("<w:tbl>")) == (0, 2)
    assert "superscript" in xml and "generated" not in xml


def test_pdf_and_its_missing_extra(knit, monkeypatch, capsys):
    text = "---\noutput: pdf_document\n---\n$x^2$\n\n~~~{r}\nplot(1)\n~~~\n"
    status, pdf = knit(text, result="a.pdf")
    assert (status, pdf[:5]) == (0, "%PDF-")
    find = pandoc.find_spec
    monkeypatch.setattr(pandoc, "find_spec", lambda name: None if name == "typst" else find(name))
    assert knit(text, result="a.pdf") == (1, pdf)
    assert 'pip install ".[pdf]"' in capsys.readouterr().err


def test_quarto_references_and_python_chunks(knit):
    text = """---
format: html
execute: {echo: false}
---
See @tbl-w and @fig-p.
~~~{r}
#| label: fig-p
#| fig-cap: Points
z <- 1:3; plot(z)
~~~
~~~{r}
#| label: tbl-w
#| tbl-cap: Women
knitr::kable(head(women, 2))
~~~
~~~{python}
total = sum(r.z)
total * 2
~~~
Total `{r} reticulate::py$total`.
"""
    words = " ".join(re.sub("<[^>]*>", "", knit(text, "a.qmd")[1]).split())
    for wanted in (
        "See Table 1 and Figure 1.",
        "Figure 1: Points",
        "Table 1: Women",
        "## 12",
        "Total 6.",
    ):
        assert wanted in words


def test_render_takes_a_format_params_and_a_file(knit, tmp_path):
    (tmp_path / "a.Rmd").write_text("---\nparams: {n: 1}\n---\n# Top\nn is `r params$n`\n")
    code = """rmarkdown::render("a.Rmd", rmarkdown::github_document(toc = TRUE), "b", params = list(n = 7))
    stopifnot(!exists("params"))"""
    assert run(["-e", code]) == 0
    assert re.search(r"\[Top\]\(#top\).*n is 7", (tmp_path / "b.md").read_text(), re.DOTALL)


def test_a_loop_keeps_its_plots_and_text_in_order(knit):
    code = "for (i in 1:2) { cat('\\n\\n### Part', i, '\\n\\n'); plot(i); abline(h = i) }"
    _, html = knit(f"~~~{{r, results='asis', echo=FALSE}}\n{code}\n~~~\n")
    assert re.findall("<h3|<img", html) == ["<h3", "<img", "<h3", "<img"]


def test_echo_and_eval_choose_statements_as_knitr_counts_them(knit):
    text = "~~~{r, eval=-2, echo=-1, prompt=TRUE}\n# first\nstop('no'); 1\n2 +\n  3\n~~~\n"
    _, markdown = knit(f"---\noutput: github_document\n---\n{text}", result="a.md")
    assert "> ## stop('no'); 1\n> 2 +\n+   3\n" in markdown
    assert "[1] 5" in markdown and "first" not in markdown


def test_a_note_does_not_blame_the_call_of_render(knit, tmp_path):
    chunks = "~~~{r, error=TRUE}\nwarning('w'); log(-1); stop('e')\n~~~\n~~~{r, error=TRUE}\n1 +* 2\n~~~\n"
    knit(chunks)
    assert run(["-e", "rmarkdown::render('a.Rmd')"]) == 0
    html = (tmp_path / "a.html").read_text()
    for wanted in ("## Warning: w", "## Warning in log(-1): NaNs", "## Error: e", "unexpected"):
        assert wanted in html


def test_tabs_folds_and_paged_tables_bring_their_controls(knit):
    assert "<script" not in knit("# Plain\n")[1]
    assert "tablist" in knit("# All {.tabset}\n\n## One\n")[1]
    _, html = knit("""---
output: {html_document: {df_print: paged, code_folding: hide}}
---
~~~{r, class.source="fold-show"}
data.frame(s = rep("<b>", 1200))
~~~
~~~{r}
anova(lm(dist ~ speed, cars))
~~~
""")
    assert 'data-rows="1200"' in html and html.count("<td>&lt;b&gt;</td>") == 1000
    assert re.findall('<details class="folded-code"( open)?', html) == [" open", ""]
    assert "## Analysis of Variance Table" in html


def test_a_css_chunk_styles_the_page(knit):
    assert (
        "<style>\nh1 { color: green }"
        in knit("~~~{css, echo=FALSE}\nh1 { color: green }\n~~~\n")[1]
    )


def test_latex_as_students_write_it(knit):
    _, html = knit(
        "\\begin{enumerate} \\item[(iv)] Four \\end{enumerate}\n\n"
        "$$\n\\begin{aligned} a &= 1 \\\\\n\n&= 2 \\end{aligned}\n$$\n"
    )
    assert "<dt>(iv)</dt>" in html and html.count("<mtr>") == 2


def test_latex_labels_are_numbered_in_a_pdf(knit, capsys):
    text = r"""---
output: pdf_document
---
\begin{align} a &= {\rm b} \nonumber \\ c &= {1 \over 2} \label{half} \end{align}

$$x \\ \textcolor{red}{y}$$

See \eqref{half}, Figure \ref{second} and [nothing](#nowhere).

~~~{r, echo=FALSE, fig.cap=c("One", "Two\\label{second}"), fig.height=3}
knitr::kable(list(cars[1, ], women[1, ])); plot(1); plot(2); knitr::kable(cars[1, ], caption = "Last")
~~~
"""
    assert knit(text, result="a.pdf")[0] == 0
    assert "Warning" not in capsys.readouterr().err
    with pypdfium2.PdfDocument("a.pdf") as pages:
        words = " ".join(" ".join(page.get_textpage().get_text_range() for page in pages).split())
    for wanted in ("See (1), Figure 2 and nothing.", "Figure 2: Two", "Table 1: Last", "height"):
        assert wanted in words


def test_children_from_code_an_appendix_and_an_early_end(knit):
    _, html = knit("""~~~{r first, echo=FALSE, results='asis'}
for (n in 1:2) cat(knitr::knit_child(text = c("Part `r n`", "", "~~~{r}", "plot(n)", "~~~")))
~~~
~~~{r, ref.label=knitr::all_labels(), eval=FALSE}
~~~
~~~{r, include=FALSE}
knitr::knit_exit()
~~~
Unseen
""")
    assert re.findall(r"Part \d|<img", html) == ["Part 1", "<img", "Part 2", "<img"]
    assert "knit_child" in html and "Unseen" not in html


@pytest.mark.parametrize("kind", ["word", "pdf", "github"])
def test_data_stay_text_in_every_format(knit, kind):
    data = "<b>x</b> *y* $z$ #a @b"
    chunk = (
        f"~~~{{r, echo=FALSE}}\ns <- '{data}'; cat(s); knitr::kable(data.frame(s))\n~~~\n`r s`\n"
    )
    name = "a." + {"word": "docx", "pdf": "pdf", "github": "md"}[kind]
    _, text = knit(f"---\noutput: {kind}_document\n---\n{chunk}", result=name)
    if kind == "pdf":
        with pypdfium2.PdfDocument(name) as pages:
            text = pages[0].get_textpage().get_text_range()
    elif kind == "word":
        text = unescape(re.sub("<[^>]*>", "", text))
    else:
        text = pypandoc.convert_text(text, "plain", "gfm")
    assert text.count(data) == 3
