#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# A real Prometheus scrapes the exporter while VMs start and end. Then it is asked about that time.

load support
load serving

packaging=$BATS_TEST_DIRNAME/../../packaging

# One line for each query of the dashboard, with its variables as Grafana fills them in for "All".
dashboard_queries() {
	jq -r '(.. | .expr? // empty), (.templating.list[].query | capture("^label_values\\((?<q>.*), ").q) |
		gsub("\\$(instance|vm)"; ".*") | gsub("\\$__rate_interval"; "5m")' \
		"$packaging/grafana/dashboard.json"
}

manual_queries() {
	sed -n '/^...promql$/,/^...$/ { /^[a-z]/p }' "$BATS_TEST_DIRNAME/../../docs/how-to/serve.md"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >prometheus.yml <<-'END'
		global: { scrape_interval: 2s, scrape_timeout: 2s, evaluation_interval: 5s }
		rule_files: [/alerts.yml]
		scrape_configs: [{ job_name: kvm, static_configs: [{ targets: ['127.0.0.1:9868'] }] }]
	END
	{ dashboard_queries && manual_queries; } >queries
	boot curl prometheus prometheus-node-exporter prometheus.yml=prometheus.yml \
		queries=queries "$packaging/prometheus/alerts.yml=alerts.yml"

	BATS_TEST_TMPDIR=$PWD serve_in_lab <<-'END'
		ask() {
			curl -fsS http://127.0.0.1:9090/api/v1/query --data-urlencode "query=$1"
			echo
		}
		holds() { ask "$1" | grep -q '"value"'; }
		await_scrapes() {
			local since=$(($(date +%s) + 3))

			until holds "timestamp(up == 1) > $since" 2>/dev/null; do sleep 1; done
		}

		start_serving serve outrank kvmstat-bpf serve --event vmexit,ioport --names --breakdown
		prometheus --config.file /prometheus.yml --storage.tsdb.path /tmp/tsdb \
			--web.listen-address 127.0.0.1:9090 2>prometheus.err &
		await_scrapes

		linger_guest early -name web --vcpus 2 --loops 300 cpuid hlt
		early=$guest
		# Of its exits, one in 60 takes 20 ms.
		linger_guest slow -name slow --loops 3000 --delay 20000 --delay-every 30 cpuid pio
		slow=$guest
		await_scrapes
		ask "kvmstat_vm_exits_total{reason='cpuid'}" >first.answer

		release_guest $early
		guest -name web --loops 11 cpuid >brief.json
		guest -name web --loops 2000 --delay 2000 --linger cpuid pio >late.json &
		late=$!
		await is_stopped $late
		await_scrapes
		ask "kvmstat_vm_exits_total{reason='cpuid'}" >second.answer
		ask "histogram_quantile(0.99, kvmstat_vm_exit_duration_seconds_bucket{vm='slow'})" >p99.answer
		guest -name hung --loops 1 --delay 600000000 --delay-sleeps pio >hung.json &
		hung=$!
		until holds 'ALERTS{alertname="KvmVcpuStuck"}'; do sleep 1; done
		ask 'ALERTS{alertname="KvmVcpuStuck"}' >alerts.answer
		while read -r query; do ask "$query"; done </queries >queries.answer
		kill -HUP $hung
		wait $hung

		release_guest $slow $late
		await_scrapes
		ask "{__name__=~'kvmstat_.*',vm!=''}" >last.answer
		ask 'sum(kvmstat_host_exits_total)' >host.answer
		ask "kvmstat_host_exits_total{reason='cpuid'}" >>host.answer
		for name in host_exits_total vm_exits_total vm_exit_seconds_total \
			vm_exit_duration_seconds_bucket vm_events_total vm_exit_part_seconds_total \
			host_exit_part_seconds_total vm_guest_seconds_total vm_paused_seconds_total; do
			ask "sum(resets(kvmstat_$name[1h]))"
		done >resets.answer
		curl -fsS http://127.0.0.1:9090/api/v1/rules >rules.answer
		stop_tool
		cat early.json slow.json brief.json late.json hung.json >guest.json
	END
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

values='map(.data.result[].value[1] | tonumber)'
by_vm='map(.data.result[] | [.metric.vm, .value[1]] | join(" ")) | sort'

@test "each VM has its guest's count while it lives, and no series after that" {
	assert_query first.answer "$by_vm" '["slow 3000","web 600"]'
	assert_query second.answer "$by_vm" '["slow 3000","web 2000"]'
	assert_equal "$(jq -s '[.[].data.result[].metric.vm_id] | unique | length' first.answer second.answer)" 3
	assert_query last.answer 'map([.status, .data.result])' '[["success",[]]]'
}

@test "the host has every exit, and no counter went back" {
	assert_query host.answer "$values" "$(query guest.json '[kvm_exits - length, (.[:-1] | map(.loops) | add)]')"
	assert_query resets.answer "$values" '[0,0,0,0,0,0,0,0,0]'
}

@test "the p99 is in the bucket of the slow exits" {
	assert_query p99.answer "$values | map(. > 0.016777215 and . <= 0.067108863)" '[true]'
}

@test "the alert fires for the stuck vCPU, and not for the paused VMs beside it" {
	assert_query alerts.answer 'map(.data.result[].metric | [.alertstate, .vm, .vcpu, .reason])' \
		"[[\"firing\",\"hung\",\"0\",\"$PIO\"]]"
}

@test "every query of the dashboard and the manual returns data" {
	[ "$(wc -l <queries)" -ge 29 ]
	assert_query queries.answer 'map(any(.data.result[]; .value[1] != "NaN"))' \
		"$(jq -Rnc '[inputs | true]' queries)"
}

@test "every alert rule is evaluated without an error" {
	assert_query rules.answer 'map(.data.groups[].rules[].health) | [unique, length]' \
		"[[\"ok\"],$(grep -c 'alert:' "$packaging/prometheus/alerts.yml")]"
}

@test "node_exporter passes on every series of --textfile" {
	cd "$BATS_TEST_TMPDIR"
	serve_in_lab <<-'END'
		mkdir folder
		start_serving serve outrank kvmstat-bpf serve --textfile folder/kvm.prom -i 1
		prometheus-node-exporter --web.listen-address 127.0.0.1:9100 --collector.disable-defaults \
			--collector.textfile --collector.textfile.directory folder 2>node.err &
		linger_guest guest -name "$(printf 'a"\\\377')" --loops 25 cpuid hlt
		await grep -q 'vm_exits_total.*hlt.* 25$' folder/kvm.prom
		await scrape node 127.0.0.1:9100
		cp folder/kvm.prom .
		stop_tool
	END
	assert_contains node.prom 'node_textfile_scrape_error 0'
	assert_host_has_every_exit node.prom guest.json
	# It adds empty labels, to make those of a family the same.
	local ours='map(select(.metric | test("^kvmstat_(vm|host)")) | with_entries(select(.value != ""))) | sort[]'
	assert_equal "$(metrics node.prom "$ours" | jq -cS)" "$(metrics kvm.prom "$ours" | jq -cS)"
}
