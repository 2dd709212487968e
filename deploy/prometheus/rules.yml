# docs/operations.md has a runbook entry for each rule, under the rule's name.
groups:
  # Each alert has a series of its own, labelled alert_id, and so fires by itself.
  - name: topictrace-stories
    rules:
      - alert: TopictraceStrongEmerge
        expr: time() - topictrace_story_alert_timestamp_seconds{type="emerge", strength="strong"} < 300
        labels: {severity: warning}
        annotations: {summary: A new story has emerged}

      - alert: TopictraceStrongSplit
        expr: time() - topictrace_story_alert_timestamp_seconds{type="split", strength="strong"} < 300
        labels: {severity: warning}
        annotations: {summary: A story has split}

      - alert: TopictraceStrongSurge
        expr: time() - topictrace_story_alert_timestamp_seconds{type="surge", strength="strong"} < 300
        labels: {severity: warning}
        annotations: {summary: A story has grown tenfold}

  - name: topictrace-health
    rules:
      # A target is known by the metrics that it had in the last day, whatever its job is called.
      # One that has vanished is missed by job and namespace, as its successor has a new address.
      - alert: TopictraceDown
        expr: |
          up == 0 and on (job, instance) last_over_time(topictrace_broker_up[1d])
          or up{job=~".*topictrace.*"} == 0
          or on (job, namespace) (
            group by (job, namespace) (last_over_time(topictrace_broker_up[1d]))
            unless on (job, namespace) topictrace_broker_up
          )
        for: 2m
        labels: {severity: critical}
        annotations: {summary: topictrace does not answer}

      - alert: TopictraceBrokerDown
        expr: topictrace_broker_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: topictrace cannot reach Kafka}

      - alert: TopictraceSourceDown
        expr: topictrace_source_up == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "topictrace cannot read {{ $labels.source }}"}

      - alert: TopictraceStalled
        expr: topictrace_stalled == 1 and topictrace_broker_up == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Posts arrive, but no window closes"}

      # A backlog that is shrinking needs nobody.
      - alert: TopictraceLagging
        expr: |
          sum by (job, instance) (topictrace_consumer_lag) > 10000
          and sum by (job, instance) (deriv(topictrace_consumer_lag[5m])) >= 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: topictrace is behind its input and not catching up}

      - alert: TopictraceFeedSilent
        expr: sum by (job, instance) (increase(topictrace_posts_total{outcome="accepted"}[10m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No usable post has arrived for 15 minutes}

      - alert: TopictracePostsUnused
        expr: |
          sum by (job, instance) (rate(topictrace_posts_total{outcome=~"rejected|late"}[10m]))
          > 0.05 * sum by (job, instance) (rate(topictrace_posts_total{outcome!="skipped"}[10m]))
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 5% of posts are rejected or late}

      - alert: TopictraceDeliveriesFailing
        expr: |
          increase(topictrace_delivery_failures_total[10m]) > 0
          and on (job, instance) topictrace_outbox_alerts > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Alerts are not reaching a {{ $labels.receiver }} receiver"}

      - alert: TopictraceSummaryFailed
        expr: sum by (job, instance) (increase(topictrace_summaries_total{outcome="failed"}[1h])) > 0
        labels: {severity: info}
        annotations: {summary: A summary failed and is missing from the output}
