"""Running the code of pages, and holding what it gives against the key."""
