// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/record/recorder.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/decode/decoder.h"
#include "src/host/host.h"

#define DEFAULT_INTERVAL_NS (5 * NSEC_PER_SEC)

/* Called after attaching, so that a run that cannot attach does not overwrite an existing file. */
static int open_file(struct session_ops *ops, struct session *session)
{
	struct recorder *recorder = container_of(ops, struct recorder, ops);

	recorder->writer.metadata = session_metadata(session);
	return part_file_open(&recorder->writer.part_file);
}

static int begin_report(struct session_ops *ops, struct session *session)
{
	const struct recorder *recorder = container_of(ops, struct recorder, ops);

	if (recorder->prints_report)
		output_begin(recorder->report.output);
	return 0;
}

/* Called for each interval, as the host's settings can change during a recording. */
static void read_host_facts(struct host_facts *host, const struct decoder *decoder)
{
	char build_id[FACT_SIZE] = "";

	host_facts_read(host);
	host_setting_add(host, GUEST_BUILD_ID, guest_symbols_build_id(decoder->symbols));
	if (decoder->host_symbols)
		host_build_id(build_id);
	host_setting_add(host, HOST_BUILD_ID, build_id);
}

static int write_interval(struct session_ops *ops, struct session *session,
			  struct interval *interval, bool is_last)
{
	struct recorder *recorder = container_of(ops, struct recorder, ops);
	struct live_report *report = &recorder->report;
	const struct view_spec kept = output_source_view(report->output, report->view);
	int err;

	read_host_facts(&recorder->writer.metadata.host, decoder_of(session->spec->namer));
	err = frame_writer_add(&recorder->writer, interval);
	if (!err && recorder->prints_report)
		err = view_reduce(&kept, interval) ?:
			      report->ops.interval(&report->ops, session, interval, is_last);
	return err || !is_last ? err : part_file_check_reader(&recorder->writer.part_file);
}

int recorder_init(struct recorder *recorder, const struct record_spec *spec,
		  const struct output *output, const struct view_spec *view,
		  struct session_spec *session)
{
	const bool is_to_stdout = !strcmp(spec->path, "-");

	*recorder = (struct recorder){
		.ops = { .attached = open_file, .begin = begin_report, .interval = write_interval },
		.spec = spec,
		.report = live_report_new(output, view),
		.prints_report = !spec->is_quiet && !is_to_stdout,
	};
	session->view.grouping = BY_VCPU;
	session->schedule.interval_ns = session->schedule.interval_ns ?: DEFAULT_INTERVAL_NS;
	session->output = recorder->prints_report ? session->output : NULL;
	session->owns_stdout = is_to_stdout;
	session->creates_any_files = spec->part_size;
	return frame_writer_init(&recorder->writer, spec, &view->selection);
}

void recorder_free(struct recorder *recorder)
{
	live_report_free(&recorder->report);
	frame_writer_free(&recorder->writer);
}

void recorder_print_summary(const struct recorder *recorder)
{
	const struct part_file *file = &recorder->writer.part_file;

	if (file->is_regular && file->synced_size)
		fprintf(stderr, "Recorded %" PRIu64 " interval(s) %s %s.\n",
			recorder->writer.sequence, recorder->spec->part_size ? "up to" : "in",
			file->path);
}
