// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <unistd.h>

#include "tests/unit/fake_process.h"

#define UUID "7b10d7af-b932-4c66-b2c3-3996152ec465"

static const char *name_of(const char *arguments)
{
	return names_of(&(struct fake_process){ .arguments = arguments })->name;
}

static void qemu_name_is_found_with_one_dash_or_two(void **state)
{
	assert_string_equal(name_of("qemu|-m|1G|-name|my web|-smp|2|"), "my web");
	assert_string_equal(name_of("qemu|--name|web|"), "web");
}

static void libvirt_name_is_the_guest_key_wherever_it_stands(void **state)
{
	assert_string_equal(name_of("qemu|-name|guest=web-1,debug-threads=on|-S|"), "web-1");
	assert_string_equal(name_of("qemu|-name|process=p,guest=a=b|"), "a=b");
}

static void proxmox_name_is_the_first_item_and_not_its_id(void **state)
{
	assert_string_equal(name_of("/usr/bin/kvm|-id|100|-name|mail,debug-threads=on|"), "mail");
}

static void firecracker_id_is_taken_whole(void **state)
{
	assert_string_equal(name_of("firecracker|--id|fc-7|--api-sock|api|"), "fc-7");
	assert_string_equal(name_of("firecracker|--id=a,b|"), "a,b");
}

static void name_wins_over_id_in_either_order(void **state)
{
	assert_string_equal(name_of("vmm|--id|7|--name=web|"), "web");
	assert_string_equal(name_of("vmm|--name=web|--id|7|"), "web");
}

static void doubled_comma_is_a_comma(void **state)
{
	assert_string_equal(name_of("qemu|-name|a,,b|"), "a,b");
	assert_string_equal(name_of("qemu|-name|guest=a,,,debug-threads=on|"), "a,");
	assert_string_equal(name_of("qemu|-name|web,process=p,,guest=no|"), "web");
}

static void last_name_counts_as_in_qemu(void **state)
{
	assert_string_equal(name_of("qemu|-name|old|-name|new|"), "new");
	assert_string_equal(name_of("qemu|-name|old,guest=new|"), "new");
	assert_string_equal(name_of("qemu|-name|web|-name|debug-threads=on|"), "web");
}

static void program_name_stands_in_for_a_missing_or_empty_one(void **state)
{
	assert_string_equal(name_of(""), "comm");
	assert_string_equal(name_of("qemu|-name||-S|"), "comm");
	assert_string_equal(name_of("qemu|-name|guest=,process=p|"), "comm");
	assert_string_equal(name_of("vmm|--namespace|a|--idle=b|-names|c|"), "comm");
}

static void line_truncated_anywhere_gives_what_there_is_of_the_name(void **state)
{
	const char whole[] = "qemu|-name|web-1,debug-threads=on|";
	const size_t start = strlen("qemu|-name|");

	for (size_t length = 0; length < sizeof(whole); length++) {
		char cut[sizeof(whole)] = "";
		char expected[8] = "comm";

		memcpy(cut, whole, length);
		if (length > start)
			snprintf(expected, sizeof(expected), "%.*s", (int)(length - start),
				 "web-1");
		assert_string_equal(name_of(cut), expected);
	}
}

static void name_from_any_source_is_made_printable(void **state)
{
	assert_string_equal(name_of("qemu|-name|a\nb|"), "a\\x0ab");
	assert_string_equal(name_of("firecracker|--id|\xff|"), "\\xff");
	assert_string_equal(name_of("vmm|--api-socket|\x1b[m|"), "\\x1b[m");
}

static void overlong_name_is_cut_between_characters(void **state)
{
	char arguments[2 * VM_NAME_SIZE];
	char kept[VM_NAME_SIZE - 1] = "";

	/* There is room for one more byte, and the next character has two. */
	memset(kept, 'x', sizeof(kept) - 1);
	snprintf(arguments, sizeof(arguments), "qemu|-name|%sżółw|", kept);
	assert_string_equal(name_of(arguments), kept);
}

