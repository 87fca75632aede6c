// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/commands.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/decode/decoder.h"

#define COMMAND(name) &command_##name,
const struct command *const commands[] = { &command_live, NAMED_COMMANDS NULL };

int command_check_is_built(const char *name)
{
	static const char *const omitted[] = { OMITTED_COMMANDS NULL };

	for (const char *const *other = omitted; *other; other++)
		if (!strcmp(*other, name))
			return fail_usage(
				"this build leaves out '%s'; install a package, or build with plain 'make'",
				name);
	return 0;
}

int command_run(const char *name, const struct options *shared)
{
	const struct command *command = command_find(commands, name) ?: &command_live;
	const int err = command_check_is_built(name);
	struct options *options = err ? NULL : command_new_options(command, shared);
	int result;

	if (!options)
		return err ?: fail_no_memory();
	result = command->run(options);
	free(options);
	return result;
}

struct session_spec session_spec_of(const struct options *options)
{
	return (struct session_spec){
		.view = options->view,
		.schedule = options->schedule,
		.source = options->source,
		.child_argv = options->child_argv,
		.output = stdout,
		.needs_breakdown = options->output.shows_breakdown,
		.wishes_breakdown = options->wants_summary && !options->output.shows_breakdown,
		.reads_any_files = options->guest.mount,
	};
}

struct playback_spec playback_spec_of(const struct options *options)
{
	return (struct playback_spec){
		.view = &options->view,
		.schedule = options->schedule,
		.source = options->source,
		.window = options->window,
		.guest = &options->guest,
		.needs_counters = options->output.shows_counters,
		.needs_breakdown = options->output.shows_breakdown,
	};
}

int command_measure(const struct options *options, struct session_spec spec,
		    struct session_ops *ops)
{
	struct decoder decoder;
	int result = decoder_init(&decoder, &options->guest);

	spec.namer = &decoder.namer;
	result = result ?: session_run(&spec, ops);
	decoder_free(&decoder);
	return result;
}
