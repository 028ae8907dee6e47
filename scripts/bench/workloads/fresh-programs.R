#: bank-queue
set.seed(1)
day <- function(tellers) {
  free <- numeric(tellers)
  clock <- 0
  waits <- c()
  while (clock < 480) {
    clock <- clock + rexp(1, 0.9)
    k <- which.min(free)
    start <- max(clock, free[k])
    free[k] <- start + rgamma(1, 2, 0.7)
    waits <- c(waits, start - clock)
  }
  mean(waits)
}
timed(w <- sapply(3:5, function(t) mean(replicate(180, day(t)))))
print(round(w, 2))

#: huffman-codes
set.seed(2)
codes <- function(node, prefix = "") {
  if (!is.null(node$symbol)) return(setNames(prefix, node$symbol))
  c(codes(node$left, paste0(prefix, "0")), codes(node$right, paste0(prefix, "1")))
}
huffman <- function(chars) {
  freq <- table(chars)
  nodes <- lapply(names(freq), function(s) list(symbol = s, weight = freq[[s]]))
  while (length(nodes) > 1) {
    nodes <- nodes[order(sapply(nodes, `[[`, "weight"))]
    joined <- list(left = nodes[[1]], right = nodes[[2]], weight = nodes[[1]]$weight + nodes[[2]]$weight)
    nodes <- c(nodes[-(1:2)], list(joined))
  }
  paste(codes(nodes[[1]])[chars], collapse = "")
}
timed(bits <- replicate(970, nchar(huffman(sample(letters, 400, TRUE, 1 / 1:26)))))
print(round(mean(bits), 1))

#: calculator-parser
set.seed(3)
calculate <- function(text) {
  tokens <- c(regmatches(text, gregexpr("[0-9]+|[-+*()]", text))[[1]], "end")
  pos <- 0
  take <- function() tokens[pos <<- pos + 1]
  atom <- function() {
    t <- take()
    if (t != "(") return(as.numeric(t))
    v <- total(); take(); v
  }
  product <- function() { v <- atom(); while (tokens[pos + 1] == "*") { take(); v <- v * atom() }; v }
  total <- function() {
    v <- product()
    while (tokens[pos + 1] %in% c("+", "-")) v <- switch(take(), "+" = v + product(), "-" = v - product())
    v
  }
  total()
}
make <- function(d) if (d == 0) sample(9, 1) else sprintf("(%s %s %s)", make(d - 1), sample(c("+", "-", "*"), 1), make(d - 1))
timed(v <- replicate(3300, calculate(make(4))))
print(median(v))

#: maze-flood
set.seed(4)
escape <- function(n) {
  open <- matrix(runif(n * n) > 0.28, n)
  dist <- matrix(NA, n, n)
  dist[1, 1] <- 0
  queue <- list(c(1, 1))
  while (length(queue)) {
    at <- queue[[1]]; queue <- queue[-1]
    for (step in list(c(0, 1), c(1, 0), c(0, -1), c(-1, 0))) {
      to <- at + step
      if (any(to < 1 | to > n) || !open[to[1], to[2]] || !is.na(dist[to[1], to[2]])) next
      dist[to[1], to[2]] <- dist[at[1], at[2]] + 1
      queue[[length(queue) + 1]] <- to
    }
  }
  max(dist, na.rm = TRUE)
}
timed(d <- replicate(210, escape(30)))
print(round(mean(d), 2))

#: elo-league
set.seed(5)
teams <- data.frame(name = month.name, skill = rnorm(12), elo = 1500, wins = 0)
play <- function(teams, a, b) {
  won <- runif(1) < plogis(teams$skill[a] - teams$skill[b])
  expected <- 1 / (1 + 10^((teams[b, "elo"] - teams[a, "elo"]) / 400))
  teams[a, "elo"] <- teams[a, "elo"] + 16 * (won - expected)
  teams[b, "elo"] <- teams[b, "elo"] - 16 * (won - expected)
  winner <- if (won) a else b
  teams$wins[winner] <- teams$wins[winner] + 1
  teams
}
timed(for (game in 1:15000) {
  pair <- sample(nrow(teams), 2)
  teams <- play(teams, pair[1], pair[2])
})
print(round(sort(teams$elo)[c(1, 12)]))

