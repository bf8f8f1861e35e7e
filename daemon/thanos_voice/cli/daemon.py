from pathlib import Path

import click

# How long a thread that is importing an SDK may keep a line from its first sample.
SWITCH_SECONDS = 0.001


@click.command()
@click.option(
    "--service", is_flag=True, help="Start with the defaults if the settings are invalid."
)
@click.option(
    "--log-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Log to this file, with a bounded size, instead of to standard error.",
)
def daemon(service: bool, log_file: Path | None) -> None:
    """Run the daemon in the foreground."""
    import contextlib
    import gc
    import signal
    import sys

    from thanos_voice import paths, supervision
    from thanos_voice.errors import UserError
    from thanos_voice.listener import Listener
    from thanos_voice.logs import start_logging
    from thanos_voice.settings.load import load_settings
    from thanos_voice.settings.schema import Settings

    # Until trio takes the signals over, while the imports below run.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    sys.setswitchinterval(SWITCH_SECONDS)
    start_logging(log_file)
    try:
        settings, settings_error = load_settings(), None
    except UserError as error:
        if not service:
            raise
        settings, settings_error = Settings(), error

    # Bind before the slow imports: from here on, events wait for us instead of being lost.
    listener = Listener(
        paths.socket_path(),
        shared=bool(settings.socket.allowed_uids),
        activated=supervision.activated_socket(),
    )
    with contextlib.closing(listener):
        gc.disable()  # Imports make no garbage, and collecting would slow them by a tenth.
        import trio

        from thanos_voice.app import Daemon
        from thanos_voice.serving import serve_until_signalled

        running = Daemon(settings)
        running.settings_error = settings_error
        gc.freeze()
        gc.enable()
        try:
            trio.run(serve_until_signalled, running, listener)
        except* UserError as errors:
            group: BaseException = errors
            while isinstance(group, BaseExceptionGroup):
                group = group.exceptions[0]
            raise group from None
