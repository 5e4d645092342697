"""Deals, positions, saved games and logs in and out of files, with one module a format."""
