"""From a batch of news to sound: which words, in which voice, one line at a time."""
