import sqlite3
import threading
from contextlib import closing

import pytest
from msgspec.structs import replace

from tests.operations.support import LocalReceiver, alert, eventually
from topictrace_connectors.metrics import Metrics
from topictrace_connectors.notify import notifier
from topictrace_connectors.notify.notifier import Notifier
from topictrace_connectors.notify.options import NotifyOptions
from topictrace_connectors.options import Secret
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output
from topictrace_core.records import Topic

DEAD = (503, {})


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a run's notifier on the test's state folder."""
    monkeypatch.setattr(notifier, "FIRST_RETRY", 0.02)

    def start(*urls, kind="webhook", **options):
        options = NotifyOptions(**{kind: tuple(map(Secret, urls))}, **options)
        listener = Notifier(options, tmp_path, Metrics())
        listener(Output())
        return listener

    return start


def ids(receiver):
    return [body["id"] for body in receiver.taken()]


def leave_undelivered(start, receiver, *alerts, others=()):
    receiver.answer = lambda body: DEAD
    run = start(receiver.url, *others)
    run(Output(alerts=list(alerts)))
    assert run.close(0.3) == len(alerts)
    for courier in run._couriers:
        courier.join()
    receiver.answer_first()


def test_alerts_arrive_in_order_despite_failures(start, receiver):
    receiver.answer_first(DEAD, DEAD, (200, {}), DEAD)
    run = start(receiver.url)
    run(Output(alerts=[alert("a"), alert("b"), alert("c")]))
    assert run.close(10) == 0
    assert ids(receiver) == ["a", "b", "c"]


def test_a_hanging_receiver_holds_up_neither_the_flow_nor_the_others(start, receiver):
    release = threading.Event()
    with LocalReceiver() as hanging:
        hanging.answer = lambda body: release.wait(30) and (200, {})
        run = start(hanging.url, receiver.url)
        run(Output(alerts=[alert("a")]))
        run(Output(alerts=[alert("b")]))
        eventually(lambda: ids(receiver) == ["a", "b"])
        assert not hanging.requests
        release.set()
        assert run.close(10) == 0
        assert ids(hanging) == ["a", "b"]


def test_retry_after_holds_for_new_alerts_and_across_a_restart(start, receiver):
    receiver.answer_first((429, {"Retry-After": "1"}))
    run = start(receiver.url)
    run(Output(alerts=[alert("a")]))
    eventually(lambda: receiver.requests)
    run(Output(alerts=[alert("b")]))
    run.close(0.2)
    assert start(receiver.url).close(10) == 0
    assert ids(receiver) == ["a", "b"]
    assert receiver.requests[1].time - receiver.requests[0].time >= 1


def test_an_alert_that_is_refused_does_not_block_the_next(start, receiver):
    receiver.answer = lambda body: (400 if body["id"] == "a" else 200, {})
    run = start(receiver.url)
    run(Output(alerts=[alert("a"), alert("b")]))
    eventually(lambda: ids(receiver) == ["b"])
    assert run.close(0.2) == 1


def test_a_restart_delivers_what_was_owed_and_repeats_nothing(start, receiver):
    leave_undelivered(start, receiver, alert("a"))
    assert start(receiver.url).close(10) == 0
    replaying = start(receiver.url)
    replaying(Output(alerts=[alert("a"), alert("b")]))
    assert replaying.close(10) == 0
    assert ids(receiver) == ["a", "b"]


def test_a_corrected_address_inherits_what_the_wrong_one_was_owed(start, receiver):
    with LocalReceiver() as sound:
        leave_undelivered(start, receiver, alert("a"), others=[sound.url])
        assert start(sound.url).close(10) == 0
        assert start(sound.url, f"{receiver.url}/corrected").close(10) == 0
        assert ids(sound) == ["a"]
    assert [r.path for r in receiver.requests if r.status == 200] == ["/corrected"]


@pytest.mark.parametrize(("max_age", "sent"), [(3_600_000, ["new"]), (0, ["old", "new"])])
def test_yesterday_pages_nobody_unless_asked(start, receiver, max_age, sent):
    run = start(receiver.url, max_age=max_age)
    run(Output(alerts=[alert("old", age=86_400), alert("new", age=600)]))
    assert run.close(10) == 0
    assert ids(receiver) == sent


def story(age, posts=20):
    window = alert(age=age)
    return Topic(
        "id", window.window_start, window.window_end, "t", "", [], [], posts, [], "", [], []
    )


def test_an_old_alert_pages_once_if_its_story_goes_on_even_after_a_restart(start, receiver):
    run = start(receiver.url)
    run(Output(alerts=[alert("began", age=4500), alert("grew", age=4000)]))
    run(Output(topics=[story(age=1800), story(age=0, posts=1)], deleted=["post-1"]))
    assert run.close(10) == 0 and ids(receiver) == []

    run = start(receiver.url)
    run(Output(topics=[story(age=30)]))
    run(Output(topics=[story(age=0)]))
    assert run.close(10) == 0
    assert (
        ids(receiver) == ["began"]
        and receiver.taken()[0]["examples"] == []
        and "aground" not in str(receiver.taken())
    )


def test_a_fresh_alert_takes_the_place_of_its_storys_old_one(start, receiver):
    run = start(receiver.url)
    run(Output(alerts=[alert("old", age=4500), alert("new")], topics=[story(age=0)]))
    run(Output(topics=[story(age=0)]))
    assert run.close(10) == 0
    assert ids(receiver) == ["new"]


def test_alertmanager_gets_an_alert_again_while_it_fires(start, receiver, monkeypatch, tmp_path):
    monkeypatch.setattr(notifier, "REPEAT_EVERY", 0.02)
    run = start(receiver.url, kind="alertmanager")
    run(Output(alerts=[alert()]))
    eventually(lambda: len(receiver.taken()) >= 2)
    assert run.close(10) == 0
    sent = len(receiver.taken())
    run = start(receiver.url, kind="alertmanager")
    eventually(lambda: len(receiver.taken()) >= sent + 2)
    assert all(body == receiver.taken()[0] for body in receiver.taken())

    monkeypatch.setattr(notifier, "FIRES_FOR", 0)
    with closing(sqlite3.connect(tmp_path / "outbox.sqlite")) as database:
        eventually(lambda: database.execute("SELECT alert FROM deliveries").fetchall() == [(None,)])
    run.close(10)


def test_an_outbox_of_format_1_is_delivered(start, receiver, tmp_path):
    leave_undelivered(start, receiver, alert("owed"), alert("sent"))
    with closing(sqlite3.connect(tmp_path / "outbox.sqlite")) as database:
        database.executescript(
            "UPDATE deliveries SET alert = NULL, delivered_at = 4e9 WHERE id = 'sent';"
            "DROP TABLE held; PRAGMA user_version = 1"
        )
    run = start(receiver.url)
    run(Output(alerts=[alert("sent")]))
    assert run.close(10) == 0
    assert ids(receiver) == ["owed"]


def test_a_deleted_post_leaves_an_alert_that_is_still_waiting(start, receiver):
    told = replace(alert("a"), headline="The ferry is aground", headline_from=["post-1"])
    leave_undelivered(start, receiver, told)
    receiver.answer = lambda body: DEAD if body["examples"] else (200, {})
    run = start(receiver.url)
    run(Output(deleted=["post-1"]))
    assert run.close(10) == 0
    assert receiver.taken()[0]["examples"] == []


def test_a_post_that_was_deleted_before_its_alert_came_is_not_sent(start, receiver):
    run = start(receiver.url)
    run(Output(deleted=["post-1"]))
    run(Output(alerts=[alert()]))
    assert run.close(10) == 0
    assert receiver.taken()[0]["examples"] == []


def test_the_address_is_in_neither_the_outbox_nor_the_log(start, receiver, tmp_path, caplog):
    receiver.answer_first(DEAD)
    run = start(f"{receiver.url}/s3cret")
    run(Output(alerts=[alert()]))
    assert run.close(10) == 0
    assert "did not reach webhook 1: it answered HTTP 503" in caplog.text
    assert "s3cret" not in caplog.text
    assert b"s3cret" not in (tmp_path / "outbox.sqlite").read_bytes()


def test_a_damaged_outbox_is_refused_by_name(start, receiver, tmp_path):
    (tmp_path / "outbox.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(TopictraceError, match=r"outbox\.sqlite: file is not a database"):
        start(receiver.url)
