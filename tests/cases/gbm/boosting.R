#: gaussian
suppressMessages(library(gbm)); set.seed(1); g <- gbm(Sales ~ ., "gaussian", ISLR::Carseats, interaction.depth = 3); g
pdf(NULL); summary(g); predict(g, ISLR::Carseats[1:3, ], 50); head(plot(g, "Price", return.grid = TRUE), 2)
#: bernoulli
suppressMessages(library(gbm)); set.seed(1); g <- gbm(as.numeric(type == "Yes") ~ ., "bernoulli", MASS::Pima.tr, n.trees = 30)
g$train.error[30]; predict(g, MASS::Pima.te[1:3, ], 30, type = "response")
