// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* libtraceevent assumes valid input, and perf.data is untrusted, so parsing runs in a child. */
#include "src/files/perf/formats.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/files/perf/cursor.h"

#define TRACING_MAGIC "\x17\x08\x44tracing"

/* A reader of the tracing data. After the first error, every number reads as 0. */
struct walk {
	struct input *input;
	bool is_big_endian;
	bool has_failed;
};

enum { CHILD_TIMEOUT_SECONDS = 2 };

/* Makes the child print nothing, dump no core, and die if it hangs. */
static void isolate_child(void)
{
	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	prctl(PR_SET_DUMPABLE, 0);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	alarm(CHILD_TIMEOUT_SECONDS);
}

/*
 * Runs @work in a child process, as the library may crash or hang on untrusted input. @result gets
 * whatever the child had written when it ended, and is as untrusted as the input.
 */
static int run_in_child(void (*work)(const void *argument, void *result), const void *argument,
			void *result, size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const pid_t child = shared == MAP_FAILED ? -1 : fork();
	const int err = child < 0 ? fail_errno("start a process") : 0;

	if (!child) {
		isolate_child();
		work(argument, shared);
		_exit(0);
	}
	if (!err) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
		memcpy(result, shared, size);
	}
	if (shared != MAP_FAILED)
		munmap(shared, size);
	return err;
}

void formats_free(struct formats *formats)
{
	for (size_t i = 0; i < formats->nr_files; i++)
		free(formats->files[i].text);
	free(formats->files);
	*formats = (struct formats){};
}

static void walk_skip(struct walk *walk, uint64_t size)
{
	walk->has_failed = walk->has_failed || !input_skip(walk->input, size);
}

static uint64_t walk_number(struct walk *walk, size_t size)
{
	struct byte_cursor cursor = cursor_over(input_peek(walk->input, size), walk->is_big_endian);
	const uint64_t number = cursor_number(&cursor, size);

	walk_skip(walk, size);
	return walk->has_failed ? 0 : number;
}

static void walk_string(struct walk *walk, char text[FORMAT_NAME_SIZE])
{
	const struct bytes bytes = input_peek(walk->input, NAME_MAX + 1);
	const size_t length = strnlen((const char *)bytes.data, bytes.size);

	snprintf(text, FORMAT_NAME_SIZE, "%.*s", (int)length, (const char *)bytes.data);
	walk->has_failed |= length > NAME_MAX;
	walk_skip(walk, length + 1);
}

static int keep_file(struct formats *formats, const char *system, struct bytes bytes)
{
	char *text = strndup((const char *)bytes.data, bytes.size);
	struct format_file *file = text ? array_push(formats->files, formats->nr_files) : NULL;

	if (!file) {
		free(text);
		return fail_no_memory();
	}
	*file = (struct format_file){ .text = text };
	snprintf(file->system, sizeof(file->system), "%s", system);
	return 0;
}

static int walk_files(struct walk *walk, struct formats *formats, const char *system)
{
	int err = 0;

	for (uint64_t left = walk_number(walk, 4); left && !err && !walk->has_failed; left--) {
		const uint64_t size = walk_number(walk, 8);

		if (after_prefix(system, "kvm") && size < MAX_FORMAT_SIZE &&
		    formats->nr_files < MAX_FORMATS) {
			const struct bytes bytes = input_peek(walk->input, size);

			if (bytes.size >= size)
				err = keep_file(formats, system,
						(struct bytes){ bytes.data, size });
		}
		walk_skip(walk, size);
	}
	return err;
}

static void lay_out(struct format_layout *layout, const struct trace_format *format)
{
	const struct tep_event *event = format->event;
	struct format_field *next = layout->fields;

	for (const struct tep_format_field *field = event->format.fields;
	     field && next < layout->fields + MAX_FORMAT_FIELDS; field = field->next) {
		next->place = trace_format_place(format, field->name);
		if (next->place.size)
			snprintf(next++->name, FORMAT_NAME_SIZE, "%s", field->name);
	}
	layout->id = (uint32_t)event->id;
	snprintf(layout->name, sizeof(layout->name), "%s", event->name);
}

