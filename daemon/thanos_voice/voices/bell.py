import trio


class Bell:
    """Wakes whoever waits for a change. Look first, then wait, with no `await` in between."""

    def __init__(self) -> None:
        self._rung = trio.Event()

    def ring(self) -> None:
        self._rung.set()
        self._rung = trio.Event()

    async def wait(self) -> None:
        await self._rung.wait()
