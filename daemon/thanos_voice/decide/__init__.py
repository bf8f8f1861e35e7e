"""The rules for speaking or keeping quiet. Pure: time and chance are arguments."""
