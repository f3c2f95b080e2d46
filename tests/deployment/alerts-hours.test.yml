# For `promtool test rules`. Each case lists all that fires, so it also shows what stays quiet.
rule_files: [../../grafana/prometheus/alerts.yml]
evaluation_interval: 5m

tests:
  - name: A gateway that stays away is down, and a restart is not
    interval: 5m
    input_series:
      - {series: 'up{job="graphiti-gateway"}', values: 1 0 1 0 0}
    promql_expr_test:
      - {eval_time: 10m, expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', exp_samples: []}
      - eval_time: 20m
        expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="GatewayDown"}', value: 1}]

  - name: A target that is missing from the configuration is down
    interval: 5m
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples: [{labels: '{alertname="GatewayDown"}', value: 1}]

  - name: A refused key keeps firing through the trial after each block
    interval: 5m
    input_series:
      - &up {series: 'up{job="graphiti-gateway"}', values: 1x100}
      - &reporting
        series: graphiti_gateway_importer_last_run_timestamp_seconds{job="graphiti-gateway"}
        values: 0+300x100
      - &no_maintenance {series: 'graphiti_gateway_maintenance{job="graphiti-gateway"}', values: 0x100}
      - &key_not_accepted
        series: graphiti_gateway_check{job="graphiti-gateway", check="provider_authenticated"}
        values: 0x12
      - {series: 'graphiti_gateway_ready{job="graphiti-gateway"}', values: 0 0 0 1 0 0 0 1 0}
    promql_expr_test:
      - eval_time: 35m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="GatewayNotReady"}', value: 1}
          - {labels: '{alertname="ProviderKeyNotAccepted"}', value: 1}

  - name: A key that nothing has tested yet is no alert
    interval: 5m
    input_series:
      - *up
      - *reporting
      - *no_maintenance
      - *key_not_accepted
      - &ready {series: 'graphiti_gateway_ready{job="graphiti-gateway"}', values: 1x100}
    promql_expr_test:
      - {eval_time: 1h, expr: *firing, exp_samples: []}

  - name: An outage alerts when it lasts, and the alert ends after it
    interval: 5m
    input_series:
      - *up
      - *reporting
      - *no_maintenance
      - {series: 'graphiti_gateway_ready{job="graphiti-gateway"}', values: 1x11 0x11 1x11}
    promql_expr_test:
      - {eval_time: 1h10m, expr: *firing, exp_samples: []}
      - eval_time: 1h30m
        expr: *firing
        exp_samples: [{labels: '{alertname="GatewayNotReady"}', value: 1}]
      - {eval_time: 2h20m, expr: *firing, exp_samples: []}

  - name: Maintenance alerts only when it is forgotten
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: 'graphiti_gateway_ready{job="graphiti-gateway"}', values: 0x100}
      - {series: 'graphiti_gateway_maintenance{job="graphiti-gateway"}', values: 1x100}
    promql_expr_test:
      - {eval_time: 5h, expr: *firing, exp_samples: []}
      - eval_time: 7h
        expr: *firing
        exp_samples: [{labels: '{alertname="MaintenanceLeftOn"}', value: 1}]

  - name: A dead timer alerts after two hours
    interval: 5m
    input_series:
      - *up
      - &silent
        series: graphiti_gateway_importer_last_run_timestamp_seconds{job="graphiti-gateway"}
        values: 0x100
    promql_expr_test:
      - {eval_time: 1h50m, expr: *firing, exp_samples: []}
      - eval_time: 2h10m
        expr: *firing
        exp_samples: [{labels: '{alertname="ImporterNotRunning"}', value: 1}]

  - name: An importer that has never run alerts
    interval: 5m
    input_series: [*up]
    promql_expr_test:
      - eval_time: 1h10m
        expr: *firing
        exp_samples: [{labels: '{alertname="ImporterNotRunning"}', value: 1}]

  - name: A run that lands part after part without reporting is no alert
    interval: 5m
    input_series:
      - *up
      - *silent
      - *ready
      - &due
        series: graphiti_gateway_importer_due_records{job="graphiti-gateway"}
        values: 9x100
      - &not_paused {series: 'graphiti_gateway_paused{job="graphiti-gateway"}', values: 0x100}
      - series: graphiti_gateway_episodes_total{job="graphiti-gateway", verdict="landed"}
        values: 0+1x100
    promql_expr_test:
      - {eval_time: 6h, expr: *firing, exp_samples: []}

  - name: Due work that does not land through a ready gateway alerts
    interval: 5m
    input_series:
      - *up
      - *reporting
      - *ready
      - *due
      - *not_paused
      - &none_landing
        series: graphiti_gateway_episodes_total{job="graphiti-gateway", verdict="landed"}
        values: 5x100
    promql_expr_test:
      - {eval_time: 1h50m, expr: *firing, exp_samples: []}
      - eval_time: 2h10m
        expr: *firing
        exp_samples: [{labels: '{alertname="NothingLanding"}', value: 1}]

  - name: An empty queue is no alert
    interval: 5m
    input_series:
      - *up
      - *reporting
      - *ready
      - *not_paused
      - *none_landing
      - series: graphiti_gateway_importer_due_records{job="graphiti-gateway"}
        values: 0x100
      - {series: 'graphiti_gateway_importer_needs_person_records{job="graphiti-gateway"}', values: 0x100}
      - {series: 'graphiti_gateway_limiter_bypassed{job="graphiti-gateway"}', values: 0x100}
      - {series: 'graphiti_gateway_importer_scan_files{result="allowed"}', values: 184x100}
      - {series: 'graphiti_gateway_importer_scan_files{result="read_error"}', values: 0x100}
    promql_expr_test:
      - {eval_time: 6h, expr: *firing, exp_samples: []}

  - name: Records that need a person are counted in the alert
    interval: 5m
    input_series:
      - {series: graphiti_gateway_importer_needs_person_records, values: 3x12}
    alert_rule_test:
      - eval_time: 20m
        alertname: RecordsNeedAPerson
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Records that will not be tried again: 3."
              runbook: docs/operations.md#recordsneedaperson

  - name: A bypassed limiter alerts
    interval: 5m
    input_series:
      - *up
      - {series: graphiti_gateway_limiter_bypassed, values: 1x12}
    promql_expr_test:
      - eval_time: 5m
        expr: *firing
        exp_samples: [{labels: '{alertname="LimiterBypassed"}', value: 1}]

  - name: Unreadable files alert, and so does a vault with nothing in scope
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: 'graphiti_gateway_importer_scan_files{result="allowed"}', values: 0x24}
      - {series: 'graphiti_gateway_importer_scan_files{result="read_error"}', values: 2x24}
    promql_expr_test:
      - eval_time: 1h10m
        expr: *firing
        exp_samples: [{labels: '{alertname="VaultUnreadable"}', value: 2}]

  - name: A vault of only local notes is quiet
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: 'graphiti_gateway_importer_scan_files{result="allowed"}', values: 0x24}
      - {series: graphiti_gateway_importer_local_notes, values: 9x24}
    promql_expr_test:
      - {eval_time: 1h10m, expr: *firing, exp_samples: []}

  - name: A refused key at one provider of a working pool alerts at once, and an outage after hours
    interval: 5m
    input_series:
      - *up
      - *reporting
      - *ready
      - series: graphiti_gateway_provider_blocked{job="graphiti-gateway", provider="a", kind="auth"}
        values: 0x72 1x3 0 1x23
      - series: graphiti_gateway_provider_blocked{job="graphiti-gateway", provider="b", kind="unavailable"}
        values: 0x48 1x51
      - series: graphiti_gateway_provider_blocked{job="graphiti-gateway", provider="c", kind="rate_limited"}
        values: 1x100
    alert_rule_test:
      - eval_time: 6h40m
        alertname: ProviderSetAside
        exp_alerts:
          - exp_labels: {severity: warning, job: graphiti-gateway, provider: a, kind: auth}
            exp_annotations:
              summary: Provider a is set aside (auth).
              runbook: docs/operations.md#providersetaside
    promql_expr_test:
      - eval_time: 7h30m
        expr: *firing
        exp_samples: [{labels: '{alertname="ProviderSetAside"}', value: 2}]

  - name: A spent day is reported while another provider serves, and an empty account always
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: 'graphiti_gateway_paused{job="graphiti-gateway"}', values: 0x12 1x12}
      - series: graphiti_gateway_provider_blocked{job="graphiti-gateway", provider="a", kind="quota_exhausted"}
        values: 1x24
      - series: graphiti_gateway_provider_blocked{job="graphiti-gateway", provider="b", kind="quota_exhausted"}
        values: 1x24
      - series: graphiti_gateway_provider_out_of_credit{job="graphiti-gateway", provider="b"}
        values: 1x24
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="ProviderDaySpent"}', value: 1}
          - {labels: '{alertname="ProviderOutOfCredit"}', value: 1}
      - eval_time: 2h
        expr: *firing
        exp_samples: [{labels: '{alertname="ProviderOutOfCredit"}', value: 1}]

  - name: A graph that has lost records alerts until it is repaired
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: graphiti_gateway_importer_missing_records, values: 0 7x3 0x3}
    promql_expr_test:
      - eval_time: 15m
        expr: *firing
        exp_samples: [{labels: '{alertname="GraphLostRecords"}', value: 1}]
      - {eval_time: 30m, expr: *firing, exp_samples: []}

  - name: Vectors alert when they stop short, but not while they grow or without an embedder
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: 'graphiti_gateway_search_passages{instance="bundled"}', values: 900x100}
      - {series: 'graphiti_gateway_search_embedded_passages{instance="bundled"}', values: 0+5x48 240x51}
      - {series: 'graphiti_gateway_search_embedder{instance="bundled"}', values: 1x100}
      - {series: 'graphiti_gateway_search_passages{instance="foreign"}', values: 900x100}
      - {series: 'graphiti_gateway_search_embedded_passages{instance="foreign"}', values: 0x100}
      - {series: 'graphiti_gateway_search_embedder{instance="foreign"}', values: 0x100}
    promql_expr_test:
      - {eval_time: 6h, expr: *firing, exp_samples: []}
      - eval_time: 7h30m
        expr: *firing
        exp_samples: [{labels: '{alertname="SearchVectorsStalled"}', value: 1}]

  - name: A model alerts when much of its work is lost, but not for a little or for few notes
    interval: 5m
    input_series:
      - *up
      - *reporting
      - {series: 'graphiti_gateway_statements_total{provider="weak", result="kept"}', values: 0+20x12}
      - {series: 'graphiti_gateway_statements_total{provider="weak", result="dropped"}', values: 0+10x12}
      - {series: 'graphiti_gateway_statements_total{provider="good", result="kept"}', values: 0+90x12}
      - {series: 'graphiti_gateway_statements_total{provider="good", result="dropped"}', values: 0+10x12}
      - {series: 'graphiti_gateway_statements_total{provider="idle", result="kept"}', values: 0 2x11}
      - {series: 'graphiti_gateway_statements_total{provider="idle", result="dropped"}', values: 0 2x11}
      - {series: 'graphiti_gateway_episodes_total{instance="weak", verdict="landed"}', values: 0+4x12}
      - {series: 'graphiti_gateway_degraded_episodes_total{instance="weak"}', values: 0+2x12}
      - {series: 'graphiti_gateway_episodes_total{instance="good", verdict="landed"}', values: 0+20x12}
      - {series: 'graphiti_gateway_degraded_episodes_total{instance="good"}', values: 0+1x12}
      - {series: 'graphiti_gateway_episodes_total{instance="idle", verdict="landed"}', values: 0 1x11}
      - {series: 'graphiti_gateway_degraded_episodes_total{instance="idle"}', values: 0 1x11}
    promql_expr_test:
      - eval_time: 1h
        expr: count by (alertname, provider, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="StatementsDropped", provider="weak"}', value: 1}
          - {labels: '{alertname="NotesDegraded", instance="weak"}', value: 1}
