"""config.toml: its shape, and reading and changing it."""
