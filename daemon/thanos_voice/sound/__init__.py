"""The speakers and the microphone."""