#: markov-babble
set.seed(6)
vocab <- replicate(80, paste(sample(letters, sample(3:7, 1)), collapse = ""))
words <- sample(vocab, 100000, TRUE, 1 / 1:80)
learn <- function(words) {
  model <- new.env()
  for (i in 3:length(words)) {
    key <- paste(words[i - 2], words[i - 1])
    model[[key]] <- c(model[[key]], words[i])
  }
  model
}
babble <- function(model, out, n) {
  for (i in 3:n) {
    options <- model[[paste(out[i - 2], out[i - 1])]]
    out[i] <- sample(if (is.null(options)) vocab else options, 1)
  }
  out
}
timed(text <- babble(learn(words), words[1:2], length(words)))
print(round(mean(nchar(text)), 3))

#: s3-accounts
set.seed(7)
account <- function(kind) structure(list(balance = 100, n = 0), class = c(kind, "account"))
withdraw <- function(x, amount) UseMethod("withdraw")
withdraw.account <- function(x, amount) {
  if (amount > x$balance) stop("insufficient funds")
  x$balance <- x$balance - amount
  x$n <- x$n + 1
  x
}
withdraw.savings <- function(x, amount) { x <- NextMethod(); x$balance <- x$balance - 1; x }
bank <- lapply(sample(c("savings", "current"), 40, TRUE), account)
refused <- 0
timed(for (t in 1:50000) {
  i <- sample(40, 1)
  bank[[i]]$balance <- bank[[i]]$balance + 20
  bank[[i]] <- tryCatch(withdraw(bank[[i]], runif(1, 0, 45)), error = function(e) { refused <<- refused + 1; bank[[i]] })
})
print(round(mean(sapply(bank, function(a) a$balance)), 2))

#: lru-cache
set.seed(8)
cached <- function(f, size) {
  store <- list(); hits <- 0
  function(key) {
    if (missing(key)) return(hits)
    if (key %in% names(store)) {
      hits <<- hits + 1
      value <- store[[key]]
      store[[key]] <<- NULL
    } else value <- f(key)
    store[[key]] <<- value
    if (length(store) > size) store <<- store[-1]
    value
  }
}
lookup <- cached(function(k) sum(utf8ToInt(k)), 30)
timed(for (k in paste0("page", sample(200, 210000, TRUE, 1 / 1:200))) lookup(k))
print(lookup())

#: poker-hands
set.seed(9)
deck <- paste0(rep(c(2:9, "T", "J", "Q", "K", "A"), 4), rep(c("c", "d", "h", "s"), each = 13))
classify <- function(hand) {
  ranks <- match(substr(hand, 1, 1), c(2:9, "T", "J", "Q", "K", "A"))
  counts <- sort(table(ranks), decreasing = TRUE)
  if (length(unique(substring(hand, 2))) == 1) "flush"
  else if (all(diff(sort(ranks)) == 1)) "straight"
  else if (counts[1] == 4) "four"
  else if (counts[1] == 3 && counts[2] == 2) "house"
  else if (counts[1] == 3) "three"
  else if (counts[2] == 2) "two pair"
  else if (counts[1] == 2) "pair"
  else "nothing"
}
timed(hands <- replicate(6800, classify(sample(deck, 5))))
print(table(hands))

#: server-log
set.seed(10)
n <- 19000
log <- sprintf("2024-03-%02d %02d:%02d user=%s GET /%s/%d %d", sample(28, n, TRUE), sample(0:23, n, TRUE),
  sample(0:59, n, TRUE), sample(month.abb, n, TRUE), sample(c("shop", "blog", "api"), n, TRUE), sample(99, n, TRUE), sample(c(200, 200, 404), n, TRUE))
parse_line <- function(line) {
  f <- strsplit(line, " ")[[1]]
  list(day = format(as.Date(f[1]), "%u"), user = toupper(sub("user=", "", f[3])),
    section = gsub("^/|/[0-9]+$", "", f[5]), ok = grepl("^2", f[6]))
}
tally <- list()
timed(for (line in log) {
  r <- parse_line(line)
  if (!r$ok || r$day > "5") next
  tally[[r$section]] <- c(tally[[r$section]], r$user)
})
print(lengths(tally))

