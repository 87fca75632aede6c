#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Which VMs, vCPUs and reasons are measured, and what they are called.

load support

setup_file() {
	boot unshare setpriv
}

@test "by default every VM is measured, also one that starts later" {
	in_lab <<-'END'
		hold_guest early -name early --loops 100 cpuid
		start_tool report --by vm --format json
		guest -name late --loops 200 --delay 2000 cpuid pio >late.json
		release_guest $guest
		stop_tool
	END
	assert_query report.out 'named(env.CPUID) | map([.pid, .samples])' \
		"[[$(<early.pid),100],[$(jq .pid late.json),200]]"
	assert_query report.out 'per_vm(env.PIO)' '[["late",200]]'
}

@test "-p takes several pids, leaves other VMs out, and ends with the last" {
	in_lab <<-'END'
		hold_guest a --loops 100 cpuid
		hold_guest b --loops 20 cpuid
		start_tool report -p "$(cat a.pid),$(cat b.pid)" --format json
		release_guest $(cat a.pid)
		guest --loops 3 cpuid >/dev/null
		release_guest $(cat b.pid)
		wait $tool
	END
	assert_query report.out 'named(env.CPUID) | map([.pid, .vm, .vcpu, .samples])' \
		'[[null,null,null,120]]'
}

@test "a VM that -p leaves out takes no rows, and its address can be a measured VM's next" {
	in_lab <<-'END'
		guest --hold-early --vcpus 2 --loops 30 cpuid >guest.json &
		wanted=$!
		await is_stopped $wanted
		start_tool report -p $wanted --max-rows 16 --by vcpu --format json
		guest --vcpus 12 --loops 5 cpuid pio msr hlt >/dev/null
		release_guest $wanted
		wait $tool
	END
	assert_every_exit report.out guest.json
}

@test "a -p process with no VM yet gets a warning and is waited for" {
	in_lab <<-'END'
		guest --hold-early --loops 70 cpuid >guest.json &
		guest=$!
		await is_stopped $guest
		start_tool report -p $guest -i 100ms --format json
		await has_lines report.out 1
		release_guest $guest
		wait $tool
	END
	assert_contains report.err "process $(jq .pid guest.json) (guest) has no KVM VM yet; waiting"
	assert_query report.out '[.[0].state, .[-1].state, samples(env.CPUID)]' \
		'["waiting","counting",70]'
}

@test "--vm finds QEMU's and Firecracker's names, now and later" {
	in_lab <<-'END'
		hold_guest web -name guest=web,,1,debug-threads=on --loops 100 --delay 2000 cpuid pio
		hold_guest other -name web --loops 7 cpuid
		start_tool report --vm web,1 --vm 007 --by vm --format json
		guest --id 007 --loops 200 --delay 2000 cpuid pio >/dev/null
		guest --id 008 --loops 9 cpuid >/dev/null
		release_guest $(cat web.pid other.pid)
		stop_tool
	END
	assert_query report.out 'per_vm(env.CPUID)' '[["007",200],["web,1",100]]'
	assert_equal "$(grep -c warning report.err)" 1
	assert_contains report.err "no VM named '007'"
}

@test "--vcpu, --reason and --no-idle choose rows" {
	in_lab <<-'END'
		run='guest --vcpus 4 --stride 2 --loops 10 cpuid cpuid pio msr hlt >/dev/null'
		capture some kvmstat-bpf --vcpu 0,3-5 --reason CPUID,0x7b --by vcpu --format json -- sh -c "$run"
		capture busy kvmstat-bpf --no-idle --format json -- sh -c "$run"
	END
	assert_query some.out 'rows | map([.vcpu, .name, .samples])' \
		'[[0,"cpuid",20],[0,"io",10],[4,"cpuid",20],[4,"io",10]]'
	assert_query busy.out '[samples("hlt"), samples("msr")]' '[0,40]'
}

@test "-- COMMAND measures its descendants from their first exit, and no other VM" {
	in_lab <<-'END'
		guest --loops 100000000 --delay 1000 cpuid pio &
		capture report kvmstat-bpf --by vcpu --format json -- \
			sh -c 'guest --loops 50 cpuid >guest.json; sh -c "guest --loops 5 cpuid >>guest.json; :"; exit 7'
	END
	assert_equal "$(<report.status)" 7
	assert_every_exit report.out guest.json
	assert_query report.out 'samples(env.CPUID)' 55
}

