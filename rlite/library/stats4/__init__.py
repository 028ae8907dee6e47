"""The stats4 package's maximum likelihood fits."""

REEXPORTS = {
    "base": "plot summary",
    "methods": "show",
    "stats": "AIC BIC coef confint logLik nobs profile update vcov",
}
IMPORTS = ("methods", "stats")