#: stable-marriage
set.seed(11)
matching <- function(n) {
  asks <- t(replicate(n, sample(n))); ranks <- t(replicate(n, sample(n)))
  partner <- rep(NA, n); tried <- integer(n); free <- 1:n
  while (length(free) > 0) {
    m <- free[1]
    tried[m] <- tried[m] + 1
    w <- asks[m, tried[m]]
    if (is.na(partner[w]) || ranks[w, m] < ranks[w, partner[w]]) {
      free <- setdiff(free, m)
      if (!is.na(partner[w])) free <- append(free, partner[w])
      partner[w] <- m
    }
  }
  mean(tried)
}
timed(r <- replicate(510, matching(40)))
print(round(mean(r), 3))

#: annealed-tour
set.seed(12)
D <- as.matrix(dist(matrix(runif(80), 40)))
tour_length <- function(t) sum(D[cbind(t, c(t[-1], t[1]))])
anneal <- function(steps) {
  tour <- sample(40); now <- tour_length(tour)
  for (s in 1:steps) {
    ij <- sort(sample(40, 2))
    new <- tour
    new[ij[1]:ij[2]] <- rev(tour[ij[1]:ij[2]])
    len <- tour_length(new)
    if (runif(1) < exp((now - len) / (0.3 * 0.01^(s / steps)))) { tour <- new; now <- len }
  }
  now
}
timed(best <- anneal(36000))
print(round(best, 3))

#: prefix-trie
set.seed(13)
insert <- function(node, chars) {
  node$count <- (if (is.null(node$count)) 0 else node$count) + 1
  if (length(chars) == 0) return(node)
  child <- node$kids[[chars[1]]]
  if (is.null(child)) child <- list(kids = list())
  node$kids[[chars[1]]] <- insert(child, chars[-1])
  node
}
size <- function(node) 1 + sum(vapply(node$kids, size, numeric(1)))
timed({
  words <- replicate(20000, sample(letters[1:8], sample(3:8, 1), TRUE), simplify = FALSE)
  trie <- Reduce(insert, words, list(kids = list()))
  nodes <- size(trie)
})
print(nodes)

#: schelling-town
set.seed(14)
n <- 25
town <- matrix(sample(0:2, n * n, TRUE, c(0.1, 0.45, 0.45)), n)
alike <- function(town, i, j) {
  block <- town[max(1, i - 1):min(n, i + 1), max(1, j - 1):min(n, j + 1)]
  (sum(block == town[i, j]) - 1) / max(1, sum(block > 0) - 1)
}
moves <- 0
timed(for (round in 1:360) for (i in 1:n) for (j in 1:n) {
  if (town[i, j] == 0 || alike(town, i, j) >= 0.8) next
  empty <- which(town == 0)
  town[empty[sample.int(length(empty), 1)]] <- town[i, j]
  town[i, j] <- 0
  moves <- moves + 1
})
print(moves)

#: symbolic-derivative
set.seed(15)
derive <- function(e) {
  if (is.numeric(e)) return(0)
  if (is.name(e)) return(1)
  a <- e[[2]]
  switch(as.character(e[[1]]),
    "+" = call("+", derive(a), derive(e[[3]])),
    "*" = bquote(.(derive(a)) * .(e[[3]]) + .(a) * .(derive(e[[3]]))),
    sin = substitute(cos(u) * du, list(u = a, du = derive(a))))
}
grow <- function(d) {
  if (d == 0) return(if (runif(1) < 0.6) quote(x) else runif(1))
  op <- sample(c("+", "*", "sin"), 1)
  as.call(c(as.name(op), lapply(seq_len(1 + (op != "sin")), function(i) grow(d - 1))))
}
timed(v <- replicate(5200, eval(derive(grow(4)), list(x = 0.5))))
print(round(mean(v), 4))

