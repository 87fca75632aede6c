// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/vm.h"

#include <stdlib.h>
#include <string.h>

const char *const vm_label_names[NR_VM_LABELS] = {
	[VM_MANAGER] = "manager",	 [VM_UUID] = "uuid",	   [VM_MANAGER_ID] = "manager_id",
	[VM_NAMESPACE] = "vm_namespace", [VM_POD_UID] = "pod_uid", [VM_CGROUP] = "cgroup",
};

struct vm *vm_new(uint32_t id, pid_t pid, const char *name)
{
	const size_t name_size = strlen(name) + 1;
	struct vm *vm = malloc(sizeof(*vm) + name_size);

	if (!vm)
		return NULL;
	*vm = (struct vm){ .references = 1, .id = id, .pid = pid };
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		vm->labels[label] = "";
	memcpy(vm->name, name, name_size);
	return vm;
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
