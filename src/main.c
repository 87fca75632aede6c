// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <signal.h>
#include <stdlib.h>

#include "src/base/log.h"
#include "src/cli/help.h"
#include "src/cli/parse.h"

enum { EXIT_USAGE = 2 };

static int dispatch(const struct command *command, const struct options *options)
{
	if (options->wants_help)
		help_print(stdout, command);
	else if (options->wants_version)
		puts("kvmstat-bpf " VERSION);
	else
		return command->run(options);
	return stream_flush(stdout);
}

static int run(int argc, char *const *argv)
{
	const struct command *command;
	struct options options;
	int result;

	for (const struct command *const *other = named_commands; *other; other++)
		if ((*other)->claims && (*other)->claims(argv))
			return (*other)->run_words(argv);

	result = cli_parse(argc, argv, &command, &options) ?: dispatch(command, &options);
	options_free(&options);
	return result;
}

int main(int argc, char **argv)
{
	int result;

	/* A closed pipe then shows as EPIPE, and we end in good order. */
	signal(SIGPIPE, SIG_IGN);

	if (argc > 1 && command_is_omitted(argv[1])) {
		note("this build leaves out '%s'; install a package, or build with plain 'make'",
		     argv[1]);
		return EXIT_USAGE;
	}

	result = run(argc, argv);
	if (result == -EPIPE)
		return EXIT_SUCCESS;
	if (result == -EUSAGE)
		return EXIT_USAGE;
	return result < 0 ? EXIT_FAILURE : result;
}
