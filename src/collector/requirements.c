// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/requirements.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/array.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/host/capabilities.h"
#include "src/host/host.h"

#define BTF_FOLDER "/sys/kernel/btf/"
#define LOCKDOWN_FILE "/sys/kernel/security/lockdown"

static struct finding __attribute__((format(printf, 2, 3)))
finding(bool is_met, const char *format, ...)
{
	struct finding result = { .is_met = is_met };
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

static struct finding examine_kvm(const struct arch *arch)
{
	const struct backend *active = host_backend(arch);

	if (active)
		return finding(true, "%s (%s)", active->name, active->module);
	for (const struct backend *const *backend = arch->backends; *backend; backend++)
		if (host_cpu_may_run(*backend) && !host_has_module((*backend)->module))
			return finding(false, "KVM is not loaded; run 'sudo modprobe %s'",
				       (*backend)->module);
	if (host_has_module("kvm"))
		return finding(
			false,
			"KVM has no hardware back end here, and a paravirtual one cannot be measured; turn on virtualization in the firmware, or nested virtualization in the hypervisor");
	return finding(
		false,
		"KVM is not loaded, and this CPU offers no virtualization; turn it on in the firmware, or turn on nested virtualization in the hypervisor");
}

static bool has_btf(const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), BTF_FOLDER "%s", name);
	return !access(path, F_OK);
}

/* Only a loaded module has this file; a built-in one is described by the kernel's own BTF. */
static bool is_loadable(const char *module)
{
	char state[16];

	return file_read(state, sizeof(state), "/sys/module/%s/initstate", module) > 0;
}

static bool needs_module_btf(const struct arch *arch)
{
	const struct backend *backend = host_backend(arch);

	return !backend || is_loadable(backend->module);
}

static struct finding examine_privilege(const struct arch *arch)
{
	if (!host_is_initial_user_namespace())
		return finding(
			false,
			"capabilities in a user namespace do not count for BPF; run as the host's root, or in a privileged container");
	if (capability_is_held(CAP_SYS_ADMIN))
		return finding(true, "CAP_SYS_ADMIN");
	if (!capability_is_held(CAP_BPF) || !capability_is_held(CAP_PERFMON))
		return finding(
			false,
			"no privilege to load BPF programs; run with sudo, or grant CAP_BPF, CAP_PERFMON and CAP_SYS_ADMIN");
	if (needs_module_btf(arch))
		return finding(
			false,
			"KVM is a module, and reading a module's BTF takes CAP_SYS_ADMIN; grant that too, or run with sudo");
	return finding(true, "CAP_BPF and CAP_PERFMON");
}

static struct finding locked_down(void)
{
	return finding(
		false,
		"kernel lockdown is in confidentiality mode, which forbids BPF to read KVM's state; boot with lockdown=integrity");
}

static struct finding examine_lockdown(const struct arch *arch)
{
	char modes[64];

	if (file_read(modes, sizeof(modes), LOCKDOWN_FILE) < 0)
		return finding(true, "none shown");
	if (strstr(modes, "[confidentiality]"))
		return locked_down();
	return finding(true, "%s", strstr(modes, "[integrity]") ? "integrity" : "none");
}

static struct finding examine_btf(const struct arch *arch)
{
	const struct backend *backend = host_backend(arch);

	if (!has_btf("vmlinux"))
		return finding(
			false,
			"this kernel has no BTF in /sys/kernel/btf; boot one built with CONFIG_DEBUG_INFO_BTF=y");
	if (backend && is_loadable(backend->module) && !has_btf(backend->module))
		return finding(
			false,
			"the module %s has no BTF; boot a kernel built with CONFIG_DEBUG_INFO_BTF_MODULES=y",
			backend->module);
	return finding(true, BTF_FOLDER "vmlinux");
}

/* Otherwise a pid from BPF and the same pid in /proc are two processes. */
static struct finding examine_proc(const struct arch *arch)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid())
		return finding(
			false,
			"/proc is missing or belongs to another pid namespace; run 'mount -t proc proc /proc' in this one");
	return finding(true, "shows this pid namespace");
}

const struct requirement requirements[] = {
	{ .name = "KVM", .examine = examine_kvm },
	{ .name = "privilege", .examine = examine_privilege },
	{ .name = "lockdown", .examine = examine_lockdown },
	{ .name = "BTF", .examine = examine_btf },
	{ .name = "/proc", .examine = examine_proc },
	{},
};

int requirements_enforce(const struct arch *arch)
{
	for (const struct requirement *each = requirements; each->name; each++) {
		const struct finding found = each->examine(arch);

		if (!found.is_met)
			return fail(-EOPNOTSUPP, "%s", found.text);
	}
	return 0;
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

static bool is_btf_readable(void)
{
	struct btf *btf = btf__parse_raw(BTF_FOLDER "vmlinux");
	const bool is_readable = btf;

	btf__free(btf);
	return is_readable;
}

static bool is_jit_off(void)
{
	char setting[8];

	return file_read(setting, sizeof(setting), "/proc/sys/net/core/bpf_jit_enable") > 0 &&
	       setting[0] == '0';
}

int requirements_explain(const struct arch *arch, int load_error)
{
	const int trial = try_smallest_program();

	if (!is_btf_readable())
		return fail(load_error,
			    "this kernel's BTF is there but unreadable to libbpf %s; upgrade libbpf",
			    libbpf_version_string());
	/* Lockdown hides that helper. Containers seldom mount the file that would have told us. */
	if (trial == -EINVAL)
		return fail(load_error, "%s", locked_down().text);
	if (trial == -EPERM || trial == -EACCES || trial == -ENOSYS || load_error == -EPERM)
		return fail(
			load_error,
			"the kernel refuses bpf() despite our capabilities; allow it in the seccomp, SELinux or AppArmor profile");
	if (load_error == -ENOMEM || load_error == -E2BIG)
		return fail(load_error, "the kernel has no memory for the rows; lower --max-rows");
	if (load_error == -EINVAL && is_jit_off())
		return fail(
			load_error,
			"this kernel needs its BPF JIT for our programs, and it is off; run 'sudo sysctl net.core.bpf_jit_enable=1'");
	if (load_error == -ESRCH)
		return fail(
			load_error,
			"this kernel lacks the tracepoint %s or %s; boot a newer one, built with CONFIG_BPF_EVENTS=y",
			arch->exit_tracepoint, arch->entry_tracepoint);
	return fail(
		load_error,
		"this kernel rejects the BPF programs (%s); run with --verbose, and report the log with 'uname -r'",
		strerror(-load_error));
}
