# promtool test rules deploy/prometheus/rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a strong alert fires from its very first sample, for five minutes
    interval: 1m
    input_series:
      - series: topictrace_story_alert_timestamp_seconds{type="emerge", strength="strong"}
        values: _ _ 110x10
      - series: topictrace_story_alert_timestamp_seconds{type="split", strength="weak"}
        values: _ _ 110x10
      - series: topictrace_story_alert_timestamp_seconds{type="split", strength="strong"}
        values: _ _ _ _ 230x8
      - series: topictrace_story_alert_timestamp_seconds{type="surge", strength="strong"}
        values: _ _ _ _ 230x8
    alert_rule_test:
      - {eval_time: 1m, alertname: TopictraceStrongEmerge}
      - eval_time: 2m
        alertname: TopictraceStrongEmerge
        exp_alerts:
          - exp_labels: {severity: warning, type: emerge, strength: strong}
            exp_annotations: {summary: A new story has emerged}
      - {eval_time: 8m, alertname: TopictraceStrongEmerge}
      - {eval_time: 3m, alertname: TopictraceStrongSplit}
      - eval_time: 4m
        alertname: TopictraceStrongSplit
        exp_alerts:
          - exp_labels: {severity: warning, type: split, strength: strong}
            exp_annotations: {summary: A story has split}
      - eval_time: 4m
        alertname: TopictraceStrongSurge
        exp_alerts:
          - exp_labels: {severity: warning, type: surge, strength: strong}
            exp_annotations: {summary: A story has grown tenfold}

  - name: two stories a minute apart fire apart
    interval: 1m
    input_series:
      - series: topictrace_story_alert_timestamp_seconds{type="emerge", strength="strong", alert_id="a"}
        values: 0x5
      - series: topictrace_story_alert_timestamp_seconds{type="emerge", strength="strong", alert_id="b"}
        values: _ 60x4
    alert_rule_test:
      - eval_time: 2m
        alertname: TopictraceStrongEmerge
        exp_alerts:
          - exp_labels: {severity: warning, type: emerge, strength: strong, alert_id: a}
            exp_annotations: {summary: A new story has emerged}
          - exp_labels: {severity: warning, type: emerge, strength: strong, alert_id: b}
            exp_annotations: {summary: A new story has emerged}

  - name: a target is missed under any job, also once it has vanished, but not once it is replaced
    interval: 1m
    input_series:
      - {series: 'up{job="pods", namespace="failing", instance="a"}', values: 1 0x9}
      - {series: 'topictrace_broker_up{job="pods", namespace="failing", instance="a"}', values: 1 stale}
      - {series: 'topictrace_broker_up{job="pods", namespace="gone", instance="b"}', values: 1 stale}
      - {series: 'topictrace_broker_up{job="pods", namespace="moved", instance="c"}', values: 1 stale}
      - {series: 'topictrace_broker_up{job="pods", namespace="moved", instance="d"}', values: _ _ 1x8}
      - {series: 'up{job="pods", namespace="another", instance="e"}', values: 0x10}
    alert_rule_test:
      - eval_time: 8m
        alertname: TopictraceDown
        exp_alerts:
          - exp_labels: {severity: critical, job: pods, namespace: failing, instance: a}
            exp_annotations: {summary: topictrace does not answer}
          - exp_labels: {severity: critical, job: pods, namespace: gone}
            exp_annotations: {summary: topictrace does not answer}

  - name: a stall fires, unless an outage explains it
    interval: 1m
    input_series:
      - {series: 'topictrace_stalled{instance="stalled"}', values: 0 1x5}
      - {series: 'topictrace_broker_up{instance="stalled"}', values: 1x6}
      - {series: 'topictrace_stalled{instance="outage"}', values: 0 1x5}
      - {series: 'topictrace_broker_up{instance="outage"}', values: 0x6}
    alert_rule_test:
      - eval_time: 3m
        alertname: TopictraceStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: stalled}
            exp_annotations: {summary: "Posts arrive, but no window closes"}

  - name: a restart or a blip pages nobody, an outage does
    interval: 1m
    input_series:
      - series: up{job="topictrace"}
        values: 1 0 1 0x5
      - series: topictrace_broker_up{job="other"}
        values: 1 0 1 0x5
    alert_rule_test:
      - {eval_time: 1m, alertname: TopictraceDown}
      - {eval_time: 1m, alertname: TopictraceBrokerDown}
      - eval_time: 6m
        alertname: TopictraceDown
        exp_alerts:
          - exp_labels: {severity: critical, job: topictrace}
            exp_annotations: {summary: topictrace does not answer}
      - eval_time: 6m
        alertname: TopictraceBrokerDown
        exp_alerts:
          - exp_labels: {severity: critical, job: other}
            exp_annotations: {summary: topictrace cannot reach Kafka}

  - name: lag alerts only when it is large and does not shrink
    interval: 1m
    input_series:
      - series: topictrace_consumer_lag{instance="growing", partition="0"}
        values: 6000+100x20
      - series: topictrace_consumer_lag{instance="growing", partition="1"}
        values: 6000x20
      - series: topictrace_consumer_lag{instance="catching-up", partition="0"}
        values: 900000-10000x20
      - series: topictrace_consumer_lag{instance="small", partition="0"}
        values: 10+10x20
    alert_rule_test:
      - eval_time: 15m
        alertname: TopictraceLagging
        exp_alerts:
          - exp_labels: {severity: warning, instance: growing}
            exp_annotations: {summary: topictrace is behind its input and not catching up}

  - name: a feed falls silent, and another sends late posts
    interval: 1m
    input_series:
      - series: topictrace_posts_total{instance="silent", outcome="accepted"}
        values: 0+100x5 500x25
      - series: topictrace_posts_total{instance="sound", outcome="accepted"}
        values: 0+100x30
      - series: topictrace_posts_total{instance="sound", outcome="rejected"}
        values: 0+1x30
      - series: topictrace_posts_total{instance="late", outcome="accepted"}
        values: 0+100x30
      - series: topictrace_posts_total{instance="late", outcome="late"}
        values: 0+20x30
    alert_rule_test:
      - {eval_time: 15m, alertname: TopictraceFeedSilent}
      - eval_time: 22m
        alertname: TopictraceFeedSilent
        exp_alerts:
          - exp_labels: {severity: critical, instance: silent}
            exp_annotations: {summary: No usable post has arrived for 15 minutes}
      - eval_time: 22m
        alertname: TopictracePostsUnused
        exp_alerts:
          - exp_labels: {severity: warning, instance: late}
            exp_annotations: {summary: Over 5% of posts are rejected or late}

  - name: failed deliveries alert until the outbox is empty
    interval: 1m
    input_series:
      - series: topictrace_delivery_failures_total{receiver="slack"}
        values: 0+1x10 10x5
      - series: topictrace_delivery_failures_total{receiver="webhook"}
        values: 0x16
      - series: topictrace_outbox_alerts
        values: 0 1x9 0x5
    alert_rule_test:
      - eval_time: 8m
        alertname: TopictraceDeliveriesFailing
        exp_alerts:
          - exp_labels: {severity: critical, receiver: slack}
            exp_annotations: {summary: Alerts are not reaching a slack receiver}
      - {eval_time: 12m, alertname: TopictraceDeliveriesFailing}

  - name: a live source stays down, and another comes back
    interval: 1m
    input_series:
      - series: topictrace_source_up{source="bluesky"}
        values: 0x20
      - series: topictrace_source_up{source="news.example/rss"}
        values: 0x10 1x10
    alert_rule_test:
      - eval_time: 17m
        alertname: TopictraceSourceDown
        exp_alerts:
          - exp_labels: {severity: warning, source: bluesky}
            exp_annotations: {summary: topictrace cannot read bluesky}

  - name: a summary fails
    interval: 1m
    input_series:
      - series: topictrace_summaries_total{outcome="failed"}
        values: 0 0 0 1 1
    alert_rule_test:
      - {eval_time: 2m, alertname: TopictraceSummaryFailed}
      - eval_time: 4m
        alertname: TopictraceSummaryFailed
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations: {summary: A summary failed and is missing from the output}
