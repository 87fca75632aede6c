# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# Compares an output with that of the last release, in tests/data/released. With WRITE_RELEASED=1,
# and BUILD set to the release's build folder, the tests write those files instead.

released=$BATS_TEST_DIRNAME/../data/released

# assert_as_released FILE: later releases may add members to JSON and columns to the end of CSV.
assert_as_released() {
	local golden=$released/$1

	[[ -z ${WRITE_RELEASED:-} ]] || cp "$1" "$golden"
	[ -s "$golden" ]
	case $1 in
	*.json) diff <(jq . "$golden") <(json_members_of "$golden" "$1") ;;
	*.csv) diff "$golden" <(csv_columns_of "$golden" "$1") ;;
	*.list) diff /dev/null <(grep -vxFf "$1" "$golden") ;;
	*) diff "$golden" "$1" ;;
	esac
}

# json_members_of GOLDEN FILE: prints FILE without the members that GOLDEN lacks.
json_members_of() {
	jq -n --slurpfile golden "$1" --slurpfile ours "$2" '
		def like($golden): . as $ours |
			if type != ($golden | type) then .
			elif type == "array" then [keys[] as $i | .[$i] | like($golden[$i])]
			elif type == "object" then $golden | with_entries(.key as $key |
				select($ours | has($key)) | .value |= (. as $value | $ours[$key] | like($value)))
			else . end;
		$ours | like($golden)[]'
}

# csv_columns_of GOLDEN FILE: prints FILE without what follows each of GOLDEN's lines.
csv_columns_of() {
	awk 'NR == FNR { golden[FNR] = $0; next } { print index($0, golden[FNR] ",") == 1 ? golden[FNR] : $0 }' \
		"$1" "$2"
}
