import time

from msgspec.structs import replace

from tests.operations.support import LocalReceiver, alert
from topictrace_connectors.metrics import Metrics
from topictrace_connectors.notify.notifier import Notifier
from topictrace_connectors.notify.options import NotifyOptions
from topictrace_connectors.options import Secret
from topictrace_core.output import Output
from topictrace_core.posts import iso_time
from topictrace_core.records import Topic


def update(name, age=0):
    return replace(alert(name, age), type="update")


def deliver(*outputs, **receivers):
    addresses = {kind: (Secret(each.url),) for kind, each in receivers.items()}
    notifier = Notifier(NotifyOptions(**addresses), None, metrics := Metrics())
    for output in outputs:
        notifier(output)
    assert notifier.close(30) == 0
    return metrics.page()[1].decode()


def test_an_update_reaches_slack_and_webhooks_but_neither_alertmanager_nor_a_rule(receiver):
    with LocalReceiver() as slack, LocalReceiver() as pager:
        output = Output(alerts=[update("news"), alert("page")])
        metrics = deliver(output, webhook=receiver, slack=slack, alertmanager=pager)
        assert len(receiver.taken()) == len(slack.taken()) == 2
        assert {each["labels"]["alert_id"] for body in pager.taken() for each in body} == {"page"}
    assert 'alert_id="page"' in metrics and 'alert_id="news"' not in metrics


def test_an_update_neither_waits_as_old_news_nor_cancels_a_page_that_does(receiver):
    start, end = (iso_time(int(time.time() + after) * 1000) for after in (-600, 0))
    going_on = Topic("", start, end, "t", "", [], [], 25, [], "", [], [])
    old = Output(alerts=[update("old", 9000), alert("held", 8000)])
    deliver(old, Output(alerts=[update("fresh")]), Output(topics=[going_on]), webhook=receiver)
    assert [body["id"] for body in receiver.taken()] == ["fresh", "held"]
