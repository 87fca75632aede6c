// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Preloaded into QEMU when its x86 CPUs run in parallel, to make cpu_clear_ignne() do nothing.
 *
 * QEMU calls that whenever any CPU restores its FPU. With no lock, it rewrites the word hflags2 of
 * CPU 0, which also says whether nested paging is on. So it can undo what CPU 0 has just changed
 * at a vmrun or an exit. KVM's next instruction then faults as if it were the guest's, the host's
 * registers are saved as the guest's, and that vCPU faults for ever.
 *
 * The function only clears IGNNE#, the legacy pin that makes the x87 ignore its errors. Linux never
 * sets that pin, so nothing is lost.
 */
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__
enum { RET = 0xc3 };

__attribute__((constructor)) static void disable_cpu_clear_ignne(void)
{
	uint8_t *code = dlsym(RTLD_DEFAULT, "cpu_clear_ignne");
	const size_t page_size = (size_t)getpagesize();

	/* The shell script that starts a downloaded QEMU gets this library too. */
	if (!code)
		return;
	if (mprotect(code - (uintptr_t)code % page_size, page_size,
		     PROT_READ | PROT_WRITE | PROT_EXEC))
		err(1, "mprotect");
	*code = RET;
}
#endif
