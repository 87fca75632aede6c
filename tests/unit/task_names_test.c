// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The tasks that "preempt" and "unmap" blame. */
#include "tests/unit/support.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "src/decode/task_names.h"

enum { VICTIM = 4711, NO_SUCH_PID = 5000000 };

static void assert_named(struct task_key key, const char *name, const char *description)
{
	const struct reason reason = task_name(&key, VICTIM);

	assert_string_equal(reason.name, name);
	assert_string_equal(reason.description, description);
	assert_int_equal(reason.code, key.id);
}

static void a_task_that_has_ended_keeps_the_name_in_its_key(void **state)
{
	assert_named((struct task_key){ TASK_OF_HOST, NO_SUCH_PID, "kcompactd0" },
		     "kcompactd0 [host 5000000]", "host task");
	assert_named((struct task_key){ TASK_OF_OTHER_VM, NO_SUCH_PID, "qemu-system-" },
		     "qemu-system- [VM 5000000]", "VM");
	assert_named((struct task_key){ TASK_IS_OWN, NO_SUCH_PID, "IO \033[2J" },
		     "IO \\x1b[2J [own thread]", "own thread");
	assert_named((struct task_key){ TASK_IS_SIBLING, 3, "" }, "vCPU 3 [same VM]", "own vCPU");
	assert_named((struct task_key){ TASK_IS_QUOTA, 0, "" }, "[CPU quota]", "CPU quota");
}

static void a_kernel_thread_is_the_vms_own_if_it_has_its_pid(void **state)
{
	assert_named((struct task_key){ TASK_OF_HOST, NO_SUCH_PID, "vhost-4711" },
		     "vhost-4711 [own thread]", "own thread");
	assert_named((struct task_key){ TASK_OF_HOST, NO_SUCH_PID, "kvm-pit/471" },
		     "kvm-pit/471 [host 5000000]", "host task");
}

static void a_living_task_has_its_whole_name_unless_its_pid_was_reused(void **state)
{
	const uint32_t pid = (uint32_t)getpid();
	char name[REASON_NAME_SIZE];

	assert_int_equal(prctl(PR_SET_NAME, "fifteen-letters"), 0);
	snprintf(name, sizeof(name), "fifteen-letters [host %d]", getpid());
	assert_named((struct task_key){ TASK_OF_HOST, pid, "fifteen-lett" }, name, "host task");
	snprintf(name, sizeof(name), "earlier [host %d]", getpid());
	assert_named((struct task_key){ TASK_OF_HOST, pid, "earlier" }, name, "host task");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_task_that_has_ended_keeps_the_name_in_its_key),
		cmocka_unit_test(a_kernel_thread_is_the_vms_own_if_it_has_its_pid),
		cmocka_unit_test(a_living_task_has_its_whole_name_unless_its_pid_was_reused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
