#: percent-encoding
URLencode("a b/é&%20")
URLencode("a b/&",reserved=TRUE)
URLdecode("a%20b%C3%A9")
URLencode("a%20b c",repeated=TRUE)
