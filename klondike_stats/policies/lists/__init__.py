"""Rule lists: `play` and `avoid` rules, alone or on top of a built-in."""
