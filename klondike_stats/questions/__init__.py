"""Questions about stored games, and their answers. Nothing here plays or solves a deal."""
