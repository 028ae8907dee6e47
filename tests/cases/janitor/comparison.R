#: comparing-columns
library(janitor)
a <- data.frame(x = 1, y = "a"); b <- data.frame(x = 1L, z = Sys.time())
compare_df_cols(a, other = b); compare_df_cols(list(a, b), return = "match")
compare_df_cols_same(a, b, bind_method = "rbind"); compare_df_cols_same(a, a)
