// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "report --html": one web page that needs no other file, to attach to a ticket. */
#include "src/commands/report/page.h"

#include <inttypes.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/commands/report/markup.h"
#include "src/commands/report/report.h"
#include "src/commands/report/timeline.h"
#include "src/findings/print.h"
#include "src/output/text.h"

/* These keep a page under 5 MB. The VMs come worst first, so the healthiest are left out. */
enum {
	DEFAULT_MAX_LINES = 30,
	HEATMAP_COLUMNS = 120,
	HEATMAP_ROWS = 24,
	MAX_HEATMAP_VMS = 512,
	MAX_LISTED_VMS = 2000,
	MAX_SECTIONS_SIZE = 3000 * 1000,
};

struct page {
	struct playback playback;
	struct timeline timeline;
	struct output output;
	struct verdict verdict;
	struct view views[NR_EVENT_KINDS]; /* by VM */
	size_t nr_views;
	size_t nr_sections; /* the first so many VMs of the verdict have one */
};

static int add_to_heatmaps(struct playback *playback, const struct interval *interval)
{
	return timeline_add(&container_of(playback, struct page, playback)->timeline, playback,
			    interval);
}

static const struct group *group_of(const struct view *view, const struct vm *vm)
{
	for (size_t i = 0; i < view->nr_groups; i++)
		if (view->groups[i].vm == vm)
			return &view->groups[i];
	return NULL;
}

static void print_vm_name(FILE *stream, const struct vm *vm)
{
	markup_print_text(stream, vm->name);
	fputs(*vm->host ? " on " : "", stream);
	markup_print_text(stream, vm->host);
}

static void print_paragraph(FILE *stream, const char *lead, const char *text)
{
	fprintf(stream, "<p>%s", lead);
	markup_print_text(stream, text);
	fputs("</p>\n", stream);
}

static void print_findings(FILE *stream, const struct vm_verdict *vm)
{
	for (const struct finding *each = vm->findings; each < vm->findings + vm->nr_findings;
	     each++) {
		fprintf(stream, "<div class='finding'><p><b>%s.</b> <small>%s</small></p>\n",
			finding_summary(each, vm).text, each->rule->id);
		print_paragraph(stream, "<span class='faint'>Evidence:</span> ", each->evidence);
		print_paragraph(stream, "<span class='faint'>Cure:</span> ", each->cure);
		print_paragraph(stream, "<span class='faint'>More:</span> ",
				finding_command(each, vm->vm).text);
		fputs("</div>\n", stream);
	}
	if (*vm->unexplained.text || !vm->nr_findings)
		print_paragraph(stream, "", vm_verdict_remark(vm).text);
}

/* The lines of the text report on pauses, throttling and stuck vCPUs. */
static int print_stalls(FILE *stream, const struct view *view, const struct vm *vm)
{
	char *text = NULL;
	size_t size;
	FILE *lines = open_memstream(&text, &size);

	if (!lines)
		return fail_no_memory();
	for (size_t i = 0; i < view->nr_statuses; i++)
		if (view->statuses[i]->vm == vm)
			stall_print(lines, view->statuses[i], view->interval->duration_ns);
	fclose(lines);
	for (char *rest = text; rest && *rest;)
		print_paragraph(stream, "", strsep(&rest, "\n"));
	free(text);
	return 0;
}

static int print_section(const struct page *page, FILE *stream, size_t place)
{
	const struct vm_verdict *vm = &page->verdict.vms[place];
	const struct picture *picture = timeline_picture_of(&page->timeline, vm->vm);
	struct output output = page->output;
	int err;

	output.stream = stream;
	fprintf(stream, "<section id='vm%zu'><h2>", place);
	print_vm_name(stream, vm->vm);
	fprintf(stream, " <small>pid %d, %zu vCPU%s</small></h2>\n", vm->vm->pid, vm->nr_vcpus,
		vm->nr_vcpus == 1 ? "" : "s");
	if (vm->budget.watched_ns) {
		page_print_budget_bar(stream, &vm->budget);
		page_print_budget_key(stream, &vm->budget);
	}
	print_findings(stream, vm);
	err = print_stalls(stream, page->views, vm->vm);
	if (picture)
		picture_print_inline(stream, &page->timeline, picture);
	else if (page->verdict.nr_vms > MAX_HEATMAP_VMS)
		fprintf(stream,
			"<p>Only the first %d VMs to appear have a heat map. Choose this one with --vm.</p>\n",
			MAX_HEATMAP_VMS);
	for (const struct view *view = page->views; view < page->views + page->nr_views; view++) {
		const struct group *group = group_of(view, vm->vm);

		if (!group)
			continue;
		fprintf(stream, "<h3>%s <small>%" PRIu64 " samples</small></h3>\n",
			view->snapshot->event->name, group->samples);
		page_print_table(&output, view, group);
	}
	fputs("</section>\n", stream);
	return err;
}

