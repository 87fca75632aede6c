#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The exporter, on real guests.

load support
load serving

setup_file() {
	boot curl setpriv "$BUILD/sabotage.so=sabotage.so"
}

# assert_capabilities STATUS_FILE NAME...: the process has these, and no way to get others.
assert_capabilities() {
	local -A bits=([dac_override]=1 [dac_read_search]=2 [sys_admin]=21 [sys_resource]=24
		[perfmon]=38 [bpf]=39)
	local mask=0 name

	for name in "${@:2}"; do
		((mask |= 1 << bits[$name]))
	done
	assert_equal "$(awk '/^(Cap(Inh|Prm|Eff|Amb)|NoNewPrivs)/ { print $2 }' "$1" | xargs)" \
		"$(printf '%016x %016x %016x %016x 1' 0 "$mask" "$mask" 0)"
}

@test "with no root user, it waits for KVM, counts once that is loaded, and drops capabilities" {
	serve_in_lab <<-END
		rmmod $BACKEND kvm
		trap load_kvm EXIT
		granted=+bpf,+perfmon,+sys_admin,+dac_read_search,+sys_resource,+net_admin,+net_bind_service
		start_serving serve /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups \
			--inh-caps \$granted --ambient-caps \$granted \
			kvmstat-bpf serve --listen 127.0.0.1:80
		curl -sS -w '%{http_code}\n' 127.0.0.1/healthz >health
		cat /proc/\$tool/status >before.status
		scrape before 127.0.0.1:80

		load_kvm
		await grep -q ^Tracing serve.err
		curl -sS -w '%{http_code}\n' 127.0.0.1/healthz >>health
		cat /proc/\$tool/status >after.status
		outrank \$tool
		linger_guest guest -name late --loops 70 cpuid
		scrape after 127.0.0.1:80
		curl -sS -w '%{http_code}\n' 127.0.0.1/healthz >>health
		stop_tool
	END
	assert_contains serve.err "waiting for KVM: KVM is not loaded; run 'sudo modprobe $BACKEND'"
	assert_equal "$(cut -d : -f 1 health | xargs)" 'no_kvm 503 waiting 200 counting 200'
	assert_contains after.status $'Uid:\t1000\t1000'
	assert_capabilities before.status bpf perfmon sys_admin dac_read_search sys_resource
	assert_capabilities after.status bpf
	assert_well_formed before.prom after.prom
	assert_metrics before.prom 'of("state") | map(select(.value == 1).state)' '["no_kvm"]'
	assert_metrics after.prom 'of("info") | map([.module, .attach])' "[[\"$BACKEND\",\"$ATTACH\"]]"
	assert_metrics after.prom 'of("vm_exits_total") | map(select(.reason == env.CPUID) | [.vm, .value])' \
		'[["late",70]]'
}

@test "each VM has its own series while it lives, and the host keeps its exits" {
	[[ $ATTACH == raw ]] || skip "classic tracepoints count the VMs of one process as one"
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve
		cat /proc/$tool/status >serve.status
		linger_guest twins -name web --vms 2 --vcpus 2 --loops 100 cpuid hlt
		twins=$guest
		linger_guest odd -name "$(printf 'a"} 1\nb\\\377é')" --loops 30 cpuid
		scrape all
		release_guest $twins
		guest -name web --loops 5 cpuid >brief.json
		scrape later
		release_guest $guest
		scrape none
		stop_tool
		cat twins.json odd.json brief.json >guest.json
	END
	assert_capabilities serve.status bpf
	assert_well_formed all.prom later.prom none.prom
	assert_metrics all.prom 'of("vm_exits_total") | map(select(.reason == env.CPUID) | .value)' \
		'[200,200,30]'
	assert_contains all.prom 'kvmstat_vm_info{vm="a\"} 1\\x0ab\\\\xffé",pid='
	# The histogram of a VM has all but its halts.
	assert_metrics all.prom 'map(select(.vm == "web")) |
		[(of("vm_exits_total") | map(select(.idle)) | total),
		 (of("vm_exits_total") | total) - (of("vm_exit_duration_seconds_count") | total)]' '[400,400]'
	assert_metrics all.prom 'of("map_entries") | map(select(.map == "vcpus").value)' '[5]'

	assert_equal "$(series_with later.prom vm_id=)" "$(series_with all.prom 'vm="a')"
	assert_metrics none.prom '[map(select(.vm)), (of("map_entries") | total)]' '[[],0]'
	assert_host_has_every_exit none.prom guest.json
}

@test "filters, --by vcpu and --buckets, over IPv6" {
	serve_in_lab <<-'END'
		mount -t cgroup2 none /sys/fs/cgroup
		mkdir /sys/fs/cgroup/tenant
		start_serving serve outrank kvmstat-bpf serve --listen '[::1]:9000' --vm web \
			--cgroup /tenant --vcpu 1-2 --reason cpuid,hlt --no-idle --by vcpu --buckets 48
		linger_guest outsider -name web --vcpus 2 --loops 5 cpuid
		echo $$ >/sys/fs/cgroup/tenant/cgroup.procs
		linger_guest db -name db --vcpus 2 --loops 10 cpuid
		linger_guest web -name web --vcpus 3 --loops 20 cpuid pio hlt
		scrape some '[::1]:9000'
		stop_tool
	END
	assert_well_formed some.prom
	assert_metrics some.prom 'of("vm_exits_total") | map([.vm, .vcpu, .reason, .value])' \
		"[[\"web\",\"1\",\"$CPUID\",20],[\"web\",\"2\",\"$CPUID\",20]]"
	assert_metrics some.prom '[(of("host_exits_total") | total),
		(of("vm_info"), of("host_exit_duration_seconds_bucket") | length)]' '[40,1,49]'
	assert_metrics some.prom 'of("vm_info") | map(.cgroup)' '["/tenant"]'
}

