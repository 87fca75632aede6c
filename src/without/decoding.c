// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Takes the place of src/decode and src/collector/ring in a build that has no command which needs
 * them. Its live report refuses the decoded events, which are all that would use the ring buffer.
 */
#include "src/base/log.h"
#include "src/collector/extended.h"
#include "src/decode/decoder.h"

#define CURE "; install a package, or build with plain 'make'"

static int refuse_decoded_events(struct key_namer *namer, const struct event *exits,
				 const struct event *const *events, size_t nr_events)
{
	for (size_t i = 0; i < nr_events; i++)
		if (event_has(events[i]->kind, IS_DECODED))
			return fail_usage("this build leaves out the event %s" CURE,
					  events[i]->name);
	return 0;
}

int decoder_init(struct decoder *decoder, const struct guest_files *files)
{
	*decoder = (struct decoder){ .namer.start = refuse_decoded_events };
	if (guest_files_are_given(files))
		return fail_usage("this build leaves out guest symbols" CURE);
	return 0;
}

void decoder_free(struct decoder *decoder)
{
}

int ring_reader_new(const struct plan *plan, const struct programs *programs,
		    struct vcpu_table *vcpus, struct ring_reader **result)
{
	*result = NULL;
	return 0;
}

void ring_reader_free(struct ring_reader *reader)
{
}

int ring_reader_drain(struct ring_reader *reader)
{
	return 0;
}

int ring_reader_flush(struct ring_reader *reader, struct interval *interval)
{
	return 0;
}

uint64_t ring_reader_left_out(const struct ring_reader *reader)
{
	return 0;
}
