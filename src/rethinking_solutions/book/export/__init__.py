"""The book away from the site: notebooks and PDFs."""
