"""The readiness score: its sources and its schedule."""
