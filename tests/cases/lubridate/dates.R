#: spans-parts-and-rounding
suppressMessages(library(lubridate))
e=function(x) tryCatch(print(x),condition=function(c)cat(conditionMessage(c),"\n"))
d=ymd("2020-01-31");t=ymd_hms("2021-03-13 02:30:00",tz="America/New_York");i=d %--% ymd("2023-03-15")
for(f in alist(c(days(1),hours(-2),seconds(1.5),period(0),months(14),years(1),minutes(NA)),period(),duration(),interval(),dseconds(c(1,59.5,60,3601,1e5,1e6,1e7,1e9,-100,NA)),dmonths(1),i,as.period(i),as.period(int_flip(i)),as.period(i,"month"),as.period(i,"day"),as.period(i,"hour"),i/years(1),i/dyears(1),i%/%months(1),time_length(i,"month"),as.period(ddays(400)),as.period(ddays(1.5),"hour"),seconds_to_period(1e8),d+months(1),d+hours(1),d+dhours(24),d+dhours(1),t+days(1),d-days(1:2),days(1)/hours(1),days(1)*1.5,days(1)+ddays(1),days(3)/2,days(1)==hours(24),as.numeric(days(1)),as.numeric(days(1),"hours"),as.duration(months(1)),ymd(c("a","2020-01-01")),ymd("a"),ymd(c("20-1-2","690102","2020 Feb 3rd","x 2020 sept 3 y")),mdy("1/2/2020 10:00"),ymd_hms("2020-01-01T10:00:00+02:00"),ymd_hms("2020-01-01 10:00:00 PM"),ymd_hms("2020-01-01"),mdy(1022020),dmy("1Jan2020"),str(year(d)),str(month(d)),str(day(d)),str(wday(d)),str(yday(d)),str(hour(t)),str(minute(t)),str(second(t)),str(week(d)),str(isoweek(d)),str(quarter(d)),str(semester(d)),str(days_in_month(d)),str(isoyear(d)),str(epiweek(d)),str(qday(d)),quarter(d,"year.quarter"),quarter(d,"year_start/end",11),ceiling_date(ymd("2020-01-01"),"month"),ceiling_date(d,"day"),floor_date(d,"hour"),round_date(d,"month"),floor_date(d,"5 days"),floor_date(d,"season"),summary(ddays(1:2)),mean(ddays(1:2)),sum(ddays(1:2)),max(days(1:2)),tibble::tibble(i,p=days(1:2)*c(1,10)),data.frame(p=days(1:2)),hms("1:2:3"),hm("10:70",roll=TRUE),period("1d 2h 3M"),duration("P1DT2H"),make_difftime(3600),make_difftime(day=1,hour=2),tz(d),as_datetime(d),as_date(t),with_tz(d,"Asia/Tokyo"),force_tz(d,"Asia/Tokyo"),make_date(2020,2,30),make_date(2020,13,1),make_datetime(2020,1,1,25),update(d,mday=32),update(d,month=2),update(d,hour=1),year(2020),year("2020-01-01"),as_date("01/02/2020"),format_ISO8601(t,usetz=TRUE),format_ISO8601(days(1)+hours(2)),format_ISO8601(ddays(1)),format_ISO8601(i),ddays(1)/2,ddays(1)*days(1),as.period(d-ymd("2019-01-01")),hms::hms(c(1,NA,360000.5)),hms::hms(),hms::hms(1)+hms::hms(2),hms::hms(1)*2,hms::as_hms("a"),format(hms::hms(c(NA,-1))),hms::hms(61)>60,mean(hms::hms(1:2)),as.character(hms::hms(c(1,NA))))) {cat(">",deparse(f),"\n");e(eval(f))}
#: printing-truncation-and-stamps
suppressMessages(library(lubridate))
days(1); ddays(1); ymd("2020-01-01") %--% ymd("2020-02-01")
ymd_hms(c("2010-01-01 12:11", "2010-01-01 12", "2010-01-01"), truncated = 3)
force_tz(ymd_hms("2014-11-02 01:35:00"), "America/New_York")
stamp("Sunday, March 17, 1999 3:34 pm", quiet = TRUE)(ymd_hm("2021-06-05 14:07"))
#: sets-of-intervals
suppressMessages(library(lubridate))
a <- ymd("2020-01-01") %--% ymd("2020-03-01"); b <- ymd("2020-02-01") %--% ymd("2020-04-01")
intersect(a, b); union(a, b); setdiff(a, b); setdiff(b, a); intersect(1:3, 2:5)
#: long-columns-of-one-layout
suppressMessages(library(lubridate))
t <- as.POSIXct("2021-01-01", tz = "UTC") + 0:99 * 200003
all(ymd_hms(format(t)) == t); all(dmy(format(t, "%d/%m/%Y")) == as_date(t)); all(readr::parse_datetime(format(t, "%FT%TZ")) == t)
ymd_hms(c(format(t), NA), tz = "Asia/Tokyo")[100:101]
tail(suppressWarnings(ymd(c(format(t, "%F"), "2021-02-30"))), 2)
tail(suppressWarnings(readr::parse_date(c(format(t, "%F"), "2021-02-30"))), 2)
