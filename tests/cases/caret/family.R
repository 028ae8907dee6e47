#: logistic
cv <- caret::trainControl("cv", 2)
for (family in list("binomial", binomial, binomial())) {
  set.seed(1)
  fit <- caret::train(type ~ glu + bmi, MASS::Pima.tr, method = "glm", family = family, trControl = cv)
  print(fit$results)
}
caret::varImp(fit, scale = FALSE)
#: table-without-statistics
print(caret::confusionMatrix(iris$Species, rev(iris$Species)), printStats = FALSE)
