# Prometheus alert rules. They expect the replicas to be scraped as the job `game-analyzer`.
groups:
  - name: game-analyzer
    rules:
      - alert: GameAnalyzerDown
        expr: absent(up{job="game-analyzer"} == 1)
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica answers Prometheus.

      - alert: GameAnalyzerReplicaDown
        expr: up{job="game-analyzer"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not answer Prometheus."

      # A code's series begins with its first failure, which increase() cannot see.
      # The second half finds such new series.
      - alert: GameAnalyzerInternalErrors
        expr: |
          sum by (job, instance) (
            increase(grpc_server_handled_total{job="game-analyzer", grpc_code="Internal"}[10m]) > 0
            or (
              grpc_server_handled_total{job="game-analyzer", grpc_code="Internal"}
              unless last_over_time(grpc_server_handled_total{job="game-analyzer"}[1h] offset 10m)
            )
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} ended a call with INTERNAL. Its log tells a bug from a damaged request."

      # Health probes are left out, as they would hide the refusals of a quiet service.
      - alert: GameAnalyzerRefusingCalls
        expr: |
          sum by (job) (rate(grpc_server_handled_total{
            job="game-analyzer", grpc_service="gameanalyzer.v1.GameAnalyzer", grpc_code="Unavailable"
          }[5m]))
          / sum by (job) (rate(grpc_server_handled_total{
            job="game-analyzer", grpc_service="gameanalyzer.v1.GameAnalyzer"
          }[5m]))
          > 0.05
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls end in UNAVAILABLE. If the log shows overload, add replicas."

      - alert: GameAnalyzerRefusingConnections
        expr: increase(game_analyzer_connections_refused_total{job="game-analyzer"}[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps refusing connections. Raise --max-connections, or add replicas."

      - alert: GameAnalyzerLongWaits
        expr: |
          rate(game_analyzer_wait_seconds_total{job="game-analyzer"}[5m])
          / rate(game_analyzer_waits_total{job="game-analyzer"}[5m])
          > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Calls that queue for {{ $labels.resource }} on {{ $labels.instance }} wait {{ $value | humanizeDuration }} on average."

      - alert: GameAnalyzerEvictingClients
        expr: increase(game_analyzer_evictions_total{job="game-analyzer"}[5m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps evicting slow clients. Raise its memory budget, or find them in its log."

      - alert: GameAnalyzerReloadFailing
        expr: game_analyzer_reload_failing{job="game-analyzer"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has a faulty file of certificates or tokens, and may be refusing callers. Its log says why."
