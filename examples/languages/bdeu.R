# The BDeu score, in base R: twinbench verify bdeu --candidate bdeu.R:score

# Numbers the distinct rows of some columns, which count from 0 as in the contract.
groups <- function(data, columns) {
  group <- rep(1, nrow(data))
  for (column in columns + 1) {
    key <- group * 2^20 + data[, column]
    group <- match(key, key)
  }
  group
}

bdeu <- function(data, child, parents, ess, child_states, configurations) {
  terms <- function(columns, prior) {
    counts <- tabulate(groups(data, columns))
    sum(lgamma(prior + counts[counts > 0]) - lgamma(prior))
  }
  terms(c(parents, child), ess / configurations / child_states) - terms(parents, ess / configurations)
}

score <- function(data, states, child, parents, ess) {
  bdeu(data, child, parents, ess, states[child + 1], prod(states[parents + 1]))
}

# Wrong: it counts the child's states that occur, and not those that are declared.
wrong <- function(data, states, child, parents, ess) {
  bdeu(data, child, parents, ess, length(unique(data[, child + 1])), prod(states[parents + 1]))
}
