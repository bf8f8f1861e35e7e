"""Installing, checking, signing in and importing."""
