# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# A script for forge: vCPUs that wander over as many CPUs, whose buffers perf empties in turn.
# Set "cpus", "exits", and "round": how many exits a pass over the buffers takes, or 0 for no such marks.

function note(cpu, line) {
	buffers[cpu, filled[cpu]++] = line
}

function drain(cpu, i) {
	for (cpu = 0; cpu < cpus; cpu++) {
		for (i = 0; i < filled[cpu]; i++)
			print buffers[cpu, i]
		filled[cpu] = 0
	}
	if (round)
		print "round"
}

function fire(name, vcpu, fields) {
	note(cpu_of[vcpu], sprintf("%s %.0f 500 %d %d %s", name, now, 501 + vcpu, cpu_of[vcpu], fields))
}

BEGIN {
	srand(7)
	split("10 12 30 31 48", reasons)
	print "format kvm kvm_entry vcpu_id:4 rip:8"
	print "format kvm kvm_exit exit_reason:4 guest_rip:8 isa:4 info1:8 info2:8 vcpu_id:4"
	print "name 0 500 qemu"
	now = 1e9
	for (vcpu = 0; vcpu < cpus; vcpu++) {
		cpu_of[vcpu] = vcpu
		fire("kvm_entry", vcpu, vcpu " 0")
	}
	while (count < exits) {
		vcpu = int(rand() * cpus)
		now += 1 + int(rand() * rand() * 9000)
		if (rand() < 0.05)
			cpu_of[vcpu] = int(rand() * cpus)
		is_out[vcpu] = !is_out[vcpu]
		if (is_out[vcpu]) {
			fire("kvm_exit", vcpu, reasons[1 + int(rand() * rand() * 5)] " 0 1 0 0 " vcpu)
			continue
		}
		fire("kvm_entry", vcpu, vcpu " 0")
		if (++count % (round ? round : 100000) == 0)
			drain()
	}
	drain()
}
