// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads the statistics of each known vCPU and VM, and the VM's state. */
#include "src/counters/kernel/source.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "bpf/shared/counters_layout.h"
#include "src/base/log.h"
#include "src/collector/vcpu_table.h"

/* Last, as it uses what the others declare. */
#include "counters.skel.h"

#define MODULE_BTF "/sys/kernel/btf/kvm"

int statistics_prepare(struct kernel_counters *counters)
{
	const bool is_module = !access(MODULE_BTF, F_OK);
	struct btf *kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
	struct btf *module = kernel && is_module ? btf__parse_raw_split(MODULE_BTF, kernel) : NULL;
	const struct btf *btf = is_module ? module : kernel;
	const int err = btf ? stat_layout_read(&counters->layout, btf) :
			      fail_errno("read KVM's BTF");

	btf__free(module);
	btf__free(kernel);
	bpf_program__set_autoload(counters->object->progs.kvmstat_read_counters, true);
	bpf_map__set_autocreate(counters->object->maps.threads, false);
	return err;
}

/*
 * Copies the statistics of @vcpu, or with @is_of_vm those of its VM. Returns false if the VM has
 * been destroyed, as the copy may then be of any memory.
 */
static bool copy_statistics(const struct kernel_counters *counters, const struct known_vcpu *vcpu,
			    bool is_of_vm)
{
	const struct statistics *layout = is_of_vm ? &counters->layout.of_vm :
						     &counters->layout.of_vcpu;
	const uint64_t kvm = is_of_vm ? vcpu->known_vm->first_vcpu.vm_key : 0;
	const uint64_t args[] = { (kvm ?: vcpu->address) + layout->offset, layout->size, kvm };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = args, .ctx_size_in = sizeof(args));
	const struct programs *programs = counters->programs;

	return !bpf_prog_test_run_opts(bpf_program__fd(
					       counters->object->progs.kvmstat_read_counters),
				       &run) &&
	       run.retval && programs->mode->probe_vcpu(programs, vcpu).state != VCPU_IS_GONE;
}

static int add_level(const struct kernel_counters *counters, struct counters *sum, struct vm *vm,
		     const char *name, uint64_t value)
{
	struct counter counter = { vm, NO_VCPU, COUNTER_LEVEL, value, "" };

	snprintf(counter.name, sizeof(counter.name), "%s", name);
	return kernel_counters_add(counters, sum, &counter);
}

/* What the kernel lacks is left out. */
static int add_vm_state(const struct kernel_counters *counters, struct counters *sum, struct vm *vm)
{
	const struct vm_state *state = &counters->object->bss->copy.vm_state;
	const struct stat_layout *layout = &counters->layout;
	int err = 0;

	if (layout->has_master_clock)
		err = add_level(counters, sum, vm, "master_clock", state->uses_master_clock);
	if (!err && layout->has_memslot_hash)
		err = add_level(counters, sum, vm, "dirty_logging_memslots",
				state->nr_dirty_logging_memslots);
	for (uint32_t bit = 0; bit < MAX_INHIBIT_REASONS && !err; bit++)
		if (state->apicv_inhibit_reasons >> bit & 1)
			err = add_level(counters, sum, vm,
					*layout->inhibit_names[bit] ? layout->inhibit_names[bit] :
								      "apicv_inhibit_unknown",
					1);
	return err;
}

static int read_one(struct kernel_counters *counters, struct counters *sum,
		    const struct known_vcpu *vcpu, bool is_of_vm)
{
	const struct statistics *layout = is_of_vm ? &counters->layout.of_vm :
						     &counters->layout.of_vcpu;
	const __u64 *words = counters->object->bss->copy.words;
	struct vm *vm = vcpu->known_vm->vm;
	struct baseline *baseline = baselines_get(&counters->baselines,
						  is_of_vm ? 0 : vcpu->address, vm->id,
						  layout->nr_items);
	int err = 0;

	if (!baseline)
		return fail_no_memory();
	if (baseline->is_seen || !copy_statistics(counters, vcpu, is_of_vm))
		return 0;
	baseline->is_seen = true;
	for (size_t i = 0; i < layout->nr_items && !err; i++) {
		const struct statistic *each = &layout->items[i];
		struct counter counter = { vm, is_of_vm ? NO_VCPU : vcpu->vcpu_id, each->type, 0,
					   "" };

		memcpy(counter.name, each->name, sizeof(counter.name));
		for (uint32_t word = 0; word < each->nr_words; word++)
			counter.value += words[each->first_word + word];
		if (each->type == COUNTER_CUMULATIVE)
			counter.value = counter_advance(&baseline->values[i], counter.value);
		err = kernel_counters_add(counters, sum, &counter);
	}
	return err || !is_of_vm ? err : add_vm_state(counters, sum, vm);
}

int statistics_read(struct kernel_counters *counters, struct counters *sum)
{
	const struct vcpu_table *vcpus = counters->vcpus;
	int err = 0;

	for (size_t i = 0; i < vcpus->nr_vcpus && !err; i++)
		if (!vcpu_has_ended(&vcpus->vcpus[i]))
			err = read_one(counters, sum, &vcpus->vcpus[i], false) ?:
				      read_one(counters, sum, &vcpus->vcpus[i], true);
	return err;
}
