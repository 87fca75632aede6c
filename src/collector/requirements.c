// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/requirements.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/host/host.h"

#define LOCKDOWN_FILE "/sys/kernel/security/lockdown"
#define TOO_FEW_FILES "too few files may be open for the maps and the programs; raise 'ulimit -n'"

struct check_result check_result(bool is_met, const char *format, ...)
{
	struct check_result result = { .is_met = is_met };
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

struct check_result requirements_check_kvm(const struct backend *backend)
{
	if (backend && backend->unsupported)
		return unmet("%s", backend->unsupported);
	if (backend)
		return check_result(true, "%s (%s)", backend->name, backend->module);

	/* Suggest only a module whose back end we fully support, and that this CPU can run. */
	for (const struct backend *const *each = arch_native()->backends; *each; each++)
		if (!(*each)->unsupported && !(*each)->raw_unsupported && host_cpu_may_run(*each) &&
		    !host_has_module((*each)->module))
			return unmet("KVM is not loaded; run 'sudo modprobe %s'", (*each)->module);
	return unmet(
		"KVM is not running, as this CPU offers no virtualization; turn it on in the firmware, or turn on nested virtualization in the hypervisor");
}

static struct check_result check_privilege(const struct backend *backend)
{
	if (!host_is_initial_user_namespace())
		return unmet(
			"capabilities in a user namespace do not count for BPF; run as the host's root, or in a privileged container");
	if (capability_is_held(CAP_SYS_ADMIN))
		return check_result(true, "CAP_SYS_ADMIN");
	if (!capability_is_held(CAP_BPF) || !capability_is_held(CAP_PERFMON))
		return unmet(
			"no privilege to load BPF programs; run with sudo, or grant CAP_BPF, CAP_PERFMON and CAP_SYS_ADMIN");
	return check_result(true, "CAP_BPF and CAP_PERFMON");
}

static struct check_result locked_down(void)
{
	return unmet(
		"kernel lockdown is in confidentiality mode, which forbids BPF to read KVM's state; boot with lockdown=integrity");
}

static struct check_result check_lockdown(const struct backend *backend)
{
	char modes[64];

	if (file_read(modes, sizeof(modes), LOCKDOWN_FILE) < 0)
		return check_result(true, "none shown");
	if (strstr(modes, "[confidentiality]"))
		return locked_down();
	return check_result(true, "%s", strstr(modes, "[integrity]") ? "integrity" : "none");
}

/* If /proc is another pid namespace's, a pid from BPF names the wrong process there. */
static struct check_result check_proc(const struct backend *backend)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		return unmet(
			"/proc is missing or belongs to another pid namespace; run 'mount -t proc proc /proc' in this one");
	return check_result(true, "shows this pid namespace");
}

const struct requirement requirements[] = {
	{ .name = "KVM", .check = requirements_check_kvm },
	{ .name = "privilege", .check = check_privilege },
	{ .name = "lockdown", .check = check_lockdown },
	{ .name = "/proc", .check = check_proc },
	{},
};

struct check_result requirements_check_files(void)
{
	/* For the maps and the programs while they load, and later for /proc and the outputs. */
	int spares[12];
	size_t count = 0;

	while (count < ARRAY_SIZE(spares) && (spares[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
		count++;
	for (size_t i = 0; i < count; i++)
		close(spares[i]);
	if (count == ARRAY_SIZE(spares))
		return MET;
	return unmet(TOO_FEW_FILES);
}

static int enforce(const struct backend *backend, bool needs_kvm)
{
	const struct check_result files = requirements_check_files();

	if (!files.is_met)
		return fail(-EMFILE, "%s", files.text);
	for (const struct requirement *each = requirements; each->name; each++) {
		const bool is_waived = !needs_kvm && each->check == requirements_check_kvm;
		const struct check_result found = is_waived ? MET : each->check(backend);

		if (!found.is_met)
			return fail(-EOPNOTSUPP, "%s", found.text);
	}
	return 0;
}

int requirements_enforce(const struct backend *backend)
{
	return enforce(backend, true);
}

int requirements_enforce_without_kvm(void)
{
	return enforce(NULL, false);
}

/* Loads a program that only calls bpf_probe_read_kernel(). Returns 0 or a negative errno. */
static int try_smallest_program(void)
{
	const struct bpf_insn program[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_X, .dst_reg = 1, .src_reg = 10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = 1, .imm = -8 },
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = 2, .imm = 8 },
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = 3 },
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	const int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", program,
				     ARRAY_SIZE(program), NULL);

	return fd < 0 ? fd : close(fd);
}

static bool is_jit_off(void)
{
	char setting[8];

	return file_read(setting, sizeof(setting), "/proc/sys/net/core/bpf_jit_enable") > 0 &&
	       setting[0] == '0';
}

struct check_result requirements_check_bpf(void)
{
	const int trial = try_smallest_program();

	/* Lockdown disables bpf_probe_read_kernel(), and containers seldom have LOCKDOWN_FILE. */
	if (trial == -EINVAL)
		return locked_down();
	if (trial == -EPERM || trial == -EACCES || trial == -ENOSYS)
		return unmet(
			"the kernel refuses bpf() despite our capabilities; allow it in the seccomp, SELinux or AppArmor profile");
	return MET;
}

struct check_result requirements_explain(int load_error)
{
	const struct check_result bpf = requirements_check_bpf();

	if (!bpf.is_met)
		return bpf;
	if (load_error == -EMFILE)
		return unmet(TOO_FEW_FILES);
	/* Linux 5.10 charges maps to RLIMIT_MEMLOCK. */
	if (load_error == -EPERM)
		return unmet(
			"the kernel refuses our maps or programs; raise 'ulimit -l', or allow them in the SELinux or AppArmor profile");
	if (load_error == -ENOMEM || load_error == -E2BIG)
		return unmet("the kernel has no memory for the rows; lower --max-rows");
	return unmet(
		"this kernel rejects the programs (%s); %srun with --verbose, and report the log with 'uname -r'",
		strerror(-load_error),
		is_jit_off() ? "try 'sudo sysctl net.core.bpf_jit_enable=1', or else " : "");
}
