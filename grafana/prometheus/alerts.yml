# A free quota is spent early in the day, so a pause of up to 24 hours is normal.
#
# Every block ends by itself for one trial, which would reset a `for` on the bare gauge.
# Hence the ranges over `ready` and `paused`.
groups:
  - name: graphiti-gateway
    rules:
      - alert: GatewayDown
        expr: up{job="graphiti-gateway"} == 0 or absent(up{job="graphiti-gateway"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus cannot reach the gateway.
          runbook: docs/operations.md#gatewaydown

      # The check is also 0 until the provider has answered at all; alone, that blocks nothing.
      - alert: ProviderKeyNotAccepted
        expr: |
          graphiti_gateway_check{check="provider_authenticated"} == 0
          and on (job, instance) avg_over_time(graphiti_gateway_ready[30m]) < 0.9
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The provider has not accepted the API key.
          runbook: docs/operations.md#providerkeynotaccepted

      - alert: GatewayNotReady
        expr: |
          avg_over_time(graphiti_gateway_ready[30m])
          + avg_over_time(graphiti_gateway_maintenance[30m]) < 0.5
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No episode could land for most of the last half hour.
          runbook: docs/operations.md#gatewaynotready

      # While other providers serve. Otherwise GatewayNotReady fires.
      - alert: ProviderSetAside
        expr: |
          (
            avg_over_time(graphiti_gateway_provider_blocked{kind=~"auth|misconfigured"}[30m]) > 0.5
            or avg_over_time(graphiti_gateway_provider_blocked{kind="unavailable"}[6h]) > 0.5
          )
          and on (job, instance) avg_over_time(graphiti_gateway_ready[30m]) >= 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Provider {{ $labels.provider }} is set aside ({{ $labels.kind }})."
          runbook: docs/operations.md#providersetaside

      - alert: ProviderOutOfCredit
        expr: avg_over_time(graphiti_gateway_provider_out_of_credit[30m]) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Provider {{ $labels.provider }} has no credit left."
          runbook: docs/operations.md#provideroutofcredit

      - alert: ProviderDaySpent
        expr: |
          graphiti_gateway_provider_blocked{kind="quota_exhausted"} == 1
          and on (job, instance) graphiti_gateway_paused == 0
          unless on (job, instance, provider) graphiti_gateway_provider_out_of_credit == 1
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "Provider {{ $labels.provider }} has spent its day, and the next one serves."
          runbook: docs/operations.md#providerdayspent

      # Over a day, since a free quota is spent in one burst.
      - alert: StatementsDropped
        expr: |
          sum without (result) (increase(graphiti_gateway_statements_total{result="dropped"}[1d]))
          > (0.25 * sum without (result) (increase(graphiti_gateway_statements_total[1d])) > 5)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over a quarter of what the model at {{ $labels.provider }} states is in no note."
          runbook: docs/operations.md#statementsdropped

      - alert: NotesDegraded
        expr: |
          (increase(graphiti_gateway_degraded_episodes_total[1d]) > 3) > ignoring (verdict)
          0.25 * increase(graphiti_gateway_episodes_total{verdict="landed"}[1d])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the day's episodes landed degraded.
          runbook: docs/operations.md#notesdegraded

      - alert: LimiterBypassed
        expr: graphiti_gateway_limiter_bypassed == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Graphiti calls the provider directly, so nothing limits it.
          runbook: docs/operations.md#limiterbypassed

      - alert: MaintenanceLeftOn
        expr: graphiti_gateway_maintenance == 1
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: Maintenance has been on for six hours.
          runbook: docs/operations.md#maintenancelefton

      - alert: PausedTooLong
        expr: |
          max_over_time(graphiti_gateway_paused[1h]) == 1
          unless on (job, instance)
            increase(graphiti_gateway_provider_calls_total{route="chat", outcome="ok"}[1h]) > 0
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: The pause has outlasted the daily reset, and no call got through.
          runbook: docs/operations.md#pausedtoolong

      # A run reports between records, so a note of many parts shows only by its landings.
      - alert: ImporterNotRunning
        expr: |
          up{job="graphiti-gateway"} == 1
          unless on (job, instance)
            time() - graphiti_gateway_importer_last_run_timestamp_seconds < 3600
          unless on (job, instance)
            increase(graphiti_gateway_episodes_total{verdict="landed"}[1h]) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The importer has stopped reporting to the gateway.
          runbook: docs/operations.md#importernotrunning

      - alert: NothingLanding
        expr: |
          graphiti_gateway_importer_due_records > 0
          and on (job, instance) min_over_time(graphiti_gateway_ready[1h]) == 1
          and on (job, instance) max_over_time(graphiti_gateway_paused[1h]) == 0
          unless on (job, instance)
            increase(graphiti_gateway_episodes_total{verdict="landed"}[1h]) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Work is due and the gateway is ready, yet no episode lands.
          runbook: docs/operations.md#nothinglanding

      # Two days, because with Graphiti's own pipeline one episode can take more than a day's quota.
      - alert: QuotaSpentOnNothing
        expr: |
          graphiti_gateway_importer_due_records > 0
          and on (job, instance)
            increase(graphiti_gateway_provider_calls_total{route="chat", outcome="ok"}[26h]) > 0
          unless on (job, instance)
            increase(graphiti_gateway_episodes_total{verdict="landed"}[1h]) > 0
        for: 50h
        labels: {severity: warning}
        annotations:
          summary: Calls are spent every day, but no episode has landed for two days.
          runbook: docs/operations.md#quotaspentonnothing

      - alert: GraphLostRecords
        expr: graphiti_gateway_importer_missing_records > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Imported records that Neo4j no longer has: {{ $value }}. Run `graphiti-import verify`."
          runbook: docs/operations.md#graphlostrecords

      - alert: SearchVectorsStalled
        expr: |
          graphiti_gateway_search_embedded_passages < graphiti_gateway_search_passages
          and graphiti_gateway_search_embedder == 1
          and changes(graphiti_gateway_search_embedded_passages[1h]) == 0
          unless graphiti_gateway_paused == 1
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Some passages have no vector, and none has been added for hours.
          runbook: docs/operations.md#searchvectorsstalled

      - alert: RecordsNeedAPerson
        expr: graphiti_gateway_importer_needs_person_records > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Records that will not be tried again: {{ $value }}."
          runbook: docs/operations.md#recordsneedaperson

      # While anything is due, an old record may simply be part of a long backlog.
      - alert: RecordsKeepFailing
        expr: |
          time() - graphiti_gateway_importer_oldest_waiting_timestamp_seconds > 86400
          and on (job, instance) min_over_time(graphiti_gateway_importer_due_records[1h]) == 0
        for: 2d
        labels: {severity: warning}
        annotations:
          summary: The backlog is through, but a record has been failing for days.
          runbook: docs/operations.md#recordskeepfailing

      - alert: VaultUnreadable
        expr: |
          graphiti_gateway_importer_scan_files{result="read_error"} > 0
          or graphiti_gateway_importer_scan_files{result="allowed"} == 0
          unless ignoring (result) graphiti_gateway_importer_local_notes > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The last scan could not read some files, or found none in scope.
          runbook: docs/operations.md#vaultunreadable