@test "--textfile is whole whenever it is read, outlasts a full disk, and goes with -p's process" {
	serve_in_lab <<-'END'
		mkdir /tmp/folder
		mount -t tmpfs -o size=256k,uid=1000,mode=755 tmpfs /tmp/folder
		file=/tmp/folder/kvm.prom
		hold_guest guest --linger --loops 40 cpuid
		start_serving serve outrank kvmstat-bpf serve -p $guest --textfile $file -i 200ms
		cat /proc/$tool/status >serve.status
		netstat -ltn | grep LISTEN >listeners || true
		for i in $(seq 30); do tail -n 1 $file; done >endings

		until cat /dev/zero >>/tmp/folder/filler 2>/dev/null; grep -q 'No space' serve.err; do
			sleep 0.1
		done
		kill -CONT $guest
		await test -s guest.json
		cp $file stale.prom
		rm /tmp/folder/filler
		await grep -q 'written again' serve.err
		cp -p $file fresh.prom
		stat -c %a fresh.prom >mode

		await is_stopped $guest
		release_guest $guest
		wait $tool
		ls -A /tmp/folder >left
		umount /tmp/folder
	END
	assert_capabilities serve.status bpf dac_override
	assert_equal "$(cut -d ' ' -f 1 endings | uniq -c | xargs)" '30 kvmstat_resident_memory_bytes'
	assert_well_formed stale.prom fresh.prom
	assert_equal "$(grep -c 'No space' serve.err)" 1
	assert_host_has_every_exit fresh.prom guest.json
	assert_equal "$(cat mode left listeners)" 644
}

@test "lost exits are shown" {
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve --max-rows 1
		guest --loops 50 cpuid pio >guest.json
		scrape full
		stop_tool
	END
	assert_metrics full.prom '[(of("dropped_exits_total") | map(select(.value >= 50).cause)),
		(of("dropped_exits_total") + of("host_exits_total") | total)]' \
		"$(query guest.json '[["rows_full"], kvm_exits - 1]')"
}

@test "silent tracepoints are not healthy" {
	[[ $ATTACH == raw ]] || skip "the preload library cannot silence this kernel's way to attach"
	serve_in_lab <<-'END'
		start_serving serve env SABOTAGE=silent-attach LD_PRELOAD=/sabotage.so kvmstat-bpf serve
		guest --loops 1000000000 spin >/dev/null &
		await health_is silent
		kill $!
		health >health
		scrape silent
		stop_tool
	END
	assert_contains health "silent: vCPUs are running, but KVM's tracepoints never fire" 503
	assert_metrics silent.prom 'of("state") | map(select(.value == 1).state)' '["silent"]'
}

@test "what it cannot serve from is refused, with the cure" {
	serve_in_lab <<-'END'
		start_serving serve kvmstat-bpf serve
		capture taken kvmstat-bpf serve
		stop_tool
		capture absent kvmstat-bpf serve --listen 192.0.2.1:9868
		as_user() { /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups "$@"; }
		capture low as_user kvmstat-bpf serve --listen 127.0.0.1:80
		capture unprivileged as_user kvmstat-bpf serve
		capture no-folder kvmstat-bpf serve --textfile missing/kvm.prom
		ln -s target link
		capture link kvmstat-bpf serve --textfile link
		rm link
	END
	assert_refused taken 1 'cannot listen on 127.0.0.1:9868' 'another port with --listen'
	assert_refused absent 1 'cannot listen on 192.0.2.1:9868' "'ip address'"
	assert_refused low 1 CAP_NET_BIND_SERVICE
	assert_refused unprivileged 1 'no privilege'
	assert_refused no-folder 1 'cannot write missing/kvm.prom' 'a folder that this user may write to'
	assert_refused link 1 'link is not a regular file'
}

@test "the alert rules fire when they should, use only real metrics, and the manual has them all" {
	local packaging=$BATS_TEST_DIRNAME/../../packaging

	promtool test rules "$packaging/prometheus/alerts_test.yml"
	[[ $ATTACH == raw ]] || skip "the rules pass, but the breakdown's metrics take raw tracepoints"
	serve_in_lab <<-'END'
		start_serving serve kvmstat-bpf serve --event vmexit,cpuid --breakdown
		linger_guest guest --loops 1 cpuid
		scrape all
		stop_tool
	END
	mapfile -t used < <(grep -rhoE 'kvmstat_\w+' "$packaging"/{prometheus,grafana} | sort -u)
	assert_contains all.prom "${used[@]}"
	mapfile -t families < <(awk '$2 == "TYPE" { print "`" $3 "`" }' all.prom)
	assert_contains "$BATS_TEST_DIRNAME/../../docs/reference/metrics.md" "${families[@]}"
}
