# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# For "promtool test rules". Beside each series that must fire is one that must not.
rule_files: [alerts.yml]
tests:
  - name: only our own targets count as down
    interval: 1m
    input_series:
      - { series: 'up{job="kvm",instance="a"}', values: 1 1 0x60 }
      - { series: 'kvmstat_info{job="kvm",instance="a"}', values: 1 1 stale }
      - { series: 'up{job="kvm",instance="b"}', values: 1x60 }
      - { series: 'kvmstat_info{job="kvm",instance="b"}', values: 1x60 }
      - { series: 'up{job="node",instance="a"}', values: 0x60 }
    alert_rule_test:
      - { alertname: KvmstatDown, eval_time: 5m }
      - alertname: KvmstatDown
        eval_time: 50m
        exp_alerts:
          - exp_labels: { severity: warning, job: kvm, instance: a }
            exp_annotations:
              summary: kvmstat-bpf on a does not answer.
              description: 'Its log says why: journalctl -u kvmstat-bpf.'

  - name: a host with no guests is well
    interval: 1m
    input_series:
      - { series: 'kvmstat_state{instance="a",state="silent"}', values: 1x20 }
      - { series: 'kvmstat_state{instance="b",state="no_kvm"}', values: 1x20 }
      - { series: 'kvmstat_state{instance="c",state="waiting"}', values: 1x20 }
      - { series: 'kvmstat_state{instance="c",state="no_kvm"}', values: 0x20 }
    alert_rule_test:
      - alertname: KvmstatNotCounting
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, state: silent }
            exp_annotations:
              summary: kvmstat-bpf on a cannot count exits (silent).
              description: Run "kvmstat-bpf check" there.
          - exp_labels: { severity: warning, instance: b, state: no_kvm }
            exp_annotations:
              summary: kvmstat-bpf on b cannot count exits (no_kvm).
              description: Run "kvmstat-bpf check" there.

  - name: losses count from one in a thousand
    interval: 1m
    input_series:
      - { series: 'kvmstat_host_exits_total{instance="a",reason="io"}', values: 0+30000x20 }
      - { series: 'kvmstat_host_exits_total{instance="a",reason="msr"}', values: 0+30000x20 }
      - { series: 'kvmstat_dropped_exits_total{instance="a",cause="rows_full"}', values: 0+120x20 }
      - { series: 'kvmstat_dropped_exits_total{instance="a",cause="missed"}', values: 0+50x20 }
      - { series: 'kvmstat_dropped_exits_total{instance="a",cause="entry_unseen"}', values: 0+9000x20 }
      - { series: 'kvmstat_untraced_entries{instance="a"}', values: 1x20 }
    alert_rule_test:
      - alertname: KvmstatLosingExits
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, cause: rows_full }
            exp_annotations:
              summary: kvmstat-bpf on a loses 2 exits a second (rows_full).
              description: Its other metrics are too low. Its log has the cure.

  - name: an event's losses are set against its own count
    interval: 1m
    input_series:
      - { series: 'kvmstat_host_events_total{instance="a",event="mmio",key="0x10:W"}', values: 0+60000x20 }
      - { series: 'kvmstat_host_events_total{instance="a",event="msr",key="0x10:W"}', values: 0+600000x20 }
      - { series: 'kvmstat_dropped_events_total{instance="a",event="mmio",cause="rows_full"}', values: 0+120x20 }
      - { series: 'kvmstat_dropped_events_total{instance="a",event="msr",cause="rows_full"}', values: 0+120x20 }
    alert_rule_test:
      - alertname: KvmstatLosingEvents
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, event: mmio, cause: rows_full }
            exp_annotations:
              summary: kvmstat-bpf on a loses 2 mmio events a second (rows_full).
              description: Its other metrics are too low. Its log has the cure.

  - name: a map is nearly full from nine tenths
    interval: 1m
    input_series:
      - { series: 'kvmstat_map_entries{instance="a",map="rows"}', values: 950x20 }
      - { series: 'kvmstat_map_max_entries{instance="a",map="rows"}', values: 1000x20 }
      - { series: 'kvmstat_map_entries{instance="a",map="vcpus"}', values: 890x20 }
      - { series: 'kvmstat_map_max_entries{instance="a",map="vcpus"}', values: 1000x20 }
    alert_rule_test:
      - alertname: KvmstatMapNearlyFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, map: rows }
            exp_annotations:
              summary: The rows map on a is 95% full.
              description: Exits are lost once it is full. For rows and keyed_rows, raise --max-rows; for vcpus, measure fewer VMs.

  - name: a vCPU is stuck from ten seconds until it returns, and a paused or idle VM is not
    interval: 1m
    input_series:
      - { series: 'kvmstat_vcpu_stuck_seconds{instance="a",vm="web",pid="7",vcpu="2",reason="io"}', values: _ 5 65 stale }
      - { series: 'kvmstat_vcpu_stuck_seconds{instance="a",vm="slow",pid="8",vcpu="0",reason="npf"}', values: 9x5 }
      - { series: 'kvmstat_vm_paused{instance="a",vm="paused",pid="9"}', values: 1x5 }
      - { series: 'kvmstat_vm_paused_seconds_total{instance="a",vm="paused",pid="9"}', values: 0+60x5 }
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="paused",pid="9",reason="io"}', values: 70x5 }
      - { series: 'kvmstat_vm_paused{instance="a",vm="idle",pid="10"}', values: 0x5 }
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="idle",pid="10",reason="hlt",idle="true"}', values: 0+1x5 }
      - { series: 'kvmstat_vm_exit_seconds_total{instance="a",vm="idle",pid="10",reason="hlt",idle="true"}', values: 0+60x5 }
    alert_rule_test:
      - { alertname: KvmVcpuStuck, eval_time: 1m }
      - alertname: KvmVcpuStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, vm: web, pid: '7', vcpu: '2', reason: io }
            exp_annotations:
              summary: vCPU 2 of web on a has been in one io exit for 1m 5s.
              description: To see where its thread waits, read /proc/7/task/*/stack there.
      - { alertname: KvmVcpuStuck, eval_time: 3m }

  - name: a storm is summed over vCPUs, but not over VMs of one name, and halts are none
    interval: 1m
    input_series:
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="web",pid="7",vm_id="1",vcpu="0",reason="io"}', values: 0+4500000x20 }
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="web",pid="7",vm_id="1",vcpu="1",reason="io"}', values: 0+4500000x20 }
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="web",pid="7",vm_id="2",vcpu="0",reason="io"}', values: 0+4500000x20 }
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="db",pid="8",vm_id="3",reason="hlt",idle="true"}', values: 0+9000000x20 }
      - { series: 'kvmstat_vm_vcpus{instance="a",vm="web",pid="7",vm_id="1"}', values: 2x20 }
      - { series: 'kvmstat_vm_exits_total{instance="a",vm="big",pid="9",vm_id="4",reason="msr"}', values: 0+12000000x20 }
      - { series: 'kvmstat_vm_vcpus{instance="a",vm="big",pid="9",vm_id="4"}', values: 100x20 }
    alert_rule_test:
      - alertname: KvmExitStorm
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: web, pid: '7', vm_id: '1', reason: io }
            exp_annotations:
              summary: web on a makes 150k io exits a second.
              description: To see which vCPUs, run "kvmstat-bpf -p 7 --by vcpu --for 10" there.

  - name: exits are slow if over one in 100 is, of enough of them
    interval: 1m
    input_series:
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="slow",pid="7",le="0.004194303"}', values: 0+980x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="slow",pid="7",le="0.016777215"}', values: 0+1000x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="slow",pid="7",le="+Inf"}', values: 0+1000x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_count{instance="a",vm="slow",pid="7"}', values: 0+1000x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="quick",pid="8",le="0.004194303"}', values: 0+995x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="quick",pid="8",le="0.016777215"}', values: 0+1000x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="quick",pid="8",le="+Inf"}', values: 0+1000x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_count{instance="a",vm="quick",pid="8"}', values: 0+1000x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="quiet",pid="9",le="0.004194303"}', values: 0+50x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="quiet",pid="9",le="0.016777215"}', values: 0+100x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_bucket{instance="a",vm="quiet",pid="9",le="+Inf"}', values: 0+100x20 }
      - { series: 'kvmstat_vm_exit_duration_seconds_count{instance="a",vm="quiet",pid="9"}', values: 0+100x20 }
    alert_rule_test:
      - alertname: KvmSlowExits
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: slow, pid: '7' }
            exp_annotations:
              summary: One in 100 exits of slow on a takes over 5 ms.
              description: To see which, run "kvmstat-bpf -p 7 --no-idle --percentiles --for 10" there.

  - name: a restart of the exporter does not resolve a stuck vCPU, and its return does
    interval: 1m
    input_series:
      - { series: 'kvmstat_vcpu_stuck_seconds{instance="a",vm="web",pid="7",vm_id="5",vcpu="0",reason="io"}', values: 30 90 stale 2 62 stale }
      - { series: 'up{instance="a"}', values: 1 1 0 1 1 1 }
    alert_rule_test:
      - alertname: KvmVcpuStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, vm: web, pid: '7', vm_id: '5', vcpu: '0', reason: io }
            exp_annotations:
              summary: vCPU 0 of web on a has been in one io exit for 1m 30s.
              description: To see where its thread waits, read /proc/7/task/*/stack there.
      - alertname: KvmVcpuStuck
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, vm: web, pid: '7', vm_id: '5', vcpu: '0', reason: io }
            exp_annotations:
              summary: vCPU 0 of web on a has been in one io exit for 2s.
              description: To see where its thread waits, read /proc/7/task/*/stack there.
      - alertname: KvmVcpuStuck
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, vm: web, pid: '7', vm_id: '5', vcpu: '0', reason: io }
            exp_annotations:
              summary: vCPU 0 of web on a has been in one io exit for 1m 2s.
              description: To see where its thread waits, read /proc/7/task/*/stack there.
      - { alertname: KvmVcpuStuck, eval_time: 5m }

  - name: a vCPU that may be paused pages nobody
    interval: 1m
    input_series:
      - { series: 'kvmstat_vcpu_stuck_seconds{instance="a",vm="micro",pid="7",vm_id="5",vcpu="0",reason="io"}', values: 30 90 }
      - { series: 'kvmstat_vcpu_may_be_paused{instance="a",vm="micro",pid="7",vm_id="5",vcpu="0"}', values: 1 1 }
    alert_rule_test:
      - { alertname: KvmVcpuStuck, eval_time: 1m }
      - alertname: KvmVcpuStuckOrPaused
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: micro, pid: '7', vm_id: '5', vcpu: '0', reason: io }
            exp_annotations:
              summary: vCPU 0 of micro on a has been in its VMM for 1m 30s.
              description: Ask the VMM whether it has paused the VM.

  - name: throttling counts from a tenth of the time
    interval: 1m
    input_series:
      - { series: 'kvmstat_vm_throttled_seconds_total{instance="a",vm="web",pid="7"}', values: 0+57x20 }
      - { series: 'kvmstat_vm_throttled_seconds_total{instance="a",vm="db",pid="8"}', values: 0+5x20 }
    alert_rule_test:
      - alertname: KvmVmThrottled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: web, pid: '7' }
            exp_annotations:
              summary: web on a is throttled by its VMM 95% of the time.
              description: If it is being migrated, give that more bandwidth, or switch to post-copy.

  - name: each part of the budget is set against the time of all of a VM's vCPUs, across a restart
    interval: 1m
    input_series:
      - { series: 'kvmstat_vm_watched_seconds_total{instance="a",vm="web",pid="7"}', values: 0+120x10 120+120x10 }
      - { series: 'kvmstat_vm_watched_seconds_total{instance="a",vm="db",pid="8"}', values: 0+600x20 }
      - { series: 'kvmstat_vm_budget_seconds_total{instance="a",vm="web",pid="7",part="runqueue"}', values: 0+30x10 30+30x10 }
      - { series: 'kvmstat_vm_budget_seconds_total{instance="a",vm="db",pid="8",part="runqueue"}', values: 0+30x20 }
      - { series: 'kvmstat_vm_budget_seconds_total{instance="a",vm="web",pid="7",part="quota"}', values: 0+48x10 48+48x10 }
      - { series: 'kvmstat_vm_budget_seconds_total{instance="a",vm="db",pid="8",part="quota"}', values: 0+48x20 }
      - { series: 'kvmstat_vm_budget_seconds_total{instance="a",vm="web",pid="7",part="memory"}', values: 0+12x10 12+12x10 }
      - { series: 'kvmstat_vm_budget_seconds_total{instance="a",vm="db",pid="8",part="memory"}', values: 0+12x20 }
    alert_rule_test:
      - alertname: KvmVmWaitsForCpu
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: web, pid: '7' }
            exp_annotations:
              summary: web on a waits for a CPU 25% of the time.
              description: To see who has it, run "kvmstat-bpf -p 7 --event preempt -k total --for 10" there.
      - alertname: KvmVmHeldByQuota
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: web, pid: '7' }
            exp_annotations:
              summary: web on a is held by a CPU quota 40% of the time.
              description: Raise or remove cpu.max in its cgroup, or in one above.
      - alertname: KvmVmWaitsForMemory
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, vm: web, pid: '7' }
            exp_annotations:
              summary: web on a waits for memory 10% of the time.
              description: To see where it sleeps, run "kvmstat-bpf trace -p 7 --stacks" there.
