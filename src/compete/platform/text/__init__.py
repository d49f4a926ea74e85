"""Text on its way in and out: files, TOML, tables, the terminal, and quantities in words."""
