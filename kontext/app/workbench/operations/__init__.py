"""Operations that only the page has. `table.PAGE_OPERATIONS` lists them."""
