"""The ordering step alone, on a timeline in seconds."""

import msgspec

from tests.flow.timeline import DAY, SETTINGS, Timeline, at, chunk, ms
from topictrace_connectors.event_time import Mark
from topictrace_connectors.feed import Chunk
from topictrace_core.packing import pack
from topictrace_core.posts import PostKind
from topictrace_dataflow import repeats
from topictrace_dataflow.ordering import MAX_AHEAD, Ordering


def test_the_slowest_partition_sets_the_watermark():
    timeline = Timeline("a", "b")

    assert timeline.give(chunk("a", *range(0, 1000, 2))) == []
    assert timeline.give(chunk("b", *range(1, 171, 2))) == [*range(100)]
    assert timeline.counts.delayed == 0


def test_a_post_is_delayed_against_its_own_partition():
    timeline = Timeline("a", "b")

    timeline.give(chunk("a", *range(100, 225), at(5, "behind")), chunk("b", at(5, "in time")))

    posts = {post.id: (post.time, post.created) for post in timeline.finish().released}
    assert (posts["in time"], posts["behind"]) == ((ms(5), ms(5)), (ms(180), ms(5)))


def test_a_notice_is_never_late_and_moves_nothing():
    timeline = Timeline("a")
    old, far = at(-2 * DAY, "x", PostKind.DELETION), at(DAY, "y", PostKind.DELETION)

    assert timeline.give(chunk("a", *range(45), old, *[far] * 50)) == []
    timeline.give(chunk("a", *range(45, 200)))

    notices = {(post.id, post.time) for post in timeline.released if post.kind is PostKind.DELETION}
    assert notices == {("x", ms(44)), ("y", ms(44))}
    assert timeline.counts.late == timeline.counts.delayed == 0


def test_repeats_go_and_twins_without_an_id_stay():
    timeline = Timeline("a", "b")

    timeline.give(chunk("a", 1, 2, at(3, "noid-1")), chunk("b", at(3, "noid-1"), 2))

    assert [post.id for post in timeline.finish().released] == ["1", "2", "noid-1", "noid-1-2"]


def test_an_edit_that_a_later_search_gives_is_no_new_post():
    def tweet(second, id, *first):
        link = f"https://x.com/i/web/status/{id}"
        return msgspec.structs.replace(at(second, id), text=id, url=link, removed_with=first)

    timeline = Timeline("a")

    timeline.give(chunk("a", tweet(1, "10"), tweet(2, "21", "20")))
    timeline.give(chunk("a", tweet(300, "11", "10"), tweet(301, "22", "20"), tweet(302, "30")))

    assert [post.id for post in timeline.finish().released] == ["10", "21", "30"]


def test_the_memory_for_repeats_is_bounded_wherever_batches_are_cut(monkeypatch):
    monkeypatch.setattr(repeats, "REMEMBERED", 100)
    posts = [*range(300), 100, 200, *range(300, 400)]
    whole, cut = Timeline("a"), Timeline("a")

    whole.give(chunk("a", *posts))
    for post in posts:
        cut.give(chunk("a", post))

    assert whole.finish().released == cut.finish().released
    assert [post.id for post in whole.released if post.delay] == ["100"]


def test_chunks_are_put_back_in_sequence():
    timeline = Timeline("a")

    assert timeline.give(chunk("a", *range(100, 200), sequence=1)) == []
    assert timeline.give(chunk("a", 0, 1, sequence=0))[:3] == [0, 1, 100]
    assert (timeline.counts.delayed, timeline.receipt.sequence) == (0, 1)


def test_a_partition_far_ahead_waits_until_the_other_catches_up():
    timeline = Timeline("a", "b")

    timeline.give(chunk("a", *range(MAX_AHEAD)), chunk("b", 0, 1))
    assert timeline.receipt.ahead == ["a"]
    timeline.give(chunk("b", *range(2, MAX_AHEAD)))
    assert timeline.receipt.ahead == []


def test_a_snapshot_of_format_1_goes_on_with_its_watermark_and_its_held_posts():
    clock = {"watermark": ms(40), "newest": ms(100), "previous": ms(100), "posts": 9, "offset": 9}
    held = msgspec.msgpack.decode(pack(chunk("a", 50, 100).batch))
    held["posts"] = [fields[:7] for fields in held["posts"]]
    state = {"watermark": ms(40), "latest": ms(100), "clocks": {"a": clock}, "held": held}
    timeline = Timeline("a")
    timeline.step = Ordering(SETTINGS, pack(state | {"notices": {}, "ends": {}}))

    timeline.give(Chunk(marks=[Mark("a", 0)]))
    assert timeline.play([], 140).give() == [50, 100]  # with no new post
    timeline.give(chunk("a", 30))
    assert timeline.finish().released[-1].created == ms(30)
