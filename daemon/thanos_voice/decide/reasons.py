"""Why an event went unsaid, as `history` shows it."""

HEADLESS = "headless run"
PROJECT_MUTED = "project muted"
REPEAT = "repeat"
SUBAGENT = "subagent finished"
COMPACTION = "compaction"
INTERRUPTED = "interrupted"
REFUSED = "permission refused"
BACKGROUND_AGENTS = "background agents still running"
SHORT_TURN = "short turn"
WATCHED = "you were looking at its tmux pane"

NEW_PROMPT = "answered by a new prompt"
ANSWERED = "already answered"
BACK_AT_WORK = "agent went back to work"
SUPERSEDED = "superseded by a newer event"
SESSION_ENDED = "session ended"
SESSION_EXPIRED = "session expired"

MUTED = "muted"
QUIET_HOURS = "quiet hours"
IN_CALL = "in a call"
SLEPT = "machine slept"

STALE = "stale"
BACKLOG_FULL = "backlog full"
OTHERS_WAITING = "other lines were waiting"

# What went unsaid for these reasons is summed up afterwards. Quiet hours are not among them,
# because their end says nothing about whether anyone is awake.
CAUGHT_UP_ON = (MUTED, IN_CALL, SLEPT, BACKLOG_FULL)
