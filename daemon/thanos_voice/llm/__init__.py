"""Fresh lines and translations from an OpenAI-compatible model."""