static void lay_out_all(const void *argument, void *result)
{
	const struct formats *formats = argument;
	struct format_layout *layouts = result;

	for (size_t i = 0; i < formats->nr_files; i++) {
		char *print_fmt = strstr(formats->files[i].text, "print fmt:");
		struct trace_format format;

		/* The print format is the riskier part to parse, and the fields do not need it. */
		if (print_fmt)
			print_fmt[strlen("print fmt:")] = '\0';
		if (!trace_format_parse(&format, formats->files[i].text, formats->files[i].system))
			lay_out(&layouts[i], &format);
		trace_format_free(&format);
	}
}

static int parse_files(struct formats *formats)
{
	struct format_layout *layouts = calloc(formats->nr_files, sizeof(*layouts));
	const int err = layouts ? run_in_child(lay_out_all, formats, layouts,
					       formats->nr_files * sizeof(*layouts)) :
				  fail_no_memory();

	for (size_t i = 0; i < formats->nr_files && !err; i++)
		formats->files[i].layout = layouts[i];
	free(layouts);
	return err;
}

int formats_read(struct formats *formats, struct input *input)
{
	const struct bytes start = input_peek(input, strlen(TRACING_MAGIC));
	struct walk walk = { .input = input };
	char word[FORMAT_NAME_SIZE];
	int err;

	if (start.size < strlen(TRACING_MAGIC) ||
	    memcmp(start.data, TRACING_MAGIC, strlen(TRACING_MAGIC)) != 0)
		return -EBADMSG;
	/* The magic and a version form one string. Then: byte order, size of a long, page size. */
	walk_string(&walk, word);
	walk.is_big_endian = walk_number(&walk, 1);
	walk_skip(&walk, 1 + 4);
	/* Skip "header_page" and "header_event". */
	for (int i = 0; i < 2; i++) {
		walk_string(&walk, word);
		walk_skip(&walk, walk_number(&walk, 8));
	}

	err = walk_files(&walk, formats, "ftrace");
	for (uint64_t left = walk_number(&walk, 4); left && !err && !walk.has_failed; left--) {
		walk_string(&walk, word);
		err = walk_files(&walk, formats, word);
	}
	if (err || walk.has_failed)
		return err ?: -EBADMSG;
	return formats->nr_files ? parse_files(formats) : 0;
}

const struct format_file *formats_find(const struct formats *formats,
				       const struct tracepoint *tracepoint)
{
	for (size_t i = 0; tracepoint->name && i < formats->nr_files; i++)
		if (!strcmp(formats->files[i].system, tracepoint->system) &&
		    !strncmp(formats->files[i].layout.name, tracepoint->name, FORMAT_NAME_SIZE))
			return &formats->files[i];
	return NULL;
}

struct field_place layout_place(const struct format_layout *layout, const char *name)
{
	for (size_t i = 0; name && i < MAX_FORMAT_FIELDS; i++)
		if (!strncmp(layout->fields[i].name, name, FORMAT_NAME_SIZE) &&
		    layout->fields[i].place.size <= sizeof(uint64_t))
			return layout->fields[i].place;
	return (struct field_place){};
}

struct naming {
	const struct formats *formats;
	const struct event *event;
};

static void find_names(const void *argument, void *result)
{
	const struct naming *naming = argument;

	for (enum hook hook = 0; hook < NR_HOOKS; hook++) {
		const struct tracepoint *tracepoint = &naming->event->hooks[hook];
		const struct format_file *file = formats_find(naming->formats, tracepoint);
		struct trace_format format = {};

		if (file && tracepoint->symbols.field &&
		    !trace_format_parse(&format, file->text, file->system))
			kernel_names_add(result, format.event, tracepoint->symbols);
		trace_format_free(&format);
	}
}

int formats_read_names(const struct formats *formats, const struct event *event,
		       struct kernel_names *names)
{
	const struct naming naming = { formats, event };
	const int err = run_in_child(find_names, &naming, names, sizeof(*names));

	if (err || names->nr_items > MAX_KERNEL_NAMES)
		names->nr_items = 0;
	for (size_t i = 0; i < names->nr_items; i++) {
		char text[REASON_NAME_SIZE] = "";

		memcpy(text, names->items[i].text, sizeof(text) - 1);
		printable_copy(names->items[i].text, sizeof(text), text);
	}
	return err;
}
