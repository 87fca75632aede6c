# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Add this file to rule_files in prometheus.yml. The limits for VMs are starting points.
groups:
  - name: kvmstat-exporter
    rules:
      # Any target that was ours within a day, whatever its job is called.
      - alert: KvmstatDown
        expr: up == 0 and on (job, instance) last_over_time(kvmstat_info[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'kvmstat-bpf on {{ $labels.instance }} does not answer.'
          description: 'Its log says why: journalctl -u kvmstat-bpf.'

      - alert: KvmstatNotCounting
        expr: kvmstat_state{state=~"no_kvm|silent"} == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'kvmstat-bpf on {{ $labels.instance }} cannot count exits ({{ $labels.state }}).'
          description: 'Run "kvmstat-bpf check" there.'

      # Linux 5.10 on Intel traces no entry after a guest's timer tick, so that would never clear.
      - alert: KvmstatLosingExits
        expr: |
          rate(kvmstat_dropped_exits_total[5m])
            > on (job, instance) group_left
          0.001 * sum by (job, instance) (rate(kvmstat_host_exits_total[5m]))
            unless
          (kvmstat_dropped_exits_total{cause="entry_unseen"}
            and on (job, instance) kvmstat_untraced_entries == 1)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'kvmstat-bpf on {{ $labels.instance }} loses {{ $value | humanize }} exits a second ({{ $labels.cause }}).'
          description: 'Its other metrics are too low. Its log has the cure.'

      - alert: KvmstatLosingEvents
        expr: |
          rate(kvmstat_dropped_events_total[5m])
            > on (job, instance, event) group_left
          0.001 * sum by (job, instance, event) (rate(kvmstat_host_events_total[5m]))
            unless
          (kvmstat_dropped_events_total{cause="entry_unseen"}
            and on (job, instance) kvmstat_untraced_entries == 1)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'kvmstat-bpf on {{ $labels.instance }} loses {{ $value | humanize }} {{ $labels.event }} events a second ({{ $labels.cause }}).'
          description: 'Its other metrics are too low. Its log has the cure.'

      - alert: KvmstatMapNearlyFull
        expr: kvmstat_map_entries / kvmstat_map_max_entries > 0.9
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The {{ $labels.map }} map on {{ $labels.instance }} is {{ $value | humanizePercentage }} full.'
          description: 'Exits are lost once it is full. For rows and keyed_rows, raise --max-rows; for vcpus, measure fewer VMs.'

  - name: kvmstat-vms
    rules:
      # The value is itself how long it has lasted. Halts and pauses are never in it.
      - alert: KvmVcpuStuck
        expr: kvmstat_vcpu_stuck_seconds > 10
        labels:
          severity: critical
        annotations:
          summary: 'vCPU {{ $labels.vcpu }} of {{ $labels.vm }} on {{ $labels.instance }} has been in one {{ $labels.reason }} exit for {{ $value | humanizeDuration }}.'
          description: 'To see where its thread waits, read /proc/{{ $labels.pid }}/task/*/stack there.'

      # Over 100,000 a second, and 10,000 for each vCPU, as a large VM's timer ticks alone can be more.
      - alert: KvmExitStorm
        expr: |
          sum by (job, instance, vm, pid, vm_id, reason) (rate(kvmstat_vm_exits_total{idle=""}[5m]))
            > 100000
            unless
          sum by (job, instance, vm, pid, vm_id, reason) (rate(kvmstat_vm_exits_total{idle=""}[5m]))
            < on (job, instance, vm, pid, vm_id) group_left
          10000 * kvmstat_vm_vcpus
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} on {{ $labels.instance }} makes {{ $value | humanize }} {{ $labels.reason }} exits a second.'
          description: 'To see which vCPUs, run "kvmstat-bpf -p {{ $labels.pid }} --by vcpu --for 10" there.'

      # A VM with few exits has no p99 to speak of.
      - alert: KvmSlowExits
        expr: |
          histogram_quantile(0.99, sum by (job, instance, vm, pid, vm_id, le)
              (rate(kvmstat_vm_exit_duration_seconds_bucket[5m]))) > 0.005
            and
          sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_exit_duration_seconds_count[5m])) > 10
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'One in 100 exits of {{ $labels.vm }} on {{ $labels.instance }} takes over 5 ms.'
          description: 'To see which, run "kvmstat-bpf -p {{ $labels.pid }} --no-idle --percentiles --for 10" there.'
