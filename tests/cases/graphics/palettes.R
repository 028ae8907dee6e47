#: every_hcl_palette
for (name in hcl.pals()) cat(name, hcl.colors(5, name), hcl.colors(4, name)[2:3], "\n")
hcl.pals("divergingx")
#: sets
for (name in palette.pals()) cat(name, length(all <- palette.colors(NULL, name)), all[c(2, length(all))], "\n")
palette.colors(3, names = TRUE)
palette("Set 1")
palette()[1:2]
sapply(c(2, 5, 14), n2mfrow, asp = 16 / 9)
