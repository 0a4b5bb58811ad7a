# bnlearn as a peer. `call` is the text of an expression that learns a network from `data`.

has_bnlearn <- suppressWarnings(suppressMessages(require(bnlearn, quietly = TRUE)))

unless_refused <- function(value) {
  refuse <- function(error) twinbench_skip(paste("bnlearn refuses this input:", conditionMessage(error)))
  tryCatch(suppressWarnings(value), error = refuse)
}

as_frame <- function(columns) {
  if (!has_bnlearn) twinbench_skip("bnlearn is not installed")
  setNames(as.data.frame(columns), paste0("X", seq_along(columns)))
}

# The columns `chosen`, which count from 0.
measurements <- function(data, chosen = seq_len(ncol(data)) - 1) {
  as_frame(lapply(chosen + 1, function(v) data[, v]))
}

learn <- function(data, call) amat(unless_refused(eval(str2lang(call))))
attr(learn, "prepare") <- function(data, states) {
  list(as_frame(lapply(seq_along(states), function(v) factor(data[, v], levels = seq_len(states[v]) - 1L))))
}

learn_gaussian <- learn
attr(learn_gaussian, "prepare") <- function(data) list(measurements(data))

gaussian_bic <- function(data, graph) {
  unless_refused(score(graph, data, type = "bic-g", by.node = TRUE))[["X1"]]
}
attr(gaussian_bic, "prepare") <- function(data, child, parents) {
  frame <- measurements(data, c(child, parents))
  graph <- empty.graph(names(frame))
  if (length(parents)) arcs(graph) <- cbind(names(frame)[-1], "X1")
  list(frame, graph)
}

fisher_z <- function(data) {
  found <- unless_refused(ci.test(data, test = "zf"))
  unname(c(found$statistic, found$parameter, found$p.value))
}
attr(fisher_z, "prepare") <- function(data, x, y, given) list(measurements(data, c(x, y, given)))
