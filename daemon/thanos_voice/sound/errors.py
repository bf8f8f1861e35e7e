NO_DEVICE = "no sound device"
NO_ANSWER = "the sound device does not answer"
CUT = "the sound device failed during the line"


class NoSound(Exception):
    """Nothing could be played, or the line was cut. The text is a short reason for history."""


class DetectionError(Exception):
    """There is no telling who records from a microphone. The text says why."""
