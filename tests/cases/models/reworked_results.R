#: p_values_of_an_anova_table_alone
fit <- lm(mpg ~ wt + factor(cyl), mtcars)
anova(fit)["Pr(>F)"]
drop1(fit, test = "F")[6]
summary(aov(len ~ supp, ToothGrowth))[[1]][5]
#: text_added_to_an_anova_table_prints_as_codes
table <- anova(lm(mpg ~ wt + qsec, mtcars))
table$verdict <- c("yes", "no", "")
table
#: log_likelihoods_in_a_data_frame
fit <- lm(dist ~ speed, cars)
data.frame(model = "line", ll = logLik(fit), AIC = AIC(fit))
str(data.frame(logLik(fit)))
as.data.frame(logLik(fit))
#: summary_of_terms_lists_each_class
summary(terms(y ~ x))
#: the_mean_case_has_scores_of_exactly_zero
crime <- MASS::UScrime
middle <- as.data.frame(t(colMeans(crime)))
predict(prcomp(crime, scale. = TRUE), middle)[, 1:3]
predict(princomp(crime), middle)[, 1:3]
#: a_numeric_summary_is_no_table_to_plot
tryCatch(plot(summary(cars$dist)), error = conditionMessage)
#: vectors_with_a_class_become_columns
means <- by(mtcars$mpg, mtcars$am, mean)
data.frame(means)
write.csv(means)
as.data.frame(dist(c(1, 3, 7)))
str(as.data.frame(structure(c(a = TRUE), class = "flag")))
tryCatch(as.data.frame(structure(list(1), class = "fit")), error = conditionMessage)
#: summaries_turned_on_their_side
t(summary(mtcars$mpg))
t(summary(c(1, NA, 3.1234)))
t(by(mtcars$mpg, mtcars$am, mean))
summary(aov(mpg ~ wt, mtcars))[-1]
#: named_numbers_in_a_list_keep_their_names_as_text
as.character(list(c(a = 1), c(b = "x"), c(c = TRUE), c(d = 1L), matrix(2)))
paste("df:", t.test(1:9)["parameter"])
#: kable_aligns_numbers_that_have_a_class
knitr::kable(data.frame(t = ts(1:2), i = I(3:4), d = as.Date("2020-01-01") + 0:1))
