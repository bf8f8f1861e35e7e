import weakref

from thanos_voice.sound.mixer import _ask


def test_a_client_is_freed_as_soon_as_it_has_answered(room):
    clients = []

    def look(server):
        clients.append(weakref.ref(server))
        return server.server_info().default_sink_name

    assert _ask(look) == "room"
    assert clients[0]() is None
