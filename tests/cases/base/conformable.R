#: vectors_in_products
shapes <- list(v1 = 1, v3 = 1:3, m11 = matrix(1), m13 = matrix(1:3, 1), m31 = matrix(1:3), m23 = matrix(1:6, 2), m32 = matrix(1:6, 3), m33 = diag(3))
for (f in c(`%*%`, crossprod, tcrossprod))
  print(sapply(shapes, function(y) sapply(shapes, function(x)
    tryCatch(paste(dim(f(x, y)), collapse = "x"), error = function(e) "-"))), quote = FALSE)