@test "a VM that the command daemonizes is still followed" {
	in_lab <<-'END'
		capture report kvmstat-bpf --by vcpu --format json -- \
			sh -c 'setsid sh -c "sleep 1; exec guest --loops 40 --delay 100000 pio >guest.json" &'
	END
	assert_equal "$(<report.status)" 0
	assert_every_exit report.out guest.json
	assert_query report.out 'samples(env.PIO)' 40
}

@test "a daemon with no VM does not keep the report waiting" {
	in_lab <<-'END'
		capture report kvmstat-bpf --format json -- sh -c 'sleep 1000 & guest --loops 5 cpuid >/dev/null'
	END
	assert_equal "$(<report.status)" 0
	assert_query report.out 'samples(env.CPUID)' 5
}

@test "with -a or -p the command only sets the duration" {
	in_lab <<-'END'
		hold_guest a --linger --loops 60 cpuid
		capture all kvmstat-bpf -a --format json -- \
			sh -c ". /helpers.sh; kill -CONT $guest; await has_lines a.json 1"
		hold_guest p --linger --loops 30 cpuid
		capture one kvmstat-bpf -p $guest --format json -- \
			sh -c ". /helpers.sh; guest cpuid >/dev/null; kill -CONT $guest; await has_lines p.json 1"
	END
	assert_query all.out 'samples(env.CPUID)' 60
	assert_query one.out 'samples(env.CPUID)' 30
}

@test "in a container, pids are the container's, and VMs outside it are left out" {
	in_lab <<-'END'
		guest --loops 100000000 --delay 1000 msr pio &
		cat >container <<-'INSIDE'
			. /helpers.sh
			hold_guest guest --loops 100 cpuid
			start_tool one -p $guest --by vcpu --format json
			one=$tool
			start_tool all --by vcpu --format json
			release_guest $guest
			/usr/bin/unshare --pid --fork guest --loops 11 cpuid >nested.json
			wait $one
			stop_tool
		INSIDE
		/usr/bin/unshare --pid --fork --mount-proc --time --boottime 12345 sh -e container
	END
	assert_every_exit one.out guest.json
	assert_query nested.json 'map(.pid)' '[1]'
	# The classic mode does not see into a namespace below.
	assert_query all.out "named(env.CPUID) | map([.pid - $(<guest.pid) | . > 0, . == 0] + [.samples])" \
		"[[false,true,100]$([[ $ATTACH == classic ]] || echo ',[true,false,11]')]"
	assert_query all.out 'samples(env.MSR)' 0
	assert_contains all.err 'VMs outside this pid namespace are left out'
}

@test "a reused pid is a new VM, and is not the process that -p named" {
	in_lab <<-'END'
		hold_guest keeper cpuid
		hold_guest first -name first --loops 100 --delay 2000 cpuid pio
		start_tool one -p "$guest,$(cat keeper.pid)" --format json
		one=$tool
		start_tool all --by vm --format json
		release_guest $guest
		echo $((guest - 1)) >/proc/sys/kernel/ns_last_pid
		guest -name second --loops 200 --delay 2000 cpuid pio >second.json
		stop_tool
		stop_tool $one
	END
	assert_equal "$(jq .pid second.json)" "$(<first.pid)"
	assert_query all.out 'per_vm(env.CPUID)' '[["first",100],["second",200]]'
	assert_query one.out 'samples(env.CPUID)' 100
}

@test "the rows of ended VMs are cleared out between reports" {
	in_lab <<-'END'
		start_tool report --max-rows 64 --by vcpu --format json
		for i in $(seq 40); do
			guest --loops 10 --delay 2000 cpuid pio msr hlt >>guest.json
		done
		stop_tool
	END
	assert_query report.out 'rows | length >= 160' true
	assert_every_exit report.out guest.json
}

@test "list prints each VM's pid, name and vCPUs, and says what it may not see" {
	in_lab <<-'END'
		hold_guest a -name "$(printf 'evil\033[2J\377')" --vcpus 3 cpuid
		hold_guest b --vms 2 --vcpus 2 cpuid
		capture root kvmstat-bpf list
		capture user /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups kvmstat-bpf list
	END
	# Whether there is a column of cgroups depends on the kernel, as none are mounted.
	assert_equal "$(sed -E 's, +(CGROUP|/)$,,' root.out)" "$(printf '%8s %4s %6s  %s\n' \
		PID VMS VCPUS NAME "$(<a.pid)" 1 3 'evil\x1b[2J\xff' "$(<b.pid)" 2 4 guest)"
	assert_equal "$(<root.err)" ""
	assert_contains user.err 'VMs may be missing; run with sudo'
}
