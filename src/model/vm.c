// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/vm.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/text.h"

const char *const vm_label_names[NR_VM_LABELS] = {
	[VM_MANAGER] = "manager",	 [VM_UUID] = "uuid",	   [VM_MANAGER_ID] = "manager_id",
	[VM_NAMESPACE] = "vm_namespace", [VM_POD_UID] = "pod_uid", [VM_CGROUP] = "cgroup",
};

/* Copies @text to *@next, advances *@next past the NUL, and returns the copy. */
static const char *append(char **next, const char *text)
{
	char *copy = *next;

	*next = stpcpy(copy, text) + 1;
	return copy;
}

struct vm *vm_new_labelled(uint32_t id, pid_t pid, const struct vm_names *names)
{
	const char *host = names->host ?: "";
	size_t text_size = strlen(names->name) + 1 + strlen(names->cgroups) + 1 + strlen(host) + 1;
	struct vm *vm;
	char *next;

	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		text_size += strlen(names->labels[label]) + 1;
	vm = malloc(sizeof(*vm) + text_size);
	if (!vm)
		return NULL;

	*vm = (struct vm){ .references = 1, .id = id, .lasting_id = id, .pid = pid };
	next = vm->name;
	append(&next, names->name);
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		vm->labels[label] = append(&next, names->labels[label]);
	vm->cgroups = append(&next, names->cgroups);
	vm->host = append(&next, host);
	return vm;
}

struct vm *vm_new(uint32_t id, pid_t pid, const char *name)
{
	struct vm_names names = {};

	printable_copy(names.name, sizeof(names.name), name);
	return vm_new_labelled(id, pid, &names);
}

struct vm *vm_get(struct vm *vm)
{
	if (vm)
		vm->references++;
	return vm;
}

void vm_put(struct vm *vm)
{
	if (vm && !--vm->references)
		free(vm);
}
