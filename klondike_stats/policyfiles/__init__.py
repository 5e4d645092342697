"""From what a user names or brings, such as a TOML file or a function, to a policy."""
