// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/vm_names.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/macros.h"
#include "src/base/text.h"

enum { MAX_CMDLINE = 128 * 1024 };

/* The byte that "\xNN" stands for, or 0. */
static char escaped_byte(const char *text)
{
	const char *digits = after_prefix(text, "\\x");

	if (!digits || !isxdigit((unsigned char)digits[0]) || !isxdigit((unsigned char)digits[1]))
		return 0;
	return (char)strtol((const char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

struct cmdline_item unit_name_unescape(const char *start, const char *end)
{
	struct cmdline_item name = {};

	for (size_t i = 0; start < end && i < sizeof(name.text) - 1; i++) {
		const char byte = escaped_byte(start);

		name.text[i] = (char)(byte ?: *start);
		start += byte ? strlen("\\xNN") : 1;
	}
	return name;
}

/* "ch@web-1" for ".../ch@web\x2d1.service". Empty if the cgroup is not a systemd service's. */
static struct cmdline_item service_name(const char *cgroup)
{
	const char *unit = strrchr(cgroup, '/');
	const char *suffix = unit ? strrchr(unit, '.') : NULL;

	if (!suffix || strcmp(suffix, ".service") != 0)
		return (struct cmdline_item){};
	/* systemd puts an underscore before a name that might clash with the kernel's files. */
	return unit_name_unescape(after_prefix(unit, "/_") ?: unit + 1, suffix);
}

/*
 * Names a VM that has no name yet. The service's name is used only for a session leader, as a
 * service's main process is one. A VM that cron merely started must not be called "cron".
 */
static void use_fallback_name(struct vm_names *names, const struct cmdline *cmdline,
			      const struct process *process)
{
	const struct cmdline_item service = service_name(names->labels[VM_CGROUP]);
	const struct cmdline_item socket = vm_manager_socket(cmdline);
	const char *const fallbacks[] = {
		names->labels[VM_MANAGER_ID],
		process->leads_session ? service.text : "",
		socket.text,
		names->labels[VM_UUID],
		process->comm,
	};

	for (size_t i = 0; i < ARRAY_SIZE(fallbacks) && !*names->name; i++)
		printable_copy(names->name, sizeof(names->name), fallbacks[i]);
}

void vm_names_read(struct vm_names *names, const char *folder, const struct process *process)
{
	static char text[MAX_CMDLINE];
	const ssize_t length = file_read(text, sizeof(text), "%s/cmdline", folder);
	const struct cmdline cmdline = { text, text + (length > 0 ? length : 0) };

	*names = (struct vm_names){};
	vm_cgroups_read(names, folder);
	vm_manager_recognize(names, &cmdline);
	use_fallback_name(names, &cmdline, process);
}

/* Reads through an open /proc/PID, which still refers to this process if the pid is reused. */
static bool read_if_alive(struct vm_names *names, const struct process_id *id)
{
	struct process now;
	char folder[32];
	bool is_alive;
	int fd;

	snprintf(folder, sizeof(folder), "/proc/%d", (pid_t)id->pid);
	fd = open(folder, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return false;
	is_alive = !process_read((pid_t)id->pid, &now) && now.id.start_ticks <= id->start_ticks;
	snprintf(folder, sizeof(folder), "/proc/self/fd/%d", fd);
	if (is_alive)
		vm_names_read(names, folder, &now);
	close(fd);
	return is_alive;
}

struct vm *vm_identify(uint32_t id, const struct vcpu_identity *first_vcpu)
{
	const pid_t pid = (pid_t)first_vcpu->process.pid;
	struct vm_names names;

	if (!read_if_alive(&names, &first_vcpu->process))
		return vm_new(id, pid, first_vcpu->comm);
	return vm_new_labelled(id, pid, &names);
}
