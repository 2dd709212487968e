"""TLS, SASL and ACLs on Apache Kafka, and AWS's handshake against a stand-in."""

import base64
import json
import os
import ssl
import time
from urllib.parse import parse_qs

import pytest
import trustme

from benchmarks.kafka.product import counts, topictrace
from tests.flow.support import USUAL, stream
from tests.kafka.gateway import Gateway
from tests.kafka.secured import PASSWORD
from tests.operations.support import LocalReceiver


def flags(**client):
    return [part for name, value in client.items() for part in ("--kafka", f"{name}={value}")]


@pytest.fixture
def run(apache_kafka, tmp_path):
    def run(*more, protocol="SASL_SSL", well=True, host="127.0.0.1", **client):
        url = f"kafka://{apache_kafka.listeners[protocol]}/{run.topic}".replace("127.0.0.1", host)
        client |= {"security_protocol": protocol.lower(), "ssl_cafile": apache_kafka.ca_file}
        return topictrace("run", url, "--to", url, *USUAL, *flags(**client), *more, "--until-end",
                          "--out", tmp_path / "out", well=well)  # fmt: skip

    run.topic = apache_kafka.new_topic(1)
    apache_kafka.produce(run.topic, stream(2))
    return run


def sasl(mechanism, password=PASSWORD, user="admin"):
    return {
        "sasl_mechanism": mechanism,
        "sasl_plain_username": user,
        "sasl_plain_password": password,
    }


def is_nowhere(secret, said, folder):
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    return not any(secret.encode() in each for each in [said.encode(), *files])


def unsigned_token():
    parts = {"alg": "none"}, {"sub": "admin", "iat": time.time() - 60, "exp": time.time() + 3000}
    encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
    return "".join(part.decode().rstrip("=") + "." for part in encoded)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_sasl_over_tls_and_the_password_is_nowhere(apache_kafka, run, tmp_path, mechanism):
    said = run("--verbose", **sasl(mechanism))

    assert len(apache_kafka.read(f"{run.topic}.assignments")) == 120
    assert apache_kafka.committed(run.topic) == 120
    assert is_nowhere(PASSWORD, said, tmp_path / "out")


def test_a_client_certificate(apache_kafka, run, tmp_path):
    certificate = apache_kafka.authority.issue_cert("client", common_name="admin")
    certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / "client.pem")

    run(protocol="SSL", ssl_certfile=tmp_path / "client.pem")

    assert counts(tmp_path / "out")["accepted"] == 120


def test_oauth_with_a_token_in_a_file(run, tmp_path):
    (tmp_path / "token").write_text(unsigned_token() + "\n")

    run(sasl_mechanism="OAUTHBEARER", sasl_oauthbearer_token_endpoint_url=f"file:{tmp_path}/token")

    assert counts(tmp_path / "out")["accepted"] == 120


def test_oauth_with_client_credentials(run, tmp_path):
    token, given = unsigned_token(), {"client_id": "ann", "client_secret": PASSWORD, "scope": "k"}
    with LocalReceiver() as endpoint:
        given |= {"token_endpoint_url": endpoint.url, "extensions": "logicalCluster=one"}
        client = {f"sasl_oauthbearer_{name}": value for name, value in given.items()}
        endpoint.answer = lambda _: (401, {})
        refused = run(well=False, sasl_mechanism="OAUTHBEARER", bootstrap_timeout_ms=500, **client)
        endpoint.answer = lambda _: (200, {}, {"access_token": token, "expires_in": 3000})
        said = run("--verbose", sasl_mechanism="OAUTHBEARER", **client)

    assert "the token endpoint answered HTTP 401" in refused
    assert counts(tmp_path / "out")["accepted"] == 120
    asked = endpoint.requests[-1]
    assert parse_qs(asked.body) == {"grant_type": ["client_credentials"], "scope": ["k"]}
    assert base64.b64decode(asked.headers["Authorization"][6:]).decode() == f"ann:{PASSWORD}"
    assert all(is_nowhere(secret, said, tmp_path / "out") for secret in (PASSWORD, token))


@pytest.mark.parametrize(
    ("host", "password", "cause"),
    [
        ("127.0.0.1", "hunter2", "invalid credentials"),
        ("localhost", PASSWORD, "certificate is not valid for 'localhost'"),
    ],
)
def test_a_refusal_names_its_cause(run, host, password, cause):
    said = run(well=False, host=host, bootstrap_timeout_ms=2000, **sasl("SCRAM-SHA-256", password))

    assert f"Cannot connect to Kafka at {host}" in said and cause in said
    assert password not in said


def test_the_acls_in_the_manual_are_enough_and_each_is_needed(apache_kafka, run):
    kafka, topic = apache_kafka, run.topic
    for kind in ("topics", "events", "alerts", "summaries", "rejected", "assignments"):
        kafka.create(f"{topic}.{kind}", 1)

    def as_tracer(well):
        return run("--consumer-group", topic, well=well, **sasl("PLAIN", user="tracer"))

    assert f"does not let this user read {topic}" in as_tracer(well=False)
    kafka.allow("TOPIC", topic, "LITERAL", "READ")
    assert f"Cannot write to the topic {topic}." in as_tracer(well=False)
    kafka.allow("TOPIC", f"{topic}.", "PREFIXED", "WRITE")
    assert "GroupAuthorizationFailed" in as_tracer(well=True)
    assert len(kafka.read(f"{topic}.assignments")) == 120
    kafka.allow("GROUP", topic, "LITERAL", "READ")
    assert "WARNING" not in as_tracer(well=True)
    assert kafka.committed(topic, group=topic) == 120


def test_aws_msk_iam_signs_with_the_credentials_of_the_environment(mock_broker, tmp_path):
    mock_broker.produce("posts", stream(1), partition=0)
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    client = {"security_protocol": "SASL_SSL", "ssl_cafile": tmp_path / "ca.pem"}
    environment = {name: value for name, value in os.environ.items() if name[:4] != "AWS_"} | {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ACCESS_KEY_ID": "MADEUP",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
    }
    with Gateway(mock_broker, tls) as gateway:
        command = "run", gateway.url("posts"), *USUAL, "--until-end", "--out", tmp_path / "out"
        command += (*flags(sasl_mechanism="AWS_MSK_IAM", **client),)
        assert "set AWS_DEFAULT_REGION" in topictrace(*command, well=False, env=environment)
        said = topictrace(*command, "-v", env=environment | {"AWS_DEFAULT_REGION": "eu-west-1"})

    assert counts(tmp_path / "out")["accepted"] == 60
    assert {each["action"] for each in gateway.signed} == {"kafka-cluster:Connect"}
    assert gateway.signed[0]["x-amz-credential"].startswith("MADEUP/")
    assert is_nowhere(PASSWORD, said, tmp_path / "out")
