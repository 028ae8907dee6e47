#: near-zero-variance
d <- data.frame(a = 1, b = c(2, NA, rep(0, 48)), c = 1:50, d = gl(2, 25), e = NA)
caret::nearZeroVar(d, saveMetrics = TRUE)
caret::nearZeroVar(d)
caret::nzv(d, freqCut = 60, names = TRUE)
#: redundant-columns
suppressMessages(library(caret))
findCorrelation(cor(mtcars), 0.7)
findCorrelation(cor(mtcars), 0.8, names = TRUE, verbose = TRUE)
findCorrelation(cor(mtcars), 0.7, exact = FALSE)
findCorrelation(cor(MASS::Boston), 0.5)
findCorrelation(cor(mtcars), 0.99)
x <- cbind(1, model.matrix(~ 0 + tension, warpbreaks), model.matrix(~ 0 + wool, warpbreaks))
findLinearCombos(x)
findLinearCombos(as.matrix(cars))
filterVarImp(iris[1:4], iris$Species)
filterVarImp(mtcars[2:4], mtcars$mpg)
#: dummies
suppressMessages(library(caret))
coding <- dummyVars(breaks ~ wool * tension, warpbreaks)
coding
head(predict(coding, warpbreaks), 2)
coding <- dummyVars(~ ., warpbreaks, levelsOnly = TRUE, fullRank = TRUE)
coding
head(predict(coding, warpbreaks), 2)
d <- data.frame(word = c("a", "b", NA), flag = c(TRUE, FALSE, TRUE), size = ordered(1:3))
predict(dummyVars(" ~ .", d, sep = "_"), d)
head(class2ind(iris$Species), 2)
#: constant-within-classes
x <- data.frame(a = rep(0:1, 6), b = rep(0:1, c(8, 4)), c = c(1, rep(0, 5), 1, rep(0, 5)))
y <- gl(2, 6)
caret::checkConditionalX(x, y)
caret::checkResamples(list(2:12, 1:11), x, y)
