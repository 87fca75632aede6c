// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Command lines and cgroups in the forms that each manager makes, cut down to what matters. */
#include "tests/unit/fake_process.h"

#define UUID "7b10d7af-b932-4c66-b2c3-3996152ec465"
#define POD "1544eb37-e4f7-49eb-8cc4-3d01c41be77b"
#define POD_IN_SLICE "1544eb37_e4f7_49eb_8cc4_3d01c41be77b"
#define STATIC_POD "0123456789abcdef0123456789abcdef"
#define SANDBOX "8618d3540ce713dd59ed0549719643a71dd482c40c21685773e7ac1291b004f5"

#define MONITOR "-chardev|socket,id=charmonitor,fd=28,server=on,wait=off|"
#define DOMAIN "/machine.slice/machine-qemu\\x2d1\\x2dweb.scope"
#define CGROUPFS_POD "/kubepods/burstable/pod" POD
#define SYSTEMD_POD                                                                    \
	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" POD_IN_SLICE \
	".slice/cri-containerd-" SANDBOX ".scope"
/* What a runtime makes of a systemd driver's path when it writes to cgroupfs itself. */
#define COLON_POD "/kubepods-besteffort-pod" POD_IN_SLICE ".slice:cri-containerd:" SANDBOX
#define CONTAINERD "/system.slice/containerd.service"

#define V2(path) "0::" path "\n"
#define V1(cpu, systemd) "5:cpuset:/\n4:cpu,cpuacct:" cpu "\n3:rdma:/\n1:name=systemd:" systemd "\n"
#define HYBRID(cpu, systemd) V1(cpu, systemd) V2(systemd)

struct example {
	struct fake_process process;
	const char *expected;
};

/* Compares "NAME KEY=VALUE...", with the labels from @first to @last that are known. */
static void assert_examples(const struct example *examples, size_t nr_examples, enum vm_label first,
			    enum vm_label last)
{
	for (size_t i = 0; i < nr_examples; i++) {
		const struct vm_names *names = names_of(&examples[i].process);
		FILE *stream = capture_begin();

		fputs(names->name, stream);
		for (enum vm_label label = first; label <= last; label++)
			if (*names->labels[label])
				fprintf(stream, " %s=%s", vm_label_names[label],
					names->labels[label]);
		assert_string_equal(capture_end(), examples[i].expected);
	}
}

#define assert_managers(examples) \
	assert_examples(examples, ARRAY_SIZE(examples), VM_MANAGER, VM_POD_UID)
#define assert_cgroups(examples) \
	assert_examples(examples, ARRAY_SIZE(examples), VM_POD_UID, VM_CGROUP)

static void qemu_libvirt_and_openstack_give_a_uuid(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "qemu-system-x86_64|-name|a,,b|" }, "a,b manager=qemu" },
		{ { .arguments = "kvm|--uuid|7B10D7AF-B932-4C66-B2C3-3996152EC465|-name|a|" },
		  "a manager=qemu uuid=" UUID },
		{ { .arguments = "/opt/qemu/vmm|-name|a|-uuid|" UUID "0|" }, "a" },
		{ { .arguments = "/usr/libexec/qemu-kvm|-name|guest=web,debug-threads=on|-S|"
				 "-uuid|" UUID "|" MONITOR },
		  "web manager=libvirt uuid=" UUID },
		{ { .arguments = "qemu-kvm|-name|guest=a_b|",
		    .cgroup = V2(DOMAIN "/libvirt/emulator") },
		  "a_b manager=libvirt" },
		{ { .arguments =
			    "qemu-kvm|-name|guest=instance-0000001a,debug-threads=on|-uuid|" UUID
			    "|-smbios|type=1,manufacturer=OpenStack Foundation,"
			    "product=OpenStack Nova,serial=" POD ",uuid=" UUID "|" MONITOR },
		  "instance-0000001a manager=openstack uuid=" UUID },
	};

	assert_managers(examples);
}

