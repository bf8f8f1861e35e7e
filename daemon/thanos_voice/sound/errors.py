NO_DEVICE = "no sound device"
CHOSEN_ABSENT = "the chosen sound device is absent"
NO_ANSWER = "the sound device does not answer"
MUTED = "the sound output is muted"
NO_VOLUME = "voice.volume is 0"
CUT = "the sound device failed during the line"


class NoSound(Exception):
    """Nothing could be played, or the line was cut. The text is a short reason for history."""


class DeviceError(Exception):
    """This backend cannot do it."""


class DetectionError(Exception):
    """The system does not tell what we ask, such as who records. The text says why."""
