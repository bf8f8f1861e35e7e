"""Clients of the thanos-voice daemon. They need only the standard library."""

from .completion import get_thanos_completion_message

__all__ = ["get_thanos_completion_message"]
