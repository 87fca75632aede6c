# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Build the image from Containerfile, push it to your registry, and name it below. The namespace
# must have the label pod-security.kubernetes.io/enforce=privileged.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kvmstat-bpf
  labels:
    app.kubernetes.io/name: kvmstat-bpf
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kvmstat-bpf
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kvmstat-bpf
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9868"
    spec:
      # VMs outside the tool's pid namespace are left out.
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Narrow this to the nodes with KVM, or a rollout waits for the others.
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
          effect: NoSchedule
      containers:
        - name: kvmstat-bpf
          image: kvmstat-bpf:0.1.0
          args: [serve, --listen, "0.0.0.0:9868"]
          ports:
            - name: metrics
              containerPort: 9868
          # Not for liveness: it fails until KVM is loaded, and no restart cures that.
          readinessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          securityContext:
            # Kubernetes gives added capabilities only to root.
            runAsUser: 0
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              # The last is for Linux 5.10, which counts BPF maps as locked memory.
              add: [BPF, PERFMON, SYS_ADMIN, SYS_RESOURCE]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            # Only kernels without BTF for KVM need it.
            - name: tracefs
              mountPath: /sys/kernel/tracing
              readOnly: true
      volumes:
        - name: tracefs
          hostPath:
            path: /sys/kernel/tracing
            type: Directory
