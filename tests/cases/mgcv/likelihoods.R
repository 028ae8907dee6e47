#: aic_uses_the_scale_of_the_fit
library(mgcv)
air <- na.omit(airquality)
for (method in c("GCV.Cp", "REML")) for (family in list(Gamma("log"), inverse.gaussian("log")))
  print(AIC(gam(Ozone ~ Temp, family = family, data = air, method = method)))
AIC(gam(Ozone ~ Temp, family = Gamma, data = air, weights = rep(1:3, 37)))
AIC(gam(Ozone ~ Temp, family = Gamma, data = air, scale = 0.3))
AIC(gam(Ozone ~ Temp, data = air, scale = 300))
