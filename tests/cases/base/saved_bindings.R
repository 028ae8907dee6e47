#: locks-and-active-bindings
e <- new.env()
makeActiveBinding("a", function() 1, e)
e$k <- 1
e$free <- 2
lockBinding("k", e)
lockEnvironment(e)
back <- unserialize(serialize(e, NULL))
c(bindingIsActive("a", back), bindingIsLocked("k", back), bindingIsLocked("free", back))
environmentIsLocked(back)
back$a
#: zstd
saveRDS(women, f <- tempfile(), compress = "zstd")
readBin(f, "raw", 4)
identical(readRDS(f), women)
