# The alerts that take days. They are evaluated less often, which keeps the test quick.
rule_files: [../../grafana/prometheus/alerts.yml]
evaluation_interval: 1h

tests:
  - name: A free tier that lands a few notes a day and pauses for the rest is no alert
    interval: 5m
    input_series:
      - {series: 'up{job="graphiti-gateway"}', values: 1x863}
      - {series: 'graphiti_gateway_ready{job="graphiti-gateway"}', values: 1x863}
      - {series: 'graphiti_gateway_maintenance{job="graphiti-gateway"}', values: 0x863}
      - series: graphiti_gateway_paused{job="graphiti-gateway"}
        values: 0x2 1x284 0x2 1x284 0x2 1x284
      - series: graphiti_gateway_provider_calls_total{job="graphiti-gateway", route="chat", outcome="ok"}
        values: 0+25x2 50x284 50+25x2 100x284 100+25x2 150x284
      - series: graphiti_gateway_episodes_total{job="graphiti-gateway", verdict="landed"}
        values: 0+2x2 4x284 4+2x2 8x284 8+2x2 12x284
      - series: graphiti_gateway_importer_last_run_timestamp_seconds{job="graphiti-gateway"}
        values: 0+300x863
      - series: graphiti_gateway_importer_oldest_waiting_timestamp_seconds{job="graphiti-gateway"}
        values: -864000x863
      - {series: 'graphiti_gateway_importer_due_records{job="graphiti-gateway"}', values: 900x863}
    promql_expr_test:
      - {eval_time: 71h, expr: 'count_over_time(ALERTS{alertstate="firing"}[3d])', exp_samples: []}

  - name: Spent credit alerts after the daily reset, although each trial lifts the pause
    interval: 5m
    input_series:
      - &up {series: 'up{job="graphiti-gateway"}', values: 1x900}
      - &reporting
        series: graphiti_gateway_importer_last_run_timestamp_seconds{job="graphiti-gateway"}
        values: 0+300x900
      - &ready {series: 'graphiti_gateway_ready{job="graphiti-gateway"}', values: 1x900}
      - &due
        series: graphiti_gateway_importer_due_records{job="graphiti-gateway"}
        values: 9x900
      - {series: 'graphiti_gateway_paused{job="graphiti-gateway"}', values: 1x95 0 1x94 0 1x200}
      - series: graphiti_gateway_provider_calls_total{job="graphiti-gateway", route="chat", outcome="ok"}
        values: 70x400
    promql_expr_test:
      - eval_time: 25h
        expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 27h
        expr: *firing
        exp_samples: [{labels: '{alertname="PausedTooLong"}', value: 1}]

  - name: A quota that is spent daily with no landing alerts on the third day
    interval: 5m
    input_series:
      - *up
      - *reporting
      - *ready
      - *due
      - series: graphiti_gateway_episodes_total{job="graphiti-gateway", verdict="landed"}
        values: 5x900
      - series: graphiti_gateway_paused{job="graphiti-gateway"}
        values: 0x2 1x284 0x2 1x284 0x2 1x284
      - series: graphiti_gateway_provider_calls_total{job="graphiti-gateway", route="chat", outcome="ok"}
        values: 0+25x2 50x284 50+25x2 100x284 100+25x2 150x284
    promql_expr_test:
      - {eval_time: 49h, expr: *firing, exp_samples: []}
      - eval_time: 51h
        expr: *firing
        exp_samples: [{labels: '{alertname="QuotaSpentOnNothing"}', value: 1}]

  - name: A record that is retried for ever alerts after three days
    interval: 5m
    input_series:
      - *up
      - *reporting
      - series: graphiti_gateway_importer_due_records{job="graphiti-gateway"}
        values: 0x900
      - series: graphiti_gateway_importer_oldest_waiting_timestamp_seconds{job="graphiti-gateway"}
        values: 0x900
    promql_expr_test:
      - {eval_time: 71h, expr: *firing, exp_samples: []}
      - eval_time: 74h
        expr: *firing
        exp_samples: [{labels: '{alertname="RecordsKeepFailing"}', value: 1}]
