import threading

import pytest
import trio

from support.stage import until
from thanos_voice.board.board import Board
from thanos_voice.events import Event, EventType
from thanos_voice.intake.disk import BUSY_THREADS, MAX_DISK_THREADS
from thanos_voice.intake.projects import place_by_name
from thanos_voice.intake.queue import Intake
from thanos_voice.settings.schema import Settings


@pytest.mark.parametrize("broken", ["lookup", "delivery"])
async def test_an_error_on_the_queued_path_costs_no_other_event(broken, home, monkeypatch, caplog):
    delivered = []

    def deliver(event):
        if broken == "delivery" and event.session == "first":
            raise ZeroDivisionError
        delivered.append((event.session, event.project))

    if broken == "lookup":
        monkeypatch.setattr("thanos_voice.intake.places.find_place", lambda _, known: 1 / 0)
    intake = Intake(Settings(), Board(Settings().announce), deliver)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(intake.run)
        for name in ("first", "second"):
            intake.accept(
                Event(host="codex", session=name, type=EventType.FINISHED, folder="/shop")
            )
        await intake.caught_up()
        nursery.cancel_scope.cancel()
    assert delivered == [("first", "shop")] * (broken == "lookup") + [("second", "shop")]
    assert "Bug during an event: ZeroDivisionError" in caplog.text


async def test_a_slow_lookup_keeps_its_agents_order_and_holds_up_no_other(monkeypatch):
    delivered, mount_answers = [], threading.Event()

    def find_place(folder, known):
        assert folder != "/slow" or mount_answers.wait(60)
        return place_by_name(folder)

    monkeypatch.setattr("thanos_voice.intake.places.find_place", find_place)
    monkeypatch.setattr("thanos_voice.intake.disk.DISK_WAIT_SECONDS", 60)
    intake = Intake(Settings(), Board(Settings().announce), lambda e: delivered.append(e.turn))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(intake.run)
        for turn, folder in (("a1", "/slow"), ("a2", ""), ("b1", "/quick"), ("b2", "")):
            fields = {"session": turn[0], "turn": turn, "folder": folder}
            intake.accept(Event(host="codex", type=EventType.FINISHED, **fields))
        await until(lambda: delivered == ["b1", "b2"])
        mount_answers.set()
        await intake.caught_up()
        nursery.cancel_scope.cancel()
    assert delivered == ["b1", "b2", "a1", "a2"]


async def test_new_sessions_in_a_folder_that_hangs_leave_threads_for_the_others(monkeypatch):
    looks, mount_answers = [], threading.Event()

    def find_place(folder, known):
        looks.append(folder)
        mount_answers.wait(60)

    monkeypatch.setattr("thanos_voice.intake.places.find_place", find_place)
    monkeypatch.setattr("thanos_voice.intake.disk.DISK_WAIT_SECONDS", 0.01)
    intake = Intake(Settings(), Board(Settings().announce), print)
    event = Event(host="codex", session="1", type=EventType.CLEARED, folder="/mount/shop")
    for _ in range(MAX_DISK_THREADS):
        assert (await intake.complete(event)).project == "shop"
    mount_answers.set()
    assert len(await until(lambda: looks)) <= BUSY_THREADS


async def test_codex_exec_is_known_once_its_file_exists_and_until_the_next_prompt(home):
    intake = Intake(Settings(), Board(Settings().announce), print)
    rollout = home / "rollout.jsonl"

    async def is_headless(type_):
        event = Event(host="codex", session="1", type=type_, transcript=str(rollout))
        return (await intake.complete(event)).headless

    assert not await is_headless(EventType.PROMPTED)
    rollout.write_text('{"type": "session_meta", "payload": {"source": "exec"}}\n')
    assert await is_headless(EventType.TOOL_STARTED)
    rollout.unlink()
    assert await is_headless(EventType.PERMISSION_ASKED)
    assert not await is_headless(EventType.PROMPTED)
    assert not await is_headless(EventType.PERMISSION_ASKED)
