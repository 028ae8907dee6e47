#: a-call-replaces-as-a-list
f <- y ~ a + b; f[3] <- call("w"); f
f <- quote(g(a,b)); f[2:3] <- quote(h(z)); f
l <- list(1,2); l[1:2] <- quote(h(z)); l
