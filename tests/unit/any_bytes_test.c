// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Whatever is in a command line or a cgroup's path comes out of every format as text. */
#include "tests/unit/fake_process.h"

#include <jansson.h>

enum { NR_ROUNDS = 400, MAX_PIECES = 300, MAX_CELLS = 32 };

/* Mostly a few pieces, and now and then more than any name has room for. */
static void print_noise(FILE *stream)
{
	static const char *const pieces[] = {
		"=",	   "+",	       "-",  "@",	 ";",	  "\"", ",,", " ",
		"_",	   "/",	       "\\", "\\x",	 "\\x1b", "\t", "\r", "\n",
		"\x1b[2J", "\xc2\x9b", "ż",  "\xe4\xbb", "%n",	  ":",
	};

	for (uint64_t left = random_between(1, random_next() % 8 ? 8 : MAX_PIECES); left--;) {
		if (random_next() % 3)
			fputs(pieces[random_next() % ARRAY_SIZE(pieces)], stream);
		else
			fputc((int)random_between(1, 0xff), stream);
	}
}

/* Each "*" becomes noise. The caller frees the result. */
static char *with_noise(const char *form)
{
	FILE *stream = capture_begin();
	char *text;

	for (; *form; form++) {
		if (*form == '*')
			print_noise(stream);
		else
			fputc(*form, stream);
	}
	text = strdup(capture_end());
	assert_non_null(text);
	return text;
}

static const struct vm_names *random_names(void)
{
	static const char *const forms[] = {
		"qemu|-name|guest=*|-uuid|*|",
		"qemu|-name|guest=*_*|-smbios|type=1,family=KubeVirt|",
		"qemu|-name|sandbox-*|-pidfile|/run/vc/|",
		"firecracker|--id|*|",
		"cloud-hypervisor|--api-socket|path=*|",
		"cloud-hypervisor|--api-socket|/run/kata/*|",
		"crosvm|--name|*|",
		"*|*",
	};
	char *arguments = with_noise(forms[random_next() % ARRAY_SIZE(forms)]);
	char *cgroup = with_noise("3:a:/*\n2:b:/*\n1:cpu:/*.service\n0::/*\n");
	char *other = with_noise("*:*:/*\n2:c:/*\n");
	const struct vm_names *names = names_of(&(struct fake_process){
		.arguments = arguments,
		.cgroup = cgroup,
		.thread_cgroups = { random_next() % 2 ? other : NULL },
		.leads_session = random_next() % 2,
	});

	free(arguments);
	free(cgroup);
	free(other);
	return names;
}

/* UTF-8 by Jansson's judgement, with no control code but these newlines. */
static void assert_lines(const char *text, int nr_lines)
{
	json_t *string = json_string(text);

	assert_non_null(string);
	json_decref(string);
	for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++) {
		nr_lines -= *byte == '\n';
		assert_false((*byte < 0x20 && *byte != '\n') || *byte == 0x7f ||
			     (*byte == 0xc2 && byte[1] < 0xa0));
	}
	assert_int_equal(nr_lines, 0);
}

static const char *second_line(const char *text)
{
	return strchrnul(text, '\n') + 1;
}

static void assert_member(const json_t *object, const char *key, const char *value)
{
	assert_string_equal(json_string_value(json_object_get(object, key)) ?: "", value);
}

static void assert_json_list(const struct vm_names *names)
{
	const char *text = list_with_names(&format_json, names);
	json_t *object = json_loads(second_line(text), 0, NULL);

	assert_lines(text, 2);
	assert_member(object, "vm", names->name);
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		assert_member(object, vm_label_names[label], names->labels[label]);
	json_decref(object);
}

struct record {
	char cells[MAX_CELLS][2 * VM_LABEL_SIZE];
	size_t nr_cells;
};

/* As a spreadsheet reads a line: a quote counts only if it starts its cell. */
static const struct record *split(const char *line, char separator)
{
	static struct record record;

	for (record.nr_cells = 0; record.nr_cells < MAX_CELLS; line++) {
		char *cell = record.cells[record.nr_cells++];
		const char *last = cell + sizeof(record.cells[0]) - 1;
		bool is_quoted = *line == '"';

		for (line += is_quoted; *line != '\n' && (is_quoted || *line != separator);
		     line++) {
			if (is_quoted && *line == '"' && line[1] != '"')
				is_quoted = false;
			else if (line += is_quoted && *line == '"', cell < last)
				*cell++ = *line;
		}
		*cell = '\0';
		if (*line == '\n')
			break;
	}
	return &record;
}

static void assert_no_formula(const char *line)
{
	for (const char *separator = ",;"; *separator; separator++) {
		const struct record *record = split(line, *separator);

		for (size_t i = 0; i < record->nr_cells; i++)
			assert_int_equal(strspn(record->cells[i] + strspn(record->cells[i], " "),
						"=+-@"),
					 0);
	}
}

/* Nothing is lost, and nothing but apostrophes is added. */
static void assert_cell(const char *cell, const char *value)
{
	for (; *cell; cell++) {
		if (*cell == *value)
			value++;
		else
			assert_int_equal(*cell, '\'');
	}
	assert_string_equal(value, "");
}

static void assert_csv_list(const struct vm_names *names)
{
	const char *text = list_with_names(&format_csv, names);
	const struct record *record;

	assert_lines(text, 3);
	assert_no_formula(second_line(second_line(text)));
	record = split(second_line(second_line(text)), ',');
	assert_int_equal(record->nr_cells, 4 + NR_VM_LABELS);
	assert_cell(record->cells[1], names->name);
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		assert_cell(record->cells[4 + label], names->labels[label]);
}

static void names_and_labels_stay_text_in_every_list(void **state)
{
	random_seed(51);
	for (int round = 0; round < NR_ROUNDS; round++) {
		const struct vm_names *names = random_names();

		assert_true(*names->name);
		assert_lines(list_with_names(&format_text, names), 3);
		assert_json_list(names);
		assert_csv_list(names);
	}
}

static void assert_reports(struct fixture *fixture, const char *name)
{
	const char *csv;
	json_t *report;

	assert_lines(fixture_report(fixture, &format_text), 10);

	report = json_loads(fixture_report(fixture, &format_json), 0, NULL);
	assert_member(json_array_get(json_object_get(report, "rows"), 0), "vm", name);
	json_decref(report);

	csv = fixture_report(fixture, &format_csv);
	assert_lines(csv, 1);
	assert_no_formula(csv);
	assert_cell(split(csv, ',')->cells[5], name);
}

static void name_stays_text_in_every_report_and_selects_its_vm(void **state)
{
	random_seed(52);
	for (int round = 0; round < NR_ROUNDS; round++) {
		const struct vm_names *names = random_names();
		struct fixture *fixture;

		assert_int_equal(fixture_setup(state), 0);
		fixture = *state;
		fixture->spec.grouping = BY_VM;
		fixture_add_exits(fixture);
		fixture_add_vm(fixture, names->name);
		add_name(&fixture->spec.selection.vm_names, names->name);
		assert_reports(fixture, names->name);
		fixture_teardown(state);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_and_labels_stay_text_in_every_list),
		cmocka_unit_test(name_stays_text_in_every_report_and_selects_its_vm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
