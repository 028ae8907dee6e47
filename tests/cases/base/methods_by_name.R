#: dates
t <- as.POSIXct("2024-03-01 12:00:00", tz = "UTC")
print.POSIXct(t)
as.Date.POSIXct(t)
c.POSIXct(t, t + 1)
mean.POSIXct(c(t, t + 2))
weekdays.Date(as.Date(t))
as.POSIXct.numeric(0, tz = "UTC")
as.POSIXlt.character("2020-01-02", tz = "UTC")$mday
#: from_a_method_of_a_subclass
rep(factor("a"), 2)
as.array.mine <- function(x, ...) as.array.default(unclass(x))
as.array(structure(1:2, class = "mine"))
as.list.function(function(a = 1) a)
#: models
fit <- glm(am ~ wt, binomial, mtcars)
getS3method("drop1", "glm")(fit)
stats:::family.glm(fit)$family
#: saved_as_ascii
text <- "A\n2\n263427\n131840\n19\n5\n14\n3\n1.5\nNA\nInf\n16\n4\n262153\n4\nx\\040y\\n\n9\n-1\n262153\n0\n\n32777\n2\n\\303\\251\n13\n2\nNA\n1\n24\n2\n01\n0f\n15\n1\n0\n1\n"
str(unserialize(charToRaw(text)))
#: screens
pdf(NULL)
split.screen(c(1, 2))
split.screen(c(2, 1), screen = 2)
screen(4)
plot(1:3)
par("fig")
screen()
close.screen(4)
close.screen(all.screens = TRUE)
par("fig")
