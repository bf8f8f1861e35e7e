import click

from thanos_voice.cli.findings import count_failed, show_findings
from thanos_voice.cli.output import json_option, show, show_json

JSON_VERSION = 1
NAME_WIDTH = len("claude-code")


@click.command()
@json_option
@click.pass_context
def doctor(context: click.Context, as_json: bool) -> None:
    """Check the whole chain, and say how to mend what is broken.

    Exits with 1 if a check fails. What was never set up is no fault. Nothing is spoken, and
    nothing that costs money is called.
    """
    from thanos_voice.setup.doctor import examine

    findings = list(examine()) if as_json else show_findings(examine(), NAME_WIDTH)
    failed = count_failed(findings)
    if as_json:
        show_json({"version": JSON_VERSION, "ok": not failed, "checks": findings})
    elif failed:
        show(f"\n{failed} {'check' if failed == 1 else 'checks'} failed.")
    else:
        show("\nNo faults. To hear it: thanos-voice say hello")
    context.exit(1 if failed else 0)
