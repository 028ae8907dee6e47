#: one-stratum
fit <- aov(yield ~ block + N * P + K, npk)
fit; summary(fit, intercept = TRUE); model.tables(fit, se = TRUE); model.tables(fit, "means", se = TRUE)
summary(aov(Ozone ~ factor(Month), airquality)); summary.lm(aov(weight ~ group, PlantGrowth))$sigma
#: error-strata
fit <- aov(yield ~ N * P * K + Error(block), npk)
fit; summary(fit); coef(fit); model.tables(fit, se = TRUE)
#: split-plot-and-repeated-measures
summary(aov(Y ~ N * V + Error(B / V), MASS::oats))
summary(aov(extra ~ group + Error(ID / group), sleep)); aov(extra ~ group + Error(ID), sleep)
summary(aov(uptake ~ Type * factor(conc) + Error(Plant), CO2))
#: unbalanced
d <- transform(mtcars, cyl = factor(cyl), am = factor(am)); fit <- aov(mpg ~ cyl * am, d)
fit; model.tables(fit); replications(~ cyl * am, d); TukeyHSD(fit); TukeyHSD(fit, "cyl", ordered = TRUE, conf.level = 0.9)
#: tukey-on-balanced-and-text
print(TukeyHSD(aov(breaks ~ wool + tension, warpbreaks), "tension"), digits = 3)
TukeyHSD(aov(weight ~ feed, transform(chickwts, feed = as.character(feed))))$feed[1:3, ]
TukeyHSD(aov(lm(weight ~ group, PlantGrowth)))
tryCatch(suppressWarnings(TukeyHSD(aov(mpg ~ wt, mtcars))), error = conditionMessage)
#: split-contrasts
summary(aov(breaks ~ wool * tension, warpbreaks), split = list(tension = list(L = 1, Q = 2)))
#: manova
fit <- manova(cbind(mpg, hp) ~ wt + factor(cyl), mtcars)
fit; summary(fit); for (test in c("Wilks", "Hotelling-Lawley", "Roy")) print(summary(fit, test = test))
summary.aov(fit); summary(fit)$SS$wt
#: contrast-errors
fit <- aov(weight ~ group, PlantGrowth); group <- PlantGrowth$group
se.contrast(fit, list(group == "ctrl", group == "trt1"))
se.contrast(fit, cbind(first = (group == "ctrl") / 10 - (group == "trt2") / 10))
