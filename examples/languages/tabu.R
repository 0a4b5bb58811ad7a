# bnlearn's tabu search, whose data frame is built off the clock:
# twinbench bench auto --candidate tabu.R:learn --contender "bnlearn tabu"

library(bnlearn)

learn <- function(frame) amat(tabu(frame))

attr(learn, "prepare") <- function(data, states) {
  if (any(states < 2)) twinbench_skip("bnlearn needs two states of each variable")
  columns <- lapply(seq_along(states), function(v) factor(data[, v], levels = seq_len(states[v]) - 1L))
  list(as.data.frame(columns, col.names = seq_along(states)))
}
