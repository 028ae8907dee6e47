#: adjusted_series
library(forecast); A <- AirPassengers; U <- USAccDeaths
forecast(Nile)$model$call; forecast(ts(lh))$series; stlf(U)$model$call; forecast(stl(U,"per"))$model$call; stlf(U,method="arima")$model$series; stlf(U,method="naive")$model
checkresiduals(naive(lh)); checkresiduals(rwf(Nile,drift=TRUE)); checkresiduals(stlf(U)); checkresiduals(lh); checkresiduals(hw(U))
s <- stlm(U); names(s); class(s); forecast(s,h=2); head(fitted(s)); head(residuals(s)); accuracy(s)
mstl(U)[1:2,]; summary(mstl(U)); head(mstl(U),2); class(mstl(U))
is.constant(1:3); is.ets(1); is.Arima(1); is.acf(1); is.stlm(1); modeldf(Arima(lh,c(1,0,1))); arimaorder(ar(lh))
forecast(stlm(U,modelfunction=ar),h=2); forecast(stlm(A,lambda=0,method="arima"),h=2,level=90)
summary(meanf(lh,h=2)); forecast(ts(cbind(a=lh,b=rev(lh))),h=2); summary(stlf(U,h=1))
#: smoothing_options
library(forecast); A <- AirPassengers; U <- USAccDeaths
names(forecast(ets(lh))); names(ets(lh)); names(ses(lh))
ets(A); ets(U)
ets(lh,"AAN",damped=TRUE,alpha=.5); ets(Nile,opt.crit="mae"); ets(UKgas,"AAA",bounds="admissible")$aic
x <- forecast(ets(U),h=2); x$upper; x$lower[,2]; data.frame(x); str(x$mean); head(x$residuals,3)
ets(Nile,"AAN",bounds="admissible"); ets(U,bounds="usual")$aic
#: arima_options
library(forecast); A <- AirPassengers; U <- USAccDeaths; X <- cbind(a = sin(1:48), b = (1:48) %% 5)
names(Arima(lh,c(1,0,0))); names(auto.arima(lh)); names(forecast(Arima(lh,c(1,0,0))))
Arima(lh,c(1,0,0),method="CSS")
auto.arima(U, trace=TRUE)
auto.arima(A, lambda="auto")
auto.arima(lynx); auto.arima(Nile, stepwise=FALSE)
auto.arima(ldeaths); auto.arima(UKgas)
forecast(ets(Nile),h=2,level=c(95,80)); naive(lh,h=2,level=c(95,50)); forecast(Arima(lh,c(1,0,0)),h=2,level=c(95,50))
accuracy(naive(lh),1:10); accuracy(snaive(window(U,end=1977)),U,test=1:3); accuracy(lm(mpg~wt,mtcars)); accuracy(arima(lh,c(1,0,0)))
ets(window(U,start=1976),model=ets(U)); Arima(lh[1:20],model=Arima(lh,c(1,0,0)))
ets(c(5,5,5,5,5,5,5,5,5,5,5)); auto.arima(rep(5,12)); auto.arima(1:20)
head(residuals(Arima(lh,c(1,0,0)),"regression")); head(residuals(Arima(lh,c(1,0,0),xreg=X,lambda=0),"regression"))
tsCV(lh,function(y,h,xreg,newxreg) forecast(Arima(y,xreg=xreg),xreg=newxreg),xreg=X,initial=42,h=2)[43:48,]
auto.arima(WWWusage,test="adf"); auto.arima(ts(rep(1:4,6),frequency=4)); auto.arima((1:20)^2)
Arima(U,c(1,0,0),list(order=c(1,0,0),period=12),fixed=c(NA,.5,NA)); AIC(Arima(lh,c(1,0,0)),Arima(lh,c(2,0,0))); BIC(ets(lh))
forecast(lm(mpg~wt,mtcars),newdata=data.frame(wt=2:3)); accuracy(1:5,c(2,2,4,4,6)); summary(arima(lh,c(1,0,0)))
#: missing_values
library(forecast); A <- AirPassengers; U <- USAccDeaths
auto.arima(presidents)
ets(presidents)
tsclean(presidents)[1:20]; tsoutliers(lynx); na.interp(airquality$Ozone)[1:12]
ets(presidents); forecast(ets(presidents),h=2)
y <- UKgas; y[c(7,50)] <- NA; e <- ets(y); e; accuracy(e); forecast(y,h=2)
#: summaries_and_helpers
library(forecast); A <- AirPassengers; U <- USAccDeaths
summary(holt(airmiles,initial="simple",alpha=.8,beta=.2,h=3))
forecast(ts(c(1,4,2,6,8,7,9,12,11,15),frequency=7),h=3); naive(ts(1:20,frequency=52,start=2020),h=2); naive(ts(1:20,frequency=365.25,start=2020),h=2)
accuracy(snaive(window(U,end=c(1977,12))),as.numeric(window(U,start=1978)))
summary(thetaf(U,h=2))
summary(tslm(U~trend+season)); 
summary(forecast(tslm(Nile~trend),h=2))
findfrequency(lynx); findfrequency(U); findfrequency(lh)
Acf(U,plot=FALSE); Pacf(lh,plot=FALSE)
BoxCox.lambda(lynx); BoxCox.lambda(A,"loglik"); head(BoxCox(A,"auto"))
summary(forecast(HoltWinters(Nile,gamma=FALSE,beta=FALSE),h=2))
forecast(StructTS(Nile,"level"),h=2); forecast(StructTS(log10(UKgas),"BSM"),h=2)$method
dm.test(lh-2,rev(lh)-2.2,h=2,varestimator="bartlett")
ses(lh,h=2,lambda=0,biasadj=TRUE); summary(naive(A,h=1,lambda=0))
forecast(ts(cbind(a=lh,b=rev(lh))),h=2)
head(U,14); tail(UKgas,5); tail(EuStockMarkets,2)
forecast(tslm(A~trend,lambda=0),h=2,biasadj=TRUE); meanf(lh,h=1,lambda=0,biasadj=TRUE)
hw(UKgas,initial="simple",h=3,alpha=.3,beta=.1,gamma=.2) -> x; x; x$model; head(x$fitted,6); head(UKgas,8)
hw(UKgas,"multiplicative",initial="simple",h=6,alpha=.3,beta=.1,gamma=.2) -> x; x; x$model; head(x$fitted,6); head(x$residuals)
ma(lh,4)[1:5]; tsclean(ts(c(1:10,100,12:20))); Ccf(mdeaths,fdeaths,plot=FALSE,lag.max=2)
hw(ts(c(1,5,3,2,2,6,4,3,3,7,5,4),frequency=4),h=2)
#: simulated_intervals
library(forecast); A <- AirPassengers; U <- USAccDeaths
set.seed(1); forecast(ets(Nile),h=3,simulate=TRUE,npaths=200)
set.seed(1); forecast(ets(Nile),h=3,bootstrap=TRUE,npaths=200)
set.seed(1); naive(lh,h=3,bootstrap=TRUE,npaths=200)
set.seed(1); meanf(lh,h=2,bootstrap=TRUE,npaths=200)
set.seed(1); forecast(Arima(lh,c(1,0,0)),h=2,bootstrap=TRUE,npaths=100)
set.seed(1); simulate(Arima(lh,c(1,0,0)),3,bootstrap=TRUE); simulate(ets(lh),3,bootstrap=TRUE)
set.seed(1); f <- Arima(Nile,c(1,1,0),include.drift=TRUE); head(residuals(f,"regression")); forecast(f,h=2,simulate=TRUE,npaths=50)
set.seed(1); forecast(ets(UKgas,"MAM"),h=5,simulate=TRUE,npaths=50)
set.seed(1); snaive(UKgas,h=6,bootstrap=TRUE,npaths=50); naive(lh,h=2,simulate=TRUE,npaths=50)
set.seed(1); forecast(ets(A,lambda=0,biasadj=TRUE),h=2,bootstrap=TRUE,npaths=50)
set.seed(1); forecast(ets(lh,lambda=.5),h=2,simulate=TRUE,npaths=50); naive(lh,h=2,lambda=0,bootstrap=TRUE,npaths=50)
#: occasional_demand
library(forecast); A <- AirPassengers; U <- USAccDeaths
summary(croston(c(0,1,0,0,2,0,3,0,0,0,1),h=2)); croston(c(0,1,0,0,2,0,3,0,0,0,1))$fitted
x <- croston(c(2,1,0,0,2,0,3,0,0,0,9),h=1,alpha=.3,type="sba"); x; x$fitted
croston(ts(c(0,0,4,0,2,0,3,0,0,5,9,0),frequency=4),h=3,type="sbj")
#: networks
library(forecast); A <- AirPassengers; U <- USAccDeaths; X <- cbind(a = sin(1:48), b = (1:48) %% 5)
set.seed(1); n <- nnetar(lynx,repeats=2); n; forecast(n,h=2); names(n); head(fitted(n),10)
set.seed(1); n <- nnetar(U,repeats=2); n; forecast(n,h=2)
set.seed(1); nnetar(lh,p=2,size=3,xreg=X,repeats=2,decay=.1); forecast(nnetar(lh,xreg=X,repeats=2),xreg=X[1:2,])
set.seed(1); n <- nnetar(A,lambda=0,repeats=2); n; accuracy(n); summary(forecast(n,h=2))
#: several_periods
library(forecast); A <- AirPassengers; U <- USAccDeaths
m <- msts(1:30+sin(1:30),c(3,7)); m; attributes(m); head(mstl(m),3); head(fourier(m,c(1,2)),2)
m <- msts(as.numeric(co2)[1:200],c(6,12)); stlf(m,h=2); forecast(m,h=2); head(seasadj(mstl(m)),2); colnames(fourier(m,c(2,3))); naive(m,h=2)$mean; tail(m,2)
#: differences
library(forecast); A <- AirPassengers; U <- USAccDeaths
sapply(list(lh,Nile,A,U,lynx,WWWusage,uspop,LakeHuron,BJsales,airmiles,nhtemp,austres,discoveries,JohnsonJohnson), function(x) c(ndiffs(x,test="adf"),ndiffs(x,test="pp"),ndiffs(x,test="adf",type="trend"),ndiffs(x,.1,test="pp",type="trend"),ndiffs(x,.02,"pp"),findfrequency(x)))
set.seed(1); table(replicate(60,{x <- arima.sim(list(ar=.8),40); paste(ndiffs(x,test="adf"),ndiffs(x,test="pp"),ndiffs(x,test="pp",type="trend"))}))
#: columns_and_pictures
library(forecast); Y <- cbind(mdeaths, fdeaths); pdf(NULL)
sapply(Y, mean); length(as.list(lh))
print(gghistogram(lh, add.normal = TRUE, add.kde = TRUE)); print(ggCcf(mdeaths, fdeaths))
fit <- Arima(lh, c(2, 0, 1)); plot(fit); par("mfrow"); print(autoplot(fit))
print(autoplot(forecast(Y, h = 3))); head(ggplot2::fortify(mdeaths), 3)
tseries::jarque.bera.test(lh)$p.value
summary(stl(log(UKgas), "periodic", robust = TRUE))
#: decades_easter_and_drift
library(forecast)
accuracy(holt(uspop, h=2)); accuracy(naive(window(uspop,end=1950),h=2),uspop)
which(easter(ts(1:400,start=1900,frequency=4))[c(TRUE,FALSE,FALSE,FALSE)]>0); tail(easter(AirPassengers,TRUE),60)[easter(tail(AirPassengers,60),TRUE)>0]; head(easter(UKgas),8)
set.seed(1); forecast(nnetar(lh,repeats=2),h=2,PI=TRUE,npaths=20)
set.seed(1); rwf(Nile,h=3,drift=TRUE,bootstrap=TRUE,npaths=50)
set.seed(1); rwf(Nile,h=2,drift=TRUE,simulate=TRUE,npaths=50)
#: traces_are_aligned
library(forecast)
invisible(auto.arima(USAccDeaths, seasonal=FALSE, trace=TRUE, max.p=1, max.q=0))
invisible(auto.arima(UKgas, xreg=sin(1:108), seasonal=FALSE, trace=TRUE, max.p=1, max.q=0))
invisible(auto.arima(lh, xreg=sin(1:48), trace=TRUE, max.p=1, max.q=0))
invisible(auto.arima(presidents, trace=TRUE, max.p=1, max.q=0))
#: forecast_as_a_layer
library(forecast); library(ggplot2); pdf(NULL)
p <- autoplot(UKgas) + geom_forecast(h = 3); print(p); round(tail(na.omit(layer_data(p, length(p$layers))$y), 3), 2)[1:3]
