# Set the image and the upstream, then: kubectl apply -f config/deploy/kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: winnow
data:
  # Running pods reload when this changes. Contracts can be further keys, named from here as files.
  winnow.yaml: |
    upstream: http://api.staging.svc.cluster.local
    mode: report
    # A replica cannot know what the others have shown. In report, nothing is read first.
    writeBack: always
    log: json
    # Half of the container's memory limit.
    limits: {buffered: 512MB}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: winnow
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: winnow}
  template:
    metadata:
      labels: {app.kubernetes.io/name: winnow}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "4801"
        prometheus.io/path: /metrics
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause below, then timeouts.shutdown.
      terminationGracePeriodSeconds: 30
      containers:
        - name: winnow
          image: winnow:0.3.0
          args: [serve, --config, /etc/winnow/winnow.yaml]
          env:
            - name: WINNOW_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: winnow, key: admin-token, optional: true}
          ports:
            - {name: http, containerPort: 4800}
            - {name: admin, containerPort: 4801}
          readinessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 10
          lifecycle:
            # The Service goes on sending new connections for a moment after a pod is told to stop.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            # No subPath: a file mounted that way is never updated.
            - {name: settings, mountPath: /etc/winnow, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: winnow}
---
apiVersion: v1
kind: Service
metadata:
  name: winnow
spec:
  selector: {app.kubernetes.io/name: winnow}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: winnow
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: winnow}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
