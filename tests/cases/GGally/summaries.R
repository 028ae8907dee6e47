#: correlations_and_coefficients
library(GGally)
p <- ggcorr(mtcars[1:4], label = TRUE, label_round = 2, hjust = 0.7, size = 3)
p
data.frame(p$data[c("x", "y", "coefficient")])
ggcorr(mtcars, nbreaks = 4, palette = "RdGy", label = TRUE, label_alpha = TRUE, layout.exp = 1)
ggcorr(NULL, cor_matrix = cor(mtcars), geom = "circle", nbreaks = 5)
q <- ggcoef(lm(mpg ~ wt + hp, mtcars), exclude_intercept = TRUE, sort = "descending")
q
levels(q$data$term)
q$data$conf.low
