#: colours-by-bins-and-levels
library(scales)
col_bin("Greens", 0:100)(c(0, 15, 50, 100, NA))
col_bin(c("white", "red"), NULL, bins = c(0, 1, 5, 9))(c(0.5, 3, 9))
col_quantile("Blues", NULL)(1:8)
col_factor("Set1", c("b", "a", "c"))(c("a", "c", "z"))
col_mix("blue", "red", c(0.2, 0.5))

#: more-transformations
library(scales)
t <- transform_compose("log10", "reverse"); t$transform(100); t$inverse(-3)
transform_modulus(0.5)$transform(c(-3, 8)); probability_trans("exp", rate = 2)$transform(0.5)
c(zero_range(c(1, 1 + 1e-15)), zero_range(c(0, 1e-30)), zero_range(2), zero_range(c(1, NA)))
oob_squish_any(c(-Inf, 0.5, 2)); oob_censor_any(c(-Inf, 0.5))

#: labels-from-tables-and-templates
library(scales)
label_dictionary(c(f = "front"))(c("f", "r"))
label_glue("{x} kg")(1:2)
compose_label(label_number(), ~ paste0(.x, "!"))(c(1, 2))
