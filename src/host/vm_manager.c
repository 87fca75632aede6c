// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Recognizes a VM's manager (libvirt, Kata and so on) from the VMM's command line and cgroups. */
#include "src/host/vm_names.h"

#include <stdio.h>

#include "src/base/cgroup_path.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/text.h"

static const struct cmdline_item_spec guest_name = { "-name", "guest=", .is_implied = true };
static const struct cmdline_item_spec api_socket = { "-api-socket", "path=", .is_implied = true };

/* Empty @text keeps the current name. */
static void set_name(struct vm_names *names, const char *text)
{
	if (*text)
		printable_copy(names->name, sizeof(names->name), text);
}

static void set_label(struct vm_names *names, enum vm_label label, const char *text, size_t length)
{
	char cut[VM_NAME_SIZE];

	snprintf(cut, sizeof(cut), "%.*s", (int)length, text);
	printable_copy(names->labels[label], VM_NAME_SIZE, cut);
}

static void set_id(struct vm_names *names, const char *id)
{
	set_label(names, VM_MANAGER_ID, id, strlen(id));
}

static bool program_has(const struct cmdline *cmdline, const char *word)
{
	return strstr(cmdline_program(cmdline), word);
}

/* Firecracker's --id, or "" if that has its default value. */
static const char *firecracker_id(const struct cmdline *cmdline)
{
	const char *id = cmdline_value(cmdline, "--id");

	return strcmp(id, "anonymous-instance") ? id : "";
}

/* KubeVirt names the libvirt domain NAMESPACE_VMI, and neither part may hold an underscore. */
static bool is_kubevirt(struct vm_names *names, const struct cmdline *cmdline)
{
	const char *underscore = strchr(names->name, '_');

	if (!underscore || (!cmdline_mentions(cmdline, "/run/kubevirt") &&
			    !cmdline_mentions(cmdline, "=KubeVirt")))
		return false;
	set_label(names, VM_NAMESPACE, names->name, (size_t)(underscore - names->name));
	set_id(names, underscore + 1);
	return true;
}

/* Any VM may be named "sandbox-1", so require a second sign of Kata. */
static const char *kata_id_in_name(const struct vm_names *names, const struct cmdline *cmdline)
{
	const bool is_likely = *names->labels[VM_POD_UID] || *sandbox_id_find(names->name).text ||
			       cmdline_mentions(cmdline, "/run/vc/") ||
			       cmdline_mentions(cmdline, "/run/kata/");

	return is_likely ? after_prefix(names->name, "sandbox-") : NULL;
}

static struct identifier kata_id_in_cgroups(const struct vm_names *names)
{
	const char *path = strstr(names->cgroups, "/kata_") ?:
				   strstr(names->cgroups, "/kata-overhead.");

	return sandbox_id_find(path ?: "");
}

/* The sandbox's id is in another place for QEMU, Cloud Hypervisor, Dragonball and Firecracker. */
static bool is_kata(struct vm_names *names, const struct cmdline *cmdline)
{
	const struct cmdline_item socket = cmdline_item(cmdline, &api_socket);
	const struct identifier in_cgroup = kata_id_in_cgroups(names);
	const char *id = kata_id_in_name(names, cmdline);
	char name[sizeof("sandbox-") + VM_LABEL_SIZE];

	id = id ?: after_prefix(socket.text, "/run/vc/vm/");
	id = id ?: after_prefix(socket.text, "/run/kata/");
	if (program_has(cmdline, "shim-kata"))
		id = cmdline_value(cmdline, "-id");
	id = id ?: in_cgroup.text;
	if (!*id)
		return false;

	set_label(names, VM_MANAGER_ID, id, strcspn(id, "/"));
	snprintf(name, sizeof(name), "sandbox-%s", names->labels[VM_MANAGER_ID]);
	if (!*names->name)
		set_name(names, name);
	return true;
}

/* Only Proxmox's build of QEMU takes -id. */
static bool is_proxmox(struct vm_names *names, const struct cmdline *cmdline)
{
	const char *scope = after_prefix(names->labels[VM_CGROUP], "/qemu.slice/") ?: "";
	const size_t nr_digits = strspn(scope, "0123456789");
	const char *id = cmdline_value(cmdline, "-id");
	uint64_t number;

	if (number_parse(id, &number))
		set_id(names, id);
	else if (after_prefix(scope + nr_digits, ".scope"))
		set_label(names, VM_MANAGER_ID, scope, nr_digits);
	return *names->labels[VM_MANAGER_ID];
}

/* Nova sets the SMBIOS product name. Distributions change what follows "OpenStack". */
static bool is_openstack(struct vm_names *names, const struct cmdline *cmdline)
{
	return cmdline_mentions(cmdline, "product=OpenStack");
}

/* Its Cloud Hypervisor driver passes no name, but the scope is "machine-ch\x2dID\x2dNAME.scope". */
static bool is_libvirt(struct vm_names *names, const struct cmdline *cmdline)
{
	const char *id = strstr(names->cgroups, "/machine-ch\\x2d");
	const char *name = id ? strstr(id + strlen("/machine-ch\\x2d"), "\\x2d") : NULL;
	const char *end = name ? strstr(name, ".scope") : NULL;

	if (end && !*names->name)
		set_name(names, unit_name_unescape(name + strlen("\\x2d"), end).text);
	return cmdline_mentions(cmdline, "id=charmonitor") ||
	       cgroup_path_find_domain(names->cgroups);
}

