# Usage: Rscript peers.R FILE PACKAGE MODEL CPU_LIMIT
# Times one fit at the package's default settings, and prints
# "RESULT <CPU seconds> <wall seconds> <status>".
args <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(args[2], character.only = TRUE))
x <- as.matrix(read.table(args[1]))
x <- x[, colMeans(x) > 0 & colMeans(x) < 1] # both packages stop on a constant item
rasch <- args[3] == "rasch"

converges <- function() {
  if (args[2] == "mirt") {
    return(extract.mirt(mirt(x, 1, if (rasch) "Rasch" else "2PL", verbose = FALSE), "converged"))
  }
  fit <- if (rasch) tam.mml(x, verbose = FALSE) else tam.mml.2pl(x, verbose = FALSE)
  fit$iter < fit$control$maxiter
}

setTimeLimit(cpu = as.numeric(args[4]))
time <- system.time(status <- tryCatch(
  if (converges()) "converged" else "unconverged",
  error = function(e) "stopped"
))
cat("\nRESULT", time[["user.self"]] + time[["sys.self"]], time[["elapsed"]], status, "\n")
