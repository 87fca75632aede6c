// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds the command, runs it, and turns its result into the exit code. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"

enum { EXIT_USAGE = 2 };

/* Text for a terminal is laid out to fit it. Scripts get the same text whatever they run in. */
static int fit_to_terminal(struct output *output)
{
	output->is_terminal = isatty(STDOUT_FILENO) &&
			      (output->format == &format_text || output->format == &format_summary);
	output->stream = output->is_terminal ? terminal_open_wrapping() : stdout;
	return output->stream ? 0 : fail_no_memory();
}

static int dispatch(const struct command *command, const struct options *options)
{
	if (options->wants_help)
		help_print(options->output.stream, commands, command);
	else if (options->wants_version)
		puts("kvmstat-bpf " VERSION);
	else
		return command->run(options);
	return stream_flush(stdout);
}

static int run(int argc, char *const *argv)
{
	const struct command *command;
	struct options *options;
	int result;

	for (const struct command *const *dialect = commands; *dialect; dialect++)
		if ((*dialect)->claims && (*dialect)->claims(argv))
			return (*dialect)->run_words(argv);

	result = command_line_parse(commands, argc, argv, &command, &options);
	result = result ?: fit_to_terminal(&options->output) ?: dispatch(command, options);
	if (options)
		options_free(options);
	free(options);
	return result;
}

int main(int argc, char **argv)
{
	int result;

	/* A closed pipe and "ulimit -f" then show as errors, and we end in good order. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	result = command_check_is_built(argc > 1 ? argv[1] : "") ?: run(argc, argv);
	if (result == -EPIPE)
		return EXIT_SUCCESS;
	if (result == -EUSAGE)
		return EXIT_USAGE;
	return result < 0 ? EXIT_FAILURE : result;
}
