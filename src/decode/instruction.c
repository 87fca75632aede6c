// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/decode/instruction.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#endif

const char *x86_mode_name(enum x86_mode mode)
{
	static const char *const names[] = { "real", "vm16", "prot16", "prot32", "prot64" };

	return mode <= X86_PROTECTED_64 ? names[mode] : "unknown";
}

struct instruction instruction_of(const struct row_id *key)
{
	const uint64_t words[] = { key->key, key->detail };
	struct instruction instruction;

	memcpy(&instruction, words, sizeof(instruction));
	return instruction;
}

struct instruction_text instruction_bytes(const struct instruction *instruction)
{
	struct instruction_text bytes = {};
	char *next = bytes.text;

	for (size_t i = 0; i < instruction->size; i++)
		next += sprintf(next, "%s%02x", i ? " " : "", instruction->bytes[i]);
	return bytes;
}

/* The bytes in hex. An instruction has none if KVM failed to fetch it. */
static struct instruction_text undecoded(const struct instruction *instruction)
{
	return instruction->size ? instruction_bytes(instruction) :
				   (struct instruction_text){ "unfetched" };
}

#ifdef HAVE_ZYDIS

static bool decode(const struct instruction *instruction, __u64 ip,
		   ZydisDisassembledInstruction *decoded)
{
	static const ZydisMachineMode modes[1 << 3] = {
		[X86_REAL] = ZYDIS_MACHINE_MODE_REAL_16,
		[X86_VM16] = ZYDIS_MACHINE_MODE_REAL_16,
		[X86_PROTECTED_16] = ZYDIS_MACHINE_MODE_LEGACY_16,
		[X86_PROTECTED_32] = ZYDIS_MACHINE_MODE_LEGACY_32,
		[X86_PROTECTED_64] = ZYDIS_MACHINE_MODE_LONG_64,
	};

	return ZYAN_SUCCESS(ZydisDisassembleATT(modes[instruction->mode], ip, instruction->bytes,
						instruction->size, decoded));
}

static const char *prefix_of(ZydisInstructionAttributes attributes)
{
	if (attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE))
		return "rep ";
	if (attributes & ZYDIS_ATTRIB_HAS_REPNE)
		return "repne ";
	return attributes & ZYDIS_ATTRIB_HAS_LOCK ? "lock " : "";
}

struct instruction_text instruction_mnemonic(const struct instruction *instruction)
{
	ZydisDisassembledInstruction decoded;
	struct instruction_text mnemonic;

	if (!decode(instruction, 0, &decoded))
		return undecoded(instruction);
	snprintf(mnemonic.text, sizeof(mnemonic.text), "%s%s", prefix_of(decoded.info.attributes),
		 ZydisMnemonicGetString(decoded.info.mnemonic));
	return mnemonic;
}

struct instruction_text instruction_disassemble(const struct instruction *instruction, __u64 ip)
{
	ZydisDisassembledInstruction decoded;
	struct instruction_text whole = {};

	if (decode(instruction, ip, &decoded))
		snprintf(whole.text, sizeof(whole.text), "%s", decoded.text);
	return whole;
}

#else

struct instruction_text instruction_mnemonic(const struct instruction *instruction)
{
	return undecoded(instruction);
}

struct instruction_text instruction_disassemble(const struct instruction *instruction, __u64 ip)
{
	return (struct instruction_text){};
}

#endif
