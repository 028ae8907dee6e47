#: sizes
nchar(c(a = "naïve", b = "", c = NA)); nchar(NA); nchar(123); nchar("日本", "width"); nchar("é", "bytes")
nchar(c("a", NA), keepNA = FALSE); nzchar(c("", "a", NA)); nchar(matrix(c("ab", "c"), 1))
tryCatch(nchar(factor("a")), error = conditionMessage)
#: substrings
x <- c(a = "abcdef", b = NA, c = "xy"); substr(x, 2, 4); substr(x, 0, 1:3); substring("abcd", 1:3, 3:5)
substr(x, 2, 3) <- "ZZZ"; x; substring(x, 5) <- "123"; x; substr(12345, 2, 3)
#: case-and-translation
toupper(c(a = "straße", b = NA)); tolower("ÀB"); casefold("a", upper = TRUE); chartr("a-c", "A-C", "cabd")
trimws(c(" a ", NA), "left"); trimws("..a.", whitespace = "\\."); strrep("-", 0:2)
startsWith(c("ab", NA, "b"), "a"); endsWith("ab", c("b", "a", ""))
#: integers-from-text
strtoi(c("", "010", "0x1f", "z", NA, " 1", "99999999999")); strtoi("zz", 36); strtoi("777", 8L); strtoi("08", 10)
#: abbreviations
abbreviate(c("international business", "Statistics", "A B C D E F", "elephant", "elephants"), 5)
abbreviate(c("New York", "Massachusetts", "Mississippi", "Missouri", "a b"), 3, dot = TRUE)
abbreviate(c("abxcd", "abycd"), 2, method = "both.sides"); abbreviate("the old sea dog", 10)
#: bytes-and-code-points
utf8ToInt("aé"); intToUtf8(c(72, 233)); intToUtf8(c(72, NA), TRUE); charToRaw("é"); rawToChar(as.raw(c(72, 105)))
Encoding(c("a", "é")); iconv("é", "UTF-8", "ASCII"); iconv("aé", "UTF-8", "ASCII", "byte")
iconv("aé", "UTF-8", "ASCII", ""); iconv("é", "UTF-8", "latin1"); iconv("fa\xE7ile", "latin1", "UTF-8")
shQuote(c("a b", "it's")); shQuote("a b")
#: empty-matches
gsub("", "-", "abc"); gsub("b*", "X", "abc"); gsub("\\b", "|", "the cat", perl = TRUE); gsub("^a", "", "aaa")
gsub("$", "X", "ab\n"); gsub("x*", "-", c("abxd", "")); gsub("\\s*", "", " a b "); gsub("^ +| +$", "", "  a b ")
#: extended-syntax
sub("ab|abcd", "X", "abcde"); sub("ab|abcd", "X", "abcde", perl = TRUE); gsub("[\\w]", "X", "a\\w")
gsub(")", "X", "a)b"); gsub("[[:punct:]]", "", "a$+<=b’"); gsub("[]a-]", "", "a]-b"); gsub("\\<a", "X", "a ba a")
gsub("[[:alpha:]]", "x", "é1"); gsub("\\w", "x", "é1", perl = TRUE); gsub("[[:upper:]]", "x", "Éa", perl = TRUE)
sub("(.*?)b", "\\1", "aabab"); grepl("*a", "a"); gsub("a{2,}", "-", "aaab"); sub("(?i)A", "x", "ba")
tryCatch(suppressWarnings(grepl("(", "a")), error = conditionMessage)
#: replacements
sub("(\\w+) (\\w+)", "\\2 \\1 \\0", "a b"); gsub("(a)(b)?", "\\U\\1\\E\\2!", "aba", perl = TRUE)
sub("a", NA, c("a", "b")); gsub(".", "\\\\", "a.b", fixed = TRUE); gsub("\\.", "\\\\", "a.b"); sub("a", "b", c(x = "a"))
gsub("(?<=a)\\p{L}", "-", "abab", perl = TRUE); gsub("a", "", factor(c("ab", NA)))
#: finding
grep("a", c(x = "a", y = NA, z = "b"), value = TRUE); grep("a", c("b", "a"), invert = TRUE); grepl("A", c("a", NA), TRUE)
grepl(NA, "a"); grep("z", letters[1:3]); grepl(1, c(10, 2))
#: splitting
strsplit(c(a = "", b = " a", c = NA), " "); strsplit("a1b2", "(?<=\\d)", perl = TRUE); strsplit("abc", "")
strsplit(c("a.b", "a-b"), c(".", "-"), fixed = TRUE); strsplit("a  b ", " +"); strsplit("a.b", "."); strsplit("a|b", "|")
#: long-vectors-agree-with-short-ones
x <- paste0(c("a,b", "", ",", "é,,c,", "AEb"), 1:500, c("", ","))
identical(strsplit(x, ","), lapply(x, function(s) strsplit(s, ",")[[1]]))
for (p in c("[a-e]", "[^a]", "\\d+", "^a", ",$", ".")) print(identical(gsub(p, "_", x), vapply(x, function(s) gsub(p, "_", s), "", USE.NAMES = FALSE)))
#: match-positions
regexpr("a", c("ba", NA, "c")); regexpr("a", "é a"); gregexpr("(?<x>a)(b)?", c("ab a", "c", NA), perl = TRUE)
regexec("(a)(x)?", c("ba", "c")); gregexec("(a)(b)", "abab"); gregexpr("", "abc")[[1]]
#: matched-text
x <- c(a = "a1b22", b = "none", c = "3"); m <- gregexpr("[0-9]+", x)
regmatches(x, m); regmatches(x, regexpr("[0-9]+", x)); regmatches(x, m, invert = TRUE); regmatches(x, m, invert = NA)
regmatches(x, regexec("([a-z])([0-9])", x)); regmatches(x, m) <- list(c("X", "Y"), "", "Z"); x
#: approximate-matching
x <- c("1 lazy", "1", "1 LAZY", "lasy"); agrep("lasy", x); agrep("laysy", x, 2, value = TRUE, ignore.case = TRUE)
agrep("lasy", x, max.distance = list(sub = 0)); agrepl("la[sb]y", x, fixed = FALSE)
#: title-case
tools::toTitleCase(c("the tale of a dog: an old mcDonald", "x-ray a/b (foo bar) \"quoted text\"", "ALL that you Can have With them"))
