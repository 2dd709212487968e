route:
  receiver: on-call
  # A story has an alert_id of its own, and so is never folded into another's notification.
  group_by: [alertname, job, alert_id]
  group_wait: 5s
  group_interval: 1m
  repeat_interval: 4h

receivers:
  # Alerts show on Alertmanager's own page. To be paged, add slack_configs, pagerduty_configs or
  # webhook_configs here.
  - name: on-call

inhibit_rules:
  # A story sent with --alertmanager names its topic and posts, which the rule's alert cannot.
  - source_matchers: [alertname="TopictraceStory", alert_id!~"test-.+"]
    target_matchers: [alertname=~"TopictraceStrong.+"]
    equal: [alert_id]
