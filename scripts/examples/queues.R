# Customers arrive at random, and queue for the first free server. How long do they wait?
set.seed(9)

simulated_wait <- function(arrival_rate, service_rate, servers, customers = 50000) {
  arrives <- cumsum(rexp(customers, arrival_rate))
  takes <- rexp(customers, service_rate)
  free_at <- numeric(servers)
  waited <- 0
  for (i in seq_len(customers)) {
    server <- which.min(free_at)
    starts <- max(arrives[i], free_at[server])
    waited <- waited + starts - arrives[i]
    free_at[server] <- starts + takes[i]
  }
  waited / customers
}

# Erlang's formula gives the chance that every server is busy.
formula_wait <- function(arrival_rate, service_rate, servers) {
  load <- arrival_rate / service_rate
  all_busy <- dpois(servers, load) / (1 - load / servers)
  chance <- all_busy / (ppois(servers - 1, load) + all_busy)
  chance / (servers * service_rate - arrival_rate)
}

# Each server is busy 70% of the time in both systems.
both <- function(...) c(simulated = simulated_wait(...), formula = formula_wait(...))
waits <- rbind("M/M/1" = both(0.7, 1, 1), "M/M/3" = both(2.1, 1, 3))
print(round(waits, 3))
cat("One line for three servers cuts the wait of three separate lines by",
    round(100 * (1 - waits[2, "formula"] / waits[1, "formula"])), "per cent\n")
