"""Text files of rows and columns, as people save them."""
