from collections import Counter
from random import Random
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thanos_voice.events import TIERS, Topic
from thanos_voice.speech.pack_files import load_pack
from thanos_voice.words.choice import Rotation
from thanos_voice.words.packs import TEMPLATE_KINDS, Template

TOPICS = st.sampled_from([None, *get_args(Topic)])
PACKS = {name: load_pack(name).pack for name in ("thanos", "plain")}
THE_TEN = PACKS["thanos"].templates("done", "low")
REALITY = "Reality bends to your will. Task complete."


def hear(rotation, templates, topic=None, odds=None, **options):
    template = rotation.choose(templates, topic=topic, odds=odds or {}, **options)
    rotation.note(template)
    return template.label


def lines(templates, count, seed=1, **options):
    rotation = Rotation(Random(seed))
    return [hear(rotation, templates, **options) for _ in range(count)]


@pytest.mark.parametrize("name", PACKS)
@settings(max_examples=40)
@given(
    seed=st.integers(),
    kinds=st.lists(st.sampled_from(TEMPLATE_KINDS), min_size=1, max_size=2),
    turns=st.lists(st.tuples(st.sampled_from(TIERS), TOPICS), min_size=12, max_size=30),
)
def test_no_shipped_line_comes_twice_in_five_of_its_kind_as_tiers_change(name, seed, kinds, turns):
    rotation, heard = Rotation(Random(seed)), {kind: [] for kind in kinds}
    for tier, topic in turns:
        for kind in kinds:
            if templates := PACKS[name].templates(kind, tier):
                line = hear(rotation, templates, topic)
                assert line not in heard[kind][-4:]
                heard[kind].append(line)


@settings(max_examples=40)
@given(
    seed=st.integers(),
    tastes=st.lists(st.sampled_from([1 / 256, 0.25, 1, 1, 2, 16]), min_size=1, max_size=12),
    cold=st.sets(st.integers(0, 11)),
    topic=TOPICS,
)
def test_whatever_the_taste_a_line_waits_for_as_many_as_the_pack_can_spare(
    seed, tastes, cold, topic
):
    templates = [Template(str(n), tags=("code",) * (n == 0)) for n in range(len(tastes))]
    odds = {template.label: taste for template, taste in zip(templates, tastes, strict=True)}
    heard = lines(
        templates, 40, seed, topic=topic, odds=odds, is_ready=lambda t: int(t.text) not in cold
    )
    not_disliked = sum(taste >= 1 for taste in tastes)
    distinct = min(max(not_disliked, 2), len(tastes), 6)
    assert all(len(set(heard[at : at + distinct])) == distinct for at in range(30))


@settings(max_examples=20)
@given(seed=st.integers(), topic=TOPICS)
def test_lines_come_round_before_they_repeat(seed, topic):
    heard = lines(THE_TEN, 30, seed, topic=topic)
    assert [len(set(heard[at : at + 10])) for at in (0, 10, 20)] == [10, 10, 10]


def test_a_topic_brings_its_line_forward():
    def mean_place(topic):
        return sum(lines(THE_TEN, 10, s, topic=topic).index(REALITY) for s in range(100)) / 100

    assert mean_place("code") < 2 and mean_place(None) > 4


def test_taste_changes_how_often_a_line_comes_even_in_a_small_pack():
    def times(templates, odds):
        return Counter(lines(templates, 500, odds={templates[0].label: odds}))[templates[0].label]

    assert times(THE_TEN, 1) == 50 and times(THE_TEN, 2) > 55 and times(THE_TEN, 0.25) < 20
    assert times(THE_TEN[:5], 0.25) < 40 and times(THE_TEN[:5], 1 / 256) < 5


@pytest.mark.parametrize("name", PACKS)
@pytest.mark.parametrize("kind", TEMPLATE_KINDS)
def test_a_like_counts_in_every_shipped_list_where_other_lines_come_between(name, kind):
    templates = PACKS[name].templates(kind, "low")
    liked = templates[0].label

    def times(odds):
        rotation, chance, heard = Rotation(Random(1)), Random(2), []
        for _ in range(3000):
            if chance.random() < 1 / 3:
                line = hear(rotation, templates, odds={liked: odds})
                assert line not in heard[-4:]
                heard.append(line)
            else:
                rotation.note_other_line()
                heard.append(None)
        return heard.count(liked)

    assert times(1) * 1.2 < times(2) < times(16)


def test_lines_whose_clips_are_ready_go_first():
    ready = THE_TEN[3:6]
    assert set(lines(THE_TEN, 3, is_ready=ready.__contains__)) == {t.label for t in ready}