static void print_vm_row(const struct page *page, size_t place)
{
	const struct vm_verdict *vm = &page->verdict.vms[place];
	const struct group *group = group_of(page->views, vm->vm);
	const double rate = group ? (double)group->samples * 1e9 / vm->duration_ns : 0;
	const double lost = percent(time_budget_lost_ns(&vm->budget), vm->budget.watched_ns);
	FILE *stream = page->output.stream;
	char text[32];

	fprintf(stream,
		place < page->nr_sections ? "<tr><td class='name'><a href='#vm%zu'>" :
					    "<tr><td class='name'><a>",
		place);
	print_vm_name(stream, vm->vm);
	fputs("</a>", stream);
	page_print_cell(stream, vm->vm->pid, number_format((uint32_t)vm->vm->pid).text);
	page_print_cell(stream, (double)vm->nr_vcpus, number_format(vm->nr_vcpus).text);
	snprintf(text, sizeof(text), "%.0f", rate);
	page_print_cell(stream, rate, text);
	snprintf(text, sizeof(text), vm->budget.watched_ns ? "%.1f%%" : "-", lost);
	page_print_cell(stream, lost, text);
	fputs("<td>", stream);
	page_print_budget_bar(stream, &vm->budget);
	fprintf(stream, "<td class='name'>%s\n",
		vm->nr_findings	      ? finding_summary(vm->findings, vm).text :
		*vm->unexplained.text ? "Loses time to no known cause" :
					"None");
}

static void print_vms(const struct page *page)
{
	const struct verdict *verdict = &page->verdict;
	FILE *stream = page->output.stream;

	fprintf(stream,
		"<div class='scroll'><table id='vms'><thead><tr><th class='name'><button>VM</button><th><button>pid</button><th><button>vCPUs</button><th><button>%s/s</button><th><button>Time lost</button><th class='name'>Time budget<th class='name'><button>Finding</button><tbody>\n",
		page->views->snapshot->event->kind == EVENT_VMEXIT ? "Exits" : "Events");
	for (size_t i = 0; i < MIN(verdict->nr_vms, MAX_LISTED_VMS); i++)
		print_vm_row(page, i);
	fputs("</table></div>\n", stream);
	if (verdict->nr_vms > MAX_LISTED_VMS)
		fprintf(stream, "<p>The list has the worst %d of %zu VMs.</p>\n", MAX_LISTED_VMS,
			verdict->nr_vms);
	if (page->nr_sections < verdict->nr_vms)
		fprintf(stream,
			"<p>To keep this page small, only the worst %zu of %zu VMs have a section. Choose others with --vm.</p>\n",
			page->nr_sections, verdict->nr_vms);
}

static void print_host(const struct page *page)
{
	const struct file_metadata *metadata = &page->playback.contents.common;
	const struct interval *sum = &page->playback.sum;
	const struct host_facts *host = &metadata->host;
	FILE *stream = page->output.stream;

	fputs("<p>", stream);
	if (!metadata->counts_from_boot) {
		fprintf(stream, "%s to ", timestamp_local(sum->start_ns, DATE_AND_TIME, 0).text);
		markup_print_text(stream,
				  timestamp_local(sum->end_ns, DATE_AND_TIME " %Z (%z)", 0).text);
		fputs(", ", stream);
	}
	fprintf(stream, "%s measured", span_format(sum->duration_ns).text);
	markup_print_filters(stream, metadata, &page->views->spec->selection);
	fprintf(stream, "</p>\n<details><summary>%s, %s%s", metadata->arch->name,
		metadata->backend->name, *host->kernel ? ", Linux " : "");
	markup_print_text(stream, host->kernel);
	fputs("</summary>\n", stream);
	for (size_t i = 0; i < host->nr_settings; i++) {
		markup_print_text(stream, host->settings[i].name);
		fputs(" = ", stream);
		markup_print_text(stream, host->settings[i].value);
		fputs("<br>\n", stream);
	}
	fputs("</details>\n", stream);
}

static void print_title(const struct page *page)
{
	const char *hostname = page->playback.contents.common.host.hostname;

	fputs(*hostname ? "KVM exits on " : "KVM exits", page->output.stream);
	markup_print_text(page->output.stream, hostname);
}

static void print_warnings(const struct page *page)
{
	FILE *stream = page->output.stream;

	if (page->playback.reader.is_damaged)
		fputs("<p class='finding'>Damaged intervals are left out.</p>\n", stream);
	if (page->verdict.nr_dropped)
		fprintf(stream, "<p class='finding'>Lost events: %" PRIu64 "</p>\n",
			page->verdict.nr_dropped);
	if (!page->verdict.nr_vms)
		print_paragraph(stream, "", no_exits_explanations[page->playback.sum.state]);
}

