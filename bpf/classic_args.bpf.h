/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads a classic tracepoint's record. */
#pragma once

#include "bpf/maps.bpf.h"

/* What a classic program must return. 0 would hide the event from every perf on the host. */
enum { KEEP_EVENT = 1 };

/*
 * The collector has found each field's place in the tracepoint's format file. It takes a helper to
 * read it, as the verifier allows a direct load from the record only at a compile-time offset.
 */
static __always_inline __u64 field_of(enum hook hook, const __u64 *record, enum record_field field)
{
	const __u32 size = config.places[hook][field].size;
	__u64 value = 0;

	if (!size)
		return 0;
	bpf_probe_read_kernel(&value, size,
			      (const char *)record + config.places[hook][field].offset);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	value >>= 8 * (sizeof(value) - size);
#endif
	return value;
}
