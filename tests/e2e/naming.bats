#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What VMs are called under each manager's command line, in real cgroups, and --cgroup.

load support

export UUID=7b10d7af-b932-4c66-b2c3-3996152ec465 POD=1544eb37-e4f7-49eb-8cc4-3d01c41be77b
export SANDBOX=8618d3540ce713dd59ed0549719643a71dd482c40c21685773e7ac1291b004f5
export DOMAIN='/machine.slice/machine-qemu\x2d1\x2dweb.scope'
export POD_SLICE=kubepods-pod${POD//-/_}.slice

setup_file() {
	boot unshare setpriv
}

# in_cgroups VERSION: in_lab, with those cgroups mounted and the values above.
in_cgroups() {
	in_lab < <(
		for name in UUID POD SANDBOX DOMAIN POD_SLICE; do
			echo "$name='${!name}'"
		done
		echo ". /cgroups.sh; mount_cgroups $1"
		cat
	)
}

# labels FILE: each listed VM on a line, without its numbers and its unknown labels.
labels() {
	jq -r 'del(.pid, .vms, .vcpus) | map(values) | join(" ")' "$1"
}

@test "each manager's VMs have their names, in list and for a report that is not root's" {
	in_cgroups v2 <<-'END'
		ulimit -l unlimited # before Linux 5.11, maps count against it
		/usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups \
			--inh-caps +bpf,+perfmon,+sys_admin,+dac_read_search \
			--ambient-caps +bpf,+perfmon,+sys_admin,+dac_read_search \
			kvmstat-bpf --by vm --format json >report.out 2>report.err &
		tool=$!
		await grep -q '^CapEff:.0*8000000000$' /proc/$tool/status
		run_as qemu-kvm "$DOMAIN/libvirt/emulator" 1 -name guest=web,,1,debug-threads=on -uuid $UUID
		run_as qemu-kvm nova 2 -name guest=instance-1a -uuid $UUID -smbios 'type=1,product=OpenStack Nova'
		run_as kvm qemu.slice/100.scope 3 -id 100 -name mail -smbios type=1,uuid=$UUID
		run_as firecracker fc 4 --id anonymous-instance --api-sock /run/fc-4.sock
		run_as cloud-hypervisor 'system.slice/ch@db\x2d1.service' 5 --api-socket fd=3
		run_as crosvm cros 6 run --name a,b
		run_as qemu-kvm kubepods.slice/$POD_SLICE/crio-a.scope 7 -name guest=prod_db -smbios type=1,family=KubeVirt
		kvmstat-bpf list --format json >list.out
		kvmstat-bpf list >list.txt
		stop_tool
	END
	assert_equal "$(labels list.out)" "$(
		cat <<-END
			web,1 libvirt $UUID $DOMAIN
			instance-1a openstack $UUID /nova
			mail proxmox $UUID 100 /qemu.slice/100.scope
			/run/fc-4.sock firecracker /fc
			ch@db-1 cloud-hypervisor /system.slice/ch@db\x2d1.service
			a,b crosvm /cros
			prod_db kubevirt db prod $POD /kubepods.slice/$POD_SLICE/crio-a.scope
		END
	)"
	assert_query report.out 'named(env.CPUID) | map([.vm, .samples])' \
		"$(query list.out 'to_entries | map([.value.vm, .key + 1])')"
	assert_contains list.txt "$DOMAIN"
}

@test "a jailed Firecracker is known as pid 1 and under any name" {
	in_cgroups v1 <<-'END'
		ln -sf /usr/bin/guest /tmp/vmm-v2
		start_in cpu/vmm-v2/fc-7 /usr/bin/unshare --pid --fork \
			/tmp/vmm-v2 spin -- --id fc-7 --start-time-us 5
		await sh -c 'kvmstat-bpf list --format json | grep fc-7 >list.out'
	END
	assert_equal "$(labels list.out)" 'fc-7 firecracker fc-7 /vmm-v2/fc-7'
}

@test "a vCPU thread that is alone in its pod's cgroup puts the VM there, in v1" {
	in_cgroups hybrid <<-'END'
		pod=kubepods/burstable/pod$POD
		start_in "cpu/kata_overhead/a unified/containerd.service" guest spin -- -name sandbox-a
		await find_vcpu_thread
		mkdir -p $cgroups/cpu/$pod/kata_a
		echo $thread >$cgroups/cpu/$pod/kata_a/tasks
		cp /proc/$guest/cgroup main-thread.cgroup
		kvmstat-bpf list --format json >list.out
		capture report kvmstat-bpf --cgroup $cgroups/cpu/$pod --for 500ms --by vm --format json
	END
	run ! grep pod main-thread.cgroup
	assert_equal "$(labels list.out)" "sandbox-a kata a $POD /kubepods/burstable/pod$POD/kata_a"
	assert_query report.out 'rows | map(.vm) | unique' '["sandbox-a"]'
	run ! grep warning report.err
}

