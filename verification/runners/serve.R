# Speaks twinbench's protocol for one R function, with base R alone. Matrices travel in R's own order.
# Arguments: the file, the function, the number of the contract's values, and the names of the results.

# With base R as its parent, nothing that the candidate defines can replace a function that is used here.
local(envir = new.env(parent = baseenv()), {
  arguments <- commandArgs(trailingOnly = TRUE)
  contracted <- seq_len(as.integer(arguments[3]))
  results <- arguments[-(1:3)]
  requests <- file(Sys.getenv("TWINBENCH_REQUESTS"), "rb", raw = TRUE)
  replies <- file(Sys.getenv("TWINBENCH_REPLIES"), "wb", raw = TRUE)

  signal <- function(class, message) {
    stop(structure(list(message = message, call = NULL), class = c(class, "condition")))
  }

  say <- function(words, contents = list()) {
    writeLines(paste(words, collapse = " "), replies, useBytes = TRUE)
    for (content in contents) writeBin(content, replies, endian = "little")
    flush(replies)
  }

  read_value <- function(parts) {
    name <- parts[1]
    shape <- as.numeric(parts[-(1:2)])
    value <- switch(parts[2],
      "function" = function(...) ask(name, list(...))[[1]],
      bool = readBin(requests, "raw", prod(shape)) != 0,
      int32 = readBin(requests, "integer", prod(shape), endian = "little"),
      float64 = readBin(requests, "double", prod(shape), endian = "little"),
      text = `Encoding<-`(rawToChar(readBin(requests, "raw", shape)), "UTF-8")
    )
    if (length(shape) > 1) dim(value) <- shape
    value
  }

  receive <- function() {
    line <- readLines(requests, 1)
    if (!length(line)) quit(save = "no")
    words <- strsplit(line, " ", fixed = TRUE)[[1]]
    described <- strsplit(chartr("=[]", ",,,", sub("[]", "", words[-1], fixed = TRUE)), ",", fixed = TRUE)
    values <- lapply(described, read_value)
    names(values) <- vapply(described, `[`, "", 1)
    list(word = words[1], values = values)
  }

  encode <- function(value, name) {
    is_text <- is.character(value) && length(value) == 1
    if (!is_text && !is.logical(value) && !is.numeric(value)) {
      signal("malformed", sprintf("`%s` is of the class %s, expected numbers", name, class(value)[1]))
    }
    if (anyNA(value) && (!is.double(value) || is.object(value) || any(is.na(value) & !is.nan(value)))) {
      signal("malformed", sprintf("`%s` holds NA", name))
    }
    type <- if (inherits(value, "integer64")) "int64" else typeof(value)
    shape <- if (is.null(dim(value))) length(value) else dim(value)
    attributes(value) <- NULL
    if (is_text) shape <- length(value <- charToRaw(enc2utf8(value)))
    type <- switch(type, logical = "bool", integer = "int32", double = "float64", character = "text", type)
    list(
      description = sprintf("value=%s[%s]", type, paste(sprintf("%.0f", shape), collapse = ",")),
      content = if (type == "bool") as.raw(value) else value
    )
  }

  send <- function(words, values, names) {
    encoded <- .mapply(encode, list(values, names), NULL)
    say(c(words, vapply(encoded, `[[`, "", "description")), lapply(encoded, `[[`, "content"))
  }

  ask <- function(name, values) {
    send(c("call", name), values, paste("an argument of", name))
    reply <- receive()
    if (reply$word != "result") signal("abandoned", paste("twinbench could not answer", name))
    reply$values
  }

  send_answer <- function(answer) {
    if (length(results) == 1) {
      answer <- list(answer)
    } else if (length(answer) != length(results)) {
      signal("malformed", sprintf("got %d values, expected list(%s)", length(answer), toString(results)))
    }
    send("answer", if (setequal(names(answer), results)) as.list(answer)[results] else as.list(answer), results)
  }

  hello <- function() {
    packages <- setdiff(loadedNamespaces(), c("base", "compiler", getOption("defaultPackages")))
    versions <- vapply(packages, function(name) paste0(name, "=", getNamespaceVersion(name)), "")
    own <- setdiff(names(formals(solve)), "...")
    keywords <- if (is.null(prepare)) own[-contracted] else c(own, "prepare")
    say(c("hello", keywords, paste0("R=", getRversion()), sort(versions)))
  }

  prepared <- function(values) {
    given <- unname(values[contracted])
    if (!is.null(prepare)) {
      given <- do.call("prepare", given)
      if (!is.list(given) || is.object(given)) given <- list(given)
    }
    c(given, values[-contracted])
  }

  load <- function() {
    source(arguments[1], chdir = TRUE, keep.source = TRUE)
    # R has a `solve` of its own, which a mistyped name must not find.
    found <- get0(arguments[2], globalenv(), mode = "function", inherits = FALSE)
    if (is.null(found)) stop(sprintf("%s defines no function %s", basename(arguments[1]), arguments[2]), call. = FALSE)
    found
  }

  # The place in the candidate's files of the last error. It is known only before the stack unwinds.
  line <- NULL
  note_line <- function(condition) {
    places <- Filter(length, lapply(sys.calls(), attr, "srcref"))
    place <- places[length(places)]
    line <<- if (length(place)) sprintf("(%s, line %d)", basename(attr(place[[1]], "srcfile")$filename), place[[1]][1])
  }

  complain <- function(word) {
    function(condition) {
      call <- conditionCall(condition)
      place <- if (word == "error") paste0("Error", if (length(call)) paste(" in", deparse(call, nlines = 1)), ":")
      say(c(word, place, gsub("[\r\n]+", " ", enc2utf8(conditionMessage(condition))), line))
      line <<- NULL
    }
  }

  # Scripts often start with rm(list = ls()) or closeAllConnections(), which must spare what is ours.
  attach(name = "twinbench", warn.conflicts = FALSE, list(
    twinbench_skip = function(reason = "it skipped this input") signal("skip", reason),
    twinbench_reference = function(...) {
      answer <- ask("reference", Filter(Negate(is.function), list(...)))
      if (length(answer) == 1) answer[[1]] else answer
    },
    closeAllConnections = function() {
      sink(type = "message")
      while (sink.number()) sink()
      for (number in setdiff(getAllConnections(), c(0:2, requests, replies))) close(getConnection(number))
    }
  ))
  options(warn = 1)
  solve <- load()
  prepare <- attr(solve, "prepare", exact = TRUE)
  # Setting handlers up takes as long as a small call, so one set serves until a request fails.
  repeat tryCatch(
    withCallingHandlers(error = note_line, repeat {
      request <- receive()
      switch(request$word,
        hello = hello(),
        input = {
          given <- prepared(request$values)
          say("ready")
        },
        solve = {
          answer <- do.call("solve", given)
          say("done")
        },
        answer = send_answer(answer)
      )
    }),
    skip = complain("skip"), malformed = complain("malformed"), abandoned = complain("error"), error = complain("error")
  )
})