static void managers_that_pass_no_name_still_give_one(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "runsc-sandbox|--platform=kvm|boot|--bundle=/b|box-one|" },
		  "box-one manager=gvisor manager_id=box-one" },
		{ { .arguments = "/sdk/qemu-system-x86_64-headless|-avd|phone_a|-no-window|" },
		  "phone_a manager=android manager_id=phone_a" },
		{ { .arguments = "qemu-system-x86_64-headless|@phone_a|-no-window|" },
		  "phone_a manager=android manager_id=phone_a" },
		{ { .arguments = "qemu-system-x86_64|-drive|"
				 "file=/data/multipassd/vault/instances/alpha/disk.img,if=none|" },
		  "alpha manager=multipass manager_id=alpha" },
		{ { .arguments = "microvm@gate|run|-s|gate.sock|" },
		  "gate manager=microvm.nix manager_id=gate" },
		{ { .arguments = "cloud-hypervisor|--api-socket|fd=21|",
		    .cgroup = V2(
			    "/machine.slice/machine-ch\\x2d7\\x2dweb\\x2d1.scope/libvirt/emulator") },
		  "web-1 manager=libvirt" },
		{ { .arguments = "qemu-system-x86_64|-hda|/vault/instances/a/disk|" },
		  "comm manager=qemu" },
	};

	assert_managers(examples);
}

static void proxmox_gives_its_vmid(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "/usr/bin/kvm|-id|100|-name|mail,debug-threads=on|-daemonize|"
				 "-smbios|type=1,uuid=" UUID "|-smbios|type=0,vendor=a|",
		    .cgroup = V2("/qemu.slice/100.scope") },
		  "mail manager=proxmox uuid=" UUID " manager_id=100" },
		{ { .arguments = "/usr/bin/kvm|-name|mail|",
		    .cgroup = HYBRID("/qemu.slice/101.scope", "/qemu.slice/101.scope") },
		  "mail manager=proxmox manager_id=101" },
		{ { .arguments = "/usr/bin/kvm|-name|mail|", .cgroup = V2("/qemu.slice/1a.scope") },
		  "mail manager=qemu" },
	};

	assert_managers(examples);
}

static void firecracker_is_known_under_any_name_and_is_never_anonymous(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "firecracker|--id=007|" },
		  "007 manager=firecracker manager_id=007" },
		{ { .arguments = "/vmm-v1|--id|fc-7|--start-time-us|5|--start-time-cpu-us|3|" },
		  "fc-7 manager=firecracker manager_id=fc-7" },
		{ { .arguments = "fc|--id|anonymous-instance|--api-sock|/tmp/a,b.sock|" },
		  "/tmp/a,b.sock manager=firecracker" },
		{ { .arguments = "firecracker|--api-sock|/run/firecracker.socket|" },
		  "comm manager=firecracker" },
		{ { .arguments = "firecracker|--no-api|--id=anonymous-instance|",
		    .cgroup = V2("/system.slice/fc@7.service"),
		    .leads_session = true },
		  "fc@7 manager=firecracker" },
	};

	assert_managers(examples);
}

static void cloud_hypervisor_and_crosvm_go_by_their_sockets(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "cloud-hypervisor|--api-socket|/run/web.sock|" },
		  "/run/web.sock manager=cloud-hypervisor" },
		{ { .arguments = "ch|--api-socket=path=/run/a|--platform|system_uuid=" UUID "|" },
		  "/run/a manager=cloud-hypervisor uuid=" UUID },
		{ { .arguments = "ch|--api-socket|fd=3|--platform|num_pci_segments=2,uuid=" UUID
				 "|" },
		  UUID " manager=cloud-hypervisor uuid=" UUID },
		{ { .arguments = "cloud-hypervisor|--kernel|vmlinux|" },
		  "comm manager=cloud-hypervisor" },
		{ { .arguments = "crosvm|run|--name|a=b,c|-s|/run/a|" }, "a=b,c manager=crosvm" },
		{ { .arguments = "crosvm|run|-s|/run/a|--smbios|uuid=" UUID "|" },
		  "/run/a manager=crosvm uuid=" UUID },
		{ { .arguments = "crosvm|run|--socket|/run/b|" }, "/run/b manager=crosvm" },
		{ { .arguments = "qemu-system-x86_64|-s|-S|" }, "comm manager=qemu" },
	};

	assert_managers(examples);
}

