// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/batch.h"

#include <bpf/bpf.h>

#include "src/base/log.h"

int batch_next(struct batch *batch)
{
	uint32_t count = batch->capacity;
	int err;

	if (batch->is_last)
		return 0;
	err = bpf_map_lookup_batch(bpf_map__fd(batch->map), &batch->position, &batch->position,
				   batch->keys, batch->values, &count, NULL);
	batch->is_last = err == -ENOENT;
	if (err && !batch->is_last)
		return fail_errno("read a BPF map");
	return (int)count;
}
