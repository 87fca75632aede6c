// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The raw attach mode: typed tracepoints, which take the BTF of the kernel and of KVM's modules. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/collector/programs.h"
#include "src/collector/prototypes.h"
#include "src/collector/requirements.h"
#include "src/collector/vcpu_table.h"
#include "src/host/host.h"

/* Last, as it uses what the others declare. */
#include "raw.skel.h"
#include "raw_extended.skel.h"

#define BTF_FOLDER "/sys/kernel/btf/"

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

static struct check_result check_btf(const char *module)
{
	if (!has_btf("vmlinux"))
		return unmet(
			"this kernel has no BTF in /sys/kernel/btf; boot one built with CONFIG_DEBUG_INFO_BTF=y");
	if (!is_loadable(module))
		return MET;
	if (!has_btf(module))
		return unmet(
			"the module %s has no BTF; boot a kernel built with CONFIG_DEBUG_INFO_BTF_MODULES=y",
			module);
	if (!capability_is_held(CAP_SYS_ADMIN))
		return unmet(
			"KVM is a module, and reading a module's BTF takes CAP_SYS_ADMIN; grant that too, or run with sudo");
	return MET;
}

static struct check_result read_btfs(struct programs *programs, const struct backend *backend)
{
	const char *const modules[] = { "kvm", backend->module };
	struct btf **btfs = programs->btfs;
	bool is_readable;

	btfs[0] = btf__parse_raw(BTF_FOLDER "vmlinux");
	is_readable = btfs[0];
	for (size_t i = 0; i < ARRAY_SIZE(modules) && is_readable; i++) {
		char path[64];

		if (!has_btf(modules[i]))
			continue;
		snprintf(path, sizeof(path), BTF_FOLDER "%s", modules[i]);
		btfs[i + 1] = btf__parse_raw_split(path, btfs[0]);
		is_readable = btfs[i + 1];
	}
	if (is_readable)
		return MET;
	return unmet("this kernel's BTF is there but unreadable to libbpf %s; upgrade libbpf",
		     libbpf_version_string());
}

static struct check_result raw_open(struct programs *programs, const struct backend *backend,
				    bool is_extended)
{
	const struct check_result found = check_btf(backend->module);

	if (backend->raw_unsupported)
		return unmet("%s", backend->raw_unsupported);
	if (!found.is_met)
		return found;

	if (is_extended ? !programs_open_extended(programs, raw_extended_bpf) :
			  !programs_open(programs, raw_bpf))
		return requirements_explain(-errno);
	return read_btfs(programs, backend);
}

static struct check_result raw_set_target(struct programs *programs, enum hook hook,
					  const struct tracepoint *tracepoint, bool *is_missing)
{
	const struct prototype *prototype = prototype_find(arch_native(), tracepoint->name);
	enum prototype_match match = PROTOTYPE_ABSENT;
	struct arguments_text found;
	int err = 0;

	for (size_t i = ARRAY_SIZE(programs->btfs); i-- && match == PROTOTYPE_ABSENT;)
		if (programs->btfs[i])
			match = prototype_match(programs->btfs[i], prototype, &found);
	*is_missing = match == PROTOTYPE_ABSENT;
	if (match == PROTOTYPE_UNKNOWN)
		return unmet(
			"the tracepoint %s takes the arguments [ %s], which this release does not know; please report it with 'uname -r'",
			tracepoint->name, found.text);
	programs->config->has_older_arguments[hook] = match == PROTOTYPE_OLDER;
	if (!*is_missing && hook_infos[hook].context == CONTEXT_TYPED)
		err = bpf_program__set_attach_target(programs->hooks[hook], 0, tracepoint->name);
	return err ? requirements_explain(err) : MET;
}

static struct bpf_link *raw_attach(struct programs *programs, enum hook hook,
				   const struct tracepoint *tracepoint)
{
	if (hook_infos[hook].context == CONTEXT_TYPED)
		return bpf_program__attach_trace(programs->hooks[hook]);
	if (hook_infos[hook].context == CONTEXT_KPROBE)
		return bpf_program__attach_kprobe(programs->hooks[hook], false, tracepoint->name);
	return bpf_program__attach_raw_tracepoint(programs->hooks[hook], tracepoint->name);
}

static int raw_find_vcpus(const struct programs *programs, const struct plan *plan,
			  struct vcpu_table *vcpus)
{
	struct bpf_link *link = bpf_program__attach_iter(programs->find_vcpus, NULL);
	const int fd = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
	int err = fd < 0 ? fail_errno("look for the vCPUs that exist") : 0;
	struct vcpu_identity found;

	/* A read gives up with EAGAIN once it has passed a million files. */
	for (ssize_t size; !err && (size = read(fd, &found, sizeof(found)));) {
		if (size == sizeof(found) && found.is_measured)
			err = vcpu_table_add_quiet(vcpus, &found, VCPU_UNKNOWN);
		else if (size < 0 && errno != EAGAIN)
			err = fail_errno("look for the vCPUs that exist");
	}
	if (fd >= 0)
		close(fd);
	bpf_link__destroy(link);
	return err;
}

static struct vcpu_probe raw_probe_vcpu(const struct programs *programs,
					const struct known_vcpu *vcpu)
{
	const struct vcpu_identity *vm = &vcpu->known_vm->first_vcpu;
	const uint64_t args[] = { vcpu->address, vm->vm_key, vm->vm_generation };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = args, .ctx_size_in = sizeof(args));
	const struct vcpu_facts *facts = &programs->control->probed;

	if (bpf_prog_test_run_opts(bpf_program__fd(programs->probe_vcpu), &run))
		return (struct vcpu_probe){};
	return (struct vcpu_probe){ vcpu_state_of(facts), *facts };
}

const struct attach_mode attach_raw = {
	.name = "raw",
	.is_raw = true,
	.open = raw_open,
	.set_target = raw_set_target,
	.attach = raw_attach,
	.find_vcpus = raw_find_vcpus,
	.probe_vcpu = raw_probe_vcpu,
};
