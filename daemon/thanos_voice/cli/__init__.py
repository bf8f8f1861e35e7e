"""The command line: arguments and output only.

A status bar runs `bar` all day, so this file imports nothing that takes time.
"""

import sys

# Heading → command → "module:function". Only the module of the command that runs is imported.
COMMANDS = {
    "Get started": {
        "demo": "demo:demo",
        "install": "install:install",
        "doctor": "doctor:doctor",
        "login": "accounts:login",
        "import": "importing:import_",
    },
    "Your agents": {
        "agents": "board:agents",
        "waiting": "board:waiting",
        "go": "go:go",
        "recap": "board:recap",
        "dismiss": "board:dismiss",
        "bar": "board:bar",
        "events": "board:events",
        "notify": "notify:notify",
    },
    "Every day": {
        "status": "status:status",
        "history": "status:history",
        "mute": "control:mute",
        "unmute": "control:unmute",
        "readiness": "control:readiness",
        "say": "control:say",
        "again": "control:again",
        "skip": "control:skip",
        "read": "control:read",
    },
    "Voice": {
        "voices": "voices:voices",
        "like": "taste:like",
        "dislike": "taste:dislike",
        "taste": "taste:taste",
    },
    "Upkeep": {
        "config": "config:config",
        "service": "service:service",
        "daemon": "daemon:daemon",
        "reload": "control:reload",
        "preview": "preview:preview",
        "hook-command": "hook_command:hook_command",
        "completion": "completion:completion",
        "logout": "accounts:logout",
        "uninstall": "install:uninstall",
    },
}


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:  # Before click has loaded, or without it.
        sys.exit("\nCancelled.")


def _run() -> None:
    if sys.argv[1:2] == ["bar"]:
        from thanos_voice.cli import bar_client

        if options := bar_client.parse(sys.argv[2:]):
            bar_client.run(*options)
    if sys.argv[1:] in (["daemon"], ["daemon", "--service"]):
        from thanos_voice.cli.daemon_start import run_without_click

        run_without_click(service="--service" in sys.argv)
        return
    from thanos_voice.cli.group import run

    run()
