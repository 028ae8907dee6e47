#: awfy-towers
new_disk <- function(size) {
  d <- new.env()
  d$size <- size
  d$below <- NULL
  d
}
towers <- function(n) {
  stacks <- vector("list", 3)
  moves <- 0
  push_disk <- function(disk, pile) {
    top <- stacks[[pile]]
    if (!is.null(top) && disk$size >= top$size) stop("cannot put a big disk on a smaller one")
    disk$below <- top
    stacks[[pile]] <<- disk
  }
  pop_disk <- function(pile) {
    top <- stacks[[pile]]
    if (is.null(top)) stop("empty pile")
    stacks[pile] <<- list(top$below)
    top
  }
  move_disks <- function(k, from, to) {
    if (k > 1) move_disks(k - 1, from, 6 - from - to)
    push_disk(pop_disk(from), to)
    moves <<- moves + 1
    if (k > 1) move_disks(k - 1, 6 - from - to, to)
  }
  for (size in n:1) push_disk(new_disk(size), 1)
  move_disks(n, 1, 2)
  moves
}
timed(m <- towers(17))
cat(m, "moves\n")

#: k-nucleotide
set.seed(60)
genome <- paste(sample(c("a", "c", "g", "t"), 60000, TRUE, prob = c(0.3, 0.2, 0.2, 0.3)), collapse = "")
count_kmers <- function(s, k) {
  counts <- new.env(hash = TRUE)
  for (i in 1:(nchar(s) - k + 1)) {
    key <- substring(s, i, i + k - 1)
    counts[[key]] <- get0(key, envir = counts, inherits = FALSE, ifnotfound = 0L) + 1L
  }
  unlist(as.list(counts))
}
top_kmers <- function(counts, n = 3) {
  top <- head(counts[order(-counts, names(counts))], n)
  paste(sprintf("%s %.3f", toupper(names(top)), 100 * top / sum(counts)), collapse = "  ")
}
timed(report <- vapply(c(1, 2, 4, 6), function(k) top_kmers(count_kmers(genome, k)), character(1)))
writeLines(report)

#: boids
set.seed(70)
n <- 60
pos <- matrix(runif(2 * n, 0, 100), ncol = 2)
vel <- matrix(rnorm(2 * n), ncol = 2)
limit <- function(v, top) {
  speed <- sqrt(sum(v^2))
  if (speed > top) v * top / speed else v
}
steer <- function(i, pos, vel) {
  d <- sqrt((pos[, 1] - pos[i, 1])^2 + (pos[, 2] - pos[i, 2])^2)
  near <- d > 0 & d < 20
  if (!any(near)) return(vel[i, ])
  cohesion <- colMeans(pos[near, , drop = FALSE]) - pos[i, ]
  alignment <- colMeans(vel[near, , drop = FALSE]) - vel[i, ]
  separation <- c(0, 0)
  for (j in which(near & d < 4)) separation <- separation + (pos[i, ] - pos[j, ]) / d[j]
  limit(vel[i, ] + 0.01 * cohesion + 0.1 * alignment + 0.2 * separation, 2)
}
polarisation <- numeric(0)
timed(for (flight in 1:8) {
  pos[] <- runif(2 * n, 0, 100); vel[] <- rnorm(2 * n)
  for (tick in 1:45) {
    vel <- t(sapply(seq_len(n), steer, pos = pos, vel = vel))
    pos <- (pos + vel) %% 100
  }
  polarisation <- c(polarisation, sqrt(sum(colMeans(vel)^2)))
})
print(round(polarisation, 3))

#: credit-migration
ratings <- c("AAA", "A", "BBB", "BB", "C", "Default")
transition <- rbind(c(90, 8, 2, 0, 0, 0), c(3, 87, 8, 2, 0, 0), c(0, 6, 84, 7, 2, 1),
                    c(0, 1, 8, 78, 9, 4), c(0, 0, 2, 12, 64, 22), c(0, 0, 0, 0, 0, 100)) / 100
