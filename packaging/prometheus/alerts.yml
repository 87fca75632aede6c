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
      # The value is itself how long it has lasted. Halts and pauses are never in it. The last two
      # lines of the first part keep the alert up while the exporter restarts, and just after.
      - alert: KvmVcpuStuck
        expr: |
          (
            kvmstat_vcpu_stuck_seconds > 10
              or (last_over_time(kvmstat_vcpu_stuck_seconds[2m]) > 10 and on (job, instance) up == 0)
              or (kvmstat_vcpu_stuck_seconds and max_over_time(kvmstat_vcpu_stuck_seconds[2m]) > 10)
          )
            unless on (job, instance, vm_id, vcpu) last_over_time(kvmstat_vcpu_may_be_paused[2m])
        labels:
          severity: critical
        annotations:
          summary: 'vCPU {{ $labels.vcpu }} of {{ $labels.vm }} on {{ $labels.instance }} has been in one {{ $labels.reason }} exit for {{ $value | humanizeDuration }}.'
          description: 'To see where its thread waits, read /proc/{{ $labels.pid }}/task/*/stack there.'

      # Firecracker can pause a vCPU in a way that looks the same from outside as a hung device.
      - alert: KvmVcpuStuckOrPaused
        expr: kvmstat_vcpu_stuck_seconds > 10 and on (job, instance, vm_id, vcpu) kvmstat_vcpu_may_be_paused
        labels:
          severity: warning
        annotations:
          summary: 'vCPU {{ $labels.vcpu }} of {{ $labels.vm }} on {{ $labels.instance }} has been in its VMM for {{ $value | humanizeDuration }}.'
          description: 'Ask the VMM whether it has paused the VM.'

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

      - alert: KvmVmThrottled
        expr: rate(kvmstat_vm_throttled_seconds_total[5m]) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} on {{ $labels.instance }} is throttled by its VMM {{ $value | humanizePercentage }} of the time.'
          description: 'If it is being migrated, give that more bandwidth, or switch to post-copy.'

      # The next three need "serve --breakdown".
      - alert: KvmVmWaitsForCpu
        expr: |
          sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_budget_seconds_total{part="runqueue"}[5m]))
            / sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_watched_seconds_total[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} on {{ $labels.instance }} waits for a CPU {{ $value | humanizePercentage }} of the time.'
          description: 'To see who has it, run "kvmstat-bpf -p {{ $labels.pid }} --event preempt -k total --for 10" there.'

      - alert: KvmVmHeldByQuota
        expr: |
          sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_budget_seconds_total{part="quota"}[5m]))
            / sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_watched_seconds_total[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} on {{ $labels.instance }} is held by a CPU quota {{ $value | humanizePercentage }} of the time.'
          description: 'Raise or remove cpu.max in its cgroup, or in one above.'

      - alert: KvmVmWaitsForMemory
        expr: |
          sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_budget_seconds_total{part="memory"}[5m]))
            / sum by (job, instance, vm, pid, vm_id) (rate(kvmstat_vm_watched_seconds_total[5m])) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} on {{ $labels.instance }} waits for memory {{ $value | humanizePercentage }} of the time.'
          description: 'To see where it sleeps, run "kvmstat-bpf trace -p {{ $labels.pid }} --stacks" there.'
