from thanos_voice.hosts.host import Host

# Gemini pastes the values of `$NAME` and `${NAME:-…}` into its settings, unquoted; these forms it
# leaves alone. Only its own arguments tell that it runs headless.
_LEAD_IN = (
    '[ -S "${THANOS_VOICE_SOCKET:=$HOME/.thanos-voice/daemon.sock}" ] || exit 0; '
    '[ -n "${GEMINI_SESSION_ID-}" ] && %s 2>/dev/null && export THANOS_VOICE_HEADLESS=1; '
)
_ASK_PROC = "grep -qzxE -e '-p|--prompt(=.*)?' /proc/${PPID-}/cmdline"
# `ps` joins the arguments, so a -p counts only among the options, and not in an opening prompt.
_ASK_PS = (
    "ps -ww -o args= -p ${PPID-} | grep -vE ' (-i|--prompt-interactive)[ =]' | "
    "grep -qE 'gemini[^ ]*( -[^ ]+( [^ -][^ ]*)?)* (-p|--prompt)[ =]'"
)
# One text for both systems, since people share their settings between them.
_IS_HEADLESS = f"if [ -e /proc/self ]; then {_ASK_PROC}; else {_ASK_PS}; fi"

HOST = Host(
    "gemini",
    __name__,
    server_arguments=r".* --(?:experimental-)?acp\b",
    lead_in=_LEAD_IN % _IS_HEADLESS,
    earlier_lead_in=_LEAD_IN % _ASK_PROC,
)
