#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The page of "report --html" in headless Chromium.

load support
load files

# evaluate PAGE EXPRESSION [FLAG...]: opens the page, and prints what the JavaScript gives.
evaluate() {
	{
		cat "$1"
		echo "<script>const all = selector => [...document.querySelectorAll(selector)];"
		echo "document.body.dataset.result = encodeURIComponent(JSON.stringify($2))</script>"
	} >probe.html
	chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
		--window-size=1200,900 "${@:3}" --dump-dom "file://$PWD/probe.html" 2>chromium.err |
		sed -n 's/.*<body data-result="\([^"]*\)".*/\1/p' | sed 's/%/\\x/g' | xargs -0 printf %b
}

@test "a click on a heading sorts by the figure, not by its text, and a second reverses that" {
	kvmstat-bpf report "$DATA/version-1.kvmstat" --html --vm web --event vmexit >page.html
	kvmstat-bpf report "$DATA/version-1.kvmstat" --vm web --event vmexit -k max --format json >max.json
	assert_equal "$(evaluate page.html '["Max Time", "Max Time", "VM-EXIT"].map(heading => {
		all("section button").find(button => button.textContent == heading).click();
		return all("section tbody .name").map(cell => cell.firstChild.data.trim()) })')" \
		"$(query max.json 'rows | map(.name) | [., reverse, sort]')"
}

@test "names stay text, and the page loads nothing" {
	name='</title></svg><img src=x onerror="document.title=1">&lt;'\'
	zstdcat "$DATA/why.kvmstat" | jq -c --arg name "$name" 'if .vm then .vm = $name
		elif .host then .host.hostname = $name | .host.settings.odd = $name | .only.vms = $name
		elif .type == "row" then .name = "<img src=x>" | .description = $name else . end' >odd
	kvmstat-bpf report odd --html >page.html
	assert_equal "$(evaluate page.html '[all("img").length, document.title,
		all("#vms a")[0].textContent, performance.getEntriesByType("resource").length]')" \
		"$(jq -nc --arg name "$name" '[0, "KVM exits on " + $name, $name, 0]')"
}

@test "a heat map's cell has its value under the pointer, in light and in dark" {
	kvmstat-bpf report "$DATA/version-1.kvmstat" --html >page.html
	probe='(() => { const cell = all(".shade4 rect")[0], box = cell.getBoundingClientRect();
		return [document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).textContent,
			getComputedStyle(document.body).backgroundColor, getComputedStyle(cell).fill,
			document.documentElement.scrollWidth <= innerWidth] })()'
	evaluate page.html "$probe" >light
	evaluate page.html "$probe" --blink-settings=preferredColorScheme=0 >dark
	assert_query light '.[0] | [(.[0] | test("from [0-9.]+us: [0-9]+ samples$")), .[1:][]]' \
		'[true,"rgb(255, 255, 255)","rgb(110, 34, 4)",true]'
	assert_query dark '.[0][1:3]' '["rgb(22, 25, 28)","rgb(255, 220, 181)"]'
}
