"""Videos, from notes, downloads or a database. Nothing is fetched from YouTube."""
