"""Every number that a reader sees: games and tables in, tables out."""
