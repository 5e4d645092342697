"""Deals, positions and saved games in and out of files, with one reader a format."""