#: justify-text
set.seed(16)
justify <- function(text, width) {
  lines <- character(); current <- character()
  for (w in strsplit(trimws(text), "\\s+")[[1]]) {
    if (sum(nchar(current)) + length(current) + nchar(w) > width) {
      gaps <- length(current) - 1; spare <- width - sum(nchar(current))
      pad <- c(spare %/% gaps + (seq_len(gaps) <= spare %% gaps), 0)
      lines <- c(lines, paste0(current, strrep(" ", pad), collapse = ""))
      current <- character()
    }
    current <- c(current, w)
  }
  c(lines, paste(current, collapse = " "))
}
timed(k <- replicate(650, length(justify(paste(sample(tolower(state.name), 300, TRUE), collapse = " "), 60))))
print(round(mean(k), 2))

#: viterbi-casino
set.seed(17)
move <- matrix(c(0.95, 0.1, 0.05, 0.9), 2)
emit <- rbind(rep(1 / 6, 6), c(rep(0.1, 5), 0.5))
viterbi <- function(obs) {
  n <- length(obs); back <- matrix(0, n, 2); score <- log(emit[, obs[1]] / 2)
  for (t in 2:n) {
    cand <- score + log(move)
    back[t, ] <- apply(cand, 2, which.max)
    score <- apply(cand, 2, max) + log(emit[, obs[t]])
  }
  path <- rep(which.max(score), n)
  for (t in n:2) path[t - 1] <- back[t, path[t]]
  path
}
timed(right <- replicate(140, {
  state <- Reduce(function(s, i) sample(2, 1, prob = move[s, ]), 1:199, 1, accumulate = TRUE)
  mean(viterbi(sapply(state, function(s) sample(6, 1, prob = emit[s, ]))) == state)
}))
print(round(mean(right), 3))

#: warehouse-orders
set.seed(18)
month <- function() {
  stock <- data.frame(item = c("bolt", "nut", "gear", "belt"), held = 40, reorder = c(15, 20, 10, 12))
  orders <- data.frame(item = character(), due = numeric())
  lost <- 0
  for (day in 1:30) for (i in 1:nrow(stock)) {
    row <- stock[i, ]
    mine <- subset(orders, item == row$item & due >= day)
    held <- row$held + 40 * sum(mine$due == day) - rpois(1, 5)
    lost <- lost + max(0, -held)
    stock$held[i] <- max(0, held)
    if (held < row$reorder && nrow(mine) == 0) orders <- rbind(orders, data.frame(item = row$item, due = day + sample(2:5, 1)))
  }
  lost
}
timed(lost <- replicate(87, month()))
print(round(mean(lost), 2))

#: fraction-class
set.seed(19)
gcd <- function(a, b) if (b == 0) abs(a) else gcd(b, a %% b)
frac <- function(n, d) { g <- gcd(n, d); structure(list(n = n / g, d = d / g), class = "frac") }
Ops.frac <- function(e1, e2) switch(.Generic,
  "+" = frac(e1$n * e2$d + e2$n * e1$d, e1$d * e2$d),
  "*" = frac(e1$n * e2$n, e1$d * e2$d),
  ">" = e1$n * e2$d > e2$n * e1$d,
  stop("not defined for fractions"))
format.frac <- function(x, ...) paste0(x$n, "/", x$d)
best <- frac(0, 1)
timed(for (i in 1:7800) {
  terms <- Map(frac, sample(9, 6), sample(12, 6))
  total <- Reduce(`+`, terms) * frac(1, 6)
  if (total > best) best <- total
})
print(format(best))

#: instant-runoff
set.seed(20)
runoff <- function(ballots) {
  standing <- sort(unique(unlist(ballots)))
  repeat {
    first <- vapply(ballots, function(b) b[b %in% standing][1], "")
    votes <- sapply(standing, function(s) sum(first == s, na.rm = TRUE))
    if (max(votes) > sum(votes) / 2) return(names(which.max(votes)))
    standing <- standing[-which.min(votes)]
  }
}
people <- c("Ada", "Ben", "Cy", "Di", "Eve", "Flo")
timed(winners <- replicate(270, {
  ballots <- lapply(1:200, function(v) sample(people, sample(2:6, 1), prob = 10:15))
  runoff(ballots)
}))
print(table(winners))
