# Ratings of films, predicted by a linear model, a mixed model and a random forest.
library(lme4)
library(randomForest)

set.seed(1)
users <- data.frame(age = round(runif(300, 18, 70)), taste = rnorm(300, sd = 0.4))
films <- data.frame(year = sample(1960:2020, 200, TRUE), quality = rnorm(200, sd = 0.5))
user <- sample(300, 6000, TRUE)
film <- sample(200, 6000, TRUE)
ratings <- data.frame(user = factor(user), film = factor(film), age = users$age[user], year = films$year[film])
ratings$rating <- 3 + users$taste[user] + films$quality[film] + ratings$age / 200 + rnorm(6000, sd = 0.8)

held_out <- sample(6000, 1000)
train <- ratings[-held_out, ]
test <- ratings[held_out, ]

# A forest cannot split on hundreds of levels, so it gets each user's and each film's mean rating.
with_means <- function(rows) {
  rows$user_mean <- as.vector(tapply(train$rating, train$user, mean)[rows$user])
  rows$film_mean <- as.vector(tapply(train$rating, train$film, mean)[rows$film])
  rows
}
forest <- randomForest(rating ~ user_mean + film_mean + age + year, with_means(train), ntree = 100, nodesize = 40)

predictions <- list(
  lm = predict(lm(rating ~ user + film, train), test),
  lmer = predict(lmer(rating ~ age + (1 | user) + (1 | film), train), test),
  forest = predict(forest, with_means(test))
)
errors <- sapply(predictions, function(guess) mean(abs(guess - test$rating)))
print(round(errors, 3))
