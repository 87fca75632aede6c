// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "serve": answers Prometheus' scrapes, or writes a file for node_exporter, until it is stopped. */
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/commands/serve/http.h"
#include "src/commands/serve/textfile.h"
#include "src/counters/kernel/source.h"
#include "src/host/host.h"
#include "src/record/rolling.h"

#define DEFAULT_LISTEN_ADDRESS "127.0.0.1:9868"
#define DEFAULT_TEXTFILE_INTERVAL_NS (15 * NSEC_PER_SEC)
/* The collector keeps an ended VM until its rows are read, so read them even with no scrapes. */
#define UNSCRAPED_INTERVAL_NS (60 * NSEC_PER_SEC)
#define DEFAULT_RECORD_INTERVAL_NS (10 * NSEC_PER_SEC)

enum { DEFAULT_RECORD_SIZE = 1 << 30, MIN_RECORD_SIZE = 64 << 10 };

struct serve_options {
	struct options shared;
	const char *listen_address; /* NULL for the default */
	const char *textfile_path;  /* NULL to listen */
	uint32_t nr_bounds;	    /* 0 for the default */
	const char *record_folder;  /* NULL for no recording */
	uint64_t record_size;	    /* these two are 0 for the default */
	uint64_t record_interval_ns;
};

static int set_textfile_path(struct options *options, const char *value)
{
	if (!*value)
		return fail_usage("--textfile: the path is empty; give one that ends in .prom");
	container_of(options, struct serve_options, shared)->textfile_path = value;
	return 0;
}

static int set_bounds(struct options *options, const char *value)
{
	uint64_t count;

	if (!number_parse(value, &count) || !count || count % DEFAULT_BOUNDS || MAX_BOUNDS % count)
		return fail_usage("--buckets: there cannot be '%s'; use 12, 24, 48, 96 or 192",
				  value);
	container_of(options, struct serve_options, shared)->nr_bounds = (uint32_t)count;
	return 0;
}

static int set_record_size(struct options *options, const char *value)
{
	uint64_t *size = &container_of(options, struct serve_options, shared)->record_size;

	if (!size_parse(value, size) || *size < MIN_RECORD_SIZE)
		return fail_usage(
			"--record-size: '%s' is not a size of 64K or more; give one such as 200M or 2G",
			value);
	return 0;
}

static int set_record_interval(struct options *options, const char *value)
{
	return option_parse_duration("--record-every", value,
				     &container_of(options, struct serve_options, shared)
					      ->record_interval_ns);
}

#define SECTION_METRICS "Metrics"

static const struct option_spec option_listen = {
	"listen", 0, SECTION_METRICS, "answer scrapes here, not at " DEFAULT_LISTEN_ADDRESS,
	OPTION_TEXT("IP:PORT", struct serve_options, listen_address)
};

static const struct option_spec option_textfile = {
	"textfile", 0, SECTION_METRICS, "write the metrics to this file, every 15 s or by -i",
	OPTION_VALUE("PATH", struct serve_options, set_textfile_path)
};

static const struct option_spec option_buckets = {
	"buckets", 0, SECTION_METRICS, "buckets in a histogram: 12 (default), 24, 48, 96, 192",
	OPTION_VALUE("COUNT", struct serve_options, set_bounds)
};

static const struct option_spec option_record = {
	"record", 0, SECTION_RECORDING, "also keep a rolling recording in this folder",
	OPTION_TEXT("FOLDER", struct serve_options, record_folder)
};

static const struct option_spec option_record_size = {
	"record-size", 0, SECTION_RECORDING, "delete its oldest parts to stay within this (1G)",
	OPTION_VALUE("SIZE", struct serve_options, set_record_size)
};

static const struct option_spec option_record_every = {
	"record-every", 0, SECTION_RECORDING, "record an interval this often (10s)",
	OPTION_VALUE("TIME", struct serve_options, set_record_interval)
};

struct serve {
	struct session_ops ops;
	struct exporter exporter;
	/* With --listen, or by default: */
	const char *address;
	struct http *http;
	/* With --textfile: */
	struct textfile textfile;
	struct schedule textfile_schedule;
	/* With --record: */
	struct rolling_recording recording;
	struct interval
		unrecorded; /* what scrapes and the schedule have read since the last write */
};

static int on_attached(struct session_ops *ops, struct session *session)
{
	return exporter_start(&container_of(ops, struct serve, ops)->exporter, session->collector);
}

static int on_begin(struct session_ops *ops, struct session *session)
{
	struct serve *serve = container_of(ops, struct serve, ops);
	int err;

	if (serve->exporter.unrecorded)
		rolling_check(&serve->recording);
	if (serve->http) {
		session->loop.input_fd = http_fd(serve->http);
		fprintf(stderr, "Serving the metrics at http://%s/metrics\n", serve->address);
		return 0;
	}
	err = textfile_write(&serve->textfile, &serve->exporter);
	if (!err)
		fprintf(stderr, "Serving the metrics in %s\n", serve->textfile.path);
	return err;
}

static int on_interval(struct session_ops *ops, struct session *session, struct interval *interval,
		       bool is_last)
{
	struct serve *serve = container_of(ops, struct serve, ops);
	struct file_metadata *metadata = &serve->recording.writer.metadata;
	const int err = exporter_add(&serve->exporter, interval);

	if (err || !serve->exporter.unrecorded)
		return err;
	*metadata = session_metadata(session);
	host_facts_read(&metadata->host);
	rolling_add(&serve->recording, &serve->unrecorded);
	interval_free(&serve->unrecorded);
	return 0;
}

