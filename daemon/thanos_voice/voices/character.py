"""The titan. An engine records a text once; each tier plays that take at its own rate.

A lower rate is slower and deeper at once, and moves the formants down with the pitch, which is
what makes a speaker sound large. It costs no work, and the tiers share one buffer.
"""

from thanos_voice.events import Tier
from thanos_voice.sound.clip import Clip

RATE_STEP_HZ = 50

# Shares of the rate at which the take was recorded. Much below 0.88, words start to be lost.
LOCAL_DEPTH: dict[Tier, float] = {"high": 0.94, "low": 0.91, "exhausted": 0.88}
# A voice picked from an ElevenLabs account is already the character that its user wants.
CHOSEN_DEPTH: dict[Tier, float] = {"high": 1.0, "low": 0.97, "exhausted": 0.94}


def deepen(take: Clip, depth: float) -> Clip:
    if depth == 1:
        return take
    return Clip(take.pcm, round(take.rate * depth / RATE_STEP_HZ) * RATE_STEP_HZ)
