"""Turning a PyMC model into functions of numbers, and sampling them."""
