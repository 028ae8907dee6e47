#: classes
library(e1071); m <- svm(Species ~ ., iris); summary(m); m$index; table(predict(m, iris), iris$Species)
round(attr(predict(m, iris[c(1, 60), ], decision.values = TRUE), "decision.values"), 2); pdf(NULL); plot(m, iris, Petal.Width ~ Petal.Length)
#: numbers
library(e1071); m <- svm(mpg ~ wt + factor(cyl), mtcars, kernel = "polynomial"); summary(m); round(predict(m, mtcars[1:3, ]), 1)
#: tuning
library(e1071); set.seed(1); t <- tune(svm, Species ~ ., data = iris, ranges = list(cost = c(0.1, 1), gamma = 1:2)); summary(t); t$best.model
#: moments
for (type in 1:3) print(c(e1071::skewness(rivers, type = type), e1071::kurtosis(rivers, type = type)))
#: linear-weights
library(e1071); set.seed(1); t <- tune.svm(factor(am) ~ wt + hp, data = mtcars, cost = 1:2, kernel = "linear"); t; round(coef(t$best.model), 1)
#: naive-bayes
library(e1071); n <- naiveBayes(tension ~ ., warpbreaks, laplace = 1); n; predict(n, warpbreaks[c(1, 30), ], "raw"); table(predict(n, warpbreaks))
#: bayes-from-a-table
library(e1071); n <- naiveBayes(Survived ~ ., Titanic); n; predict(n, as.data.frame(Titanic)[1:2, ], "raw")
