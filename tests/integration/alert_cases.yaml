# For `promtool test rules`. Each series has one sample a minute.
rule_files: [../../deploy/alerts.yaml]

tests:
  - name: one replica restarts, then the other dies, then both are gone
    interval: 1m
    input_series:
      - series: up{job="game-analyzer", instance="a"}
        values: 1 0 0 0 1x16 stale
      - series: up{job="game-analyzer", instance="b"}
        values: 1x9 0x20
      - series: up{job="other", instance="c"}
        values: 1x30
      - series: up{job="other", instance="d"}
        values: 0x30
    alert_rule_test:
      - { alertname: GameAnalyzerReplicaDown, eval_time: 3m }
      - alertname: GameAnalyzerReplicaDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: game-analyzer, instance: b }
            exp_annotations:
              summary: b does not answer Prometheus.
      - { alertname: GameAnalyzerDown, eval_time: 22m }
      - alertname: GameAnalyzerDown
        eval_time: 23m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No replica answers Prometheus.

  - name: a first fault, a missed scrape, and a second fault
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="game-analyzer", instance="a", grpc_code="Internal"}
        values: _x5 1x14 stale 1x18 2x20
      - series: grpc_server_handled_total{job="game-analyzer", instance="a", grpc_code="InvalidArgument"}
        values: 1+9x60
      - series: grpc_server_handled_total{job="other", instance="b", grpc_code="Internal"}
        values: 1+9x60
    alert_rule_test:
      - { alertname: GameAnalyzerInternalErrors, eval_time: 4m }
      - alertname: GameAnalyzerInternalErrors
        eval_time: 6m
        exp_alerts: &fault
          - exp_labels: { severity: warning, job: game-analyzer, instance: a }
            exp_annotations:
              summary: a ended a call with INTERNAL. Its log tells a bug from a damaged request.
      - { alertname: GameAnalyzerInternalErrors, eval_time: 16m }
      - { alertname: GameAnalyzerInternalErrors, eval_time: 30m }
      - { alertname: GameAnalyzerInternalErrors, eval_time: 41m, exp_alerts: *fault }
      - { alertname: GameAnalyzerInternalErrors, eval_time: 55m }

  - name: refusals rise from 4% to 10%, among many health probes
    interval: 1m
    input_series:
      - series: grpc_server_handled_total{job="game-analyzer", grpc_service="gameanalyzer.v1.GameAnalyzer", grpc_code="OK"}
        values: 0+96x20 2010+90x20
      - series: grpc_server_handled_total{job="game-analyzer", grpc_service="gameanalyzer.v1.GameAnalyzer", grpc_code="Unavailable"}
        values: 0+4x20 90+10x20
      - series: grpc_server_handled_total{job="game-analyzer", grpc_service="grpc.health.v1.Health", grpc_code="OK"}
        values: 0+1000x41
    alert_rule_test:
      - { alertname: GameAnalyzerRefusingCalls, eval_time: 20m }
      - { alertname: GameAnalyzerRefusingCalls, eval_time: 28m }
      - alertname: GameAnalyzerRefusingCalls
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: critical, job: game-analyzer }
            exp_annotations:
              summary: 10% of calls end in UNAVAILABLE. If the log shows overload, add replicas.

  - name: long waits for memory, short ones for compute, and an idle replica
    interval: 1m
    input_series:
      - series: game_analyzer_wait_seconds_total{job="game-analyzer", instance="a", resource="memory"}
        values: 0+24x20
      - series: game_analyzer_waits_total{job="game-analyzer", instance="a", resource="memory"}
        values: 0+3x20
      - series: game_analyzer_wait_seconds_total{job="game-analyzer", instance="a", resource="compute"}
        values: 0+4000x20
      - series: game_analyzer_waits_total{job="game-analyzer", instance="a", resource="compute"}
        values: 0+1000x20
      - series: game_analyzer_wait_seconds_total{job="game-analyzer", instance="b", resource="memory"}
        values: 30x20
      - series: game_analyzer_waits_total{job="game-analyzer", instance="b", resource="memory"}
        values: 1x20
    alert_rule_test:
      - { alertname: GameAnalyzerLongWaits, eval_time: 8m }
      - alertname: GameAnalyzerLongWaits
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: game-analyzer, instance: a, resource: memory }
            exp_annotations:
              summary: Calls that queue for memory on a wait 8s on average.

  - name: connections are refused steadily, and in one burst
    interval: 1m
    input_series:
      - series: game_analyzer_connections_refused_total{job="game-analyzer", instance="a"}
        values: 0+3x20
      - series: game_analyzer_connections_refused_total{job="game-analyzer", instance="b"}
        values: 0 90x19
    alert_rule_test:
      - { alertname: GameAnalyzerRefusingConnections, eval_time: 3m }
      - alertname: GameAnalyzerRefusingConnections
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: game-analyzer, instance: a }
            exp_annotations:
              summary: a keeps refusing connections. Raise --max-connections, or add replicas.

  - name: steady evictions, and one burst
    interval: 1m
    input_series:
      - series: game_analyzer_evictions_total{job="game-analyzer", instance="a"}
        values: 0+1x20
      - series: game_analyzer_evictions_total{job="game-analyzer", instance="b"}
        values: 0 500x19
    alert_rule_test:
      - { alertname: GameAnalyzerEvictingClients, eval_time: 3m }
      - alertname: GameAnalyzerEvictingClients
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, job: game-analyzer, instance: a }
            exp_annotations:
              summary: a keeps evicting slow clients. Raise its memory budget, or find them in its log.

  - name: a certificate comes a minute before its key, and later a bad one stays
    interval: 1m
    input_series:
      - series: game_analyzer_reload_failing{job="game-analyzer", instance="a"}
        values: 0 1 0x7 1x9 0
    alert_rule_test:
      - { alertname: GameAnalyzerReloadFailing, eval_time: 1m }
      - alertname: GameAnalyzerReloadFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: game-analyzer, instance: a }
            exp_annotations:
              summary: a has a faulty file of certificates or tokens, and may be refusing callers. Its log says why.
      - { alertname: GameAnalyzerReloadFailing, eval_time: 20m }
