#: summaries_become_rows_of_table_cells
dplyr::bind_rows(lapply(cars, summary), .id = "column")
purrr::map_df(cars, summary)
