/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loads and attaches the BPF programs. Nothing is pinned, so nothing outlives the process. */
#pragma once

#include "bpf/shared/budget.h"
#include "bpf/shared/extended_layout.h"
#include "src/collector/plan.h"

struct programs {
	const struct attach_mode *mode;
	struct check_result fallback_cause; /* why the mode before it failed, if one was tried */

	/* The programs' global variables and counters, mapped into our memory. */
	struct config *config;
	struct control *control;
	const struct slot *slots;
	struct row_counters *counters;
	uint32_t nr_counters;
	struct extended_config *extended; /* these two are NULL for the core programs */
	__s64 *nr_shared_rows_taken;
	struct breakdown_state *breakdown_states; /* by slot; NULL without the breakdown */

	/* The maps of bpf/maps.bpf.h. programs_map() finds the others. */
	struct bpf_map *rows, *vcpus, *new_vcpus, *drops;
	struct bpf_map *free_rows[NR_ROW_POOLS]; /* NULL for a pool that is not used */

	/* The rest is for programs.c and attach_*.c. */
	struct bpf_object_skeleton *skeleton;
	void *skeleton_owner;			     /* bpftool's struct for this object */
	struct bpf_program *hooks[NR_HOOKS];	     /* NULL for those that are not loaded */
	struct bpf_program *find_vcpus, *probe_vcpu; /* are on no tracepoint; NULL if not raw */
	struct bpf_link *links[NR_HOOKS];
	struct bpf_link **timer_links; /* one for each CPU */
	size_t nr_timer_links;
	uint32_t tracepoint_ids[NR_HOOKS];
	struct btf *btfs[3]; /* until loading: the kernel's, and those of KVM's modules, if any */
};

/* On success they are attached, and count from the moment that control.has_started is set. */
int programs_start(struct programs *programs, struct plan *plan);

/* Nothing is counted after this. The maps stay. */
void programs_stop(struct programs *programs);

/* Also takes programs that are zeroed, or that did not start. */
void programs_free(struct programs *programs);

/* Returns NULL for a map that is not created. */
struct bpf_map *programs_map(const struct programs *programs, const char *name);

/* How much of this process's resident memory is the kernel's counters and slots. */
size_t programs_mapped_bytes(const struct programs *programs);

/* Whether any of them is on a classic tracepoint or a kprobe, as some are in the raw mode too. */
bool programs_have_classic(const struct programs *programs);

/* How often the kernel has skipped a program, or a hook's, as far as it keeps count. */
uint64_t program_misses(const struct bpf_program *program);
uint64_t programs_misses(const struct programs *programs, enum hook hook);

static inline bool programs_have_breakdown(const struct programs *programs)
{
	return programs->extended && programs->extended->has_breakdown;
}

/* What the host can tell of a vCPU just now. */
struct vcpu_probe {
	enum vcpu_state state;
	struct vcpu_facts facts; /* zeros in the classic attach mode */
};

/* The state that @facts mean. Only the raw attach mode has them. */
enum vcpu_state vcpu_state_of(const struct vcpu_facts *facts);

struct known_vcpu;
struct vcpu_table;

/* A way to attach to KVM's tracepoints. Each has its own BPF objects, with the same maps. */
struct attach_mode {
	const char *name;
	bool is_raw; /* its programs can read the kernel's own structures */

	/* Opens the core's BPF object or the extended one, unless the host rules the mode out. */
	struct check_result (*open)(struct programs *programs, const struct backend *backend,
				    bool is_extended);
	/* Before loading. Sets @is_missing if the kernel has no such tracepoint. */
	struct check_result (*set_target)(struct programs *programs, enum hook hook,
					  const struct tracepoint *tracepoint, bool *is_missing);
	/* Returns NULL and sets errno if it fails. */
	struct bpf_link *(*attach)(struct programs *programs, enum hook hook,
				   const struct tracepoint *tracepoint);
	/* Optional. Returns MET if it knows no likely cause of @error. */
	struct check_result (*explain_attach)(int error);
	/* Optional. Passes the vCPUs that exist to vcpu_table_add_quiet(). */
	int (*find_vcpus)(const struct programs *programs, const struct plan *plan,
			  struct vcpu_table *vcpus);
	/* For a vCPU that has long been in one exit, or is quiet. */
	struct vcpu_probe (*probe_vcpu)(const struct programs *programs,
					const struct known_vcpu *vcpu);
};

extern const struct attach_mode attach_raw, attach_classic;

/* In the order in which they are tried. NULL ends them. */
extern const struct attach_mode *const attach_modes[];

/* Runs the program of HOOK_CPU_CLOCK on a timer on each CPU. */
struct check_result attach_timer(struct programs *programs);

/* Opens bpftool's skeleton @name, and points @programs at it. Yields it, or NULL with errno set. */
#define programs_open(programs, name)                                  \
	({                                                             \
		struct name *object_ = name##__open();                 \
		if (object_) {                                         \
			(programs)->skeleton_owner = object_;          \
			(programs)->skeleton = object_->skeleton;      \
			(programs)->config = &object_->rodata->config; \
			(programs)->control = &object_->data->control; \
			(programs)->slots = object_->bss->slots;       \
		}                                                      \
		object_;                                               \
	})

#define programs_open_extended(programs, name)                                                     \
	({                                                                                         \
		struct name *extended_ = programs_open(programs, name);                            \
		if (extended_) {                                                                   \
			(programs)->extended = &extended_->rodata->extended;                       \
			(programs)->nr_shared_rows_taken = &extended_->data->nr_shared_rows_taken; \
		}                                                                                  \
		extended_;                                                                         \
	})

/* Reads a BPF hash map a few hundred entries to a system call. */
struct map_batch {
	const struct bpf_map *map;
	void *keys;
	void *values;
	uint32_t capacity;
	uint32_t position; /* the kernel's cursor; starts at 0 */
	bool is_last;
};

/* Returns how many entries it read, 0 at the end, or a negative errno. */
int map_batch_next(struct map_batch *batch);
