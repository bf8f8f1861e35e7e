"""From text to clips: the engines and the cache."""
