# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each function takes an array of reports.

def rows: map(.rows[]);

def named($name): rows | map(select(.name == $name));

def samples($name): named($name) | map(.samples) | add // 0;

# The rows whose exits KVM counts too. On POWER it leaves out those without a trap.
def counted: rows | map(select(.name != "RETURN_TO_HOST" and .name != "H_CEDE"));

def uncounted_samples: (rows - counted) | map(.samples) | add // 0;

# [pid, vcpu, samples] for each vCPU of each VM.
def per_vcpu: counted | group_by([.vm_id, .vcpu]) | map([.[0].pid, .[0].vcpu, (map(.samples) | add)]);

# [vm, samples] for each VM.
def per_vm($name): named($name) | group_by(.vm_id) | map([.[0].vm, (map(.samples) | add)]) | sort;

def is_possible:
	.samples > 0 and .min_ns <= .mean_ns and .mean_ns <= .max_ns and
	([.min_ns, .p50_ns, .p90_ns, .p99_ns, .p999_ns, .max_ns] | . == sort);

# This one takes the guest's lines.
def kvm_exits: unique_by([.pid, .vm]) | map(.vm_exits) | add;

def of($event): map(select(.event == $event));

# The reports, as if they had only this VM.
def only($vm): map((.rows, .stuck, .paused, .throttled // empty, .vcpus // empty, .vms // empty) |= map(select(.vm == $vm)));

def total($field): rows | map(.[$field]) | add // 0;

# {name: samples}
def by_name: rows | group_by(.name) | map({(.[0].name): (map(.samples) | add)}) | add;

# [code, samples] for each code.
def by_code: rows | group_by(.code) | map([.[0].code, (map(.samples) | add)]);

# These take a number. They give true, or else what is wrong.
def near($expected): (. - $expected | fabs) <= $expected / 10 // "\(.) is not near \($expected)";

def below($limit): . < $limit // "\(.) is not below \($limit)";

def above($limit): . > $limit // "\(.) is not above \($limit)";

# This one takes a row.
def parts: [.kvm_ns, .vmm_ns, .runqueue_ns, .asleep_ns, .polling_ns, .halted_ns];

# The sum of a field of the VMs' time budgets, and that as a share of the time watched.
def budget($field): map(.vms[][$field]) | add;

def share($field): budget($field) / budget("watched_ns");

# What the parts of each budget lack to add up.
def unaccounted: map(.vcpus[], .vms[] | .watched_ns - .guest_ns - .kvm_ns - .vmm_ns - .runqueue_ns -
	.quota_ns - .memory_ns - .asleep_ns - .polling_ns - .idle_ns - .throttled_ns - .paused_ns -
	.unknown_ns) | unique;
