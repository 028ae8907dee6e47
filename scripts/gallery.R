# Draws the pictures of docs/graphics.md. From the repository's root: rlite scripts/gallery.R
picture <- function(name, code) {
  png(file.path("docs", "gallery", paste0(name, ".png")), width = 720, height = 520, res = 90)
  on.exit(dev.off())
  code
}

picture("regression", {
  fit <- lm(mpg ~ poly(wt, 2), mtcars)
  grid <- data.frame(wt = seq(1.5, 5.5, by = 0.05))
  band <- predict(fit, grid, interval = "confidence")
  colours <- c("steelblue", "darkorange", "firebrick")
  plot(mpg ~ wt, mtcars, type = "n", ylim = c(7, 37), las = 1, main = "Heavier cars use more fuel",
       xlab = "Weight (1000 lb)", ylab = "Miles per gallon")
  polygon(c(grid$wt, rev(grid$wt)), c(band[, "lwr"], rev(band[, "upr"])),
          col = "grey90", border = NA)
  lines(grid$wt, band[, "fit"], lwd = 2)
  points(mpg ~ wt, mtcars, pch = 19, col = colours[factor(cyl)])
  legend("topright", c("4", "6", "8"), title = "Cylinders", pch = 19, col = colours,
         bty = "n", inset = 0.03)
  text(2, 12, bquote(R^2 == .(round(summary(fit)$r.squared, 2))))
})

picture("diagnostics", {
  par(mfrow = c(2, 2), mar = c(4, 4.5, 2, 2))
  plot(lm(dist ~ speed, cars))
})

picture("distributions", {
  par(mfrow = c(2, 2), mar = c(4, 4, 2, 1))
  hist(faithful$eruptions, freq = FALSE, main = "Old Faithful", xlab = "Minutes")
  lines(density(faithful$eruptions), col = "firebrick", lwd = 2)
  boxplot(count ~ spray, InsectSprays, col = hcl.colors(6, "Set 3"))
  barplot(VADeaths[, 1:2], beside = TRUE, ylab = "Deaths per 1000")
  image(volcano, col = terrain.colors(30))
  contour(volcano, add = TRUE, nlevels = 5)
})

picture("ggplot", {
  library(ggplot2)
  print(
    ggplot(mpg, aes(displ, hwy, colour = drv)) +
      geom_point() +
      geom_smooth(method = "lm", formula = y ~ x) +
      facet_wrap(~year) +
      labs(x = "Engine size (litres)", y = "Highway miles per gallon", colour = "Drive")
  )
})
