#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The Debian package and a build from a clone. Each is built in a root that has only the dependencies
# that it declares, and installed on a clean one, which the lab boots with systemd as process 1.
# shellcheck disable=SC2154 # support.bash and packaging.bash set these.

load support
load packaging
load serving

# build_in ROOT FOLDER SCRIPT: runs SCRIPT as nobody, in FOLDER, and leaves the cached ROOT as it is.
build_in() {
	chown -R nobody "$2"
	# shellcheck disable=SC2016 # The inner shell expands them.
	unshare --mount sh -ec '
		mount --bind "$2" "$1/mnt"
		mount -t tmpfs tmpfs "$1/tmp"
		exec chroot --userspec nobody:nogroup "$1" env -i -C /mnt PATH=/usr/bin sh -ec "$3"' \
		- "$@"
}

build_deb() {
	local needs builder

	needs=$(sed -n '/^Build-Depends:/,/^[A-Z]/s/^ //p' "$checkout/packaging/debian/control")
	builder=$("$fetch_root" build-essential "${needs%,}")
	unpack_release "$work/deb"
	build_in "$builder" "$work/deb/$release" 'make deb'
	cp "$debs"/kvmstat-bpf_*.deb "$LAB_ROOT/root/tool.deb"
}

build_clone() {
	local needs builder

	read -ra needs < <(sed -n 's/^| Debian.*apt install \(.*\)` |$/\1/p' "$checkout/docs/how-to/install.md")
	builder=$("$fetch_root" "${needs[@]}")
	git clone -q "$checkout" "$work/clone"
	build_in "$builder" "$work/clone" 'make -j 2 && make install PREFIX=/opt/clone DESTDIR=stage'
	cp -r "$work/clone/stage/opt" "$LAB_ROOT"
	rm -r "$work/clone"
}

setup_file() {
	local fetch_root=$checkout/tests/lab/fetch-root work=$BATS_FILE_TMPDIR clean

	((EUID == 0)) || skip "making a root takes root"
	export LAB=$work/lab LAB_ROOT=$work/root debs=$work/deb/$release/build/deb
	clean=$("$fetch_root" systemd dbus bash-completion tmux)
	cp -a "$clean" "$LAB_ROOT"
	build_deb
	build_clone
	chroot "$LAB_ROOT" apt-get install -y --no-install-recommends /root/tool.deb
	chroot "$LAB_ROOT" apt-get clean
	rm -r "$LAB_ROOT"/var/lib/apt/lists
	"$lab" start "$MACHINE" "$KERNEL" "$BUILD/guest" "$checkout/tests/lab/screen.sh=screen.sh"
}

# The lab kills every process after a script, so each starts the service anew. Its shell takes
# busybox's programs before Debian's, unless they are given by their path.
service_in_lab() {
	serve_in_lab < <(
		cat <<-'END'
			PATH=$PATH:/usr/sbin
			fetch() {
				busybox wget -q -O "$1" "http://127.0.0.1:${PORT:-9868}/$2"
			}
			is_counting() {
				fetch health healthz
			}
			await systemctl restart systemd-journald dbus
			trap 'journalctl -u kvmstat-bpf -o cat >journal; rm -f /etc/default/kvmstat-bpf' EXIT
		END
		cat
	)
}

