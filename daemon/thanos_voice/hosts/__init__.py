"""One adapter for each agent host, from its payloads to our events."""
