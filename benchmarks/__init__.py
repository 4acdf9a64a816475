"""Ours beside the stock tools, in one run: `make bench`."""
