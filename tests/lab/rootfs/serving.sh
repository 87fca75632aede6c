# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
# For scripts that run "kvmstat-bpf serve". They need curl in the lab.

# start_serving NAME COMMAND...: runs a command that becomes the exporter, and waits until it
# answers. Its pid goes to $tool, and its messages to NAME.err.
start_serving() {
	local name=$1

	shift
	"$@" 2>"$name.err" &
	# shellcheck disable=SC2034
	tool=$!
	await grep -q '^Serving' "$name.err"
}

# scrape NAME [HOST:PORT]: keeps the metrics as of now in NAME.prom. A rendering lasts a second.
scrape() {
	sleep 1
	curl -gfsS -o "$1.prom" "http://${2:-127.0.0.1:9868}/metrics"
}

# has_series PREFIX: whether the name and labels of one start so, after "kvmstat_".
has_series() {
	curl -fsS http://127.0.0.1:9868/metrics | grep -q "^kvmstat_$1"
}

# Prints the answer to /healthz, and then its status.
health() {
	curl -sS -w '%{http_code}\n' http://127.0.0.1:9868/healthz
}

# health_is STATE
health_is() {
	health | grep -q "^$1:"
}

# linger_guest NAME ARG...: runs a guest through its loops, and keeps its VM until release_guest.
# Its pid goes to $guest, and its own counts to NAME.json. $rank may be "outrank -a".
linger_guest() {
	local name=$1

	shift
	${rank:-} guest --linger "$@" >"$name.json" &
	guest=$!
	await is_stopped $guest
}
