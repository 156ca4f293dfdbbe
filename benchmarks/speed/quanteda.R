# Times quanteda on tokens that are already in memory, and writes its answers.
# Arguments: a file with the tokens of a document on each line, a word, the runs, a folder.
suppressMessages(library(quanteda))
arguments <- commandArgs(trailingOnly = TRUE)
word <- arguments[2]
runs <- as.integer(arguments[3])
save <- function(name, counts) {
  lines <- paste(names(counts), format(counts, scientific = FALSE, trim = TRUE), sep = "\t")
  writeLines(lines, file.path(arguments[4], name), useBytes = TRUE)
}
seconds <- c()
timed <- function(name, work, times = runs) {
  taken <- numeric(times)
  for (run in seq_len(times)) taken[run] <- system.time(answer <- work())[["elapsed"]]
  seconds[name] <<- median(taken)
  answer
}

# <p> starts a paragraph and takes no position; <gap> takes one.
marked <- as.tokens(strsplit(readLines(arguments[1], encoding = "UTF-8"), " ", fixed = TRUE))
marked <- tokens_remove(marked, "<gap>", valuetype = "fixed", padding = TRUE)
words <- tokens_remove(marked, "<p>", valuetype = "fixed")
parted <- tokens_remove(marked, "<p>", valuetype = "fixed", padding = TRUE)
rm(marked)
frequencies <- function(x) featfreq(dfm(x, tolower = FALSE, remove_padding = TRUE))

lines <- timed("concordance", function() {
  kwic(words, word, window = 5, valuetype = "fixed", case_insensitive = FALSE)
})
# This is quanteda's usual way. It counts a token once however many windows hold it, so the answer
# to compare comes from the lines.
invisible(timed("collocates", function() {
  frequencies(tokens_keep(words, word, window = 5, valuetype = "fixed", case_insensitive = FALSE))
}))
around <- unlist(strsplit(c(lines$pre, lines$post), " ", fixed = TRUE))
save("collocates", c(table(around[nzchar(around)])))
save("concordance", c(hits = nrow(lines)))

save("keywords", timed("keywords", function() {
  halves <- dfm_group(dfm(words, tolower = FALSE, remove_padding = TRUE), seq_along(words) %% 2)
  seen <- as.matrix(halves)[c("1", "0"), ]
  rest <- rowSums(seen) - seen
  part <- function(cells) {
    expected <- outer(rowSums(seen) / sum(seen), colSums(cells))
    colSums(cells * log(pmax(cells, 1) / expected))
  }
  sign <- ifelse(seen[1, ] / sum(seen[1, ]) >= seen[2, ] / sum(seen[2, ]), 1, -1)
  head(sort(2 * sign * (part(seen) + part(rest)), decreasing = TRUE), 20)
}))

bigrams <- timed("bigrams", function() frequencies(tokens_ngrams(parted, 2, concatenator = " ")), 1)
save("bigrams", bigrams)
save("seconds", seconds)
