#: derivative-rules
for (e in expression(x^n, 2^x, sqrt(1 - x^2), log(2 * x), tan(3 * x), cos(2 * x), x / (1 + x), (2 * x + 1)^3, x^-1, dnorm(2 * x), pnorm(a * x),
  acos(x^2), gamma(2 * x), log10(2 * x), exp(-x^2 / 2), -x * -x, a / x / b, x^(n + 1), sinh(2 * x), psigamma(x, 2), a - b * x^2 + 3)) print(D(e, "x"))
D(D(quote(exp(a * x) / x), "x"), "x"); tryCatch(D(quote(abs(x)), "x"), error = conditionMessage)
#: gradient-code
deriv(~ x^2 * exp(x * y) + sin(x * y), c("x", "y")); deriv(~ b0 + b1 * (1 - exp(-x / th)), c("b0", "th"), c("b0", "b1", "th", "x"))
f <- deriv3(y ~ a * exp(b * x), c("a", "b"), function(a, b, x = 1:2) NULL); f; f(2, 0.5)
