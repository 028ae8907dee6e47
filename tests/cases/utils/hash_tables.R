#: any-value-is-a-key
h <- hashtab()
h[["a"]] <- 1
sethash(h, list(1, 2), "x")
sethash(h, NA_real_, "missing")
gethash(h, list(1, 2)); gethash(h, list(1L, 2)); h[[NA_real_]]; gethash(h, NaN, nomatch = 0)
numhash(h); length(h); typhash(h); is.hashtab(h)
#: removing-and-visiting
h <- hashtab()
h[[1]] <- "one"; h[[2]] <- "two"
print(remhash(h, 1)); print(remhash(h, 1))
maphash(h, function(key, value) cat(key, value, "\n"))
clrhash(h); numhash(h)
