"""Judging moves by playing reshuffles of the unseen cards to their end."""