static void nameless_vm_falls_back_in_the_documented_order(void **state)
{
	struct fake_process fake = {
		.arguments = "vmm|-id|7|--api-socket|/run/a|-uuid|" UUID "|",
		.cgroup = "0::/system.slice/web.service\n",
		.leads_session = true,
	};

	assert_string_equal(names_of(&fake)->name, "7");
	fake.arguments = "vmm|--api-socket|/run/a|-uuid|" UUID "|";
	assert_string_equal(names_of(&fake)->name, "web");
	fake.leads_session = false;
	assert_string_equal(names_of(&fake)->name, "/run/a");
	fake.arguments = "vmm|-uuid|" UUID "|";
	assert_string_equal(names_of(&fake)->name, UUID);
	fake.arguments = "vmm|";
	assert_string_equal(names_of(&fake)->name, "comm");
}

static void service_name_loses_systemds_escapes(void **state)
{
	static const struct {
		const char *cgroup, *name;
	} cases[] = {
		{ "0::/system.slice/system-ch.slice/ch@web\\x2d1.service\n", "ch@web-1" },
		{ "0::/system.slice/vm@\\xc5\\xbc.a.service\n", "vm@ż.a" },
		{ "0::/system.slice/_cpu.service\n", "cpu" },
		{ "0::/a\\x1b\\x00\\x2.service\n", "a\\x1b\\x00\\x2" },
		{ "0::/user.slice/user-1000.slice/user@1000.service/app.slice/vm.service\n", "vm" },
		{ "0::/user.slice/user-1000.slice/user@1000.service/app.slice/a.scope\n", "comm" },
		{ "4:cpu,cpuacct:/system.slice\n1:name=systemd:/system.slice/a.service\n", "a" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct fake_process fake = { .cgroup = cases[i].cgroup,
						   .leads_session = true };

		assert_string_equal(names_of(&fake)->name, cases[i].name);
	}
}

static void assert_identified(const struct process_id *process, const char *name)
{
	const struct vcpu_identity vcpu = { .process = *process, .comm = "from\tBPF" };
	struct vm *vm = vm_identify(1, &vcpu);

	assert_non_null(vm);
	assert_string_equal(vm->name, name);
	vm_put(vm);
}

static void reused_or_free_pid_gives_the_name_that_bpf_saw(void **state)
{
	struct vm_names names;
	struct process self;

	assert_int_equal(process_read(getpid(), &self), 0);
	vm_names_read(&names, "/proc/self", &self);
	assert_identified(&self.id, names.name);
	self.id.start_ticks--;
	assert_identified(&self.id, "from\\x09BPF");
	assert_identified(&(struct process_id){ .pid = INT32_MAX }, "from\\x09BPF");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qemu_name_is_found_with_one_dash_or_two),
		cmocka_unit_test(libvirt_name_is_the_guest_key_wherever_it_stands),
		cmocka_unit_test(proxmox_name_is_the_first_item_and_not_its_id),
		cmocka_unit_test(firecracker_id_is_taken_whole),
		cmocka_unit_test(name_wins_over_id_in_either_order),
		cmocka_unit_test(doubled_comma_is_a_comma),
		cmocka_unit_test(last_name_counts_as_in_qemu),
		cmocka_unit_test(program_name_stands_in_for_a_missing_or_empty_one),
		cmocka_unit_test(line_truncated_anywhere_gives_what_there_is_of_the_name),
		cmocka_unit_test(name_from_any_source_is_made_printable),
		cmocka_unit_test(overlong_name_is_cut_between_characters),
		cmocka_unit_test(nameless_vm_falls_back_in_the_documented_order),
		cmocka_unit_test(service_name_loses_systemds_escapes),
		cmocka_unit_test(reused_or_free_pid_gives_the_name_that_bpf_saw),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
