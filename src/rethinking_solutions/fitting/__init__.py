"""Everything that knows about PyMC, Bambi and the sampler."""
