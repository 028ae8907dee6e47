#: stars-return-their-centres
print(stars(mtcars[1:5, 1:4]))
stars(mtcars[1:7, 1:5], draw.segments = TRUE, key.loc = c(7, 2), full = FALSE)
#: fourfold-restores-the-layout
fourfoldplot(UCBAdmissions)
fourfoldplot(UCBAdmissions[, , 1], margin = 1, conf.level = 0)
par("mfrow")
