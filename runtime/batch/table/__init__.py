"""Reading a table: `reading` gives the rows of a file in any format, and `cells` the value of a cell."""
