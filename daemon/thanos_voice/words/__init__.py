"""What to say, and how to make text safe to say. Pure."""
