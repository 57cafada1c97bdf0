apiVersion: apps/v1
kind: Deployment
metadata:
  name: game-analyzer
spec:
  replicas: 2
  selector:
    matchLabels:
      app: game-analyzer
  template:
    metadata:
      labels:
        app: game-analyzer
    spec:
      # Service links would add variables such as GAME_ANALYZER_PORT, under
      # the prefix of the server's own settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The preStop pause, the shutdown grace, and 5 s to spare.
      terminationGracePeriodSeconds: 40
      containers:
        - name: server
          image: game-analyzer:0.2.0
          env:
            # Every interface, IPv4 and IPv6, so that probes reach a pod of either kind.
            - name: GAME_ANALYZER_LISTEN
              value: ":50051"
            - name: GAME_ANALYZER_METRICS_LISTEN
              value: ":9090"
            - name: GAME_ANALYZER_MEMORY_BUDGET
              value: 2GiB
            - name: GAME_ANALYZER_SHUTDOWN_GRACE
              value: 30s
            # Clients look the Service up again only when a connection closes.
            - name: GAME_ANALYZER_MAX_CONNECTION_AGE
              value: 2m
            - name: GAME_ANALYZER_LOG_FORMAT
              value: json
          ports:
            - name: grpc
              containerPort: 50051
            - name: metrics
              containerPort: 9090
          resources:
            requests:
              cpu: "1"
              memory: 2688Mi
            limits:
              # The server counts its cores from this. Without it, it would have
              # threads and compute slots, and their memory, for the whole node.
              cpu: "4"
              # 1.25 times the memory budget, 16Mi for each core, and 64Mi for the program.
              memory: 2688Mi
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          # A draining server reports NOT_SERVING. Six failures span 50 s,
          # longer than any drain, so this probe never cuts one short.
          livenessProbe:
            grpc:
              port: 50051
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # An idle server exits about 2 s after SIGTERM. The pause lets
            # callers learn first that the pod has left the Service.
            preStop:
              sleep:
                seconds: 5
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
---
apiVersion: v1
kind: Service
metadata:
  name: game-analyzer
spec:
  # Headless: DNS lists the ready pods, so that a client or a proxy can balance
  # calls. A cluster IP would tie each connection to one pod.
  clusterIP: None
  selector:
    app: game-analyzer
  ports:
    - name: grpc
      port: 50051
      appProtocol: kubernetes.io/h2c