coupon <- c(2, 3, 4, 6.5, 11)
simulate_bond <- function(state, years = 20, rate = 0.03) {
  pv <- 0
  for (y in seq_len(years)) {
    state <- sample(1:6, size = 1, prob = transition[state, ])
    if (state == 6) return(c(pv = pv + 40 / (1 + rate)^y, default = 1))
    pv <- pv + coupon[state] / (1 + rate)^y
  }
  c(pv = pv + 100 / (1 + rate)^years, default = 0)
}
set.seed(81)
timed(results <- do.call(rbind, lapply(1:5, function(start) {
  sims <- replicate(1500, simulate_bond(start))
  data.frame(rating = ratings[start], value = round(mean(sims["pv", ]), 2),
             worst5 = round(unname(quantile(sims["pv", ], 0.05)), 2), pd = round(mean(sims["default", ]), 3))
})))
print(results)

#: terrain-shadows
n <- 120
height <- outer(1:n, 1:n, function(x, y) 8 * sin(x / 9) * cos(y / 13) + 3 * sin((x + 2 * y) / 5))
bilinear <- function(m, x, y) {
  i <- floor(x); j <- floor(y)
  fx <- x - i; fy <- y - j
  (1 - fx) * (1 - fy) * m[i, j] + fx * (1 - fy) * m[i + 1, j] +
    (1 - fx) * fy * m[i, j + 1] + fx * fy * m[i + 1, j + 1]
}
ray_shade <- function(height, azimuth, elevation) {
  dx <- cos(azimuth); dy <- sin(azimuth); dz <- tan(elevation)
  top <- max(height)
  lit <- matrix(TRUE, nrow(height), ncol(height))
  for (i in seq_len(nrow(height))) {
    for (j in seq_len(ncol(height))) {
      x <- i; y <- j; z <- height[i, j]
      while (z <= top) {
        x <- x + dx; y <- y + dy; z <- z + dz
        if (x < 1 || y < 1 || x >= n || y >= n) break
        if (bilinear(height, x, y) > z) { lit[i, j] <- FALSE; break }
      }
    }
  }
  lit
}
timed(sun <- ray_shade(height, 0.7, 0.35) + ray_shade(height, 2.4, 0.5))
print(table(sun))

#: lychrel-numbers
to_digits <- function(n) rev(as.integer(strsplit(as.character(n), "")[[1]]))
big_add <- function(a, b) {
  len <- max(length(a), length(b))
  a <- c(a, integer(len - length(a)))
  b <- c(b, integer(len - length(b)))
  carry <- 0L
  for (i in 1:len) {
    s <- a[i] + b[i] + carry
    a[i] <- s %% 10L
    carry <- s %/% 10L
  }
  if (carry > 0L) c(a, carry) else a
}
steps_to_palindrome <- function(n, limit = 120) {
  x <- to_digits(n)
  for (k in 1:limit) {
    x <- big_add(x, rev(x))
    if (all(x == rev(x))) return(k)
  }
  NA
}
timed(steps <- sapply(1:10000, steps_to_palindrome))
cat(sum(is.na(steps)), "candidates; slowest", which.max(steps), "takes", max(steps, na.rm = TRUE), "\n")

#: soundex
code_of <- function(ch) {
  switch(ch, B = , F = , P = , V = "1",
         C = , G = , J = , K = , Q = , S = , X = , Z = "2",
         D = , T = "3", L = "4", M = , N = "5", R = "6", H = , W = "-", "0")
}
soundex <- function(name) {
  chars <- unlist(strsplit(toupper(name), ""))
  result <- chars[1]
  previous <- code_of(chars[1])
  for (ch in chars[-1]) {
    code <- code_of(ch)
    if (code == "-") next
    if (code != "0" && code != previous) result <- paste0(result, code)
    previous <- code
    if (nchar(result) == 4) break
  }
  substr(paste0(result, "000"), 1, 4)
}
set.seed(90)
parts <- c("ash", "ber", "son", "mac", "ly", "wood", "ford", "ton", "ri", "ck", "hall", "vin", "o", "de")
surnames <- do.call(paste0, replicate(3, sample(parts, 35000, TRUE), simplify = FALSE))
timed({
  codes <- vapply(surnames, soundex, "")
  groups <- split(surnames, codes)
})
cat(soundex("Ashcraft"), length(groups), names(which.max(lengths(groups))), max(lengths(groups)), "\n")

