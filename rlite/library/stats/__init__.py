"""Models, tests, distributions and random numbers."""

IMPORTS = ("base", "grDevices", "graphics")
OFFERS = ("descriptive.quantiles", "inference.htest", "models.anova", "models.decomposition", "models.design", "models.expansion", "models.families", "models.formulas", "models.frames", "models.generalized", "models.generalized_methods", "models.generics", "models.likelihood_ratios", "models.linear", "models.linear_methods", "models.multivariate", "models.reports", "models.sphericity", "models.variables", "models.wald", "p_values", "plots.distributions", "selection.candidates", "selection.scopes", "selection.single_terms", "selection.stepwise", "series.correlation", "series.timing", "smoothing.splines",)
