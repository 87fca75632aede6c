#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "kvmstat-bpf kvm" beside the real perf of the kernel's own release, or on 5.10 that of 6.1.

load support
load files

setup_file() {
	local items=(perf) fetch_tool=$BATS_TEST_DIRNAME/../lab/fetch-tool perf loader

	case $KERNEL in
	6.12) perf=$("$fetch_tool" linux-perf/trixie 6.12 /usr/bin/perf) ;;
	newest) perf=$("$fetch_tool" linux-perf/trixie-backports 7 /usr/bin/perf) ;;
	esac
	# That one is a script, which runs perf with the libraries beside it.
	if [[ ${perf:-/usr/bin/perf} != /usr/bin/perf ]]; then
		items=("$perf" "${perf%/*}/bin/perf=usr/bin/bin/perf")
		loader=$(echo "${perf%/*}"/lib/ld-linux*)
		for library in "$loader" $("$loader" --library-path "${perf%/*}/lib" --list "${perf%/*}/bin/perf" |
			awk '$2 == "=>" && $1 !~ /^\// { print $3 }'); do
			items+=("$library=usr/bin/lib/${library##*/}")
		done
	fi
	boot "${items[@]}" "$BATS_TEST_DIRNAME/dialect-lines=dialect-lines"
}

@test "a script sees the same streams, statuses and files from both, but for what is listed" {
	raw_mode_only
	LAB_PATIENCE_S=900 in_lab <<-'END'
		guest -name web --loops 0 --delay 3000 --delay-sleeps pio mmio cpuid >/dev/null &
		vm=$!
		guest -name busy spin >/dev/null &
		stdio=$(perf kvm stat report -h 2>&1 | grep -o -m 1 -e --stdio || true)
		for tool in perf kvmstat-bpf; do
			mkdir /tmp/$tool
			cd /tmp/$tool
			echo '0000000000001000 T _stext' >kallsyms
			grep -v '^#' /dialect-lines | while read -r _ line; do
				case $line in *'stat rep'*) line=$(echo "$line" | sed "s/--stdio/$stdio/") ;; esac
				touch ../$tool.before
				status=0
				eval "timeout -s KILL 30 $tool kvm $line" </dev/null >../$tool.out 2>../$tool.err || status=$?
				# Some releases of perf complain of formats that they cannot parse.
				sed -i '/libtraceevent\|bad op token\|expected type/d' ../$tool.err
				echo "$status|$(test -s ../$tool.out && echo out)|$(test -s ../$tool.err && echo err)|$(ls | xargs)|$(
					find . -type f -newer ../$tool.before ! -name kallsyms | xargs -r stat -c %a | sort -u | xargs)"
			done >/tmp/job/$tool.seen &
			runs="${runs:-} $!"
		done
		wait $runs
	END
	count=0
	while IFS='|' read -r listed line p_status p_out p_err p_files p_mode status out err files mode; do
		differs=()
		if ((p_status && status && p_status != status)); then
			differs+=(status)
		elif ((p_status != status)); then
			differs+=("$( ((status == 2)) && echo refused || echo accepted)")
		else
			[[ $p_out == "$out" ]] || differs+=(stdout)
			# A warning comes only if the kernel has marked a sample wrongly, or perf lacks a map.
			[[ $p_err == "$err" && $listed != stderr ]] || differs+=(stderr)
		fi
		[[ $p_files == "$files" ]] || differs+=(files)
		[[ $p_mode == "$mode" ]] || differs+=(mode)
		[[ ${differs[*]:--} == "$listed" ]] ||
			echo "$line: ${differs[*]:--}; perf $p_status $p_out $p_err $p_mode, ours $status $out $err $mode" >>unlisted
		count=$((count + 1))
	done < <(grep -v '^#' "$BATS_TEST_DIRNAME/dialect-lines" | tr '\t' '|' | paste -d '|' - perf.seen kvmstat-bpf.seen)
	[[ ! -e unlisted ]] && ((count >= 30))
}

@test "'kvm stat -e' has the counts of 'perf kvm stat -e', in its layout" {
	raw_mode_only
	in_lab <<-'END'
		for tool in perf kvmstat-bpf; do
			$tool kvm stat -e 'kvm:kvm_pio,kvm:kvm_cpu*' -e kvm:kvm_hypercall \
				guest --loops 70 pio cpuid cpuid 2>$tool.err >/dev/null
		done
	END
	assert_equal "$(grep 'kvm:\|Performance' kvmstat-bpf.err)" "$(grep 'kvm:\|Performance' perf.err | sed 's/ *$//')"
	grep -E '^ +140 +kvm:kvm_cpuid$' kvmstat-bpf.err
}

@test "-p takes the children that start later, and no others" {
	in_lab <<-'END'
		mkfifo go end
		sh -c 'guest -name before --loops 0 --delay 5000 --delay-sleeps cpuid >/dev/null &
			read _ <go; sh -c "guest -name later --loops 30 cpuid; true" >/dev/null; read _ <end' &
		parent=$!
		guest -name stranger --loops 0 --delay 5000 --delay-sleeps cpuid >/dev/null &
		start_tool dialect kvm stat record -p $parent
		echo >go
		echo >end
		wait $tool
		rm go end
	END
	try report report perf.data.guest --event vmexit --by vm --format json
	assert_query report.out "rows | map(select(.name == env.CPUID) | .samples)" '[30]'
}

@test "--host has the host's functions and the VMM's share, and 'top' prints the guest's" {
	in_lab <<-'END'
		echo '00001000 t spin_here' >kallsyms
		guest -name vmm --loops 0 --delay 20000 pio >/dev/null &
		vmm=$!
		guest -name kvm --loops 0 cpuid >/dev/null &
		kvmstat-bpf kvm --host record -a sleep 3 2>record.err
		kvmstat-bpf kvm --host report -q --sort comm,dso,sym >report.out
		kill -KILL $vmm $!
		guest -name busy spin >/dev/null &
		timeout -s INT 8 kvmstat-bpf --guest --guestkallsyms kallsyms top -d 1 >top.out || true
	END
	assert_contains record.err 'sampling by a timer, 997 times a second, where perf would count cycles'
	share() {
		awk -v pattern="$1" '$0 ~ pattern { sum += $1 } END { printf "%.0f", sum }' report.out
	}
	(($(share 'vmm .*(user space|.k.)') > 35 && $(share 'vmm .*user space') > 5))
	(($(share ' kvm .*\\[kvm(_amd)?\\] +.k. [a-z_]') > 3 && $(share ' kvm .*user space') < 2))
	grep -E '^ +(9[0-9]|100)\.[0-9]+%  \[guest.kernel.kallsyms\]  \[g\] spin_here$' top.out
}