#: cat-calendar
is_leap <- function(y) (y %% 4 == 0 && y %% 100 != 0) || y %% 400 == 0
print_year <- function(year, weekday) {
  days <- c(31, if (is_leap(year)) 29 else 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
  for (m in 1:12) {
    cat(month.name[m], year, "\n")
    cat("Mo Tu We Th Fr Sa Su\n")
    cat(strrep("   ", weekday))
    for (d in 1:days[m]) {
      cat(sprintf("%2d ", d))
      weekday <- (weekday + 1) %% 7
      if (weekday == 0) cat("\n")
    }
    if (weekday != 0) cat("\n")
  }
  weekday
}
out <- tempfile()
weekday <- 0
timed(capture.output(for (year in 1900:2299) weekday <- print_year(year, weekday), file = out))
text <- readLines(out)
unlink(out)
cat(length(text), "lines\n")
writeLines(text[match("February 2024 ", text) + 0:3])

#: quantum-gates
H <- matrix(c(1, 1, 1, -1) / sqrt(2) + 0i, 2)
phase <- function(theta) matrix(c(1, 0, 0, exp(1i * theta)), 2)
apply_gate <- function(state, gate, target, control = NULL) {
  stride <- 2^target
  for (i in seq_along(state) - 1) {
    if ((i %/% stride) %% 2 == 1) next
    if (!is.null(control) && (i %/% 2^control) %% 2 == 0) next
    a <- state[i + 1]
    b <- state[i + stride + 1]
    state[i + 1] <- gate[1, 1] * a + gate[1, 2] * b
    state[i + stride + 1] <- gate[2, 1] * a + gate[2, 2] * b
  }
  state
}
qft <- function(state, qubits) {
  for (q in (qubits - 1):0) {
    state <- apply_gate(state, H, q)
    for (k in seq_len(q)) state <- apply_gate(state, phase(pi / 2^k), q, control = q - k)
  }
  state
}
qubits <- 14
state <- complex(2^qubits)
state[seq(3, 2^qubits, by = 12)] <- 1
state <- state / sqrt(sum(Mod(state)^2))
timed(state <- qft(state, qubits))
p <- Re(state * Conj(state))
cat(sprintf("norm %.6f, top %.6f, %d likely outcomes\n", sum(p), max(p), sum(p > 0.01)))

#: sudoku-bitmasks
solve_sudoku <- function(puzzle) {
  grid <- as.integer(strsplit(puzzle, "")[[1]])
  row <- (0:80) %/% 9 + 1; col <- (0:80) %% 9 + 1
  box <- (row - 1) %/% 3 * 3 + (col - 1) %/% 3 + 1
  rows <- cols <- boxes <- integer(9)
  toggle <- function(i, mask) {
    rows[row[i]] <<- bitwXor(rows[row[i]], mask)
    cols[col[i]] <<- bitwXor(cols[col[i]], mask)
    boxes[box[i]] <<- bitwXor(boxes[box[i]], mask)
  }
  for (i in which(grid > 0)) toggle(i, bitwShiftL(1L, grid[i] - 1L))
  blanks <- which(grid == 0)
  nodes <- 0
  fill <- function(k) {
    if (k > length(blanks)) return(TRUE)
    nodes <<- nodes + 1
    i <- blanks[k]
    free <- bitwAnd(bitwNot(bitwOr(rows[row[i]], bitwOr(cols[col[i]], boxes[box[i]]))), 511L)
    while (free != 0L) {
      mask <- bitwAnd(free, -free)
      toggle(i, mask)
      if (fill(k + 1)) { grid[i] <<- log2(mask) + 1; return(TRUE) }
      toggle(i, mask)
      free <- bitwXor(free, mask)
    }
    FALSE
  }
  fill(1)
  paste(paste(grid[1:18], collapse = ""), nodes)
}
puzzles <- c("800000000003600000070090200050007000000045700000100030001000068008500010090000400",
             "530070000600195000098000060800060003400803001700020006060000280000419005000080079")
timed(answers <- lapply(puzzles, solve_sudoku))
writeLines(unlist(answers))

#: sparse-life
key <- function(x, y) paste(x, y, sep = ",")
next_generation <- function(alive) {
  neighbours <- new.env()
  for (cell in ls(alive)) {
    xy <- alive[[cell]]
    for (dx in -1:1) for (dy in -1:1) {
      if (dx == 0 && dy == 0) next
      k <- key(xy[1] + dx, xy[2] + dy)
      neighbours[[k]] <- if (is.null(neighbours[[k]])) 1L else neighbours[[k]] + 1L
    }
  }
  born <- new.env()
  for (k in names(neighbours)) {
    n <- neighbours[[k]]
    if (n == 3L || (n == 2L && exists(k, envir = alive, inherits = FALSE)))
      born[[k]] <- as.integer(strsplit(k, ",", fixed = TRUE)[[1]])
  }
  born
}
world <- new.env()
for (p in list(c(1L, 0L), c(2L, 0L), c(0L, 1L), c(1L, 1L), c(1L, 2L))) world[[key(p[1], p[2])]] <- p
population <- integer(200)
timed(for (g in seq_along(population)) {
  world <- next_generation(world)
  population[g] <- length(world)
})
cat(population[c(50, 100, 150, 200)], max(population), "\n")

#: lru-cache-object
LRUCache <- function(capacity) {
  self <- environment()
  table <- new.env()
  hits <- misses <- size <- 0
  root <- new.env(); root$older <- root; root$newer <- root
  detach_node <- function(node) {
    a <- node$older; b <- node$newer
    a$newer <- b; b$older <- a
  }
  attach_node <- function(node) {
    last <- root$older
    node$older <- last; node$newer <- root
    last$newer <- node; root$older <- node
  }
  fetch <- function(key, compute) {
    node <- table[[key]]
    if (is.null(node)) {
      misses <<- misses + 1
      if (size == capacity) {
        oldest <- root$newer
        detach_node(oldest)
        rm(list = oldest$key, envir = table)
      } else size <<- size + 1
      node <- list2env(list(key = key, value = compute(key)))
      table[[key]] <- node
    } else {
      hits <<- hits + 1
      detach_node(node)
    }
    attach_node(node)
    node$value
  }
  self
}
set.seed(13)
requests <- paste0("page", ceiling(rexp(80000, 1 / 300)))
cache <- LRUCache(400)
total <- 0
timed(for (r in requests) total <- total + cache$fetch(r, function(k) sum(utf8ToInt(k))))
cat("hits", cache$hits, "misses", cache$misses, "total", total, "\n")

#: s3-search-tree
leaf <- structure(list(), class = c("leaf", "tree"))
node <- function(key, left = leaf, right = leaf) {
  structure(list(key = key, left = left, right = right), class = c("node", "tree"))
}
insert <- function(tree, key) UseMethod("insert")
insert.leaf <- function(tree, key) node(key)
insert.node <- function(tree, key) {
  if (key < tree$key) tree$left <- insert(tree$left, key)
  else if (key > tree$key) tree$right <- insert(tree$right, key)
  tree
}
contains <- function(tree, key) UseMethod("contains")
contains.leaf <- function(tree, key) FALSE
contains.node <- function(tree, key) {
  key == tree$key || contains(if (key < tree$key) tree$left else tree$right, key)
}
depth <- function(tree) UseMethod("depth")
depth.leaf <- function(tree) 0
depth.node <- function(tree) 1 + max(depth(tree$left), depth(tree$right))
format.tree <- function(x, ...) sprintf("<tree of depth %d>", depth(x))
print.tree <- function(x, ...) cat(format(x), "\n")
set.seed(36)
timed({
  tree <- Reduce(insert, sample(20000, 4000), leaf)
  found <- sum(vapply(1:4000, function(k) contains(tree, k), logical(1)))
})
print(tree)
print(found)

#: bootstrap-singular
set.seed(55)
n <- 12
x1 <- rnorm(n)
x2 <- c(1, 1, rep(0, n - 2))
y <- 1 + 2 * x1 - x2 + rnorm(n, sd = 0.5)
X <- cbind(intercept = 1, x1, x2)
fit <- function(rows) {
  Xb <- X[rows, ]
  beta <- solve(t(Xb) %*% Xb, t(Xb) %*% y[rows])
  if (length(unique(rows)) < 6) warning("few distinct rows")
  drop(beta)
}
B <- 20000
estimates <- matrix(NA_real_, B, 3, dimnames = list(NULL, colnames(X)))
errors <- warned <- 0
timed(for (b in 1:B) {
  estimates[b, ] <- tryCatch(fit(sample(n, replace = TRUE)),
    error = function(e) { errors <<- errors + 1; rep(NA, 3) },
    warning = function(w) { warned <<- warned + 1; rep(NA, 3) })
})
cat(errors, "singular,", warned, "warned\n")
print(round(apply(estimates, 2, sd, na.rm = TRUE), 4))

#: held-karp
set.seed(42)
n <- 14
cities <- cbind(runif(n, 0, 100), runif(n, 0, 100))
D <- as.matrix(dist(cities))
shortest_tour <- function(D) {
  m <- nrow(D) - 1
  bits <- 2^(0:(m - 1))
  cost <- matrix(Inf, 2^m - 1, m)
  for (j in 1:m) cost[bits[j], j] <- D[m + 1, j]
  for (set in 1:(2^m - 1)) {
    members <- which(bitwAnd(set, bits) > 0)
    if (length(members) < 2) next
    for (j in members) {
      rest <- set - bits[j]
      for (k in members[members != j]) {
        candidate <- cost[rest, k] + D[k, j]
        if (candidate < cost[set, j]) cost[set, j] <- candidate
      }
    }
  }
  min(cost[2^m - 1, ] + D[1:m, m + 1])
}
timed(tours <- c(shortest_tour(D), shortest_tour(as.matrix(dist(cities, "manhattan")))))
print(round(tours, 3))

#: tarjan-components
strong_components <- function(adj) {
  n <- length(adj)
  index <- low <- rep(NA_integer_, n)
  on_stack <- logical(n); stack <- integer(0)
  counter <- 0L; components <- list()
  visit <- function(v) {
    counter <<- counter + 1L
    index[v] <<- low[v] <<- counter
    stack <<- c(stack, v); on_stack[v] <<- TRUE
    for (w in adj[[v]]) {
      if (is.na(index[w])) {
        visit(w)
        low[v] <<- min(low[v], low[w])
      } else if (on_stack[w]) low[v] <<- min(low[v], index[w])
    }
    if (low[v] == index[v]) {
      at <- match(v, stack)
      members <- stack[at:length(stack)]
      stack <<- stack[seq_len(at - 1)]
      on_stack[members] <<- FALSE
      components[[length(components) + 1]] <<- members
    }
  }
  for (v in seq_len(n)) if (is.na(index[v])) visit(v)
  components
}
set.seed(64)
graphs <- replicate(550, split(sample(300, 500, TRUE), factor(sample(300, 500, TRUE), levels = 1:300)), simplify = FALSE)
timed(sizes <- lapply(graphs, function(g) lengths(strong_components(g))))
cat("components", sum(lengths(sizes)), "mean giant", mean(sapply(sizes, max)), "\n")

#: shell-and-radix-sort
shell_sort <- function(x) {
  for (gap in c(1750, 701, 301, 132, 57, 23, 10, 4, 1)) {
    for (i in (gap + 1):length(x)) {
      current <- x[i]
      j <- i
      while (j > gap && x[j - gap] > current) {
        x[j] <- x[j - gap]
        j <- j - gap
      }
      x[j] <- current
    }
  }
  x
}
radix_sort <- function(x) {
  place <- 1
  while (max(x) %/% place > 0) {
    digit <- x %/% place %% 10 + 1
    slot <- cumsum(tabulate(digit, 10))
    out <- x
    for (i in rev(seq_along(x))) {
      out[slot[digit[i]]] <- x[i]
      slot[digit[i]] <- slot[digit[i]] - 1
    }
    x <- out
    place <- place * 10
  }
  x
}
set.seed(7)
x <- sample(999999, 90000)
timed({ a <- shell_sort(x); b <- radix_sort(x) })
cat(identical(a, b), !is.unsorted(a), a[45000], "\n")

#: tiny-lisp
read_lisp <- function(src) {
  tokens <- strsplit(trimws(gsub("([()])", " \\1 ", src)), "\\s+")[[1]]
  i <- 0
  read_form <- function() {
    i <<- i + 1
    tok <- tokens[i]
    if (tok != "(") return(if (grepl("^-?[0-9]+$", tok)) as.numeric(tok) else tok)
    form <- list()
    while (tokens[i + 1] != ")") form <- c(form, list(read_form()))
    i <<- i + 1
    form
  }
  read_form()
}
evaluate <- function(x, env) {
  if (is.character(x)) return(get(x, envir = env))
  if (!is.list(x)) return(x)
  switch(if (is.character(x[[1]])) x[[1]] else "call",
    "if" = evaluate(if (evaluate(x[[2]], env)) x[[3]] else x[[4]], env),
    define = assign(x[[2]], evaluate(x[[3]], env), envir = env),
    begin = { for (form in x[-1]) result <- evaluate(form, env); result },
    lambda = function(...) evaluate(x[[3]], list2env(setNames(list(...), unlist(x[[2]])), parent = env)),
    do.call(evaluate(x[[1]], env), lapply(x[-1], evaluate, env = env)))
}
globals <- list2env(list("+" = `+`, "-" = `-`, "<" = `<`, list = c), parent = emptyenv())
program <- "(begin
  (define fib (lambda (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))
  (define choose (lambda (n k) (if (< k 1) 1 (if (< k n) (+ (choose (- n 1) (- k 1)) (choose (- n 1) k)) 1))))
  (list (fib 18) (choose 13 6)))"
timed(answer <- evaluate(read_lisp(program), globals))
print(answer)

#: poker-hands-functional
deck <- do.call(c, lapply(c("S", "H", "D", "C"), function(s) Map(function(r) list(rank = r, suit = s), 2:14)))
pluck <- function(field) function(cards) unlist(Map(function(card) card[[field]], cards))
ranks <- pluck("rank")
suits <- pluck("suit")
both <- function(f, g) function(x) f(x) && g(x)
shape <- function(...) {
  wanted <- c(...)
  function(hand) sum(tabulate(ranks(hand))^2) == sum(wanted^2)
}
is_flush <- function(hand) length(unique(suits(hand))) == 1
is_straight <- both(shape(1, 1, 1, 1, 1), function(hand) diff(range(ranks(hand))) == 4)
rules <- list(straight_flush = both(is_flush, is_straight), quads = shape(4, 1), full_house = shape(3, 2),
              flush = is_flush, straight = is_straight, trips = shape(3, 1, 1), two_pair = shape(2, 2, 1),
              pair = shape(2, 1, 1, 1), nothing = function(hand) TRUE)
classify <- function(hand) names(rules)[Position(function(rule) rule(hand), rules)]
set.seed(52)
timed({
  hands <- replicate(4000, sample(deck, 5), simplify = FALSE)
  counts <- Reduce(function(acc, kind) replace(acc, kind, acc[[kind]] + 1),
                   Map(classify, hands), Map(function(r) 0, rules))
})
print(unlist(Filter(function(n) n > 0, counts)))

#: mandelbrot-bitmap
mandelbrot <- function(size) {
  checksum <- 0L; byte <- 0L; nbits <- 0L
  for (y in 0:(size - 1)) {
    ci <- 2 * y / size - 1
    for (x in 0:(size - 1)) {
      cr <- 2 * x / size - 1.5
      zr <- zi <- 0
      inside <- 1L
      for (k in 1:50) {
        tmp <- zr * zr - zi * zi + cr
        zi <- 2 * zr * zi + ci
        zr <- tmp
        if (zr * zr + zi * zi > 4) { inside <- 0L; break }
      }
      byte <- byte * 2L + inside
      nbits <- nbits + 1L
      if (nbits == 8L) {
        checksum <- (checksum * 31L + byte) %% 1000003L
        byte <- nbits <- 0L
      }
    }
  }
  checksum
}
timed(r <- mandelbrot(520))
print(r)
