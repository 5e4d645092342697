"""The kernels of the game: cards, the shuffle, the state, legal moves, scoring, the game loop."""
