/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A doorbell is an address at which KVM serves a write by signalling an ioeventfd, as for virtio's
 * notifications. Its tracepoint is that of any other write, so we look the address up on KVM's I/O
 * bus, once for each new row. Only the raw attach mode can.
 */
#pragma once

#include "bpf/extended/maps.bpf.h"
#include "bpf/raw_args.bpf.h"

static __always_inline const struct kvm_io_range *bus_range(const struct kvm_io_bus *bus,
							    __u64 place)
{
	return (const struct kvm_io_range *)((__u64)bus + bpf_core_field_offset(bus->range) +
					     place * bpf_core_type_size(struct kvm_io_range));
}

/* The last device on @bus that begins at or below @address. They are sorted, and at most 1,024. */
static __always_inline const struct kvm_io_range *bus_search(const struct kvm_io_bus *bus,
							     __u64 address)
{
	const __u64 nr_devices = BPF_CORE_READ(bus, dev_count);
	__u64 place = 0;

	for (__u64 step = 512; step; step /= 2) {
		const struct kvm_io_range *range = bus_range(bus, place + step);

		if (place + step < nr_devices && BPF_CORE_READ(range, addr) <= address)
			place += step;
	}
	return bus_range(bus, place);
}

/* No type tells an ioeventfd from KVM's other devices, but all ioeventfds have the same "ops". */
static __always_inline bool device_is_ioeventfd(const struct kvm_io_range *range,
						const struct kvm *kvm)
{
	const struct _ioeventfd *first = NULL;

	first = (const struct _ioeventfd *)((__u64)BPF_CORE_READ(kvm, ioeventfds.next) -
					    bpf_core_field_offset(first->list));
	return BPF_CORE_READ(range, dev, ops) == BPF_CORE_READ(first, dev.ops);
}

/* It is global, and begins with that test, for the same reasons as event_end_in_slot(). */
__noinline bool row_mark_if_doorbell(__u32 index, __u64 vcpu_address)
{
	enum { KVM_MMIO_BUS, KVM_PIO_BUS };
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)vcpu_address;
	const struct kvm_io_range *range;
	const struct kvm_io_bus *bus;
	struct row_counters *row;
	const struct kvm *kvm;

	if ((!event_is_on(EVENT_MMIO) && !event_is_on(EVENT_IOPORT)) ||
	    !bpf_core_type_exists(struct _ioeventfd))
		return false;
	row = bpf_map_lookup_elem(&counters, &index);
	if (!row || (row->id.kind != EVENT_MMIO && row->id.kind != EVENT_IOPORT) ||
	    row->id.key >> KEY_CODE_BITS != ACCESS_WRITE)
		return false;
	kvm = BPF_CORE_READ(vcpu, kvm);
	bus = row->id.kind == EVENT_MMIO ? BPF_CORE_READ(kvm, buses[KVM_MMIO_BUS]) :
					   BPF_CORE_READ(kvm, buses[KVM_PIO_BUS]);
	if (!BPF_CORE_READ(bus, ioeventfd_count))
		return false;
	range = bus_search(bus, row->id.key & KEY_CODE_MASK);
	row->is_doorbell = BPF_CORE_READ(range, addr) == (row->id.key & KEY_CODE_MASK) &&
			   device_is_ioeventfd(range, kvm);
	return true;
}
