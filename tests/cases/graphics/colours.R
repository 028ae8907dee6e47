#: palettes
for (n in c(1, 2, 5, 8)) {
  cat(rainbow(n), heat.colors(n), terrain.colors(n), "\n")
  cat(topo.colors(n), cm.colors(n), gray.colors(n), "\n")
}
rainbow(3, alpha = 0.5, rev = TRUE)
for (name in c("viridis", "YlOrRd", "Blues", "Inferno", "Blue-Red 3", "Dark 3")) print(hcl.colors(7, name))
#: numbered-colours
pdf(NULL)
palette()
palette(c("tomato", "#112233"))
col2rgb(1:3)
palette("default")
#: conversions
rgb(c(255, 0), 128, 0, maxColorValue = 255)
rgb(t(col2rgb("navy")) / 255, alpha = 0.3)
hsv(0.5, 0.5, 0.5)
hcl(c(0, 120, 240), 50, 70)
col2rgb(c(a = "peachpuff", b = "#11223344", c = NA), alpha = TRUE)
rgb2hsv(60, 120, 180)
adjustcolor(c("red", "grey50"), 0.4)
length(colors())
tryCatch(rgb(2, 0, 0), error = conditionMessage)
#: ramps
colorRampPalette(c("red", "white", "blue"))(7)
colorRamp(c("red", "green"))(c(0, 0.25))
