import pytest

from rlite.frontends.cli import run


@pytest.fixture
def knit(tmp_path):
    def knit_text(text):
        (tmp_path / "a.Rmd").write_text(text.replace("~~~", "```"))
        return run([str(tmp_path / "a.Rmd")]), (tmp_path / "a.html").read_text()

    return knit_text


def test_chunks_inline_code_and_options(knit):
    status, html = knit("""---
title: "Stopping `r 1 + 1`"
params: {n: 3}
---
~~~{r setup, include=FALSE}
knitr::opts_chunk$set(comment = "#>")
hidden <- 5
~~~
# Results {-}
The mean is `r mean(cars$speed)`, and $\\beta_1 = `r params$n`$.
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
~~~{r, error=TRUE, results='hide', message=FALSE}
print("unseen" == ""); message("quiet"); log("a")
~~~
""")
    assert status == 0
    for wanted in (
        "<title>Stopping 2</title>",
        "<h1>Results</h1>",
        "The mean is 15.4,",
        "<mn>3</mn>",
        "#&gt; [1] 10",
    ):
        assert wanted in html
    for wanted in (
        "#&gt; Warning: careful",
        "<figcaption>Cars",
        "width:384px",
        ">115</td>",
        "never",
        "#&gt; Error in log",
    ):
        assert wanted in html
    for unwanted in ("opts_chunk", "abline", "[1] FALSE", "#&gt; quiet"):
        assert unwanted not in html
    assert html.count("data:image/png") == 1


def test_data_and_output_are_escaped(knit):
    _, html = knit("""~~~{r, echo=FALSE}
s <- "<script>*x*</script>"
s; knitr::kable(data.frame(s), caption = s); message(s)
~~~
Inline `r s`, and $\\text{<script>}$.
~~~{r, results='asis', echo=FALSE}
cat("**bold**", s)
~~~
""")
    assert "<script" not in html
    assert "Inline &lt;script&gt;*x*&lt;/script&gt;" in html
    assert "<strong>bold</strong>" in html


def test_an_error_names_its_chunk_and_keeps_the_last_report(knit, capsys):
    _, good = knit("fine\n")
    assert knit("text\n\n~~~{r fit}\n1\nstop('no')\n~~~\n") == (1, good)
    assert "a.Rmd:5, in the chunk 'fit'" in capsys.readouterr().err
