// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/recording/record.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/commands/live/live.h"
#include "src/host/facts.h"
#include "src/output/coverage.h"
#include "src/recording/writer.h"

#define DEFAULT_INTERVAL_NS (5 * NSEC_PER_SEC)

struct recorder {
	struct rider rider; /* first, so that it stands for the whole */
	struct writer writer;
	struct build_id image; /* of --guestvmlinux */
};

static struct writer *writer_of(struct rider *rider)
{
	return &((struct recorder *)rider)->writer;
}

static int prepare(struct rider *rider, struct session *session)
{
	session->makes_files = session->options->record.part_size;
	session->owns_stdout = !strcmp(session->options->record.path, "-");
	return 0;
}

/* Not before, or a run that cannot attach would have replaced a file with nothing. */
static int begin(struct rider *rider, const struct session *session)
{
	const struct options *options = session->options;
	struct writer *writer = writer_of(rider);

	((struct recorder *)rider)->image = session->decoder.guests.common.id;
	writer->origin = (struct origin){
		.arch = arch_native(),
		.backend = session->backend,
		.coverage = coverage_of(&options->view.selection),
		.interval_ns = options->interval_ns ?: DEFAULT_INTERVAL_NS,
		.has_breakdown = options->output.shows_breakdown,
		.times_whole_exits = options->times_whole_exits,
	};
	return sink_open(&writer->sink);
}

static int take(struct rider *rider, struct snapshot *snapshots, size_t nr_events)
{
	const char *image_id = ((struct recorder *)rider)->image.text;
	struct writer *writer = writer_of(rider);
	struct host_facts *host = &writer->origin.host;

	host_facts_read(host);
	if (*image_id) {
		struct setting *setting = &host->settings[host->nr_settings++];

		snprintf(setting->name, FACT_SIZE, "guest_build_id");
		snprintf(setting->value, FACT_SIZE, "%.*s", FACT_SIZE - 1, image_id);
	}
	return writer_add(writer, snapshots, nr_events);
}

int record_run(const struct options *options)
{
	struct recorder recorder = {
		.rider = { DEFAULT_INTERVAL_NS, .prepare = prepare, .begin = begin, .take = take },
	};
	const struct sink *sink = &recorder.writer.sink;
	struct options own = *options;
	int result = writer_init(&recorder.writer, &options->record, &options->view.selection);

	own.is_quiet |= !strcmp(options->record.path, "-");
	result = result ?: live_run_with(&own, &recorder.rider);
	if (result >= 0 && sink->is_regular && sink->sealed_size)
		fprintf(stderr, "Recorded %" PRIu64 " interval(s) %s %s.\n",
			recorder.writer.sequence, options->record.part_size ? "up to" : "in",
			sink->path);
	writer_free(&recorder.writer);
	return result;
}