static int on_poll(struct session_ops *ops, struct session *session)
{
	struct serve *serve = container_of(ops, struct serve, ops);
	int err = 0;

	if (serve->http)
		err = http_poll(serve->http, monotonic_ns());
	else if (schedule_advance(&serve->textfile_schedule, monotonic_ns()) != SCHEDULE_WAIT)
		err = textfile_write(&serve->textfile, &serve->exporter);
	session->wake_ns = serve->http ? http_due_ns(serve->http) :
					 schedule_due_ns(&serve->textfile_schedule);
	return err;
}

static int start_listening(struct serve *serve)
{
	union address address;
	const int listener = address_parse(serve->address, &address) ?:
				     listener_open(&address, serve->address);

	return listener < 0 ? listener : http_new(listener, &serve->exporter, &serve->http);
}

static int check_combination(const struct serve_options *own)
{
	if (own->textfile_path && own->listen_address)
		return fail_usage("--textfile takes the place of --listen; give only one of them");
	if (own->shared.schedule.interval_ns && !own->textfile_path)
		return fail_usage(
			"-i is how often --textfile is written; add that, or set scrape_interval in Prometheus");
	if (own->record_folder ? !*own->record_folder : own->record_size || own->record_interval_ns)
		return fail_usage("a recording needs a folder; name it with --record FOLDER");
	return 0;
}

/* The metrics show only what their own options ask for, though more is measured. */
static int start_recording(struct serve *serve, const struct serve_options *own,
			   struct session_spec *session, struct counter_source *counters)
{
	struct stat folder;

	serve->exporter.unrecorded = &serve->unrecorded;
	session->view.grouping = BY_VCPU;
	session->bucket_step = 0;
	session->schedule.interval_ns = own->record_interval_ns ?: DEFAULT_RECORD_INTERVAL_NS;
	session->wishes_breakdown = !session->needs_breakdown;
	session->can_do_without_counters = !session->counters;
	session->counters = counters;
	session->creates_any_files |= !stat(own->record_folder, &folder) &&
				      folder.st_uid != geteuid();
	return rolling_init(&serve->recording, own->record_folder,
			    own->record_size ?: DEFAULT_RECORD_SIZE, &own->shared.view.selection);
}

static int serve_run(const struct options *options)
{
	const struct serve_options *own = container_of(options, const struct serve_options, shared);
	const struct schedule_spec writes = { .interval_ns = options->schedule.interval_ns ?:
								     DEFAULT_TEXTFILE_INTERVAL_NS };
	struct session_spec session = session_spec_of(options);
	struct kernel_counters counters = kernel_counters_new();
	struct serve serve = {
		.ops = { .attached = on_attached,
			 .begin = on_begin,
			 .interval = on_interval,
			 .poll = on_poll },
		.address = own->listen_address ?: DEFAULT_LISTEN_ADDRESS,
		.textfile.path = own->textfile_path,
		.textfile_schedule = schedule_new(monotonic_ns(), &writes),
	};
	int err = check_combination(own);

	exporter_init(&serve.exporter, &options->view, &options->output,
		      own->nr_bounds ?: DEFAULT_BOUNDS);
	session.view = serve.exporter.spec;
	session.bucket_step = exporter_bucket_step(&serve.exporter);
	session.schedule.interval_ns = UNSCRAPED_INTERVAL_NS;
	session.output = NULL;
	session.is_service = true;
	session.counters = options->output.shows_counters ? &counters.source : NULL;
	session.creates_any_files = own->textfile_path &&
				    textfile_is_in_foreign_folder(&serve.textfile);

	if (!err && own->record_folder)
		err = start_recording(&serve, own, &session, &counters.source);
	if (!err)
		err = own->textfile_path ? textfile_check(&serve.textfile) :
					   start_listening(&serve);
	err = err ?: command_measure(options, session, &serve.ops);
	textfile_remove(&serve.textfile);
	http_free(serve.http);
	rolling_free(&serve.recording);
	interval_free(&serve.unrecorded);
	exporter_free(&serve.exporter);
	kernel_counters_free(&counters);
	return err;
}

const struct command command_serve = {
	.name = "serve",
	.usage = "serve [OPTIONS]",
	.summary = "Keep counting, and give the numbers to Prometheus.",
	.examples =
		"  sudo kvmstat-bpf serve                      for a Prometheus on this host\n"
		"  sudo kvmstat-bpf serve --listen '[::]:9868' for one elsewhere\n"
		"  sudo kvmstat-bpf serve --event vmexit,mmio,ioport --names --breakdown\n"
		"  sudo kvmstat-bpf serve --record /var/lib/kvmstat-bpf --record-size 200M\n"
		"  sudo kvmstat-bpf serve --textfile /var/lib/prometheus/node-exporter/kvm.prom\n",
	.options = OPTIONS(SELECTION_OPTIONS, &option_interval, &option_by, &option_coarse,
			   &option_breakdown, &option_names, &option_counters, &option_listen,
			   &option_textfile, &option_buckets, &option_record, &option_record_size,
			   &option_record_every, GUEST_OPTIONS, KERNEL_OPTIONS),
	.run = serve_run,
};
