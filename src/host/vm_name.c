// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/vm_name.h"

#include <stdbool.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/printable.h"
#include "src/host/process.h"

enum { MAX_CMDLINE = 128 * 1024 };

static const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Copies one item of a QEMU option, in which ",," is a comma. Returns where the next starts. */
static const char *copy_item(char item[VM_NAME_SIZE], const char *text)
{
	size_t length = 0;

	for (; *text; text++) {
		if (*text == ',' && *++text != ',')
			break;
		if (length < VM_NAME_SIZE - 1)
			item[length++] = *text;
	}
	item[length] = '\0';
	return text;
}

/* "-name NAME,..." or "-name ...,guest=NAME,...". As in QEMU, the last one counts. */
static void parse_name_option(char name[VM_NAME_SIZE], const char *value)
{
	for (bool is_first = true; *value; is_first = false) {
		const char *guest = after_prefix(value, "guest=");
		const bool has_key = value[strcspn(value, "=,")] == '=';
		char other[VM_NAME_SIZE];

		value = copy_item(guest || (is_first && !has_key) ? name : other, guest ?: value);
	}
}

/* The value of "--OPTION VALUE" or "--OPTION=VALUE", if @argument starts one. */
static const char *option_value(const char *argument, const char *end, const char *option)
{
	const char *rest = after_prefix(argument, option);

	if (!rest || (*rest && *rest != '=') || rest + 1 >= end)
		return NULL;
	return rest + 1;
}

void vm_name_from_cmdline(char name[VM_NAME_SIZE], const char *cmdline, size_t length,
			  const char *comm)
{
	const char *end = cmdline + length;
	char given[VM_NAME_SIZE] = "";
	const char *id = "";

	for (const char *argument = cmdline; argument < end; argument += strlen(argument) + 1) {
		const char *value = option_value(argument, end, "-name");

		value = value ?: option_value(argument, end, "--name");
		if (value)
			parse_name_option(given, value);
		id = option_value(argument, end, "--id") ?: id;
	}
	printable_copy(name, VM_NAME_SIZE, *given ? given : *id ? id : comm);
}

void vm_name_read(char name[VM_NAME_SIZE], pid_t pid, const char *comm)
{
	static char cmdline[MAX_CMDLINE];
	const ssize_t length = file_read(cmdline, sizeof(cmdline), "/proc/%d/cmdline", pid);

	vm_name_from_cmdline(name, cmdline, length > 0 ? (size_t)length : 0, comm);
}

struct vm *vm_identify(uint32_t id, const struct vcpu_identity *first_vcpu)
{
	const pid_t pid = (pid_t)first_vcpu->process.pid;
	char name[VM_NAME_SIZE];
	struct process now;

	/* The classic path has only a thread's name. */
	vm_name_read(name, pid, process_read(pid, &now) ? first_vcpu->comm : now.comm);
	/* By now the pid may be another process's. */
	if (!process_read(pid, &now) && now.id.start_ticks > first_vcpu->process.start_ticks)
		printable_copy(name, sizeof(name), first_vcpu->comm);
	return vm_new(id, pid, name);
}
