#: palettes
library(scales)
seq_gradient_pal("white","red")(c(0,.3,1,NA)); div_gradient_pal("blue","white","red")(c(.1,.5,.8)); gradient_n_pal(c("red","green","blue"), values=c(0,.2,1))(c(.1,.6)); colour_ramp(c("black","orange"))(.5)
brewer_pal("div", 2, -1)(4); viridis_pal()(5); grey_pal()(3); hue_pal(h.start = 90)(3)
col_numeric("Blues", c(0, 10))(c(0, 4, NA)); alpha(c("red", "blue"), c(0.2, NA))
RColorBrewer::brewer.pal.info
#: limits
library(scales)
rescale_mid(c(1, 2, 6), mid = 2); rescale_max(c(1, 8)); censor(c(-1, 0.5, Inf)); discard(c(-1, 0.5))
squish_infinite(c(-Inf, 3)); expand_range(c(0, 10), 0.1, 1); pseudo_log_trans(base = 10)$transform(-10)