@test "the same with v2's threaded cgroups" {
	in_cgroups v2 <<-'END'
		start_in threads guest spin -- -name sandbox-b
		await find_vcpu_thread
		mkdir -p $cgroups/threads/pod$POD
		echo threaded >$cgroups/threads/pod$POD/cgroup.type
		echo $thread >$cgroups/threads/pod$POD/cgroup.threads
		kvmstat-bpf list --format json >list.out
	END
	assert_equal "$(labels list.out)" "sandbox-b kata b $POD /threads/pod$POD"
}

@test "a Kata VM is in its pod from its first exit, before its threads are moved there" {
	in_cgroups v1 <<-'END'
		mkdir -p $cgroups/cpu/kubepods/besteffort/pod$POD/kata_$SANDBOX
		start_tool report --cgroup /kubepods/besteffort --format json
		run_as qemu cpu/kata_overhead/$SANDBOX 30 -name sandbox-$SANDBOX
		stop_tool
		release_guest $guest

		mount_cgroups v2
		mkdir -p $cgroups/$POD_SLICE:cri-containerd:$SANDBOX
		run_as qemu kata_overhead/$SANDBOX 1 -name sandbox-$SANDBOX
		kvmstat-bpf list --format json >list.out
	END
	assert_query report.out 'samples(env.CPUID)' 30
	assert_equal "$(labels list.out)" \
		"sandbox-$SANDBOX kata $SANDBOX $POD /$POD_SLICE:cri-containerd:$SANDBOX"
}

@test "--cgroup takes either form, spares the other VMs of now and hides later ones" {
	in_cgroups v2 <<-'END'
		start_in "$DOMAIN/libvirt/emulator" guest --hold --linger --loops 1 cpuid
		wanted=$guest
		await is_stopped $wanted
		# It would need more rows than there are.
		start_in other guest --hold --vcpus 20 --loops 1000 cpuid
		await is_stopped $guest
		start_tool report --cgroup "$cgroups$DOMAIN/" --cgroup /a --max-rows 16
		release_guest $guest
		kill -CONT $wanted
		run_as vmm a/b/c 20
		run_as vmm ab 300
		await is_stopped $wanted
		stop_tool
	END
	assert_contains report.out "for all VMs in cgroup(s) $DOMAIN,/a, all VCPUs:"
	assert_equal "$(awk '$1 == ENVIRON["CPUID"] { print $2 }' report.out)" 21
	run ! grep Lost report.out
	assert_equal "$(grep -c warning report.err)" 1
	assert_contains report.err "there is no cgroup '/a'; waiting for it"
}

@test "--cgroup combines with --vm, which also takes an id or a UUID, and with -p" {
	in_cgroups hybrid <<-'END'
		mkdir -p $cgroups/systemd/tenant
		start_tool report --cgroup $cgroups/systemd/tenant --vm 100 --vm $UUID --format json
		run_as kvm systemd/tenant/1 1 -id 100 -name mail
		run_as kvm systemd/tenant/2 20 -name web -uuid $UUID
		run_as kvm systemd/tenant/3 100 -id 101 -name db
		run_as kvm systemd/stranger 400 -id 100 -name mail
		stop_tool
		start_in systemd/tenant/4 guest --hold --linger --loops 5 cpuid
		inside=$guest
		start_in systemd/stranger guest --hold --loops 60 cpuid
		await is_stopped $inside
		await is_stopped $guest
		start_tool pids --cgroup /tenant -p $inside,$guest --format json
		kill -CONT $inside
		release_guest $guest
		await is_stopped $inside
		stop_tool
	END
	assert_query report.out 'samples(env.CPUID)' 21
	assert_contains report.err "no VM was found in cgroup '/tenant'"
	assert_query pids.out 'samples(env.CPUID)' 5
	run ! grep warning pids.err
}

@test "--cgroup refuses what cannot be a cgroup" {
	in_cgroups v2 <<-'END'
		capture relative kvmstat-bpf --cgroup machine.slice
		capture empty kvmstat-bpf --cgroup ''
	END
	assert_refused relative 2 "'machine.slice' does not start with '/'" 'such as /machine.slice'
	assert_refused empty 2 "'' does not start with '/'"
}

@test "any bytes in a name or a cgroup stay text, and select their VM" {
	in_cgroups v2 <<-'END'
		odd=$(printf '=1"\033[2J\377')
		start_tool report --cgroup "/$odd" --vm "$odd" --by vm --format csv
		run_as vmm "$odd" 9 -name "guest=$odd"
		stop_tool
		kvmstat-bpf list --format json >list.out
		kvmstat-bpf list --format csv >list.csv
	END
	assert_equal "$(labels list.out)" '=1"\x1b[2J\xff /=1"\x1b[2J\xff'
	assert_contains list.csv ",\"'=1\"\"\\x1b[2J\\xff\",1,1,,,,,,\"/=1\"\"\\x1b[2J\\xff\""
	assert_equal "$(grep -F ",\"$CPUID\"," report.out | cut -d , -f 6,13)" \
		"\"'=1\"\"\\x1b[2J\\xff\",9"
}
