"""Reading pages into entries. Nothing else in the package parses MyST."""