static void kata_gives_its_sandbox_with_any_vmm(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "qemu-system-x86_64|-name|sandbox-" SANDBOX ",debug-threads=on|" },
		  "sandbox-" SANDBOX " manager=kata manager_id=" SANDBOX },
		{ { .arguments = "qemu|-name|sandbox-a|-pidfile|/run/vc/vm/a/pid|" },
		  "sandbox-a manager=kata manager_id=a" },
		{ { .arguments = "qemu|-name|sandbox-a|", .cgroup = V2(SYSTEMD_POD) },
		  "sandbox-a manager=kata manager_id=a pod_uid=" POD },
		{ { .arguments = "qemu|-name|sandbox-1|" }, "sandbox-1 manager=qemu" },
		{ { .arguments = "cloud-hypervisor|--api-socket|/run/vc/vm/a/clh-api.sock|" },
		  "sandbox-a manager=kata manager_id=a" },
		{ { .arguments = "cloud-hypervisor|--api-socket|/run/kata/a/ch-api.sock|" },
		  "sandbox-a manager=kata manager_id=a" },
		{ { .arguments = "containerd-shim-kata-v2|-namespace|k8s.io|-id|100|" },
		  "sandbox-100 manager=kata manager_id=100" },
		{ { .arguments = "/firecracker|--id|8618d354|",
		    .cgroup = V2(CGROUPFS_POD "/kata_" SANDBOX) },
		  "8618d354 manager=kata manager_id=" SANDBOX " pod_uid=" POD },
		{ { .arguments = "qemu|", .cgroup = V2("/katalog.slice/docker-" SANDBOX ".scope") },
		  "comm manager=qemu" },
	};

	assert_managers(examples);
}

static void kubevirt_gives_the_namespace_and_the_vmi(void **state)
{
	static const struct example examples[] = {
		{ { .arguments = "qemu-kvm|-name|guest=prod_db-0,debug-threads=on|-uuid|" UUID
				 "|-smbios|type=1,manufacturer=KubeVirt,product=None|" MONITOR,
		    .cgroup = V2(SYSTEMD_POD) },
		  "prod_db-0 manager=kubevirt uuid=" UUID
		  " manager_id=db-0 vm_namespace=prod pod_uid=" POD },
		{ { .arguments =
			    "qemu-kvm|-name|guest=a_b|-smbios|type=1,manufacturer=Red Hat|-object|"
			    "{\"file\":\"/var/run/kubevirt-private/libvirt/master-key.aes\"}|" },
		  "a_b manager=kubevirt manager_id=b vm_namespace=a" },
		{ { .arguments = "qemu-kvm|-name|guest=a_b|" MONITOR, .cgroup = V2(SYSTEMD_POD) },
		  "a_b manager=libvirt pod_uid=" POD },
	};

	assert_managers(examples);
}

static void pod_is_found_with_either_driver(void **state)
{
#define IN_POD(path, uid)                                                   \
	{                                                                   \
		{ .cgroup = V2(path) }, "comm pod_uid=" uid " cgroup=" path \
	}
#define NO_POD(path)                                        \
	{                                                   \
		{ .cgroup = V2(path) }, "comm cgroup=" path \
	}
	static const struct example examples[] = {
		IN_POD(CGROUPFS_POD "/" SANDBOX, POD),
		IN_POD("/kubepods/pod" POD, POD),
		IN_POD("/kubepods/pod" STATIC_POD "/a", STATIC_POD),
		IN_POD(SYSTEMD_POD, POD),
		IN_POD("/kubepods.slice/kubepods-pod" POD_IN_SLICE ".slice/crio-a.scope", POD),
		IN_POD(COLON_POD, POD),
		IN_POD("/../../pod" POD "/a", POD),
		IN_POD("/kubepods/pod" UUID "/a" CGROUPFS_POD, POD),
		NO_POD("/machine.slice/libpod-" SANDBOX ".scope"),
		NO_POD("/pod" SANDBOX),
		NO_POD("/tripod" POD),
		NO_POD("/pod1544eb37-e4f7"),
	};

	assert_cgroups(examples);
}

