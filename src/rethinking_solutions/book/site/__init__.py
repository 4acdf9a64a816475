"""Making the site from pages and their results. Nothing else knows Sphinx."""
