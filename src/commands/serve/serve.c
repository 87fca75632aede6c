// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "serve": answers Prometheus' scrapes, or writes a file for node_exporter, until it is stopped. */
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/commands/serve/http.h"
#include "src/commands/serve/textfile.h"
#include "src/counters/kernel/source.h"

#define DEFAULT_LISTEN_ADDRESS "127.0.0.1:9868"
#define DEFAULT_TEXTFILE_INTERVAL_NS (15 * NSEC_PER_SEC)
/* The collector keeps an ended VM until its rows are read, so read them even with no scrapes. */
#define UNSCRAPED_INTERVAL_NS (60 * NSEC_PER_SEC)

struct serve_options {
	struct options shared;
	const char *listen_address; /* NULL for the default */
	const char *textfile_path;  /* NULL to listen */
	uint32_t nr_bounds;	    /* 0 for the default */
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

struct serve {
	struct session_ops ops;
	struct exporter exporter;
	/* With --listen, or by default: */
	const char *address;
	struct http *http;
	/* With --textfile: */
	struct textfile textfile;
	struct schedule textfile_schedule;
};

static int on_attached(struct session_ops *ops, struct session *session)
{
	return exporter_start(&container_of(ops, struct serve, ops)->exporter, session->collector);
}

static int on_begin(struct session_ops *ops, struct session *session)
{
	struct serve *serve = container_of(ops, struct serve, ops);
	int err;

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
	return exporter_add(&container_of(ops, struct serve, ops)->exporter, interval);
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
	return 0;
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

	if (!err)
		err = own->textfile_path ? textfile_check(&serve.textfile) :
					   start_listening(&serve);
	err = err ?: command_measure(options, session, &serve.ops);
	textfile_remove(&serve.textfile);
	http_free(serve.http);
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
		"  sudo kvmstat-bpf serve --textfile /var/lib/prometheus/node-exporter/kvm.prom\n",
	.options = OPTIONS(SELECTION_OPTIONS, &option_interval, &option_by, &option_coarse,
			   &option_breakdown, &option_names, &option_counters, &option_listen,
			   &option_textfile, &option_buckets, GUEST_OPTIONS, KERNEL_OPTIONS),
	.run = serve_run,
};
