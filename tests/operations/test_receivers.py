import base64
import re
import socket
import ssl
import threading
import time
from contextlib import suppress
from email.utils import formatdate

import msgspec
import pytest
import trustme
from msgspec.structs import replace

from tests.operations.support import alert
from topictrace_connectors.notify.receivers import Receiver, Undelivered
from topictrace_connectors.options import Secret


def send(kind, url, what=None, timeout=5):
    Receiver(kind, 1, Secret(url), timeout).send(what or alert())


def test_a_webhook_gets_the_record_and_a_key_to_drop_repeats_by(receiver):
    sent = alert("abc")
    send("webhook", f"{receiver.url}/hook?token=1", sent)
    (request,) = receiver.requests
    assert request.path == "/hook?token=1"
    assert request.body == msgspec.to_builtins(sent)
    assert request.headers["Idempotency-Key"] == "abc"


def test_credentials_in_the_address_become_basic_authentication(receiver):
    send("webhook", receiver.url.replace("//", "//ann:p%40ss@"))
    expected = "Basic " + base64.b64encode(b"ann:p@ss").decode()
    assert receiver.requests[0].headers["Authorization"] == expected


def test_slack_gets_the_evidence_and_no_mention(receiver):
    text = "<!channel> @here Q&A <https://example.com|click>\nsecond line"
    send("slack", receiver.url, alert(text=text, label="<@U123>"))
    (message,) = receiver.taken()
    assert message["mrkdwn"] is False
    assert "New story: &lt;@U123&gt; · 30 posts by 24 authors, 12× usual" in message["text"]
    assert "&lt;!channel&gt;" in message["text"]
    assert "Q&amp;A" in message["text"]
    assert re.findall("<[^^]*|@here", str(message)) == ["<!date"]


LINK = "https://news.example/#story=t&alert=a"


def test_slack_is_headed_by_the_headline_and_has_the_link_and_a_local_time(receiver):
    sent = alert(text="Water &gt; 3 m &amp;amp; *rising*")
    sent = replace(sent, headline="Dam bursts", link=LINK, raised_at="2024-03-05T14:07:00Z")
    sent.examples[0].url = "https://example.com/a|b>"
    send("slack", receiver.url, sent)
    (message,) = receiver.taken()
    header, _, post, foot = message["blocks"]
    assert header["text"]["text"] == message["text"].splitlines()[0] == "Dam bursts"
    assert [(each["type"], each["text"]) for each in post["elements"] + foot["elements"]] == [
        ("plain_text", "“Water &gt; 3 m &amp; *rising*” ann"),
        ("mrkdwn", "<https://example.com/a%7Cb%3E|Post>"),
        (
            "mrkdwn",
            "<!date^1709647620^{date_short_pretty} {time}|2024-03-05 14:07 UTC>"
            f" · <{LINK}|Open the story>",
        ),
    ]


@pytest.mark.parametrize("url", ["javascript:x", "!channel", "http://[", "http://a/" + "b" * 4000])
def test_slack_gets_no_text_over_its_limits_and_no_odd_link(receiver, url):
    sent = replace(alert(text="<" * 5000, label="&" * 5000), headline="&" * 120)
    sent.examples[0].url = url
    send("slack", receiver.url, sent)
    header, about, post, _ = receiver.taken()[0]["blocks"]
    assert header["text"]["text"] == "&amp;" * 29 + "…"
    (quote,) = post["elements"]
    assert max(len(about["text"]["text"]), len(quote["text"])) <= 3000


def test_alertmanager_gets_the_headline_and_the_link(receiver):
    send("alertmanager", receiver.url, replace(alert(), headline="Dam bursts", link=LINK))
    ((sent,),) = receiver.taken()
    assert sent["annotations"]["summary"] == "New story: Dam bursts"
    assert sent["annotations"]["link"] == sent["generatorURL"] == LINK


@pytest.mark.parametrize("path", ["/am", "/am/", "/am/api/v2/alerts"])
def test_alertmanager_gets_posts_in_annotations_only(receiver, path):
    send("alertmanager", receiver.url + path, alert(text="<!channel> hello"))
    (request,) = receiver.requests
    (sent,) = request.body
    assert request.path == "/am/api/v2/alerts"
    assert "‹!channel› hello" in sent["annotations"]["description"]
    assert "ferry" not in str(sent["labels"])
    assert sent["startsAt"] < sent["endsAt"]


def test_a_malformed_answer_does_not_put_the_address_in_the_log(receiver, caplog):
    receiver.answer_first((200, {"not a header": "x"}))
    with caplog.at_level("DEBUG"), pytest.raises(Undelivered, match="malformed") as failure:
        send("webhook", f"{receiver.url}/s3cret")
    assert "s3cret" not in caplog.text + str(failure.value)


def test_a_redirect_is_not_a_delivery(receiver):
    receiver.answer_first((302, {"Location": "/elsewhere"}))
    with pytest.raises(Undelivered, match="HTTP 302"):
        send("webhook", receiver.url)
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (lambda: "120", 120),
        (lambda: formatdate(time.time() + 120, usegmt=True), 120),
        (lambda: "soon", 0),
    ],
)
def test_retry_after_is_read_in_both_forms(receiver, header, seconds):
    receiver.answer_first((429, {"Retry-After": header()}))
    with pytest.raises(Undelivered) as failure:
        send("webhook", receiver.url)
    assert failure.value.retry_after == pytest.approx(seconds, abs=10)


def test_silence_and_refusal_are_explained_without_the_address():
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{mute.getsockname()[1]}/s3cret"
        with pytest.raises(Undelivered, match=r"^the connection failed$"):
            send("slack", url)
        mute.listen()
        with pytest.raises(Undelivered, match=r"^no answer in 0.1 s$"):
            send("slack", url, timeout=0.1)


def test_an_answer_that_drips_meets_the_deadline():
    def drip():
        with server.accept()[0] as connection, suppress(OSError):
            connection.send(b"HTTP/1.1 200 OK\r\nSlow: ")
            for _ in range(3000):
                connection.send(b"a")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as server:
        (dripping := threading.Thread(target=drip)).start()
        with pytest.raises(Undelivered, match=r"^no answer in 1 s$"):
            send("webhook", f"http://127.0.0.1:{server.getsockname()[1]}", timeout=1)
        dripping.join(30)
        assert not dripping.is_alive()  # so the connection was closed


@pytest.mark.parametrize(
    ("body", "shown"),
    [(b"channel_is_archived", " (channel_is_archived)"), (b"secret", ""), (b"No /secret", "")],
)
def test_slacks_name_for_a_failure_is_shown_but_never_the_address(receiver, body, shown):
    receiver.answer_first((410, {}, body))
    with pytest.raises(Undelivered) as failure:
        send("slack", f"{receiver.url}/secret")
    assert str(failure.value) == f"it answered HTTP 410{shown}"


def test_a_private_authority_is_trusted_only_if_it_is_named(receiver, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    accept = receiver.get_request
    receiver.get_request = lambda: (tls.wrap_socket(accept()[0], server_side=True), ("", 0))
    url = receiver.url.replace("http", "https")

    with pytest.raises(Undelivered, match="TLS certificate"):
        send("webhook", url)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    send("webhook", url)
    assert len(receiver.taken()) == 1
