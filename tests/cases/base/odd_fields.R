#: complex-numbers-from-text
as.complex(c("12i", "-25i", "10+25i", "1e+2-1e-1i", "1e+2i", "3", "2.5i"))
suppressWarnings(as.complex(c("i", "1+i", "1+2+3i", "pi")))

#: scan-refuses-a-field-that-is-no-byte
scan(text = "0a ff 07", what = raw(), quiet = TRUE)
tryCatch(scan(text = "0a zz", what = raw()), error = conditionMessage)

#: blank-header-line
read.csv(text = "\na\nb", blank.lines.skip = FALSE, sep = "")