static void cgroup_is_the_most_telling_of_any_hierarchy(void **state)
{
	static const struct example examples[] = {
		{ { .cgroup = NULL }, "comm" },
		{ { .cgroup = HYBRID("/", "/") }, "comm cgroup=/" },
		{ { .cgroup = HYBRID("/", "/a/b") }, "comm cgroup=/a/b" },
		{ { .cgroup = V1("/a", "/a/b") }, "comm cgroup=/a/b" },
		{ { .cgroup = HYBRID("/firecracker/7", CONTAINERD) },
		  "comm cgroup=/firecracker/7" },
		{ { .cgroup = "2:memory:/a\n" V2("/") }, "comm cgroup=/a" },
		{ { .cgroup = "3:cpuset:/a\n2:cpuacct:/b\n" V2("/c") }, "comm cgroup=/c" },
		{ { .cgroup = V2("/a\x1b:b") }, "comm cgroup=/a\\x1b:b" },
		{ { .cgroup = V2("/a") "1:cpu:/cut-sho" }, "comm cgroup=/a" },
	};

	assert_cgroups(examples);
}

static void cgroup_is_the_vcpu_threads(void **state)
{
#define OVERHEAD HYBRID("/kata_overhead/a", CONTAINERD)
	static const struct example examples[] = {
		{ { .cgroup = OVERHEAD,
		    .thread_cgroups = { OVERHEAD, HYBRID(COLON_POD, CONTAINERD) } },
		  "sandbox-" SANDBOX " pod_uid=" POD " cgroup=" COLON_POD },
		{ { .cgroup = V2("/a"), .thread_cgroups = { V2("/a/io"), V2("/a" CGROUPFS_POD) } },
		  "comm pod_uid=" POD " cgroup=/a" CGROUPFS_POD },
		{ { .cgroup = V2("/kata_overhead" CGROUPFS_POD),
		    .thread_cgroups = { V2(CGROUPFS_POD) } },
		  "comm pod_uid=" POD " cgroup=" CGROUPFS_POD },
		{ { .cgroup = V2("/vm"), .thread_cgroups = { V2("/vm"), V2("/vm/vcpus") } },
		  "comm cgroup=/vm/vcpus" },
		{ { .cgroup = V2(DOMAIN "/libvirt/emulator"),
		    .thread_cgroups = { V2(DOMAIN "/libvirt/vcpu0"), V2(DOMAIN "/libvirt/vcpu1") } },
		  "comm cgroup=" DOMAIN },
		/* Threads that are ending, or have ended. */
		{ { .cgroup = HYBRID("/a", "/s"), .thread_cgroups = { V1("/", "/") V2("/s") } },
		  "comm cgroup=/a" },
		{ { .cgroup = V2("/") }, "comm cgroup=/" },
		{ { .cgroup = V1("/a", "/a"), .thread_cgroups = { V1("/", "/"), NULL } },
		  "comm cgroup=/a" },
	};

	assert_cgroups(examples);
}

static void every_cgroup_of_every_thread_is_kept_once(void **state)
{
	const struct fake_process fake = {
		.cgroup = HYBRID("/a/b", "/s"),
		.thread_cgroups = { HYBRID("/v", "/s"), HYBRID("/v", "/a") },
	};

	assert_string_equal(names_of(&fake)->cgroups, "/a/b\n/s\n/v\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qemu_libvirt_and_openstack_give_a_uuid),
		cmocka_unit_test(managers_that_pass_no_name_still_give_one),
		cmocka_unit_test(proxmox_gives_its_vmid),
		cmocka_unit_test(firecracker_is_known_under_any_name_and_is_never_anonymous),
		cmocka_unit_test(cloud_hypervisor_and_crosvm_go_by_their_sockets),
		cmocka_unit_test(kata_gives_its_sandbox_with_any_vmm),
		cmocka_unit_test(kubevirt_gives_the_namespace_and_the_vmi),
		cmocka_unit_test(pod_is_found_with_either_driver),
		cmocka_unit_test(cgroup_is_the_most_telling_of_any_hierarchy),
		cmocka_unit_test(cgroup_is_the_vcpu_threads),
		cmocka_unit_test(every_cgroup_of_every_thread_is_kept_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
