#: class-agreement
unlist(e1071::classAgreement(table(mtcars$cyl, mtcars$gear)))
unlist(e1071::classAgreement(table(mtcars$am, mtcars$gear)))
