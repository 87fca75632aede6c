// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The exporter's life: wait for KVM, attach, and answer scrapes or write a file until stopped. */
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "src/base/array.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/collector/requirements.h"
#include "src/commands/command.h"
#include "src/commands/serve/http.h"
#include "src/commands/serve/listener.h"
#include "src/commands/serve/textfile.h"
#include "src/host/capabilities.h"
#include "src/host/host.h"
#include "src/session/schedule.h"
#include "src/session/session.h"

#define DEFAULT_INTERVAL_NS (15 * NSEC_PER_SEC)
#define KVM_POLL_NS (250 * NSEC_PER_MSEC)

struct serve {
	struct session session;
	struct exporter exporter;
	struct http *http;	  /* NULL with a textfile */
	struct textfile textfile; /* has no path without one */
	struct schedule schedule; /* of its writes */
};

static int drop_capabilities(const struct serve *serve)
{
	/* The last lifts the limit on locked memory, which Linux 5.10 charges maps to. */
	static const cap_value_t to_attach[] = { CAP_PERFMON, CAP_SYS_ADMIN, CAP_DAC_READ_SEARCH,
						 CAP_SYS_RESOURCE };
	cap_value_t kept[ARRAY_SIZE(to_attach) + 1];
	size_t nr_kept = 0;

	for (size_t i = 0; !serve->session.collector && i < ARRAY_SIZE(to_attach); i++)
		kept[nr_kept++] = to_attach[i];
	if (serve->textfile.path && textfile_is_in_foreign_folder(&serve->textfile))
		kept[nr_kept++] = CAP_DAC_OVERRIDE;

	/* Or root would get them all back by running a program. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return fail_errno("give up new privileges");
	return capabilities_drop(kept, nr_kept);
}

/* A module makes /dev/kvm before it has finished loading. */
static bool is_kvm_ready(void)
{
	const struct backend *backend = host_backend(arch_native());
	char state[16];

	if (!backend)
		return false;
	file_read(state, sizeof(state), "/sys/module/%s/initstate", backend->module);
	return strcmp(state, "coming\n") != 0;
}

static int attach(struct serve *serve)
{
	struct session *session = &serve->session;
	int err = session_attach(session);

	err = err ?: drop_capabilities(serve);
	return err ?: exporter_start(&serve->exporter, session->collector, session->backend);
}

/* What KVM's coming would not cure is an error now. */
static int begin_waiting(const struct serve *serve)
{
	const int err = requirements_enforce_without_kvm();

	if (err)
		return err;
	note("waiting for KVM: %s", requirements_examine_kvm(NULL).text);
	return drop_capabilities(serve);
}

static int start_listening(struct serve *serve, const char *where)
{
	union address address;
	int err = address_parse(where, &address);
	const int listener = err ?: listener_open(&address, where);

	err = listener < 0 ? listener : http_new(listener, &serve->exporter, &serve->http);
	if (!err)
		serve->session.waiter.input_fd = http_fd(serve->http);
	return err;
}

static int start(struct serve *serve, const struct options *options)
{
	const char *where = options->listen_address ?: DEFAULT_LISTEN_ADDRESS;
	const char *path = options->textfile_path;
	int err = session_init(&serve->session, options, -1);

	if (!err)
		err = path ? textfile_check(&serve->textfile) : start_listening(serve, where);
	if (!err)
		err = is_kvm_ready() ? attach(serve) : begin_waiting(serve);
	if (!err && path)
		err = textfile_write(&serve->textfile, &serve->exporter);
	if (err)
		return err;

	serve->schedule = schedule_new(monotonic_ns(), options->interval_ns ?: DEFAULT_INTERVAL_NS,
				       0, 0);
	if (path)
		fprintf(stderr, "Serving the metrics in %s\n", path);
	else
		fprintf(stderr, "Serving the metrics at http://%s/metrics\n", where);
	return 0;
}

static uint64_t due_ns(const struct serve *serve)
{
	const uint64_t counting_ns = serve->session.collector ? serve->exporter.due_ns :
								monotonic_ns() + KVM_POLL_NS;
	const uint64_t telling_ns = serve->http ? http_due_ns(serve->http) :
						  schedule_due_ns(&serve->schedule);

	return MIN(counting_ns, telling_ns);
}

static int keep_counting(struct serve *serve)
{
	if (serve->session.collector)
		return exporter_tend(&serve->exporter);
	return is_kvm_ready() ? attach(serve) : 0;
}

static int keep_telling(struct serve *serve)
{
	if (serve->http)
		return http_tend(serve->http, monotonic_ns());
	if (schedule_advance(&serve->schedule, monotonic_ns()) == SCHEDULE_WAIT)
		return 0;
	return textfile_write(&serve->textfile, &serve->exporter);
}

static int check_combination(const struct options *options)
{
	if (options->textfile_path && options->listen_address)
		return fail_usage("--textfile takes the place of --listen; give only one of them");
	if (options->interval_ns && !options->textfile_path)
		return fail_usage(
			"-i is how often --textfile is written; add that, or set scrape_interval in Prometheus");
	return 0;
}

static int serve_run(const struct options *options)
{
	struct serve serve = { .textfile.path = options->textfile_path };
	int err;

	exporter_init(&serve.exporter, options);
	err = check_combination(options) ?: start(&serve, options);
	while (!err && !session_is_over(&serve.session)) {
		err = session_wait(&serve.session, due_ns(&serve));
		err = err ?: keep_counting(&serve) ?: keep_telling(&serve);
	}

	textfile_remove(&serve.textfile);
	http_free(serve.http);
	exporter_free(&serve.exporter);
	session_free(&serve.session);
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
	.sections = SECTION_WHICH | SECTION_INTERVAL | SECTION_GROUPING | SECTION_NAMES |
		    SECTION_SERVE | SECTION_KERNEL | SECTION_GENERAL,
	.run = serve_run,
};
