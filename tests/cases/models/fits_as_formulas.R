#: a_fit_lends_its_frame_to_another
a <- aov(weight ~ group, PlantGrowth)
coef(summary(lm(a)))
lm(a, data = PlantGrowth[1:15, ])
TukeyHSD(aov(lm(a)))
weighted <- lm(mpg ~ wt, mtcars, weights = cyl)
lm(weighted)
glm(weighted)
lm(weighted, subset = 1:9)
lm(weighted, mtcars[1:9, ])
lm(glm(am ~ wt, binomial, mtcars))
#: oneway_test_names_its_groups_as_written
oneway.test(breaks ~ wool:tension, warpbreaks)$data.name
oneway.test(breaks ~ wool + tension, warpbreaks)$data.name
#: comparisons_of_a_column_in_backticks
d <- data.frame(y = PlantGrowth$weight, `the group` = PlantGrowth$group, check.names = FALSE)
TukeyHSD(aov(d$y ~ d$`the group`))
#: robust_fits_have_no_degrees_of_freedom_for_intervals
confint(MASS::rlm(dist ~ speed, cars), level = 0.9)
