# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
#   make test-packages  build each kind of package, install it on a clean root and run it; takes root

.PHONY: test-packages

test-packages: $(BUILD)/guest
	@tests/setup packages
	@tests/run $(BUILD) packages
