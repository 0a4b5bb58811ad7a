# bnlearn's learners as peers. `call` is the text of an expression that learns a network from `data`.

has_bnlearn <- suppressWarnings(suppressMessages(require(bnlearn, quietly = TRUE)))

learn <- function(data, call) {
  refuse <- function(error) twinbench_skip(paste("bnlearn refuses this input:", conditionMessage(error)))
  amat(tryCatch(suppressWarnings(eval(str2lang(call))), error = refuse))
}

attr(learn, "prepare") <- function(data, states) {
  if (!has_bnlearn) twinbench_skip("bnlearn is not installed")
  columns <- lapply(seq_along(states), function(v) factor(data[, v], levels = seq_len(states[v]) - 1L))
  list(as.data.frame(columns, col.names = seq_along(states)))
}