@test "lintian has no error or warning for the source or the packages" {
	lintian --allow-root --fail-on error,warning "$debs"/*.changes
}

@test "the package's service is running after a boot, as no root user, and counts a guest" {
	in_lab <<-'END'
		await systemctl is-active kvmstat-bpf
		cat /proc/1/comm >init
		systemctl show -P NRestarts kvmstat-bpf >restarts
		await busybox wget -q -O health http://127.0.0.1:9868/healthz
		cat "/proc/$(systemctl show -P MainPID kvmstat-bpf)/status" >status
		guest --linger -name web-1 --loops 700 cpuid >guest.json &
		await is_stopped $!
		sleep 1
		busybox wget -q -O scrape.prom http://127.0.0.1:9868/metrics
		release_guest $!
		systemd-analyze security --threshold=30 kvmstat-bpf >security
		journalctl -u kvmstat-bpf -o cat >journal
	END
	assert_equal "$(cat init restarts | xargs)" 'systemd 0'
	assert_metrics scrape.prom 'of("info") | map(.attach)' "[\"$ATTACH\"]"
	assert_metrics scrape.prom 'of("vm_exits_total") | map(select(.reason == env.CPUID) | [.vm, .value])' \
		'[["web-1",700]]'
	assert_contains status $'CapPrm:\t0000008000000000' $'Seccomp:\t2'
	assert_equal "$(awk '$1 == "Uid:" { print $2 }' status)" "$(chroot "$LAB_ROOT" id -u kvmstat)"
	run ! grep -i warning journal
	tail -n 1 security | sed 's/^/# /' >&3
}

@test "a member of the group kvmstat finds an incident that has ended, and others are kept out" {
	service_in_lab <<-'END'
		. /screen.sh
		useradd -M -G kvmstat alice
		useradd -M bob
		alice='/usr/bin/setpriv --reuid alice --regid alice --init-groups kvmstat-bpf'
		echo 'OPTIONS="--record-every 1"' >/etc/default/kvmstat-bpf
		systemctl restart kvmstat-bpf
		await is_counting
		systemd-run -q --unit web -p CPUQuota=25% guest -name web spin
		sleep 3
		during=$(date +%FT%T)
		sleep 4
		systemctl set-property --runtime web CPUQuota=
		sleep 4
		folder=/var/lib/kvmstat-bpf
		$alice why $folder --from $during --for 3 --format json >during.json
		$alice why $folder --from -2s --format json >after.json
		$alice report $folder --summary >summary
		capture bob /usr/bin/setpriv --reuid bob --regid bob --init-groups kvmstat-bpf why $folder
		open_window "$alice top $folder"
		see opened '^Newest'
		systemd-run -q --unit db guest -name db --loops 0 --delay 1000 cpuid
		see followed '^ db '
		systemctl kill -s KILL web db
	END
	assert_query during.json '.[0].findings | map([.vm, .cause, .likely])[0]' '["web","cpu_quota",false]'
	assert_query after.json '.[0] | [(.vms | map(.vm)), (.findings | map(select(.cause == "cpu_quota")))]' '[["web"],[]]'
	grep -E ' web +[0-9]+ ' summary
	assert_refused bob 1 "join its group"
	run ! grep '^ db ' opened
}

@test "RECORD= in /etc/default turns the recording off" {
	service_in_lab <<-'END'
		echo 'RECORD=' >/etc/default/kvmstat-bpf
		systemctl stop kvmstat-bpf
		rm /var/lib/kvmstat-bpf/*
		systemctl start kvmstat-bpf
		await is_counting
		systemctl stop kvmstat-bpf
		ls /var/lib/kvmstat-bpf >parts
	END
	assert_equal "$(<parts)" ""
}

@test "the service takes its options from /etc/default, and can use the classic mode" {
	service_in_lab <<-'END'
		PORT=9999
		echo 'OPTIONS="--listen 0.0.0.0:9999 --attach classic"' >/etc/default/kvmstat-bpf
		systemctl restart kvmstat-bpf
		await is_counting
		guest --loops 300 cpuid >guest.json
		sleep 1
		fetch scrape.prom metrics
		systemctl stop kvmstat-bpf
		systemctl show -P Result kvmstat-bpf >result
	END
	assert_metrics scrape.prom 'of("info") | map(.attach)' '["classic"]'
	assert_metrics scrape.prom 'of("host_exits_total") | map(select(.reason == env.CPUID).value)' '[300]'
	assert_equal "$(<result)" success
}

@test "with the drop-in of docs/how-to/install.md, it writes a file for node_exporter" {
	local drop_in

	drop_in=$(sed -n '/^\[Service\]/,/^```/p' "$checkout/docs/how-to/install.md" | sed '$d')
	service_in_lab <<-END
		folder=/var/lib/prometheus/node-exporter
		groupadd --system prometheus
		install -d -m 775 -g prometheus \$folder
		mkdir /run/systemd/system/kvmstat-bpf.service.d
		echo '$drop_in' >/run/systemd/system/kvmstat-bpf.service.d/override.conf
		systemctl daemon-reload
		systemctl restart kvmstat-bpf
		await cp -p \$folder/kvm.prom .
		stat -c %a kvm.prom >mode
		rm -r /run/systemd/system/kvmstat-bpf.service.d
		systemctl daemon-reload
	END
	assert_metrics kvm.prom 'of("info") | map(.attach)' "[\"$ATTACH\"]"
	assert_equal "$(<mode)" 644
}

@test "with only what the DaemonSet grants, it counts in both attach modes and names a VM" {
	local granted

	granted=$(sed -n 's/ *add: \[\(.*\)\]/\L+\1/p' "$checkout/packaging/kubernetes/daemonset.yaml")
	service_in_lab <<-END
		systemctl stop kvmstat-bpf
		for mode in raw classic; do
			/usr/bin/unshare --cgroup setpriv --bounding-set -all,${granted//, /,+} \
				kvmstat-bpf serve --attach \$mode 2>\$mode.err &
			tool=\$!
			await is_counting
			systemd-run --scope -q --slice machine --unit \$mode \
				setpriv --reuid 107 --ambient-caps +dac_override --inh-caps +dac_override \
				guest --linger -name web-1 --loops 200 cpuid >guest.json &
			await is_stopped \$!
			sleep 1
			fetch \$mode.prom metrics
			release_guest \$!
			kill \$tool
			wait \$tool
		done
	END
	for mode in raw classic; do
		assert_metrics $mode.prom 'of("vm_exits_total") | map(select(.reason == env.CPUID) | [.vm, .value])' \
			'[["web-1",200]]'
	done
}

@test "the package's tool and the clone's report a guest's own counts" {
	in_lab <<-'END'
		for prefix in /usr /opt/clone; do
			$prefix/bin/kvmstat-bpf --format json -- \
				sh -c "guest --loops 400 cpuid pio >${prefix##*/}.json" >${prefix##*/}.out
		done
	END
	for name in usr clone; do
		assert_query $name.out '[samples(env.CPUID), samples(env.PIO)]' '[400,400]'
	done
}

@test "the package's bash completion finds a real VM" {
	in_lab <<-'END'
		hold_guest guest -name 'web "1"' cpuid
		printf '%s\n' '. /usr/share/bash-completion/bash_completion' \
			'kvmstat-bpf() { [ $1 = list ] && command kvmstat-bpf "$@" || echo "$*" >arguments; }' \
			"$(printf 'kvmstat-bpf -p \t--vm \t')" exit | script -qec 'bash --norc' terminal
	END
	assert_equal "$(<arguments)" "-p $(<guest.pid) --vm web \"1\""
}

@test "purging the package stops the service, and leaves no file" {
	service_in_lab <<-'END'
		systemctl restart kvmstat-bpf
		await is_counting
		service=$(systemctl show -P MainPID kvmstat-bpf)
		/usr/bin/dpkg --purge kvmstat-bpf
		[ ! -e /proc/$service ]
		find /etc /usr /var -name '*kvmstat*' >left
	END
	assert_equal "$(<left)" ""
}
