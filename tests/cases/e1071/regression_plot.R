#: a_regression_machine_draws_nothing_and_needs_no_data
print(plot(e1071::svm(mpg ~ wt, mtcars)))
