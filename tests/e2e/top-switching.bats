# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "top" switches events and the breakdown on while it runs, and follows what "serve" records.

load support
load screen

case $MACHINE in
arm64) KEY=0x10000000:W MMIO=pio ;;
*) KEY=0x10:POUT MMIO=mmio ;;
esac

@test "Enter on a reason switches its keys on, and the VMs keep their totals and their history" {
	at_terminal <<-END
		open_top -i 500ms
		parked_guest early --loops 300 cpuid
		guest -name steady --loops 0 --delay 5000 --delay-sleeps pio >/dev/null &
		steady=\$!
		see running '^ steady'
		press c Enter / \$(echo $PIO | sed 's/./& /g') Enter
		see reason '^>$PIO '
		press Enter
		see opened '> from $PIO'
		[ $MACHINE != arm64 ] || {
			see page '^ 0x.*:MMIO'
			press / M M I O Enter Enter
		}
		see keys '^ $KEY +[1-9]'
		parked_guest late --loops 70 pio
		until shows '^[0-9] VMs'; do
			press Left
			sleep 0.5
		done
		kill -KILL \$steady
		see vms '^ steady +ended'
		press / e a r l y Enter Enter Enter
		see early '^ $CPUID '
		tmux resize-window -x 400 -y 30
		press d Enter
		see heatmap 'Heat map'
		press q
		see end 'top ended with 0'
	END
	assert_equal "$(names vms | tr ' ' '\n' | sort | xargs)" 'early late steady'
	grep -E '^ early +[0-9]+ ' vms
	assert_equal "$(exits early "$CPUID")" 300
	grep -E '[0-9][mu]s │.*(░|▒|▓|█)' heatmap
	run ! grep -E 'LOST|kvmstat-bpf: ' keys vms end
}

@test "an event from the list counts exactly from then on" {
	at_terminal <<-END
		open_top -i 500ms --reason $PIO
		hold_guest guest --linger -name web --loops 64 $MMIO
		press a Down Enter
		see switched 'mmio \(2 of 2\)'
		kill -CONT \$guest
		press c
		see counted '^ web +[0-9]+ +64 '
	END
	run ! grep LOST counted
}

@test "b switches the breakdown on, or says why this host has none" {
	at_terminal <<-END
		open_top -i 500ms
		guest -name slow --loops 0 --delay 100000 --delay-sleeps pio >/dev/null &
		see running '^ slow'
		press b
		if [ $ATTACH = raw ]; then
			see parts '^ slow .* [5-9][0-9]\.[0-9] '
		else
			see refused 'This host cannot measure the breakdown'
			press w
			see warnings 'takes raw'
			press Escape
		fi
		guest -name next --loops 0 --delay 1000 cpuid >/dev/null &
		see later '^ next'
	END
	[[ $ATTACH != raw ]] || assert_contains later Runqueue
	assert_equal "$(names later | tr ' ' '\n' | grep -c slow)" 1
}

@test "it follows what serve records, while that answers scrapes" {
	at_terminal <<-END
		kvmstat-bpf serve --record /tmp/log --record-every 500ms 2>serve.err &
		await test -s /tmp/log/exits.000001
		open_top /tmp/log
		press c
		parked_guest web --loops 250 cpuid
		see vms '^ web '
		press Enter
		see reasons '^ $CPUID +250 '
		wget -q -O scrape.prom http://127.0.0.1:9868/metrics
		wget -q -O scrape.gz --header 'Accept-Encoding: gzip' http://127.0.0.1:9868/metrics
	END
	assert_contains reasons Newest
	grep -E "^kvmstat_vm_exits_total\{vm=\"web\".*reason=\"$CPUID\"\} 250$" scrape.prom
	zgrep -E "^kvmstat_vm_exits_total\{vm=\"web\".*reason=\"$CPUID\"\} 250$" scrape.gz
	gzip -t scrape.gz
}
