// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/recording/cast.h"

#include <string.h>
#include <sys/param.h>

#include "src/base/array.h"
#include "src/base/log.h"

void cast_free(struct cast *cast)
{
	for (size_t i = 0; i < cast->nr_roles; i++)
		vm_put(cast->roles[i].vm);
	free(cast->roles);
	index_free(&cast->index);
}

static void prune(struct cast *cast)
{
	size_t nr_kept = 0;

	index_clear(&cast->index);
	for (size_t i = 0; i < cast->nr_roles; i++) {
		if (cast->roles[i].vm->references == 1) {
			vm_put(cast->roles[i].vm);
			continue;
		}
		index_add(&cast->index, cast->roles[i].recorded_id, nr_kept);
		cast->roles[nr_kept++] = cast->roles[i];
	}
	cast->nr_roles = cast->nr_after_pruning = nr_kept;
}

void cast_begin_frame(struct cast *cast, uint64_t run)
{
	cast->frame++;
	/* Only as it doubles, so that a frame costs no more for all that came before. */
	if (run != cast->run || cast->nr_roles > 2 * cast->nr_after_pruning)
		prune(cast);
	if (run != cast->run) {
		cast->run = run;
		cast->first_id = *cast->last_id;
		cast->nr_strangers = cast->nr_roles;
	}
}

static bool is_same_vm(const struct vm *vm, pid_t pid, const struct vm_names *names)
{
	return vm->pid == pid && !strcmp(vm->name, names->name) &&
	       !strcmp(vm->labels[VM_UUID], names->labels[VM_UUID]);
}

static struct role *find_role(const struct cast *cast, uint32_t recorded_id, pid_t pid,
			      const struct vm_names *names)
{
	struct index_search search = index_search(&cast->index, recorded_id);

	for (size_t place; index_next(&search, &place);) {
		struct role *role = &cast->roles[place];

		if (role->run == cast->run && role->recorded_id == recorded_id &&
		    (names ? is_same_vm(role->vm, pid, names) : role->frame == cast->frame))
			return role;
	}
	return NULL;
}

static struct role *find_stranger(const struct cast *cast, pid_t pid, const struct vm_names *names)
{
	for (size_t i = 0; i < MIN(cast->nr_strangers, cast->nr_roles); i++)
		if (cast->roles[i].run != cast->run && is_same_vm(cast->roles[i].vm, pid, names))
			return &cast->roles[i];
	return NULL;
}

static struct role *add_role(struct cast *cast, uint32_t id, pid_t pid,
			     const struct vm_names *names)
{
	struct vm *vm = vm_new_labelled(id, pid, names);
	struct role *role = vm ? array_push(cast->roles, cast->nr_roles) : NULL;

	if (!role) {
		vm_put(vm);
		return NULL;
	}
	role->vm = vm;
	*cast->last_id = MAX(*cast->last_id, id);
	return role;
}

int cast_describe(struct cast *cast, uint32_t recorded_id, pid_t pid, const struct vm_names *names)
{
	struct role *role = find_role(cast, recorded_id, pid, names);

	if (!role) {
		/* A stranger is in the index under its old id as well, until the next pruning. */
		if (index_reserve(&cast->index, cast->nr_roles + cast->nr_strangers + 1))
			return -ENOMEM;
		role = find_stranger(cast, pid, names) ?:
			       add_role(cast, cast->first_id + recorded_id, pid, names);
		if (!role)
			return fail_no_memory();
		index_add(&cast->index, recorded_id, (size_t)(role - cast->roles));
	}
	*role = (struct role){ role->vm, cast->run, recorded_id, cast->frame };
	return 0;
}

struct vm *cast_find(const struct cast *cast, uint32_t recorded_id)
{
	const struct role *role = find_role(cast, recorded_id, 0, NULL);

	return role ? role->vm : NULL;
}
