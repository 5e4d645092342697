"""From answers to a report: its page, its charts and its tables."""