static void print_page(const struct page *page, const char *sections)
{
	const struct verdict *verdict = &page->verdict;
	FILE *stream = page->output.stream;

	fputs("<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'>\n"
	      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<meta name='viewport' content='width=device-width'>\n<title>",
	      stream);
	print_title(page);
	fprintf(stream, "</title>\n<style>\n%s</style>\n<h1>", page_style);
	print_title(page);
	fputs("</h1>\n", stream);
	print_host(page);
	print_warnings(page);
	if (verdict->nr_vms)
		print_vms(page);
	if (verdict->nr_vms > 1)
		picture_print_inline(stream, &page->timeline, page->timeline.pictures);
	fputs(sections, stream);
	fprintf(stream, "<h2>Not checked</h2>\n<p>%s</p>\n", verdict_blind_spots);
	for (size_t i = 0; i < verdict->nr_gaps; i++)
		print_paragraph(stream, "", verdict->gaps[i]);
	fprintf(stream, "<p class='faint'>kvmstat-bpf " VERSION "</p>\n<script>\n%s</script>\n",
		page_script);
}

/* The sections are made first, as the list of VMs links to those that have one. */
static int print_with_sections(struct page *page)
{
	char *text = NULL;
	size_t size;
	FILE *sections = open_memstream(&text, &size);
	int err = 0;

	if (!sections)
		return fail_no_memory();
	while (!err && page->nr_sections < page->verdict.nr_vms &&
	       ftell(sections) < MAX_SECTIONS_SIZE)
		err = print_section(page, sections, page->nr_sections++);
	if (fclose(sections))
		err = err ?: fail_no_memory();
	if (!err)
		print_page(page, text);
	free(text);
	return err ?: stream_flush(page->output.stream);
}

static int build_views(struct page *page, const struct view_spec *spec)
{
	const struct contents *contents = &page->playback.contents;
	struct interval *sum = &page->playback.sum;
	int err = 0;

	for (size_t i = 0; i < contents->nr_kinds && !err; i++) {
		const struct snapshot *snapshot = interval_find(sum, contents->kinds[i]);
		struct view *view = &page->views[page->nr_views++];

		if (!snapshot)
			return fail(
				-ENODATA,
				"the files lack the event %s; choose with --event among those that were recorded",
				spec->selection.event_names[i]);
		err = view_build(view, sum, (size_t)(snapshot - sum->snapshots), spec);
		view_keep_top(view, page->output.max_lines ?: DEFAULT_MAX_LINES);
	}
	return err;
}

/* The findings are about all that a VM does, whichever reasons the tables show. */
static int judge(struct page *page, struct selection selection)
{
	const struct verdict_spec spec = { &page->playback.contents.common, &selection,
					   DEFAULT_THRESHOLD_PERCENT };

	selection.reasons = (struct name_list){};
	selection.omits_idle = false;
	return verdict_reach(&page->verdict, &page->playback.sum, &spec);
}

int page_print(const struct options *options)
{
	struct playback_spec spec = playback_spec_of(options);
	struct selection busy = options->view.selection;
	struct view_spec by_vcpu = options->view;
	struct view_spec by_vm = options->view;
	struct page page = { .timeline = { &busy, HEATMAP_COLUMNS, MAX_HEATMAP_VMS },
			     .output = options->output };
	int err;

	if (options->output.format != &format_text || options->view.grouping == BY_VCPU ||
	    options->schedule.is_cumulative || options->schedule.count)
		return fail_usage(
			"--html is one page, with a section for each VM; leave out --format, --summary, --by vcpu, --cumulative and -c");
	/* A halt's length is the guest's choice, and would hide the latencies that matter. */
	busy.omits_idle |= !busy.reasons.nr_names;
	by_vcpu.grouping = BY_VCPU;
	by_vm.grouping = BY_VM;
	spec.view = &by_vcpu;
	spec.wants_everything = true;
	page.output.stream = stdout;
	page.playback = playback_new(spec);
	page.playback.observe = add_to_heatmaps;
	page.playback.step_ns = options->schedule.interval_ns ?: NSEC_PER_MSEC;

	err = playback_run(&page.playback, options->files, options->nr_files);
	err = err ?: build_views(&page, &by_vm) ?: judge(&page, options->view.selection);
	if (!err) {
		timeline_finish(&page.timeline, HEATMAP_ROWS);
		err = print_with_sections(&page) ?: playback_damage_error(&page.playback);
	}
	for (size_t i = 0; i < page.nr_views; i++)
		view_free(&page.views[i]);
	verdict_free(&page.verdict);
	timeline_free(&page.timeline);
	playback_free(&page.playback);
	return err;
}
