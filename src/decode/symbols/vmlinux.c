// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads the function symbols and the build id of a vmlinux with libelf. See guest_kernel.h. */
#include "src/decode/symbols/guest_kernel.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/log.h"

/* @notes are in the host's byte order: libelf converts them, and a guest's own already match. */
static struct build_id find_build_id(const uint8_t *notes, size_t size)
{
	struct build_id id = {};
	GElf_Nhdr note;

	for (size_t next = 0; next + sizeof(note) <= size;) {
		const size_t name = next + sizeof(note);
		size_t value;

		memcpy(&note, notes + next, sizeof(note));
		value = name + roundup((size_t)note.n_namesz, 4);
		next = value + roundup((size_t)note.n_descsz, 4);
		if (value + note.n_descsz > size || note.n_type != NT_GNU_BUILD_ID ||
		    note.n_namesz != sizeof("GNU") ||
		    memcmp(notes + name, "GNU", sizeof("GNU")) != 0)
			continue;
		for (size_t i = 0; i < MIN(note.n_descsz, sizeof(id.text) / 2); i++)
			snprintf(&id.text[2 * i], 3, "%02x", notes[value + i]);
		break;
	}
	return id;
}

struct build_id build_id_of_notes(const char *path)
{
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	uint8_t notes[4096];
	const ssize_t size = fd < 0 ? 0 : read(fd, notes, sizeof(notes));

	if (fd >= 0)
		close(fd);
	return find_build_id(notes, (size_t)MAX(size, 0));
}

/* Decided by the symbol's section, as assembly labels have no STT_FUNC type. */
static bool is_code(Elf *elf, const GElf_Sym *symbol, const char *name)
{
	GElf_Shdr section;

	return name && *name && GELF_ST_TYPE(symbol->st_info) != STT_SECTION &&
	       gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       section.sh_flags & SHF_EXECINSTR;
}

static int add_symbols(struct symbols *symbols, Elf *elf, const GElf_Shdr *table, Elf_Data *data)
{
	GElf_Sym symbol;
	int err = 0;

	for (int i = 0; !err && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, table->sh_link, symbol.st_name);

		if (is_code(elf, &symbol, name))
			err = symbols_add(symbols, symbol.st_value, name, NULL);
	}
	return err;
}

static int read_sections(Elf *elf, struct symbols *symbols, struct build_id *id)
{
	int err = 0;

	for (Elf_Scn *section = NULL; !err && (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_NOTE))
			continue;
		data = elf_getdata(section, NULL);
		if (data && header.sh_type == SHT_SYMTAB)
			err = add_symbols(symbols, elf, &header, data);
		else if (data && !*id->text)
			*id = find_build_id(data->d_buf, data->d_size);
	}
	return err;
}

int vmlinux_read(const char *path, struct symbols *symbols, struct build_id *id)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf;
	int err;

	if (fd < 0)
		return fail(-errno, "--guestvmlinux: cannot open %s (%s); check the path", path,
			    strerror(errno));
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf_kind(elf) == ELF_K_ELF)
		err = read_sections(elf, symbols, id);
	else
		err = fail(
			-EINVAL,
			"--guestvmlinux: %s is no ELF file; a vmlinuz is packed and has no symbols, so give the vmlinux of the kernel's debug package",
			path);
	if (!err && !symbols->nr_items)
		err = fail(
			-EINVAL,
			"--guestvmlinux: %s is stripped; give the vmlinux of the kernel's debug package, or only --guestkallsyms",
			path);
	elf_end(elf);
	close(fd);
	symbols_sort(symbols);
	return err;
}
