"""All of deploy/ that can be checked without a container engine."""

import re
import shlex
import socket
import subprocess

import kubernetes_validate
import pytest
import yaml

from tests.operations.support import DEPLOY, QUERIES, RULES, program
from topictrace.cli.commands import settings_of
from topictrace.cli.parser import parse
from topictrace.configure import load_settings
from topictrace.runner import cluster
from topictrace_connectors.metrics import Metrics
from topictrace_core.errors import TopictraceError
from topictrace_dataflow import FlowSettings

COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
KUBERNETES = {d["kind"]: d for d in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())}


def check(*command):
    result = subprocess.run(command, cwd=DEPLOY, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def exported():
    page = Metrics().page()[1].decode()
    names = re.findall(r"^(?:# TYPE )?(topictrace_\w+)", page, re.MULTILINE)
    return set(names)


def test_prometheus_takes_its_configuration():
    check(program("promtool"), "check", "config", "prometheus/prometheus.yml")


def test_every_rule_fires_when_it_should():
    check(program("promtool"), "test", "rules", "prometheus/rules_test.yml")
    tests = yaml.safe_load((DEPLOY / "prometheus/rules_test.yml").read_text())["tests"]
    cases = [case for test in tests for case in test["alert_rule_test"]]
    assert {case["alertname"] for case in cases if "exp_alerts" in case} == set(RULES)


def test_alertmanager_takes_its_configuration():
    check(program("amtool"), "check-config", "alertmanager.yml")


def test_the_dashboards_queries_are_promql(tmp_path):
    rules = [{"record": "panel", "expr": re.sub(r"\$__\w+", "5m", query)} for query in QUERIES]
    (tmp_path / "panels.yml").write_text(yaml.dump({"groups": [{"name": "all", "rules": rules}]}))
    check(program("promtool"), "check", "rules", "--lint=none", tmp_path / "panels.yml")


def test_every_metric_in_a_rule_or_panel_exists():
    named = set(re.findall(r"topictrace_\w+", " ".join([*RULES.values(), *QUERIES])))
    assert len(named) > 10
    assert named <= exported()


def test_the_manual_has_every_rule_and_metric():
    manual = (DEPLOY.parent / "docs/operations.md").read_text()
    metrics = {re.sub("_(bucket|count|sum)$", "", name) for name in exported()}
    assert [rule for rule in RULES if rule not in manual] == []
    assert [name for name in metrics if f"`{name.removeprefix('topictrace_')}" not in manual] == []


def test_compose_is_valid():
    check(program("docker-compose"), "-f", "compose.yaml", "config", "--quiet")


def test_compose_publishes_on_loopback_and_mounts_files_that_exist():
    services = COMPOSE["services"].values()
    ports = [port for service in services for port in service.get("ports", [])]
    mounts = [v.partition(":")[0] for s in services for v in s.get("volumes", []) if v[0] == "."]
    assert ports and all(port.startswith("127.0.0.1:") for port in ports)
    assert mounts and all((DEPLOY / mount).exists() for mount in mounts)


def test_compose_runs_commands_that_exist():
    services = COMPOSE["services"]
    feed = [line.split("topictrace ")[1] for line in services["feed"]["command"][0].split(";")]
    run, demo, replay = (
        settings_of(parse(shlex.split(line))) for line in [services["topictrace"]["command"], *feed]
    )
    assert run.sources == (replay.to,)
    assert run.window == demo.window


def test_the_image_does_not_run_as_root():
    (user,) = re.findall(r"^USER (\d+)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    pod = KUBERNETES["StatefulSet"]["spec"]["template"]["spec"]
    assert int(user) == pod["securityContext"]["runAsUser"] != 0


def test_kubernetes_schemas_accept_the_manifests():
    for manifest in KUBERNETES.values():
        kubernetes_validate.validate(manifest, "1.28", strict=True)


def test_all_of_a_runs_processes_are_in_one_pod(tmp_path):
    config = tmp_path / "topictrace.toml"
    config.write_text(KUBERNETES["ConfigMap"]["data"][config.name])
    settings = load_settings(config=str(config), environment={})
    assert (settings.processes, settings.peers) == (2, ())
    assert KUBERNETES["StatefulSet"]["spec"]["replicas"] == 1


def test_processes_of_two_releases_do_not_work_together(monkeypatch):
    digest = FlowSettings().digest()
    monkeypatch.setattr("topictrace_dataflow.settings.version", lambda _: "99")
    assert FlowSettings().digest() != digest


def test_a_peer_waits_for_its_own_name_to_resolve(monkeypatch):
    failures = [socket.gaierror(socket.EAI_NONAME, "not known")] * 2

    def resolve(*_):
        if failures:
            raise failures.pop()

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(cluster.time, "sleep", lambda _: None)
    cluster.await_name("pod:2101")
    assert not failures
    failures.append(socket.gaierror(socket.EAI_NONAME, "not known"))
    monkeypatch.setattr(cluster, "_NAME_PATIENCE", -1)
    with pytest.raises(TopictraceError, match="pod, does not resolve: not known"):
        cluster.await_name("pod:2101")
