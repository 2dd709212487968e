# One pod of two processes, for Kubernetes 1.28 or later. Set the image and the broker, then:
#   kubectl apply -f deploy/kubernetes.yaml
# After a change to the settings: kubectl rollout restart statefulset/topictrace
#
# A run's processes must share one release and one set of settings, so they share a pod, and the
# old pod ends before the new one starts. To scale, raise `processes` and the CPUs, not `replicas`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: topictrace
data:
  topictrace.toml: |
    sources = ["kafka://kafka:9092/posts"]
    to = "kafka://kafka:9092/topictrace"
    window = "5m"
    state = "/data/state"
    listen = "0.0.0.0:9464"
    allow_hosts = ["topictrace"]  # add any other name by which the live page is opened
    processes = 2
---
apiVersion: v1
kind: Service
metadata:
  name: topictrace
  labels: {app: topictrace}
spec:
  clusterIP: None
  publishNotReadyAddresses: true  # its metrics say why it is not ready
  selector: {app: topictrace}
  ports:
    - {name: http, port: 9464}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: topictrace
spec:
  serviceName: topictrace
  replicas: 1
  podManagementPolicy: Parallel  # so that a pod which never got ready can be replaced
  selector:
    matchLabels: {app: topictrace}
  template:
    metadata:
      labels: {app: topictrace}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: topictrace
          image: registry.example.com/topictrace:0.1.0  # built from deploy/Dockerfile
          args: [run, --config, /etc/topictrace/topictrace.toml]
          envFrom:
            # Such as TOPICTRACE_NOTIFY_SLACK and TOPICTRACE_KAFKA_CLIENT_SASL_PLAIN_PASSWORD.
            - secretRef: {name: topictrace, optional: true}
          ports:
            - {name: http, containerPort: 9464}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 24
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/topictrace, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: settings
          configMap: {name: topictrace}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
# The live page shows posts, and asks for no password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: topictrace
spec:
  podSelector:
    matchLabels: {app: topictrace}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: http}]