/* Under the jailer the program may have any name, but it always gets --start-time-us. */
static bool is_firecracker(struct vm_names *names, const struct cmdline *cmdline)
{
	if (!program_has(cmdline, "firecracker") && !*cmdline_value(cmdline, "--api-sock") &&
	    !*cmdline_value(cmdline, "--start-time-us"))
		return false;
	set_id(names, firecracker_id(cmdline));
	return true;
}

static bool is_cloud_hypervisor(struct vm_names *names, const struct cmdline *cmdline)
{
	return program_has(cmdline, "cloud-hypervisor") || *cmdline_value(cmdline, "--api-socket");
}

/* crosvm's --name is not a QEMU-style list, so commas and "=" are part of the name. */
static bool is_crosvm(struct vm_names *names, const struct cmdline *cmdline)
{
	if (!program_has(cmdline, "crosvm"))
		return false;
	set_name(names, cmdline_value(cmdline, "--name"));
	return true;
}

static bool is_gvisor(struct vm_names *names, const struct cmdline *cmdline)
{
	if (!program_has(cmdline, "runsc-sandbox"))
		return false;
	set_id(names, cmdline_last(cmdline, ""));
	return true;
}

/* A plain QEMU has no -avd, but may get an argument that starts with "@". */
static bool is_android(struct vm_names *names, const struct cmdline *cmdline)
{
	const char *device = cmdline_value(cmdline, "-avd");

	if (program_has(cmdline, "qemu-system") || program_has(cmdline, "emulator"))
		set_id(names, *device ? device : cmdline_last(cmdline, "@"));
	return *names->labels[VM_MANAGER_ID];
}

/* It passes no name, but keeps each VM's disk in a folder of that name. */
static bool is_multipass(struct vm_names *names, const struct cmdline *cmdline)
{
	static const char folder[] = "/vault/instances/";
	const char *path = memmem(cmdline->start, (size_t)(cmdline->end - cmdline->start), folder,
				  strlen(folder));

	if (!path || !cmdline_mentions(cmdline, "multipass"))
		return false;
	set_label(names, VM_MANAGER_ID, path + strlen(folder), strcspn(path + strlen(folder), "/"));
	return true;
}

/* It sets argv[0] to "microvm@NAME", whichever VMM it runs. */
static bool is_microvm(struct vm_names *names, const struct cmdline *cmdline)
{
	set_id(names, after_prefix(cmdline_program(cmdline), "microvm@") ?: "");
	return *names->labels[VM_MANAGER_ID];
}

static bool is_qemu(struct vm_names *names, const struct cmdline *cmdline)
{
	return program_has(cmdline, "qemu") || !strcmp(cmdline_program(cmdline), "kvm");
}

/* The first match wins, so each manager comes before those that it is built on. */
static const struct {
	const char *name;
	/* On a match, also fills in the labels that are specific to this manager. */
	bool (*fits)(struct vm_names *names, const struct cmdline *cmdline);
} managers[] = {
	{ "kubevirt", is_kubevirt },
	{ "kata", is_kata },
	{ "proxmox", is_proxmox },
	{ "openstack", is_openstack },
	{ "libvirt", is_libvirt },
	{ "microvm.nix", is_microvm },
	{ "multipass", is_multipass },
	{ "android", is_android },
	{ "gvisor", is_gvisor },
	{ "firecracker", is_firecracker },
	{ "cloud-hypervisor", is_cloud_hypervisor },
	{ "crosvm", is_crosvm },
	{ "qemu", is_qemu },
};

static struct identifier find_uuid(const struct cmdline *cmdline)
{
	static const struct cmdline_item_spec places[] = {
		{ "-uuid", "uuid=", .is_implied = true },
		{ "-smbios", "uuid=", .is_implied = false },
		{ "-platform", "system_uuid=", .is_implied = false },
		{ "-platform", "uuid=", .is_implied = false },
	};
	struct identifier uuid = {};

	for (size_t i = 0; i < ARRAY_SIZE(places) && !*uuid.text; i++)
		uuid = uuid_parse(cmdline_item(cmdline, &places[i]).text);
	return uuid;
}

void vm_manager_recognize(struct vm_names *names, const struct cmdline *cmdline)
{
	printable_copy(names->labels[VM_UUID], VM_LABEL_SIZE, find_uuid(cmdline).text);
	set_name(names, firecracker_id(cmdline));
	set_name(names, cmdline_item(cmdline, &guest_name).text);

	for (size_t i = 0; i < ARRAY_SIZE(managers); i++) {
		if (managers[i].fits(names, cmdline)) {
			printable_copy(names->labels[VM_MANAGER], VM_LABEL_SIZE, managers[i].name);
			return;
		}
	}
}

struct cmdline_item vm_manager_socket(const struct cmdline *cmdline)
{
	struct cmdline_item socket = cmdline_item(cmdline, &api_socket);
	const char *path = cmdline_value(cmdline, "--api-sock");

	if (program_has(cmdline, "crosvm"))
		path = *cmdline_value(cmdline, "-s") ? cmdline_value(cmdline, "-s") :
						       cmdline_value(cmdline, "--socket");
	if (*path && strcmp(path, "/run/firecracker.socket") != 0)
		snprintf(socket.text, sizeof(socket.text), "%s", path);
	return socket;
}
