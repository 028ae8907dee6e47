#: near-zero-variance
d <- data.frame(a = 1, b = c(2, NA, rep(0, 48)), c = 1:50, d = gl(2, 25), e = NA)
caret::nearZeroVar(d, saveMetrics = TRUE)
caret::nearZeroVar(d)
caret::nzv(d, freqCut = 60, names = TRUE)
