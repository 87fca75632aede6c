# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Makes up the runs of several recorders and of perf, on up to three hosts, and a window of time.
# Set "seed". It writes:
#
#   piece.N     a part of a recording, as plain text; or with .script, a script for forge
#   options     for "report"
#   expected    each report that has exits, as [exits, seconds]; the seconds are null with perf
#
# Times are whole seconds after 22:00 UTC on 1 June 2026, so a window may cross midnight.

function between(low, high) {
	return low + int(rand() * (high - low + 1))
}

function time_of_day(t) {
	t += 22 * 3600
	return sprintf("%02d:%02d:%02d", t / 3600 % 24, t / 60 % 60, t % 60)
}

function date(t) {
	return "2026-06-0" (t < 7200 ? 1 : 2) "T" time_of_day(t) "Z"
}

# What the reports are made of: "exits" that count at the time "at", and cover start to end.
function add_item(at, start, end, exits) {
	item_at[++nr_items] = at
	item_start[nr_items] = start
	item_end[nr_items] = end
	item_exits[nr_items] = exits
	if (nr_items == 1 || start < first)
		first = start
	if (end > last)
		last = end
}

function write_interval(file, run, sequence, start, seconds, exits) {
	printf "{\"type\":\"interval\",\"format\":\"kvmstat-bpf\",\"version\":1,\"run\":\"%d\",\"sequence\":%d,", run, sequence >file
	printf "\"time\":\"%s\",\"duration_ns\":%d000000000,\"interval_ns\":%d000000000,", date(start + seconds), seconds, seconds >file
	printf "\"state\":\"counting\",\"host\":{\"arch\":\"x86\",\"backend\":\"Intel VMX\",\"hostname\":\"h%d\"}}\n", run % 3 >file
	print "{\"type\":\"vm\",\"vm_id\":1,\"pid\":100,\"vm\":\"web\"}" >file
	print "{\"type\":\"event\",\"event\":\"vmexit\",\"dropped_by\":{\"rows_full\":0,\"vcpus_full\":0,\"exit_unseen\":0,\"entry_unseen\":0,\"missed\":0}}" >file
	printf "{\"type\":\"row\",\"event\":\"vmexit\",\"vm_id\":1,\"vcpu\":0,\"key\":\"10\",\"name\":\"CPUID\",\"code\":10," >file
	printf "\"samples\":%d,\"total_ns\":%d,\"min_ns\":1024,\"max_ns\":1024,\"squares\":%d,\"lows_ns\":[1024],\"counts\":[%d]}\n", exits, exits * 1024, exits * 1048576, exits >file
	print "{\"type\":\"end\",\"lines\":5}" >file
	add_item(start + seconds / 2, start, start + seconds, exits)
}

function write_recording(run, start, seconds, sequence, count, step_at) {
	count = between(1, 15)
	step_at = between(1, 3 * count)
	for (sequence = 1; sequence <= count; sequence++) {
		if (sequence == 1 || rand() < 0.3)
			nr_pieces++
		if (sequence == step_at)
			start += rand() < 0.5 ? -between(100, 200) : between(1, 100)
		write_interval("piece." nr_pieces, run, sequence, start, seconds, between(1, 1000))
		start += seconds
	}
}

# The file's first and last samples are entries, at whole seconds. Its exits are in between.
function write_perf_file(run, start, file, t, end) {
	file = "piece." ++nr_pieces ".script"
	end = start + between(1, 60)
	print "format kvm kvm_entry vcpu_id:4 rip:8" >file
	print "format kvm kvm_exit exit_reason:4 guest_rip:8 isa:4 info1:8 info2:8 vcpu_id:4" >file
	print "clock 1780351200" >file
	printf "kvm_entry %d000000000 %d 1 0 1 0\n", start, run >file
	add_item(start, start, end, 0)
	for (t = start; t < end; t += between(1, 9)) {
		printf "kvm_exit %d500000000 %d 2 0 10 0 1 0 0 0\nkvm_entry %d500001000 %d 2 0 0 0\n", t, run, t, run >file
		add_item(t + 0.5, t, t, 1)
	}
	printf "kvm_entry %d000000000 %d 3 0 2 0\n", end, run >file
	has_perf = 1
}

function spelt(t, form) {
	form = between(1, 3)
	return form == 1 && t >= first ? t - first "s" : form == 2 ? date(t) : time_of_day(t)
}

function choose_window() {
	to = 1e9
	if (rand() < 0.6) {
		from = between(first - 20, last - 1)
		options = "--from " spelt(from)
	}
	if (rand() < 0.4) {
		to = between((from > first ? from : first) + 1, last + 20)
		options = options " --to " spelt(to)
	} else if (rand() < 0.5) {
		to = (from ? from : first) + between(1, 100)
		options = options " --for " to - (from ? from : first)
	}
	if (rand() < 0.6)
		options = options " -i " (step = between(7, 40))
	print options >"options"
}

# By brute force: it marks each second that a report covers.
function write_expected(i, report, last_report, t, text) {
	for (i = 1; i <= nr_items; i++) {
		if (item_at[i] < from || item_at[i] >= to)
			continue
		report = step ? int((item_at[i] - (from > first ? from : first)) / step) : 0
		exits_in[report] += item_exits[i]
		for (t = item_start[i]; t < item_end[i]; t++)
			seconds_in[report] += !is_covered[report, t]++
		last_report = report > last_report ? report : last_report
	}
	for (report = 0; report <= last_report; report++)
		if (exits_in[report])
			text = text (text ? "," : "") "[" exits_in[report] "," (has_perf ? "null" : seconds_in[report]) "]"
	print "[" text "]" >"expected"
}

BEGIN {
	srand(seed)
	for (run = between(1, 4); run; run--)
		if (rand() < 0.25)
			write_perf_file(run, between(7100, 7250))
		else
			write_recording(run, between(7100, 7250), 2 * between(1, 3))
	choose_window()
	write_expected()
}
