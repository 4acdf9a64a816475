"""The calls that fit models and predict from them: the only code that knows PyMC and Bambi."""
