"""What Python users hold: rules, deals, cards, moves and the fair view."""
